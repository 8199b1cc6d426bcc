//! IR that a Rust pass has broken reaches none of LLVM's passes or analyses.

use inkpass::analysis::Ranges;
use inkpass::inkwell::context::Context;
use inkpass::ir::{Metadata, Slot};
use inkpass::*;

use crate::support::*;

const IR: &str = "
declare i32 @source()
define internal i32 @victim(ptr %p) alwaysinline {
  %loaded = load i32, ptr %p
  %fresh = call i32 @source()
  %first = xor i32 %loaded, %fresh
  %second = shl i32 %first, 2
  ret i32 %second
}
define i32 @main(ptr %p) {
  %result = call i32 @victim(ptr %p)
  ret i32 %result
}";

type Damage = for<'ir> fn(&mut PassCx<'ir>) -> Result<()>;

fn tie_knot(cx: &mut PassCx) -> Result<()> {
    let f = function(cx, "victim");
    Ok(cx.edit().set_operand(instruction(f, "first"), 0, value(f, "second"))?)
}

fn attach_text(cx: &mut PassCx, kind: &str) -> Result<()> {
    let text = cx.module().node([Metadata::String(b"low"), Metadata::String(b"high")])?;
    let loaded = instruction(function(cx, "victim"), "loaded");
    Ok(cx.edit().set_metadata(loaded, kind, Some(text))?)
}

fn spoil_declaration(cx: &mut PassCx) -> Result<()> {
    let (source, attribute) = (function(cx, "source"), cx.module().attribute("nonnull")?);
    Ok(cx.edit().add_attribute(source.attributes(), Slot::Result, attribute)?)
}

/// `damage` as the function pass `spoil` and the module pass `spoil-module`.
fn registry(damage: Damage) -> Registry {
    let mut registry = Registry::new();
    let spoil = move |f: &mut FunctionCx| if f.function().name() == "victim" { damage(f) } else { Ok(()) };
    registry.function_pass("spoil", "", move |_| Ok(spoil)).unwrap();
    registry.module_pass("spoil-module", "", move |_| Ok(move |m: &mut ModuleCx| damage(m))).unwrap();
    registry
}

/// The passes that start once `spoil` has changed something.
#[derive(Default)]
struct Latecomers(Option<Vec<String>>);

impl Observer for Latecomers {
    fn before_pass(&mut self, pass: &PassEvent) {
        if let Some(names) = &mut self.0
            && !pass.is_rust()
            && !pass.is_group()
        {
            names.push(pass.name().to_owned());
        }
    }

    fn after_pass(&mut self, pass: &PassEvent, changed: bool) {
        if pass.is_rust() && changed {
            self.0.get_or_insert_default();
        }
    }
}

#[track_caller]
fn assert_stops(pipeline: &Pipeline, options: &RunOptions) {
    let context = Context::create();
    let (mut module, mut late) = (Source::bytes("test.ll", IR).load(&context).unwrap(), Latecomers::default());
    let error = pipeline.run_with(&mut module, options, &mut [&mut late]).unwrap_err();
    assert_eq!((error.kind(), late.0), (ErrorKind::BrokenIr, Some(Vec::new())), "{pipeline}");
    let text = ir::Module::view(&module, |view| view.to_string());
    assert!(text.contains("@victim(ptr %p)\n"), "`{pipeline}` went on to inline:\n{text}");
}

#[test]
fn no_pass_of_llvms_starts_on_it() {
    let damages: [Damage; 4] =
        [tie_knot, |cx| attach_text(cx, "range"), |cx| attach_text(cx, "tbaa"), spoil_declaration];
    for damage in damages {
        for text in [
            "spoil-module,always-inline",
            "function(spoil),default<O2>",
            "function(spoil,gvn),always-inline",
            "function(no-op-function,spoil),always-inline",
            "function(fixpoint(spoil,loop-mssa(licm))),default<O0>",
            "fixpoint(function(spoil),always-inline)",
            "cgscc(devirt<2>(function(spoil),inline)),always-inline",
        ] {
            let pipeline = registry(damage).pipeline(text).unwrap();
            assert_stops(&pipeline, &RunOptions::default());
            assert_stops(&pipeline, &options(|it| it.verify_each = true));
        }
    }
}

#[test]
fn a_default_pipeline_stops_at_its_extension() {
    for point in [ExtensionPoint::PipelineStart, ExtensionPoint::Peephole] {
        let mut pipeline = registry(spoil_declaration).pipeline("default<O2>").unwrap();
        pipeline.extend(point, "spoil").unwrap();
        assert_stops(&pipeline, &RunOptions::default());
    }
}

