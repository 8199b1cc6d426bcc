//! `inline-small` inlines each callee of at most `max-size` instructions, through `invoke` too.
//!
//! It goes from callees to callers, so a callee is measured with its own calls inlined. Each call that the module had
//! is inlined at most once, so the pass ends whatever is recursive.

use std::collections::HashSet;

use inkpass::analysis::CallGraph;
use inkpass::ir::{Call, Slot};
use inkpass::{ModuleCx, ModulePass, Registry, RemarkKind, Result};

struct InlineSmall {
    max_size: usize,
}

pub fn register(registry: &mut Registry) -> Result<()> {
    registry.module_pass("inline-small", "Inline small callees", |options| {
        Ok(InlineSmall { max_size: options.value("max-size", 40, "the most instructions that a callee may have")? })
    })
}

impl ModulePass for InlineSmall {
    fn run(&self, m: &mut ModuleCx) -> Result<()> {
        let mut small = HashSet::new();
        for function in m.module_analysis::<CallGraph>().components().into_iter().flatten() {
            if function.is_declaration() || function.attributes().get(Slot::Function, "optnone").is_some() {
                continue;
            }
            let is_wanted = |call: &Call| call.attribute(Slot::Function, "noinline").is_none();
            let calls: Vec<_> = function
                .calls()
                .filter(|call| call.callee().is_some_and(|it| small.contains(&it)))
                .filter(is_wanted)
                .collect();
            for (&call, result) in calls.iter().zip(m.edit().inline_calls(&calls)) {
                match result {
                    Ok(_) => m.count("calls inlined", 1),
                    Err(refusal) => m.remark(RemarkKind::Missed, call, || refusal.to_string()),
                }
            }
            if function.instructions().len() <= self.max_size {
                small.insert(function);
            }
        }
        Ok(())
    }
}
