//! What the kernels call. It is kept as a graph, which the page unfolds into trees on demand, so that neither
//! recursion nor shared callees make it grow.

use inkpass::analysis::CallGraph;
use inkpass::ir::Module;
use inkpass_gpu::{Targets, original_of};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::bounds::{self, Spent, shortened};
use crate::json::to_json;

// The most that these take on the page, besides a function's name.
const FUNCTION_BYTES: usize = 128;
const CALL_BYTES: usize = 6;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Node {
    name: String,
    size: usize,
    /// The function that this one is a clone of.
    original: Option<usize>,
    callees: Vec<usize>,
    callees_left_out: usize,
    calls_indirectly: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CallTrees {
    pub(crate) stage: String,
    /// The kernels, and then what they reach, nearest first.
    functions: Vec<Node>,
    kernels: usize,
    functions_left_out: usize,
}

impl CallTrees {
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.functions.iter().map(|node| node.name.as_str())
    }

    pub(crate) fn of(module: Module<'_>, targets: &Targets, stage: String) -> Self {
        let target = targets.find(&module.triple());
        let kernels: Vec<_> = module.definitions().filter(|&it| target.is_some_and(|gpu| gpu.is_kernel(it))).collect();
        let graph = CallGraph::of(module);
        let reached = graph.reached_from(kernels.iter().copied());
        let reached: Vec<_> = reached.functions().iter().copied().filter(|it| !it.is_intrinsic()).collect();
        let numbers: FxHashMap<_, _> = reached.iter().copied().zip(0..).collect();
        let indirect_callers: FxHashSet<_> = graph.indirect_calls().iter().map(|call| call.function()).collect();

        let (mut nodes, mut spent) = (Vec::new(), Spent::default());
        for &function in &reached {
            let mut callees: Vec<_> =
                graph.callees(function).iter().filter_map(|it| numbers.get(it).copied()).collect();
            callees.sort_unstable();
            let name = shortened(&function.name());
            let bytes = FUNCTION_BYTES + to_json(&name).len() + CALL_BYTES * callees.len().min(bounds::CALLEES);
            if !spent.take(bytes, bounds::CALL_TREES) {
                break;
            }
            nodes.push(Node {
                name,
                size: function.instructions().len(),
                original: original_of(module, function).and_then(|it| numbers.get(&it).copied()),
                callees,
                callees_left_out: 0,
                calls_indirectly: indirect_callers.contains(&function),
            });
        }

        let kept = nodes.len();
        for node in &mut nodes {
            let all = node.callees.len();
            node.callees.retain(|&callee| callee < kept);
            node.callees.truncate(bounds::CALLEES);
            node.callees_left_out = all - node.callees.len();
            node.original = node.original.filter(|&original| original < kept);
        }
        Self { stage, functions: nodes, kernels: kernels.len().min(kept), functions_left_out: reached.len() - kept }
    }
}
