//! A failure says what failed and where, and never ends the process.

use inkpass::*;

use crate::support::*;

/// Passes that go wrong at the call of `use`, in a module whose instructions have lines.
fn registry() -> Registry {
    let mut registry =
        registry_with("fail", |f| Err(Error::new("cannot go on").at(call(f.function(), "use")).help("give up")));
    let passes: [(&str, Pass); 6] = [
        ("panic", |_| panic!("out of {}", "luck")),
        ("panic-oddly", |_| std::panic::panic_any(7)),
        ("refused", |f| {
            let square = instruction(f.function(), "square");
            Ok(f.edit().erase(square)?)
        }),
        ("break", |f| {
            let (square, late) = (instruction(f.function(), "square"), value(f.function(), "i.next"));
            Ok(f.edit().set_operand(square, 0, late)?)
        }),
        ("behead", |f| {
            let last = end_of(f.function(), "latch");
            f.edit().inkwell().instruction(last)?.erase_from_basic_block();
            Err(Error::new("half done"))
        }),
        ("complain", |f| {
            f.report(Diagnostic::warning("first"));
            f.report(Diagnostic::new(Severity::Error, "second"));
            Err(Error::new("third"))
        }),
    ];
    for (name, pass) in passes {
        registry.function_pass(name, "", move |_| Ok(pass)).unwrap();
    }
    registry
}

fn failure(pipeline: &str, set: impl FnOnce(&mut RunOptions)) -> Error {
    let ir = run(&Registry::new(), "debugify", LOOPS).0;
    run_with(&registry().pipeline(pipeline).unwrap(), &ir, &options(set)).unwrap_err()
}

#[test]
fn the_call_stack_level_sets_how_much_an_error_says() {
    let at = |level| failure("cgscc(function(dce,fail))", |it| it.call_stack_level = level);
    assert_eq!(at(CallStackLevel::Message).kind(), ErrorKind::Pass);
    snapshot!(format!("{}\n{}", at(CallStackLevel::Message), at(CallStackLevel::Context)));
    let backtrace = at(CallStackLevel::Backtrace).diagnostic().backtrace.clone().unwrap();
    assert!(backtrace.contains("failures::registry"), "{backtrace}");
}

#[test]
fn a_panic_under_llvms_adaptors_is_an_error() {
    for pipeline in ["panic", "cgscc(devirt<2>(function(fixpoint(panic)))),default<O2>"] {
        let error = failure(pipeline, |it| it.call_stack_level = CallStackLevel::Backtrace);
        let Diagnostic { message, detail, function, passes, backtrace, .. } = error.diagnostic().clone();
        assert_eq!((error.kind(), message.as_str()), (ErrorKind::Panic, "panicked: out of luck"));
        assert_eq!((function.as_deref(), passes.last().unwrap().as_str()), (Some("nest"), "panic"));
        assert!(detail.unwrap().contains("failures.rs:") && backtrace.unwrap().contains("failures::registry"));
        assert_eq!(error.others(), []);
    }
    assert_eq!(failure("panic-oddly", |_| ()).kind(), ErrorKind::Panic);
}

#[test]
fn a_refused_edit_and_several_reports_all_reach_the_caller() {
    let error = failure("complain,fail", |it| it.call_stack_level = CallStackLevel::Message);
    assert_eq!(error.others().iter().map(|it| it.message.as_str()).collect::<Vec<_>>(), ["first", "third"]);
    snapshot!(format!("{error}\n{}", failure("refused", |_| ())));
}

#[test]
fn verifying_after_each_pass_names_the_one_that_broke_the_ir() {
    let (late, early) = (failure("dce,break", |_| ()), failure("dce,break,default<O2>", |it| it.verify_each = true));
    assert_eq!([late.kind(), early.kind(), failure("break,verify", |_| ()).kind()], [ErrorKind::BrokenIr; 3]);
    snapshot!(format!("{late}\n{early}"));
}

#[test]
fn the_rest_of_the_pipeline_survives_ir_that_a_failed_pass_left_half_done() {
    for pipeline in [
        "function(behead,loop-mssa(licm)),default<O2>",
        "function(behead),default<O0>",
        "cgscc(function(loop-mssa(licm),fixpoint(behead),loop(indvars)),inline)",
    ] {
        assert_eq!(failure(pipeline, |_| ()).diagnostic().message, "half done");
    }
}

#[test]
fn one_of_llvms_errors_is_ours_too() {
    let pipeline = Registry::new().pipeline("pgo-instr-use").unwrap();
    let at = |level| run_with(&pipeline, LOOPS, &options(|it| it.call_stack_level = level)).unwrap_err();
    assert_eq!(at(CallStackLevel::Message).kind(), ErrorKind::Llvm);
    assert!(at(CallStackLevel::Backtrace).diagnostic().backtrace.is_some());
    snapshot!(format!("{}\n{}", at(CallStackLevel::Message), at(CallStackLevel::Context)));
}

#[test]
fn a_module_that_is_invalid_from_the_start_reaches_no_pass() {
    let context = inkwell::context::Context::create();
    let mut module = context.create_module("built");
    context.append_basic_block(module.add_function("f", context.void_type().fn_type(&[], false), None), "entry");
    let error = registry().pipeline("panic").unwrap().run(&mut module).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidIr);
    snapshot!(error);
}

#[test]
fn a_pass_that_needs_a_back_end_says_so() {
    let pipeline = Registry::new().pipeline("atomic-expand").unwrap();
    run_with(&pipeline, &format!("target triple = \"nvptx64-nvidia-cuda\"{LOOPS}"), &RunOptions::default()).unwrap();
    let error = run_with(&pipeline, LOOPS, &RunOptions::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Target);
    snapshot!(error);
}

#[test]
fn names_in_messages_cannot_steer_the_terminal() {
    let registry = registry_with("name", |f| Err(Error::new(format!("no {}", f.function().name()))));
    let error = testing::transform(&registry, "name", "define void @\"\\1B[2J\"() { ret void }").unwrap_err();
    assert!(error.to_string().contains("[2J") && !error.to_string().contains('\x1b'), "{error}");
}
