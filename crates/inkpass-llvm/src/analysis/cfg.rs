use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, Walker};
use rustc_hash::FxHashMap;

use super::analyses::{Analyses, FunctionAnalysis, sealed};
use crate::changes::Changes;
use crate::ir::{Block, Function};

/// A function's control-flow graph.
#[derive(Debug)]
pub struct Cfg<'ir> {
    graph: DiGraph<Block<'ir>, ()>,
    nodes: FxHashMap<Block<'ir>, NodeIndex>,
}

impl FunctionAnalysis for Cfg<'_> {
    type Result<'ir> = Cfg<'ir>;

    fn compute<'ir>(function: Function<'ir>, _: &Analyses<'ir>) -> Cfg<'ir> {
        let mut graph = DiGraph::new();
        let nodes: FxHashMap<_, _> = function.blocks().map(|block| (block, graph.add_node(block))).collect();
        for block in function.blocks() {
            for &next in block.successors().filter_map(|next| nodes.get(&next)) {
                graph.add_edge(nodes[&block], next, ());
            }
        }
        Cfg { graph, nodes }
    }

    fn depends_on(_: sealed::Token) -> Changes {
        Changes::CONTROL_FLOW
    }
}

impl<'ir> Cfg<'ir> {
    /// The graph, with the entry block as its first node and one edge for each jump.
    pub fn graph(&self) -> &DiGraph<Block<'ir>, ()> {
        &self.graph
    }

    /// The node of `block`.
    pub fn node(&self, block: Block<'ir>) -> Option<NodeIndex> {
        self.nodes.get(&block).copied()
    }

    /// The reachable blocks, each after all that dominate it.
    pub fn reverse_post_order(&self) -> Vec<Block<'ir>> {
        let Some(entry) = self.graph.node_indices().next() else { return Vec::new() };
        let mut order: Vec<_> =
            DfsPostOrder::new(&self.graph, entry).iter(&self.graph).map(|node| self.graph[node]).collect();
        order.reverse();
        order
    }
}
