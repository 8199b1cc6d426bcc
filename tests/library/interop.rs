//! inkwell's values inside a pass, and things from the wrong module or context.

use inkpass::analysis::Cfg;
use inkpass::inkwell::context::Context;
use inkpass::inkwell::values::BasicValue;
use inkpass::{ModuleCx, Source};

use crate::support::*;

#[test]
fn what_inkwell_builds_comes_back_as_a_handle() {
    let result = edit(LOOPS, |m| {
        let (f, module) = (function(m, "nest"), m.module());
        let square = instruction(f, "square");
        let negated = {
            let inkwell = m.edit().inkwell();
            let operand = inkwell.value(value(f, "n"))?.into_int_value();
            module.import_value(&inkwell.builder_before(square)?.build_int_neg(operand, "negated").unwrap())?
        };
        Ok(m.edit().set_operand(square, 0, negated)?)
    });
    assert!(result.after.contains("%negated = sub i32 0, %n\n  %square = mul i32 %negated, %n"), "{}", result.after);
}

#[test]
fn opening_the_module_to_inkwell_invalidates_everything() {
    let outcome = inspect(LOOPS, |m| {
        let f = function(m, "nest");
        assert_eq!(m.analysis_of::<Cfg>(f).graph().node_count(), 5);
        {
            let inkwell = m.edit().inkwell();
            let context = inkwell.module().get_context();
            let builder = context.create_builder();
            builder.position_at_end(context.append_basic_block(inkwell.function(f)?, "extra"));
            builder.build_unconditional_branch(inkwell.block(block(f, "exit"))?).unwrap();
            assert!(inkwell.value(call(f, "use")).is_err() && inkwell.value(block(f, "exit")).is_err());
        }
        assert_eq!(m.analysis_of::<Cfg>(f).graph().node_count(), 6);
        Ok(())
    });
    assert!(outcome.changed());
}

#[test]
fn things_from_elsewhere_are_errors_that_name_both_sides() {
    snapshot!(refusals(LOOPS, |m| {
        let module = m.module();
        let context = Context::create();
        let (stranger, int) = (context.create_module("stranger"), context.i32_type());
        let foreign = stranger.add_function("foreign", int.fn_type(&[int.into()], false), None);
        let other_context = refused![
            module.import_type(&int),
            module.import_value(&int.const_zero()),
            module.import_value(&foreign),
            module.import_value(&foreign.get_first_param().unwrap()),
            m.edit().declare_from(&stranger, "foreign"),
        ];
        let inkwell = m.edit().inkwell();
        let context = inkwell.module().get_context();
        let sibling = context.create_module("sibling");
        let variable = sibling.add_global(context.i32_type(), None, "variable");
        let inside = context.const_struct(&[variable.as_basic_value_enum()], false);
        Ok([other_context, refused![module.import_value(&variable), module.import_value(&inside)]].concat())
    }));
}

#[test]
fn a_function_is_declared_as_another_module_has_it() {
    // A pass is `Send` and a context is not, so this is the only way for the two to share one.
    thread_local!(static CONTEXT: &'static Context = Box::leak(Box::new(Context::create())));
    let load = |text: &str| Source::bytes("library", text).load(CONTEXT.with(|it| *it));
    let mut module = load("").unwrap();
    let pipeline = pipeline_of(move |m: &mut ModuleCx| {
        let library = load("define fastcc noundef i8 @helper(ptr nonnull %p) nounwind { ret i8 0 }")?;
        assert!(m.edit().declare_from(&library, "missing").is_err());
        Ok(m.edit().declare_from(&library, "helper").map(drop)?)
    });
    pipeline.run(&mut module).unwrap();
    assert!(module.to_string().contains("nounwind\ndeclare fastcc noundef i8 @helper(ptr nonnull)"));
}
