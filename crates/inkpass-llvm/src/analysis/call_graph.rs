use petgraph::Direction;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use super::{Analyses, ModuleAnalysis, sealed};
use crate::edit::Changes;
use crate::ir::{Call, Function, Module};

/// Who calls whom, directly or through aliases. Every list that it gives is in module order.
#[derive(Debug)]
pub struct CallGraph<'ir> {
    graph: DiGraph<Function<'ir>, ()>,
    nodes: FxHashMap<Function<'ir>, NodeIndex>,
}

impl ModuleAnalysis for CallGraph<'_> {
    type Result<'ir> = CallGraph<'ir>;

    fn compute<'ir>(module: Module<'ir>, _: &Analyses<'ir>) -> CallGraph<'ir> {
        let mut graph = DiGraph::new();
        let nodes: FxHashMap<_, _> = module.functions().map(|function| (function, graph.add_node(function))).collect();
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
        CallGraph { graph, nodes }
    }

    fn depends_on(_: sealed::Token) -> Changes {
        Changes::CALLS
    }
}

impl<'ir> CallGraph<'ir> {
    /// The graph: a node for each function, declarations too, and one edge from a caller to each callee.
    pub fn graph(&self) -> &DiGraph<Function<'ir>, ()> {
        &self.graph
    }

    /// The node of `function`.
    pub fn node(&self, function: Function<'ir>) -> Option<NodeIndex> {
        self.nodes.get(&function).copied()
    }

    fn in_order(&self, mut nodes: Vec<NodeIndex>) -> Vec<Function<'ir>> {
        nodes.sort_unstable();
        nodes.into_iter().map(|node| self.graph[node]).collect()
    }

    fn neighbours(&self, function: Function<'ir>, direction: Direction) -> Vec<Function<'ir>> {
        self.in_order(
            self.node(function).into_iter().flat_map(|it| self.graph.neighbors_directed(it, direction)).collect(),
        )
    }

    /// The functions that `function` calls.
    pub fn callees(&self, function: Function<'ir>) -> Vec<Function<'ir>> {
        self.neighbours(function, Direction::Outgoing)
    }

    /// The functions that call `function`.
    pub fn callers(&self, function: Function<'ir>) -> Vec<Function<'ir>> {
        self.neighbours(function, Direction::Incoming)
    }

    /// The strongly connected components, callees before their callers.
    pub fn components(&self) -> Vec<Vec<Function<'ir>>> {
        petgraph::algo::kosaraju_scc(&self.graph).into_iter().map(|members| self.in_order(members)).collect()
    }

    /// The functions that an indirect call may reach.
    pub fn address_taken(&self) -> Vec<Function<'ir>> {
        self.graph.node_weights().copied().filter(|function| function.is_address_taken()).collect()
    }

    /// The calls whose callee is known only at run time.
    pub fn indirect_calls(&self) -> Vec<Call<'ir>> {
        self.graph.node_weights().flat_map(|function| function.calls()).filter(|call| call.is_indirect()).collect()
    }
}
