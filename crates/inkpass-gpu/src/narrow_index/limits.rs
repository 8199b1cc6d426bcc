//! Which values LLVM may be asked about.
//!
//! Scalar evolution recurses on the depth of an expression, and is slow long before the stack runs out.
//! For each loop's trip count it also tries every branch that leads there. And each question about a value
//! goes through all the assumptions about it, or all the cases of a `switch` on it.

use inkpass::FunctionCx;
use inkpass::analysis::Loops;
use inkpass::analysis::petgraph::algo::kosaraju_scc;
use inkpass::analysis::petgraph::graph::DiGraph;
use inkpass::ir::{Call, Instruction, Opcode, TypeKind, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// The longest chain of operations that LLVM is given.
const MAX_DEPTH: usize = 256;

/// The most loops times blocks and assumptions in a function whose trip counts LLVM is asked for.
const MAX_LOOP_WORK: usize = 1 << 17;

/// The most assumptions and `switch` cases that a value may have, for LLVM to be asked about it at every use.
const MAX_CONDITIONS: usize = 256;

/// The most assumptions about one value for LLVM to be asked anything. It takes quadratic time to index them.
const MAX_ASSUMPTIONS: usize = 4096;

/// How many operations deep LLVM looks into an assumption for the values that it is about.
const CONDITION_DEPTH: usize = 4;

/// The values of one function that LLVM may not be asked about freely.
pub(super) struct Limits<'ir> {
    /// Those with so many conditions that LLVM is asked only a few times.
    pub(super) crowded: FxHashSet<Value<'ir>>,
    too_costly: FxHashSet<Value<'ir>>,
    forbids_all: bool,
}

impl<'ir> Limits<'ir> {
    pub(super) fn of(f: &FunctionCx<'ir>, code: &[Instruction<'ir>]) -> Self {
        let assumptions: Vec<_> = f.calls_to("llvm.assume").collect();
        let mut conditions = count_mentions(&assumptions);
        let forbids_all = conditions.values().any(|&count| count > MAX_ASSUMPTIONS);
        for switch in code.iter().filter(|instruction| instruction.opcode() == Opcode::Switch) {
            if let Some(value) = switch.operand(0) {
                *conditions.entry(value).or_default() += switch.block().successors().len();
            }
        }
        let crowded = conditions.into_iter().filter(|&(_, count)| count > MAX_CONDITIONS).map(|it| it.0).collect();
        let guards = f.function().blocks().len() + assumptions.len();
        let loop_work = f.analysis::<Loops>().all().len().saturating_mul(guards);
        let mut too_costly = too_deep(code, loop_work);
        too_costly.extend(computed_from(&crowded));
        Self { crowded, too_costly, forbids_all }
    }

    /// Whether LLVM would take too much time or stack to find the range of `value`.
    pub(super) fn forbids(&self, value: Value<'ir>) -> bool {
        self.forbids_all || self.too_costly.contains(&value)
    }
}

/// Whether LLVM finds the range of `instruction` from those of its operands.
fn is_link(instruction: Instruction<'_>) -> bool {
    matches!(instruction.ty().kind(), TypeKind::Integer | TypeKind::Pointer) && instruction.opcode() != Opcode::Load
}

/// How many of `assumptions` may be about each value.
fn count_mentions<'ir>(assumptions: &[Call<'ir>]) -> FxHashMap<Value<'ir>, usize> {
    let mut counts = FxHashMap::default();
    for assumption in assumptions {
        let mut seen = FxHashSet::default();
        let mut level: Vec<_> = assumption.operands().collect();
        for _ in 0..CONDITION_DEPTH {
            level.retain(|&value| !value.is_constant() && seen.insert(value));
            let links = level.iter().filter_map(|value| value.as_instruction());
            level =
                links.filter(|&it| is_link(it) && it.opcode() != Opcode::Phi).flat_map(|it| it.operands()).collect();
        }
        for value in seen {
            *counts.entry(value).or_default() += 1;
        }
    }
    counts
}

/// The other values that a question about leads to one about any of `sources`.
fn computed_from<'ir>(sources: &FxHashSet<Value<'ir>>) -> FxHashSet<Value<'ir>> {
    let mut pending: Vec<_> = sources.iter().copied().collect();
    let mut found = FxHashSet::default();
    while let Some(value) = pending.pop() {
        for user in value.users() {
            if is_link(user) && !sources.contains(&user) && found.insert(*user) {
                pending.push(*user);
            }
        }
    }
    found
}

/// The instructions of `code` that end too long a chain, or lead to too many trip counts.
fn too_deep<'ir>(code: &[Instruction<'ir>], loop_work: usize) -> FxHashSet<Value<'ir>> {
    let mut graph = DiGraph::<Instruction<'ir>, ()>::new();
    let nodes: FxHashMap<_, _> =
        code.iter().filter(|&&it| is_link(it)).map(|&link| (*link, graph.add_node(link))).collect();
    for user in graph.node_indices() {
        for &operand in graph[user].operands().filter_map(|operand| nodes.get(&operand)) {
            graph.add_edge(user, operand, ());
        }
    }
    // Operands come first. A recurrence counts in full, as a walk may pass through all of it.
    let mut depths = vec![(0, false); nodes.len()];
    for cycle in kosaraju_scc(&graph) {
        let operands = cycle.iter().flat_map(|&node| graph.neighbors(node)).map(|operand| depths[operand.index()]);
        let has_phi = cycle.iter().any(|&node| graph[node].opcode() == Opcode::Phi);
        let (below, follows_phi) = operands.fold((0, has_phi), |a, b| (a.0.max(b.0), a.1 || b.1));
        for node in &cycle {
            depths[node.index()] = (below + cycle.len(), follows_phi);
        }
    }
    if loop_work <= MAX_LOOP_WORK && depths.iter().all(|&(depth, _)| depth <= MAX_DEPTH) {
        return FxHashSet::default();
    }
    // A phi leads on to branch conditions and trip counts, and so to any chain in the function.
    let described = graph.node_weights().zip(depths);
    described.filter(|&(_, (depth, follows_phi))| depth > MAX_DEPTH || follows_phi).map(|(link, _)| **link).collect()
}
