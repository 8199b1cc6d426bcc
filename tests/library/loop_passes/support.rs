//! Short ways to run a function as a loop pass.

use std::cell::RefCell;

use inkpass::analysis::{Dominators, Loops, MemorySsa};
use inkpass::{FunctionCx, LoopCx, Outcome, Registry, Required, Result};

pub type LoopFn = fn(&mut LoopCx<'_>) -> Result<()>;

/// Fails if what the loop manager has kept differs from what LLVM would compute. Of LLVM's own `verify<…>` passes, only
/// this one does its work in a build without assertions.
const CHECKS: &str = "function(verify<scalar-evolution>,note-kept,invalidate<all>,compare-kept)";

/// A loop that sums into `%total`, and a nest after it.
pub const THREE_LOOPS: &str = r#"
define i32 @f(ptr noalias %in, ptr noalias %out, i32 %n, i1 %flag) {
entry:
  br label %first
first:
  %i = phi i32 [ 0, %entry ], [ %i.next, %first ]
  %x = load i32, ptr %in
  %total = add i32 %x, %i
  store i32 %total, ptr %out
  %i.next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %first, label %between
between:
  br label %outer
outer:
  %j = phi i32 [ 0, %between ], [ %j.next, %latch ]
  br label %inner
inner:
  %k = phi i32 [ 0, %outer ], [ %k.next, %inner ]
  %slot = getelementptr i32, ptr %out, i32 %k
  store i32 %j, ptr %slot
  %k.next = add nuw nsw i32 %k, 1
  %go = icmp slt i32 %k.next, %n
  br i1 %go, label %inner, label %latch
latch:
  %j.next = add nuw nsw i32 %j, 1
  %again = icmp slt i32 %j.next, %n
  br i1 %again, label %outer, label %exit
exit:
  ret i32 %n
}
"#;

/// The dominators, loops and MemorySSA, as far as they do not depend on how they came about.
fn digest(f: &FunctionCx) -> Vec<String> {
    let (tree, loops, memory) = (f.analysis::<Dominators>(), f.analysis::<Loops>(), f.analysis::<MemorySsa>());
    let mut lines = Vec::new();
    for block in f.function().blocks().filter(|&block| tree.is_reachable(block)) {
        let nest = loops.innermost(block).map(|it| (it, it.parent(), it.blocks().len(), it.children().len()));
        lines.push(format!("{block:?} {:?} {nest:?}", tree.parent(block)));
        for instruction in block.instructions() {
            lines.push(memory.access(instruction).is_some().to_string());
            let source = memory.defining_access(instruction).and_then(|state| state.block());
            assert!(source.is_none_or(|source| tree.dominates(source, block)));
        }
    }
    lines
}

/// Registers [`CHECKS`] as `check-kept`.
pub fn add_checks(registry: &mut Registry) {
    thread_local!(static KEPT: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });
    let note = |f: &mut FunctionCx| {
        KEPT.set(digest(f));
        Ok(())
    };
    let compare = |f: &mut FunctionCx| {
        assert_eq!(KEPT.take(), digest(f));
        Ok(())
    };
    registry.function_pass("note-kept", "", move |_| Ok(Required(note))).unwrap();
    registry.function_pass("compare-kept", "", move |_| Ok(Required(compare))).unwrap();
    registry.named_pipeline("check-kept", "", CHECKS).unwrap();
}

/// Has `pass` as `it`, and `where`, which emits the name of each header that it sees.
pub fn loop_registry(pass: LoopFn) -> Registry {
    let mut registry = Registry::new();
    registry.loop_pass("it", "The pass under test", move |_| Ok(pass)).unwrap();
    registry.loop_pass("where", "Emit the header", |_| Ok(emit_header)).unwrap();
    add_checks(&mut registry);
    registry
}

pub fn emit_header(l: &mut LoopCx) -> Result<()> {
    l.emit(l.current()?.header().name());
    Ok(())
}

/// The strings that passes have emitted, with a space between them.
pub fn emitted(outcome: &Outcome) -> String {
    Vec::from_iter(outcome.results::<String>().cloned()).join(" ")
}