#[test]
fn a_fault_that_only_the_whole_module_shows_reaches_no_module_pass() {
    let registry = registry(|cx| {
        let (f, list) = (function(cx, "victim"), cx.module().global("llvm.used").unwrap());
        Ok(cx.edit().set_operand(instruction(f, "loaded"), 0, list)?)
    });
    let ir = format!("@llvm.used = appending global [1 x ptr] [ptr @main], section \"llvm.metadata\"{IR}");
    let pipeline = registry.pipeline("function(spoil,dce),globalopt").unwrap();
    let error = run_with(&pipeline, &ir, &options(|it| it.verify_output = false)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::BrokenIr);
}

#[test]
fn a_failed_pass_stops_required_passes_whatever_it_is_called() {
    let mut registry = Registry::new();
    for name in ["refuse", "ModuleToFunctionPassAdaptor"] {
        registry.module_pass(name, "", |_| Ok(|_: &mut ModuleCx| Err(Error::new("no")))).unwrap();
        let context = Context::create();
        let mut module = Source::bytes("test.ll", IR).load(&context).unwrap();
        registry.pipeline(&format!("{name},always-inline")).unwrap().run(&mut module).unwrap_err();
        assert!(module.to_string().contains("call i32 @victim"));
    }
}

#[test]
fn a_later_rust_pass_may_mend_it() {
    let mut registry = registry(tie_knot);
    let mend = |m: &mut ModuleCx| {
        let f = function(m, "victim");
        Ok(m.edit().set_operand(instruction(f, "first"), 0, value(f, "loaded"))?)
    };
    registry.module_pass("mend", "", move |_| Ok(mend)).unwrap();
    let pipeline = registry.pipeline("function(spoil),mend,always-inline").unwrap();
    assert!(!run_with(&pipeline, IR, &RunOptions::default()).unwrap().0.contains("@victim"));
}

#[test]
fn verifying_a_function_leaves_its_metadata_as_it_was() {
    let registry = registry_with("touch", |f| {
        let first = f.function().instructions().next().unwrap();
        Ok(f.edit().set_flags(first, first.flags())?)
    });
    let ir = clang(crate::views::EXCEPTIONS, &["-g", "-O1"]);
    let after = |text| run_with(&registry.pipeline(text).unwrap(), &ir, &RunOptions::default()).unwrap().0;
    assert_eq!(after("function(touch,no-op-function)"), after("function(touch)"));
}

#[test]
fn the_check_can_be_turned_off() {
    let pipeline = registry(tie_knot).pipeline("function(spoil,no-op-function)").unwrap();
    let unchecked = options(|it| (it.verify_edits, it.verify_output) = (false, false));
    assert!(run_with(&pipeline, IR, &unchecked).is_ok());
    assert!(run_with(&pipeline, IR, &options(|it| it.verify_output = false)).is_err());
}

#[test]
fn ranges_are_unknown_while_a_function_is_invalid() {
    inspect(IR, |m| {
        let f = function(m, "victim");
        let (first, second) = (instruction(f, "first"), instruction(f, "second"));
        let is_known = |m: &ModuleCx<'_>| {
            let f = function(m, "victim");
            m.analysis_of::<Ranges>(f).at(value(f, "second"), instruction(f, "second")).is_some()
        };
        assert!(is_known(m));
        m.edit().set_operand(first, 0, second)?;
        assert!(!is_known(m));
        m.edit().set_operand(first, 0, value(f, "loaded"))?;
        assert!(is_known(m));
        Ok(())
    });
}

#[test]
fn ranges_are_unknown_where_an_earlier_pass_left_a_function_invalid() {
    let mut registry = registry(|cx| attach_text(cx, "range"));
    let ask = |f: &mut FunctionCx| {
        let first = f.function().instructions().next().unwrap();
        f.emit(f.analysis::<Ranges>().at(first.into(), first).is_some());
        Ok(())
    };
    registry.function_pass("ask", "", move |_| Ok(ask)).unwrap();
    for text in ["function(spoil,ask)", "spoil-module,function(ask)"] {
        let (_, outcome) =
            run_with(&registry.pipeline(text).unwrap(), IR, &options(|it| it.verify_output = false)).unwrap();
        assert_eq!(outcome.results::<bool>().collect::<Vec<_>>(), [&false, &true], "{text}");
    }
}
