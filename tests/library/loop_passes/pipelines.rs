//! Where a loop pass can stand, and what happens round it.

use inkpass::analysis::{Loops, PostDominators};
use inkpass::inkwell::context::Context;
use inkpass::{
    Error, ErrorKind, ExtensionPoint, FunctionCx, FunctionPass, LoopCx, ModuleCx, ModulePass, Observer, PassEvent,
    Registry, Required, Result, RunOptions, Source, Step,
};

use super::support::*;
use crate::support::*;

#[test]
fn a_loop_pass_runs_on_inner_loops_first_however_it_is_written() {
    for pipeline in [
        "where",
        "function(where)",
        "loop(where)",
        "loop-mssa(where)",
        "loop(loop(where))",
        "no-op-module,where",
        "where,no-op-module",
        "cgscc(where)",
        "fixpoint(where)",
        "loop-mssa(licm,where,no-op-loopnest)",
    ] {
        let (_, outcome) = run(&loop_registry(emit_header), pipeline, THREE_LOOPS);
        assert_eq!(emitted(&outcome), "first inner outer", "{pipeline}");
    }
}

#[test]
fn a_loop_pass_is_listed_printed_and_built_in_code() {
    let registry = loop_registry(emit_header);
    assert!(registry.describe().contains("inkpass loop passes:\n  it  The pass under test\n"));
    let pipeline = registry.build([Step::loops([Step::loop_pass("own", emit_header), Step::named("licm")])]).unwrap();
    assert_eq!(pipeline.to_string(), "loop-mssa(own,licm)");
    let expanded = pipeline.expand(&Context::create().create_module(""), &RunOptions::default()).unwrap();
    assert_eq!(expanded, "function(loop-mssa(own,licm<allowspeculation>))");
}

#[test]
fn both_loop_extension_points_take_one() {
    for point in [ExtensionPoint::LateLoopOptimizations, ExtensionPoint::LoopOptimizerEnd] {
        let mut pipeline = loop_registry(emit_header).pipeline("default<O2>").unwrap();
        pipeline.extend(point, "where").unwrap();
        let (_, outcome) = run_with(&pipeline, LOOPS, &RunOptions::default()).unwrap();
        assert_eq!(emitted(&outcome), "inner outer");
    }
}

#[test]
fn a_loop_tells_its_shape() {
    fn check(l: &mut LoopCx) -> Result<()> {
        let (f, current) = (l.function(), l.current()?);
        if l.header().name() == "outer" {
            assert_eq!(names(current.reverse_post_order()), "outer inner latch");
            assert_eq!(names(current.latches()), "latch");
            assert_eq!(names(current.exiting_blocks()), "latch");
            assert_eq!(names(current.exit_blocks()), "exit");
            assert_eq!((current.preheader(), current.latch()), (Some(block(f, "between")), Some(block(f, "latch"))));
            assert_eq!(current.instructions().len(), 11);
            let [inner] = current.children()[..] else { panic!("one child") };
            assert_eq!((inner.depth(), inner.parent(), inner.is_innermost()), (2, Some(current), true));
            assert!(current.contains(inner.header()) && !inner.contains(l.header()) && !current.is_innermost());
            assert!(inner.is_invariant(value(f, "j")) && !current.is_invariant(value(f, "k")));
            let loops = l.analysis::<Loops>();
            assert_eq!(names(loops.outermost().iter().map(|it| it.header())), "first outer");
            assert_eq!((loops.with_header(l.header()), loops.with_header(block(f, "latch"))), (Some(current), None));
            l.count("checked", 1);
        }
        Ok(())
    }
    assert_eq!(run(&loop_registry(check), "it", THREE_LOOPS).1.counters().count(), 1);
}

