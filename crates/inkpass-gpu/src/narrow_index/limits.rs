//! Which values LLVM may be asked about.
//!
//! Scalar evolution recurses on the depth of an expression, and is slow long before the stack runs out.
//! For each loop's trip count it also tries every branch that leads there.

use inkpass::FunctionCx;
use inkpass::analysis::Loops;
use inkpass::analysis::petgraph::algo::kosaraju_scc;
use inkpass::analysis::petgraph::graph::DiGraph;
use inkpass::ir::{Instruction, Opcode, TypeKind, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// The longest chain of operations that LLVM is given.
const MAX_DEPTH: usize = 256;

/// The most loops times blocks in a function whose trip counts LLVM is asked for.
const MAX_LOOP_WORK: usize = 1 << 17;

/// The instructions of `code` whose range LLVM would take too much time or stack to find.
pub(super) fn too_costly<'ir>(f: &FunctionCx<'ir>, code: &[Instruction<'ir>]) -> FxHashSet<Value<'ir>> {
    let loop_work = f.analysis::<Loops>().all().len().saturating_mul(f.function().blocks().len());
    let is_link = |instruction: &&Instruction<'ir>| {
        matches!(instruction.ty().kind(), TypeKind::Integer | TypeKind::Pointer) && instruction.opcode() != Opcode::Load
    };
    let mut graph = DiGraph::<Instruction<'ir>, ()>::new();
    let nodes: FxHashMap<_, _> = code.iter().filter(is_link).map(|&link| (*link, graph.add_node(link))).collect();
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
        cycle.iter().for_each(|node| depths[node.index()] = (below + cycle.len(), follows_phi));
    }
    if loop_work <= MAX_LOOP_WORK && depths.iter().all(|&(depth, _)| depth <= MAX_DEPTH) {
        return FxHashSet::default();
    }
    // A phi leads on to branch conditions and trip counts, and so to any chain in the function.
    let described = graph.node_weights().zip(depths);
    described.filter(|&(_, (depth, follows_phi))| depth > MAX_DEPTH || follows_phi).map(|(link, _)| **link).collect()
}
