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

#[test]
fn reading_through_inkwell_changes_nothing_and_keeps_the_analyses() {
    let result = edit(LOOPS, |m| {
        let (f, module) = (function(m, "nest"), m.module());
        let cfg = m.analysis_of::<Cfg>(f);
        let first = m.editor().read_inkwell(|inkwell| {
            assert!(inkwell.builder_before(instruction(f, "square")).is_err());
            module.import_value(&inkwell.function(f)?.get_first_param().unwrap())
        })?;
        assert_eq!(first, value(f, "n"));
        assert!(std::ptr::eq(cfg, m.analysis_of::<Cfg>(f)));
        Ok(())
    });
    assert!(!result.outcome.changed());
}

#[test]
fn the_kit_catches_an_edit_inside_a_read() {
    type Edit = for<'e> fn(inkpass::inkwell::values::FunctionValue<'e>);
    let edits: [Edit; 6] = [
        |f| f.get_first_param().unwrap().set_name("renamed"),
        |f| f.set_call_conventions(8),
        |f| f.set_section(Some("elsewhere")),
        |f| f.get_basic_blocks()[3].get_first_instruction().unwrap().set_no_signed_wrap_flag(true).unwrap(),
        |f| f.get_last_basic_block().unwrap().get_terminator().unwrap().erase_from_basic_block(),
        |f| _ = f.get_type().get_context().append_basic_block(f, "empty"),
    ];
    for edit in edits {
        let pipeline = pipeline_of(move |m: &mut ModuleCx| {
            let f = function(m, "nest");
            // An edit of the editor's own does not hide it.
            m.edit().rename(instruction(f, "square"), "area")?;
            Ok(m.editor().read_inkwell(|inkwell| inkwell.function(f).map(edit))?)
        });
        let error = inkpass::testing::transform_with(&pipeline, LOOPS).unwrap_err();
        assert!(error.to_string().contains("cannot change the IR inside `read_inkwell`"), "{error}");
    }
}

#[test]
fn the_kit_catches_a_function_pass_that_edits_another_function_inside_a_read() {
    let registry = registry_with("stray", |f| {
        if f.function().name() == "first" {
            let other = function(f, "second");
            f.editor().read_inkwell(|it| it.function(other).map(|it| it.get_first_param().unwrap().set_name("y")))?;
        }
        Ok(())
    });
    let ir = "define void @first() {\n ret void\n}\ndefine void @second(i32 %x) {\n ret void\n}";
    let error = inkpass::testing::transform(&registry, "stray", ir).unwrap_err();
    assert!(error.to_string().contains("though no pass made an edit"), "{error}");
}
