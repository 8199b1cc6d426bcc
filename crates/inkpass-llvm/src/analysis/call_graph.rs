use std::cell::OnceCell;

use petgraph::Direction;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

use super::analyses::{Analyses, ModuleAnalysis, sealed};
use crate::changes::Changes;
use crate::ir::{Call, Function, Module, Type};

/// Who calls whom. Every list that it gives is in module order.
///
/// A direct call may go through aliases and casts. Any other call, one of an `ifunc` too, is indirect, and can
/// reach the address-taken functions of its own [`Prototype`].
#[derive(Debug)]
pub struct CallGraph<'ir> {
    module: Module<'ir>,
    entry_conventions: Vec<u32>,
    // Each part is built when first needed: most questions are answered by a few use lists.
    direct: OnceCell<Direct<'ir>>,
    indirect: OnceCell<Vec<Call<'ir>>>,
    indirect_callers: OnceCell<ByPrototype<'ir>>,
    indirect_callees: OnceCell<ByPrototype<'ir>>,
}

type ByPrototype<'ir> = FxHashMap<Prototype<'ir>, Vec<Function<'ir>>>;

#[derive(Debug)]
struct Direct<'ir> {
    graph: DiGraph<Function<'ir>, ()>,
    nodes: FxHashMap<Function<'ir>, NodeIndex>,
}

/// What an indirect call and a function must agree on, for the one to reach the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Prototype<'ir> {
    signature: Type<'ir>,
    is_entry: bool,
}

/// The functions that a walk of a [`CallGraph`] has met.
#[derive(Debug, Default)]
pub struct Reached<'ir> {
    order: Vec<Function<'ir>>,
    origins: FxHashMap<Function<'ir>, Function<'ir>>,
}

impl ModuleAnalysis for CallGraph<'_> {
    type Result<'ir> = CallGraph<'ir>;

    fn compute<'ir>(module: Module<'ir>, _: &Analyses<'ir>) -> CallGraph<'ir> {
        CallGraph::of(module)
    }

    fn depends_on(_: sealed::Token) -> Changes {
        // A call can lead through one with a `returned` argument, and prototypes go by calling conventions.
        Changes::CALLS | Changes::ANNOTATIONS
    }
}

impl<'ir> CallGraph<'ir> {
    /// A graph of one's own, outside the cache. After an edit, its answers may be out of date.
    pub fn of(module: Module<'ir>) -> Self {
        Self::with_entry_conventions(module, &[])
    }

    /// [`of`](Self::of), where these calling conventions mark entry points, such as a GPU's kernels.
    ///
    /// An indirect call reaches an entry point only if it has one of them too, and then nothing else.
    pub fn with_entry_conventions(module: Module<'ir>, conventions: &[u32]) -> Self {
        let (direct, indirect, indirect_callers, indirect_callees) = Default::default();
        Self { module, entry_conventions: conventions.to_vec(), direct, indirect, indirect_callers, indirect_callees }
    }