#[test]
fn only_a_required_pass_runs_on_optnone_and_it_still_gets_the_canonical_form() {
    let ir = "define i32 @f(i1 %a, i1 %b) noinline optnone {
        entry:
          br i1 %a, label %loop, label %side
        side:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ 1, %side ], [ %next, %loop ]
          %next = add i32 %i, 1
          br i1 %b, label %loop, label %exit
        exit:
          ret i32 %next
        }";
    let on_loop = |l: &mut LoopCx| {
        assert!(l.current()?.preheader().is_some());
        assert_eq!(block(l.function(), "exit").phis().len(), 1);
        l.emit("loop".to_owned());
        Ok(())
    };
    let on_function = Required(|f: &mut FunctionCx| {
        f.emit("function".to_owned());
        Ok(())
    });
    assert!(FunctionPass::is_required(&on_function));
    assert!(ModulePass::is_required(&Required(|_: &mut ModuleCx| Ok(()))));
    let steps = [
        Step::loop_pass("optional", emit_header),
        Step::loop_pass("on-loop", Required(on_loop)),
        Step::function_pass("on-function", on_function),
    ];
    let (_, outcome) = run_with(&Registry::new().build(steps).unwrap(), ir, &options(|it| it.remarks = true)).unwrap();
    assert_eq!(emitted(&outcome), "loop function");
    assert!(outcome.diagnostics()[0].message.contains("`optional` did not run"));
}

#[derive(Default)]
struct Started(Vec<String>);

impl Observer for Started {
    fn before_pass(&mut self, pass: &PassEvent<'_>) {
        self.0.push(pass.name().to_owned());
    }
}

/// The error, and the last pass to start.
fn failure(pass: LoopFn, pipeline: &str) -> (Error, String) {
    let (context, mut started) = (Context::create(), Started::default());
    let mut module = Source::bytes("test.ll", THREE_LOOPS).load(&context).unwrap();
    let pipeline = loop_registry(pass).pipeline(pipeline).unwrap();
    let error = pipeline.run_with(&mut module, &RunOptions::default(), &mut [&mut started]).unwrap_err();
    (error, started.0.pop().unwrap())
}

#[test]
fn no_pass_starts_after_an_error_or_a_panic() {
    for pass in [(|_| Err(Error::new("no"))) as LoopFn, |_| panic!("no")] {
        let (error, last) = failure(pass, "function(loop-mssa(it,print,lnicm,where),instcombine)");
        assert_eq!(error.diagnostic().passes, ["function", "loop", "it"]);
        assert_eq!(last, "it");
    }
}

#[test]
fn no_pass_starts_after_an_observer_has_failed_among_llvms_loop_passes() {
    struct Panics(Started);
    impl Observer for Panics {
        fn before_pass(&mut self, pass: &PassEvent<'_>) {
            self.0.before_pass(pass);
        }
        fn after_pass(&mut self, pass: &PassEvent<'_>, _: bool) {
            assert_ne!(pass.name(), "indvars");
        }
    }
    let steps = [Step::loops([Step::named("indvars"), Step::loop_pass("required", Required(emit_header))])];
    let (context, mut observer) = (Context::create(), Panics(Started::default()));
    let mut module = Source::bytes("test.ll", THREE_LOOPS).load(&context).unwrap();
    let pipeline = Registry::new().build(steps).unwrap();
    pipeline.run_with(&mut module, &RunOptions::default(), &mut [&mut observer]).unwrap_err();
    assert_eq!(observer.0.0.last().unwrap(), "indvars");
}

#[test]
fn invalid_ir_reaches_none_of_llvms_passes() {
    fn knot(l: &mut LoopCx) -> Result<()> {
        let total = instruction(l.function(), "total");
        Ok(l.edit().set_operand(total, 0, total)?)
    }
    for pipeline in ["loop(it,indvars)", "loop(it,loop-interchange)", "loop-mssa(it)"] {
        let (error, last) = failure(knot, pipeline);
        assert_eq!((error.kind(), last.as_str()), (ErrorKind::BrokenIr, "it"));
        assert_eq!(error.diagnostic().message, "pass `it` left invalid IR");
    }
    let (error, last) = failure(knot, "function(loop(it),instcombine)");
    assert_eq!((error.kind(), last.as_str()), (ErrorKind::BrokenIr, "it"));
}

#[test]
fn an_analysis_that_llvms_loop_passes_do_not_keep_is_computed_anew() {
    fn check(l: &mut LoopCx) -> Result<()> {
        let tree = l.analysis::<PostDominators>();
        for block in l.function().blocks().filter(|block| block.successors().len() == 1) {
            assert_eq!(tree.parent(block), block.successors().next());
        }
        Ok(())
    }
    let (after, _) =
        run(&loop_registry(check), "loop(it,loop-unroll-full,loop-simplifycfg,it)", &THREE_LOOPS.replace("100", "2"));
    assert!(!after.contains("%more"), "{after}");
}
