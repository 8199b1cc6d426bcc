//! What the kernels call. It is kept as a graph, which the page unfolds into trees on demand, so that neither
//! recursion nor shared callees make it grow.

use inkpass::ir::{Function, Module};
use inkpass_gpu::Targets;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::bounds::{self, Spent, shortened};
use crate::clones::original_name;
use crate::json::to_json;

// The most that these take on the page, besides a function's name.
const FUNCTION_BYTES: usize = 128;
const CALL_BYTES: usize = 6;

#[derive(Default, Serialize)]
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

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CallTrees {
    stage: String,
    /// The kernels, and then what they reach, nearest first.
    functions: Vec<Node>,
    kernels: usize,
    functions_left_out: usize,
}

/// Numbers functions in the order that they are met.
struct Reached<'ir> {
    functions: Vec<Function<'ir>>,
    numbers: FxHashMap<Function<'ir>, usize>,
}

impl<'ir> Reached<'ir> {
    fn number(&mut self, function: Function<'ir>) -> usize {
        *self.numbers.entry(function).or_insert_with(|| {
            self.functions.push(function);
            self.functions.len() - 1
        })
    }
}

impl CallTrees {
    pub(crate) fn of(module: Module<'_>, targets: &Targets, stage: String) -> Self {
        let target = targets.find(&module.triple());
        let original_of = |function: Function<'_>| module.function(original_name(&function.name())?);
        let is_kernel = |function: &Function<'_>| target.is_some_and(|target| target.is_kernel(*function));
        let mut reached = Reached { functions: Vec::new(), numbers: FxHashMap::default() };
        for kernel in module.definitions().filter(is_kernel) {
            reached.number(kernel);
        }
        let kernels = reached.functions.len();

        let (mut nodes, mut spent, mut is_full) = (Vec::new(), Spent::default(), false);
        let mut next = 0;
        while let Some(&function) = reached.functions.get(next) {
            next += 1;
            let mut seen = FxHashSet::default();
            let callees = function.calls().filter_map(|call| call.callee());
            let callees: Vec<_> =
                callees.filter(|&it| !it.is_intrinsic() && seen.insert(it)).map(|it| reached.number(it)).collect();
            // The walk goes on when the page is full, to count what is left out.
            if is_full {
                continue;
            }
            let name = shortened(&function.name());
            let bytes = FUNCTION_BYTES + to_json(&name).len() + CALL_BYTES * callees.len().min(bounds::CALLEES);
            is_full = !spent.take(bytes, bounds::CALL_TREES);
            nodes.extend((!is_full).then(|| Node {
                name,
                size: function.instructions().len(),
                calls_indirectly: function.calls().any(|call| call.is_indirect()),
                callees,
                ..Node::default()
            }));
        }

        let kept = nodes.len();
        for (node, &function) in nodes.iter_mut().zip(&reached.functions) {
            let all = node.callees.len();
            node.callees.retain(|&callee| callee < kept);
            node.callees.truncate(bounds::CALLEES);
            node.callees_left_out = all - node.callees.len();
            node.original =
                original_of(function).and_then(|it| reached.numbers.get(&it).copied()).filter(|&it| it < kept);
        }
        Self { stage, functions: nodes, kernels: kernels.min(kept), functions_left_out: reached.functions.len() - kept }
    }
}
