//! Results are computed once, and dropped when a Rust pass or one of LLVM's changes the IR.

use std::cell::{Cell, RefCell};

use inkpass::analysis::*;
use inkpass::edit::Terminator;
use inkpass::ir::{Function, Instruction, Module};
use inkpass::*;

use crate::support::*;

thread_local!(static COMPUTED: Cell<usize> = const { Cell::new(0) });

struct Size;

impl FunctionAnalysis for Size {
    type Result<'ir> = usize;
    fn compute<'ir>(function: Function<'ir>, _: &Analyses<'ir>) -> usize {
        COMPUTED.set(COMPUTED.get() + 1);
        function.instructions().len()
    }
}

struct TotalSize;

impl ModuleAnalysis for TotalSize {
    type Result<'ir> = usize;
    fn compute<'ir>(module: Module<'ir>, analyses: &Analyses<'ir>) -> usize {
        module.definitions().map(|it| analyses.function::<Size>(it)).sum()
    }
}

#[test]
fn a_result_is_computed_again_only_after_a_change() {
    let mut registry = registry_with("size", |f| {
        assert_eq!(f.analysis::<Size>(), f.module_analysis::<TotalSize>());
        f.emit(*f.analysis::<Size>());
        Ok(())
    });
    let grow = |f: &mut FunctionCx| {
        let (function, byte) = (f.function(), f.module().int_type(8));
        Ok(f.edit().at_entry(function)?.alloca(byte).map(drop)?)
    };
    registry.function_pass("grow", "", move |_| Ok(grow)).unwrap();
    for (pipeline, sizes, computed) in [
        ("size,size", vec![13, 13], 1),
        ("function(size),function(size)", vec![13, 13], 1),
        ("size,grow,size,size", vec![13, 14, 14], 2),
        ("grow,size,dce,size", vec![14, 13], 2),
        ("function(grow,size),cgscc(dce),function(size)", vec![14, 13], 2),
    ] {
        COMPUTED.set(0);
        let (_, outcome) = run(&registry, pipeline, LOOPS);
        assert_eq!((outcome.results::<usize>().copied().collect(), COMPUTED.get()), (sizes, computed), "{pipeline}");
    }
}

/// `loops` emits the number of loops, and `break` takes away the inner one's back edge.
fn loop_passes() -> Registry {
    fn break_inner(cx: &mut PassCx) -> Result<()> {
        let f = function(cx, "nest");
        let inner = cx.analysis_of::<Loops>(f).all()[1].header();
        let exit = inner.successors().find(|&it| it != inner).unwrap();
        cx.edit().set_terminator(inner, Terminator::Jump(exit))?;
        Ok(())
    }
    let mut registry = registry_with("loops", |f| {
        f.emit(f.analysis::<Loops>().all().len());
        Ok(())
    });
    registry.function_pass("break", "", |_| Ok(|f: &mut FunctionCx| break_inner(f))).unwrap();
    registry.module_pass("break-module", "", |_| Ok(|m: &mut ModuleCx| break_inner(m))).unwrap();
    registry
}

#[test]
fn a_cfg_edit_between_two_loop_passes_needs_no_invalidation_code() {
    let registry = loop_passes();
    let (before, after) = ("loop-mssa(licm)", "loop(indvars,loop-deletion),loop-mssa(licm)");
    // Each run has analyses of its own, so nothing can be stale here.
    let apart = [before, "break", after].iter().fold(LOOPS.to_owned(), |ir, pipeline| run(&registry, pipeline, &ir).0);
    let without_comments = |ir: &str| ir.lines().map(|it| it.split(';').next().unwrap()).collect::<String>();
    for pipeline in [
        format!("function({before},loops,break,loops,{after})"),
        format!("cgscc(function({before},loops,break,loops,{after}))"),
        format!("function({before},loops),break-module,function(loops,{after})"),
    ] {
        let (together, outcome) = run(&registry, &pipeline, LOOPS);
        assert_eq!(outcome.results::<usize>().collect::<Vec<_>>(), [&2, &1], "{pipeline}");
        assert_eq!(without_comments(&together), without_comments(&apart), "{pipeline}");
    }
}

#[test]
fn rust_passes_see_what_llvm_changed() {
    let (_, outcome) =
        run(&loop_passes(), "loops,loop-unroll<O3;full-unroll-max=100>,loops", &LOOPS.replace("100", "3"));
    assert_eq!(outcome.results::<usize>().collect::<Vec<_>>(), [&2, &1]);

    let registry = registry_with("callers", |f| {
        f.emit(names(f.module_analysis::<CallGraph>().graph().node_weights().copied()));
        Ok(())
    });
    let ir = "define internal void @a() { ret void }\ndefine void @b() {\n call void @a()\n ret void }";
    let (_, outcome) = run(&registry, "function(callers),cgscc(inline),function(callers)", ir);
    assert_eq!(outcome.results::<String>().collect::<Vec<_>>(), ["a b", "a b", "b"]);
}

#[test]
fn llvm_forgets_which_functions_write_a_global() {
    let ir = "@counter = internal global i32 0
        define void @callee() { ret void }
        define i32 @caller() {
          store i32 1, ptr @counter
          call void @callee()
          %now = load i32, ptr @counter
          ret i32 %now
        }";
    fn add_store(cx: &mut PassCx) -> Result<()> {
        let (callee, counter) = (function(cx, "callee"), cx.module().global("counter").unwrap());
        let two = cx.module().int_type(32).int(2)?;
        Ok(cx.edit().at_entry(callee)?.store(two, counter.into()).map(drop)?)
    }
    let mut registry = registry_with("store", |f| if f.function().name() == "callee" { add_store(f) } else { Ok(()) });
    registry.module_pass("store-module", "", |_| Ok(|m: &mut ModuleCx| add_store(m))).unwrap();
    let is_folded = |pass| run(&registry, &format!("require<globals-aa>,{pass},gvn"), ir).0.contains("ret i32 1");
    assert_eq!(["no-op-module", "store", "store-module"].map(is_folded), [true, false, false]);
}

#[test]
fn a_result_cannot_carry_an_erased_handle_into_the_next_pass() {
    struct Pocket;
    impl FunctionAnalysis for Pocket {
        type Result<'ir> = RefCell<Vec<Instruction<'ir>>>;
        fn compute<'ir>(_: Function<'ir>, _: &Analyses<'ir>) -> Self::Result<'ir> {
            RefCell::default()
        }
    }
    let registry = registry_with("smuggle", |f| {
        assert_eq!(f.analysis::<Pocket>().borrow().len(), 0);
        for call in f.calls_to("use") {
            f.edit().erase(call)?;
            f.analysis::<Pocket>().borrow_mut().push(call.into());
        }
        Ok(())
    });
    assert!(run(&registry, "smuggle,smuggle", LOOPS).1.changed());
}

#[test]
fn an_analysis_that_needs_itself_is_an_error() {
    struct Depth;
    impl FunctionAnalysis for Depth {
        type Result<'ir> = u32;
        fn compute<'ir>(function: Function<'ir>, analyses: &Analyses<'ir>) -> u32 {
            function.calls().filter_map(|it| it.callee()).map(|it| analyses.function::<Depth>(it) + 1).sum()
        }
    }
    let registry = registry_with("depth", |f| {
        f.emit(*f.analysis::<Depth>());
        Ok(())
    });
    let error = testing::transform(&registry, "depth", "define void @f() {\n call void @f()\n ret void }").unwrap_err();
    assert!(error.diagnostic().message.ends_with("Depth` needs its own result"), "{error}");
}
