//! A pass with analyses of its own: it warns of functions that may need more stack than a limit.
//!
//! `cargo run --bin stack-depth`

use std::collections::HashMap;

use inkpass::analysis::{Analyses, CallGraph, FunctionAnalysis, ModuleAnalysis};
use inkpass::ir::{Function, Module, Opcode};
use inkpass::{Diagnostic, ModuleCx, ModulePass, Registry, Result};

const PROGRAM: &str = "
declare void @fill(ptr)

define void @leaf() {
  %buffer = alloca [100 x i32]
  %unused = alloca [1000 x i8]
  call void @fill(ptr %buffer)
  ret void
}
define void @main() {
  %name = alloca [200 x i8]
  call void @fill(ptr %name)
  call void @leaf()
  ret void
}
define void @forever() {
  call void @forever()
  ret void
}";

/// The bytes of a function's `alloca`s, if they are all of a fixed size.
struct FrameSize;

impl FunctionAnalysis for FrameSize {
    type Result<'ir> = Option<u64>;

    fn compute<'ir>(function: Function<'ir>, analyses: &Analyses<'ir>) -> Option<u64> {
        let module = analyses.ir();
        let slots = function.instructions().filter(|it| it.opcode() == Opcode::Alloca);
        slots.map(|it| module.size_of(it.element_type()?)?.checked_mul(it.operand(0)?.as_u64()?)).sum()
    }
}

/// The bytes that each function needs with all that it calls directly. A function with no bound is left out.
struct StackDepth;

impl ModuleAnalysis for StackDepth {
    type Result<'ir> = HashMap<Function<'ir>, u64>;

    fn compute<'ir>(_: Module<'ir>, analyses: &Analyses<'ir>) -> Self::Result<'ir> {
        let graph = analyses.module::<CallGraph>();
        let mut depths = HashMap::new();
        // Callees come first, so one that has no depth yet is part of a recursion.
        for function in graph.components().into_iter().flatten() {
            let deepest = graph.callees(function).iter().try_fold(0, |most, it| Some(*depths.get(it)?).max(Some(most)));
            if let (Some(own), Some(deepest)) = (analyses.function::<FrameSize>(function), deepest) {
                depths.insert(function, own + deepest);
            }
        }
        depths
    }
}

struct CheckStack {
    limit: u64,
}

impl ModulePass for CheckStack {
    fn run(&self, m: &mut ModuleCx) -> Result<()> {
        let depths = m.module_analysis::<StackDepth>();
        for function in m.module().definitions() {
            let message = match depths.get(&function) {
                Some(&bytes) if bytes <= self.limit => continue,
                Some(bytes) => format!("`{}` needs {bytes} bytes of stack", function.name()),
                None => format!("`{}` has no bound on its stack", function.name()),
            };
            m.report(Diagnostic::warning(message).at(function));
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    let mut registry = Registry::new();
    registry.module_pass("check-stack", "Warn of deep stacks", |options| {
        Ok(CheckStack { limit: options.value("limit", 4096, "the bytes that a function may need")? })
    })?;

    // `sroa` removes the unused slot, and the second check sees that with no word about invalidation.
    let pipeline = "check-stack<limit=1500>,sroa,check-stack<limit=500>";
    let result = inkpass::testing::transform(&registry, pipeline, PROGRAM)?;
    let warnings = result.outcome.diagnostics().iter().filter(|it| it.severity == inkpass::Severity::Warning);
    let messages: Vec<_> = warnings.inspect(|it| println!("{it}")).map(|it| it.message.as_str()).collect();
    let unbounded = "`forever` has no bound on its stack";
    assert_eq!(messages, ["`main` needs 1600 bytes of stack", unbounded, "`main` needs 600 bytes of stack", unbounded]);
    Ok(())
}