    fn direct(&self) -> &Direct<'ir> {
        self.direct.get_or_init(|| {
            let mut graph = DiGraph::new();
            let nodes: FxHashMap<_, _> = self.module.functions().map(|it| (it, graph.add_node(it))).collect();
            // Use lists lead straight to the calls, past every other instruction.
            for callee in graph.node_indices() {
                let mut callers: Vec<_> =
                    graph[callee].call_sites().filter_map(|call| nodes.get(&call.function())).collect();
                callers.sort_unstable();
                callers.dedup();
                for &caller in callers {
                    graph.add_edge(caller, callee, ());
                }
            }
            Direct { graph, nodes }
        })
    }

    /// The graph: a node for each function, declarations too, and one edge from a caller to each direct callee.
    pub fn graph(&self) -> &DiGraph<Function<'ir>, ()> {
        &self.direct().graph
    }

    /// The node of `function`.
    pub fn node(&self, function: Function<'ir>) -> Option<NodeIndex> {
        self.direct().nodes.get(&function).copied()
    }

    fn in_order(&self, mut nodes: Vec<NodeIndex>) -> Vec<Function<'ir>> {
        nodes.sort_unstable();
        nodes.into_iter().map(|node| self.graph()[node]).collect()
    }

    fn neighbours(&self, function: Function<'ir>, direction: Direction) -> Vec<Function<'ir>> {
        let Some(node) = self.node(function) else { return Vec::new() };
        self.in_order(self.graph().neighbors_directed(node, direction).collect())
    }

    /// The functions that `function` calls directly.
    pub fn callees(&self, function: Function<'ir>) -> Vec<Function<'ir>> {
        self.neighbours(function, Direction::Outgoing)
    }

    /// The functions that call `function` directly.
    pub fn callers(&self, function: Function<'ir>) -> Vec<Function<'ir>> {
        self.neighbours(function, Direction::Incoming)
    }

    /// The strongly connected components of the direct calls, callees before their callers.
    pub fn components(&self) -> Vec<Vec<Function<'ir>>> {
        petgraph::algo::kosaraju_scc(self.graph()).into_iter().map(|members| self.in_order(members)).collect()
    }

    /// The functions that an indirect call may reach.
    pub fn address_taken(&self) -> Vec<Function<'ir>> {
        self.module.functions().filter(|function| function.is_address_taken()).collect()
    }

    /// The calls whose callee is known only at run time.
    pub fn indirect_calls(&self) -> Vec<Call<'ir>> {
        let all = || self.module.definitions().flat_map(Function::calls).filter(|call| call.is_indirect()).collect();
        self.indirect.get_or_init(all).clone()
    }

    /// The prototype of the calls that can reach `function` through a pointer.
    pub fn prototype_of(&self, function: Function<'ir>) -> Prototype<'ir> {
        let is_entry = self.entry_conventions.contains(&function.calling_convention());
        Prototype { signature: function.signature(), is_entry }
    }

    /// The prototype of the functions that `call` can reach through a pointer.
    pub fn prototype_at(&self, call: Call<'ir>) -> Prototype<'ir> {
        Prototype { signature: call.signature(), is_entry: self.entry_conventions.contains(&call.calling_convention()) }
    }

    /// The address-taken functions of this prototype.
    pub fn indirect_callees(&self, prototype: Prototype<'ir>) -> &[Function<'ir>] {
        let all = || grouped(self.address_taken().into_iter().map(|it| (self.prototype_of(it), it)));
        self.indirect_callees.get_or_init(all).get(&prototype).map_or(&[], Vec::as_slice)
    }

    /// The functions that hold an indirect call of this prototype.
    pub fn indirect_callers(&self, prototype: Prototype<'ir>) -> &[Function<'ir>] {
        let all = || grouped(self.indirect_calls().into_iter().map(|call| (self.prototype_at(call), call.function())));
        self.indirect_callers.get_or_init(all).get(&prototype).map_or(&[], Vec::as_slice)
    }

    /// `ends`, and every function that can reach one of them, directly or not. It takes linear time.
    pub fn leading_to(&self, ends: impl IntoIterator<Item = Function<'ir>>) -> Reached<'ir> {
        let mut followed = FxHashSet::default();
        Reached::walk(ends, |function, next| {
            next.extend(function.call_sites().map(|call| call.function()));
            let prototype = self.prototype_of(function);
            if !followed.contains(&prototype) && function.is_address_taken() {
                followed.insert(prototype);
                next.extend(self.indirect_callers(prototype));
            }
        })
    }

    /// `starts`, and every function that one of them can reach, directly or not. It takes linear time.
    pub fn reached_from(&self, starts: impl IntoIterator<Item = Function<'ir>>) -> Reached<'ir> {
        let mut followed = FxHashSet::default();
        Reached::walk(starts, |function, next| {
            for call in function.calls() {
                next.extend(call.callee());
                if call.is_indirect() && followed.insert(self.prototype_at(call)) {
                    next.extend(self.indirect_callees(self.prototype_at(call)));
                }
            }
        })
    }
}

fn grouped<'ir>(entries: impl Iterator<Item = (Prototype<'ir>, Function<'ir>)>) -> ByPrototype<'ir> {
    let mut groups = ByPrototype::default();
    for (prototype, function) in entries {
        let group = groups.entry(prototype).or_default();
        if group.last() != Some(&function) {
            group.push(function);
        }
    }
    groups
}

impl<'ir> Reached<'ir> {
    /// Visits each function once, breadth first and with no recursion.
    fn walk(
        seeds: impl IntoIterator<Item = Function<'ir>>,
        mut neighbours: impl FnMut(Function<'ir>, &mut Vec<Function<'ir>>),
    ) -> Self {
        let mut reached = Self::default();
        for seed in seeds {
            reached.add(seed, seed);
        }
        let (mut index, mut next) = (0, Vec::new());
        while let Some(&function) = reached.order.get(index) {
            index += 1;
            neighbours(function, &mut next);
            let origin = reached.origins[&function];
            for neighbour in next.drain(..) {
                reached.add(neighbour, origin);
            }
        }
        reached
    }

    fn add(&mut self, function: Function<'ir>, origin: Function<'ir>) {
        self.origins.entry(function).or_insert_with(|| {
            self.order.push(function);
            origin
        });
    }

    /// The functions, nearest first.
    pub fn functions(&self) -> &[Function<'ir>] {
        &self.order
    }

    /// Whether the walk met `function`.
    pub fn contains(&self, function: Function<'ir>) -> bool {
        self.origins.contains_key(&function)
    }

    /// Of the functions that the walk began with, the one that is nearest to `function`.
    pub fn origin(&self, function: Function<'ir>) -> Option<Function<'ir>> {
        self.origins.get(&function).copied()
    }
}
