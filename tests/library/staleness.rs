//! A change to one function or global outdates what is known about others, and a kept view never lies.

use std::cell::Cell;

use inkpass::analysis::*;
use inkpass::edit::Terminator;
use inkpass::ir::{Function, Slot};
use inkpass::*;

use crate::support::*;

/// Whether `@reader` still loads `@flag` after the pipeline, and so has not taken it to be unchanged by the call.
fn loads_again(registry: &Registry, pipeline: &str, callee: &str) -> bool {
    let ir = format!(
        "@flag = internal global i8 0
        {callee}
        define void @other() {{ ret void }}
        define i8 @reader() {{
          store i8 3, ptr @flag
          call void @callee()
          %now = load i8, ptr @flag
          ret i8 %now
        }}"
    );
    run(registry, pipeline, &ir).0.contains("load i8")
}

#[test]
fn the_next_function_is_not_optimized_by_who_used_to_write_a_global() {
    let registry = registry_with("write", |f| {
        let (me, flag) = (f.function(), f.module().global("flag").unwrap());
        if me.name() == "callee" {
            f.edit().at_entry(me)?.store(flag.value_type().int(4)?, flag.into())?;
        }
        Ok(())
    });
    let callee = "define void @callee() nosync nocallback { ret void }";
    assert!(!loads_again(&registry, "require<globals-aa>,function(gvn)", callee));
    assert!(loads_again(&registry, "require<globals-aa>,function(write,gvn)", callee));
    assert!(loads_again(&registry, "require<globals-aa>,cgscc(function(write,gvn))", callee));
}

#[test]
fn callers_are_analysed_again_when_a_function_pass_takes_a_promise_away() {
    let registry = registry_with("withdraw", |f| {
        let callee = function(f, "callee");
        if f.function().name() == if callee.is_declaration() { "other" } else { "callee" } {
            f.edit().remove_attribute(callee.attributes(), Slot::Function, "memory")?;
        }
        Ok(())
    });
    let around = |pass| format!("function(require<memoryssa>),function({pass}),function(early-cse<memssa>)");
    for callee in ["declare void @callee() memory(none)", "define void @callee() memory(none) { ret void }"] {
        assert!(!loads_again(&registry, &around("no-op-function"), callee));
        assert!(loads_again(&registry, &around("withdraw"), callee), "{callee}");
    }
}

#[test]
fn llvm_forgets_which_library_functions_a_function_may_assume() {
    let registry = registry_with("freestanding", |f| {
        let (me, attribute) = (f.function(), f.module().string_attribute("no-builtins", "")?);
        Ok(f.edit().add_attribute(me.attributes(), Slot::Function, attribute)?)
    });
    let ir = "target triple = \"x86_64-unknown-linux-gnu\"
        declare i32 @abs(i32)
        define i32 @f(i32 %x) {
          %size = call i32 @abs(i32 %x)
          ret i32 %size
        }";
    let is_kept = |pipeline| run(&registry, pipeline, ir).0.contains("call i32 @abs");
    assert!(!is_kept("function(instcombine)"));
    assert!(is_kept("function(require<target-lib-info>,freestanding,instcombine)"));
}

/// Computes `A` for itself, so that the result can be taken out of the cache.
struct Taken<A>(A);

impl<A: FunctionAnalysis> FunctionAnalysis for Taken<A> {
    type Result<'ir> = Cell<Option<A::Result<'ir>>>;

    fn compute<'ir>(function: Function<'ir>, analyses: &Analyses<'ir>) -> Self::Result<'ir> {
        Some(A::compute(function, analyses)).into()
    }
}

#[test]
fn views_that_are_kept_past_an_edit_stay_safe() {
    inspect(LOOPS, |m| {
        let f = function(m, "nest");
        let loops = m.analysis_of::<Taken<Loops>>(f).take().unwrap();
        let dominators = m.analysis_of::<Taken<Dominators>>(f).take().unwrap();
        let ranges = m.analysis_of::<Taken<Ranges>>(f).take().unwrap();
        let (inner, latch, more) = (block(f, "inner"), block(f, "latch"), instruction(f, "more"));
        let highest = || *ranges.at(value(f, "j"), more).unwrap().unsigned.end();
        let blocks = loops.innermost(inner).unwrap().blocks();
        assert_eq!((highest(), dominators.parent(latch)), (99, Some(inner)));

        m.edit().set_operand(more, 1, value(f, "n").ty().int(200)?)?;
        assert_eq!(highest(), 199);
        let between = m.edit().split_edge(inner, latch, "between")?;
        assert_eq!(dominators.parent(latch), Some(between));
        m.edit().set_terminator(inner, Terminator::Jump(between))?;
        assert_eq!((m.analysis_of::<Loops>(f).all().len(), names(blocks.iter().copied())), (1, "inner".to_owned()));
        m.edit().erase_global(*f)?;
        assert_eq!((dominators.parent(latch), ranges.at(more.into(), more)), (None, None));
        Ok(())
    });
}
