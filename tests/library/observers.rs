//! Watching a pipeline: observers, remarks and tracing spans.

use std::sync::Mutex;

use inkpass::inkwell::context::Context;
use inkpass::*;
use tracing_subscriber::fmt::format::FmtSpan;

use crate::support::*;

#[derive(Default)]
struct Log {
    lines: Vec<String>,
    open: Vec<String>,
}

impl Observer for Log {
    fn before_pass(&mut self, pass: &PassEvent) {
        self.open.push(pass.name().to_owned());
        assert_eq!(pass.nesting().collect::<Vec<_>>(), self.open);
    }

    fn after_pass(&mut self, pass: &PassEvent, changed: bool) {
        let kind = if pass.is_rust() {
            "Rust"
        } else if pass.is_group() {
            "group"
        } else {
            "LLVM"
        };
        let (path, functions) = (self.open.join("/"), names(pass.functions().to_vec()));
        self.lines.push(format!("{path}: {} {kind} {:?} [{functions}] changed={changed}", pass.text(), pass.level()));
        assert_eq!(self.open.pop().as_deref(), Some(pass.name()));
    }

    fn diagnostic(&mut self, diagnostic: &Diagnostic) {
        self.lines.push(format!("{:?}: {}", diagnostic.severity, diagnostic.message));
    }
}

fn registry() -> Registry {
    let mut registry = Registry::new();
    registry
        .function_pass("mine", "", |options| {
            let is_loud = options.flag("loud", false, "")?;
            Ok(move |f: &mut FunctionCx| {
                for call in f.calls_to("use").take(1).filter(|_| is_loud) {
                    f.report(Diagnostic::warning("a call in a loop").at(call));
                    f.remark(RemarkKind::Missed, call, || "left it there".to_owned());
                }
                Ok(())
            })
        })
        .unwrap();
    registry
}

fn watch(pipeline: &Pipeline, observer: &mut dyn Observer) -> Result<Outcome> {
    let context = Context::create();
    let mut module = Source::bytes("test.ll", LOOPS).load(&context)?;
    pipeline.run_with(&mut module, &RunOptions::default(), &mut [observer])
}

#[test]
fn an_observer_sees_each_pass_and_group() {
    let mut log = Log::default();
    let pipeline = registry().pipeline("globaldce,cgscc(function-attrs,fixpoint(mine<loud>)),loop-mssa(licm)").unwrap();
    watch(&pipeline, &mut log).unwrap();
    snapshot!(log.lines.join("\n"));
}

#[test]
fn an_observer_sees_inside_the_default_pipeline() {
    let mut log = Log::default();
    let mut pipeline = registry().pipeline("default<O2>").unwrap();
    pipeline.extend(ExtensionPoint::Peephole, "mine").unwrap();
    watch(&pipeline, &mut log).unwrap();
    assert_eq!(log.open, [""; 0]);
    for expected in ["inliner-wrapper/cgscc/devirt/function/mine: mine Rust", "/loop/licm: licm LLVM Loop [nest]"] {
        assert!(log.lines.iter().any(|line| line.contains(expected)), "{expected}:\n{}", log.lines.join("\n"));
    }
}

#[test]
fn an_observer_that_panics_fails_the_run() {
    struct Clumsy;
    impl Observer for Clumsy {
        fn before_pass(&mut self, pass: &PassEvent) {
            assert_ne!(pass.name(), "licm");
        }
        fn diagnostic(&mut self, _: &Diagnostic) {
            panic!("and again");
        }
    }
    let error = watch(&registry().pipeline("default<O2>").unwrap(), &mut Clumsy).unwrap_err();
    assert_eq!((error.kind(), error.diagnostic().passes.last().unwrap().as_str()), (ErrorKind::Panic, "licm"));
}

#[test]
fn remarks_are_collected_only_when_asked_for() {
    let pipeline = registry().pipeline("debugify,function(mine<loud>,loop-mssa(licm))").unwrap();
    let said = |remarks| {
        let (_, outcome) = run_with(&pipeline, LOOPS, &options(|it| it.remarks = remarks)).unwrap();
        outcome.diagnostics().iter().map(Diagnostic::to_string).collect::<Vec<_>>()
    };
    assert_eq!(said(false).len(), 1);
    snapshot!(said(true).join("\n"));
}

#[test]
fn a_function_pass_can_say_something_once() {
    let registry = registry_with("nag", |f| {
        f.report_once(Diagnostic::warning("about the module"));
        Ok(())
    });
    let (_, outcome) = run(&registry, "nag,nag", "define void @a() { ret void }\ndefine void @b() { ret void }");
    assert_eq!(outcome.diagnostics().len(), 1);
}

#[test]
fn each_pass_is_a_tracing_span() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let subscriber = tracing_subscriber::fmt().without_time().with_target(false).with_span_events(FmtSpan::CLOSE);
    let subscriber = subscriber.with_writer(Mutex::new(file.reopen().unwrap())).finish();
    // With a single subscriber, tracing lets whichever thread meets a span first decide for all.
    let _second = tracing::Dispatch::new(tracing::subscriber::NoSubscriber::new());
    tracing::subscriber::with_default(subscriber, || run(&registry(), "globaldce,function(mine,dce)", LOOPS));
    snapshot!(std::fs::read_to_string(file).unwrap());
}

#[test]
fn a_printer_leaves_the_module_as_it_was_and_may_outlive_it() {
    let ir = "%0 = type { i8, i32 }\ndefine void @f() {\n  %slot = alloca %0\n  ret void\n}";
    let mut printer = ir::Printer::default();
    let mut print = || {
        let context = Context::create();
        let module = Source::bytes("f.ll", ir).load(&context).unwrap();
        let before = module.to_string();
        let text = ir::Module::view(&module, |module| printer.print(module, module.function("f").unwrap()));
        assert_eq!(module.to_string(), before);
        text
    };
    let first = print();
    assert!(first.contains("%slot = alloca %type."), "{first}");
    assert_eq!(print(), first);
}

#[test]
fn a_fingerprint_changes_with_its_function_alone() {
    edit("define void @f(i32 %x) { ret void }\ndefine void @g() { ret void }", |m| {
        let (f, g) = (function(m, "f"), function(m, "g"));
        let before = (f.fingerprint(), g.fingerprint());
        m.edit().rename(value(f, "x"), "y")?;
        assert!(f.fingerprint() != before.0 && g.fingerprint() == before.1);
        Ok(())
    });
}
