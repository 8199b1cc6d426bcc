use std::process::Command;

use inkpass::edit::{Description, Terminator, Variable};
use inkpass::ir::debug::{Encoding, Expression, Member};
use inkpass::ir::*;
use inkpass::{ModuleCx, Result};

use crate::support::*;

const SOURCE: &str = "extern \"C\" {
void use(long);
int helper(int x) {
  return x + 1;
}
__attribute__((nodebug)) int hidden(int x) { return helper(x); }
int caller(int x) {
  int y = helper(x);
  use(y);
  return hidden(y);
}
}";

fn module_with(debug: &str) -> String {
    clang(SOURCE, &[debug, "-fno-discard-value-names", "--target=x86_64-linux-gnu"])
}

/// What LLVM's own reader finds in the object, having verified it.
fn dwarf(ir: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in.ll"), ir).unwrap();
    let run = |tool, flags: &[&str]| {
        inkpass_tests::output_of(Command::new(inkpass_tests::llvm_tool(tool)).args(flags).current_dir(&folder))
    };
    run("llc", &["-O0", "-filetype=obj", "in.ll", "-o", "in.o"]);
    run("llvm-dwarfdump", &["--verify", "in.o"]);
    String::from_utf8(run("llvm-dwarfdump", &["--debug-info", "in.o"])).unwrap()
}

/// Adds a function with one of everything, and counts what was described.
fn add_everything(m: &mut ModuleCx<'_>) -> Result<()> {
    let (module, helper) = (m.module(), function(m, "helper"));
    let (int, site) = (module.int_type(32), call(function(m, "caller"), "use"));
    let place = site.debug_location();
    let editor = m.edit();

    let unsigned = debug::Type::basic(module, "unsigned", 32, Encoding::Unsigned);
    let mood = debug::Type::enumeration(module, "mood", unsigned, &[("calm", 0), ("wild", 7)])?;
    let row = debug::Type::array(module, debug::Type::typedef(module, "cell", unsigned), 3);
    let state =
        debug::Type::structure(module, "state", 128, &[Member::new("now", mood, 0), Member::new("row", row, 32)])?;
    let storage = editor.add_variable("storage", &Variable::defined(int.array(4)?.zero()?))?;
    let global = editor.describe_global(storage, &Description::new("the_state").of_type(state).at(place))?;

    let new = editor.add_function("new.1", int.function(&[int]), Linkage::Internal)?;
    let (entry, parameter) = (block(new, "entry"), new.parameters().next().unwrap());
    let subprogram = editor.describe_function(new, &Description::new("fresh").at(place))?;
    let described = editor.describe_parameter(parameter, &Description::new("input"))?;
    let mut builder = editor.at_end(entry)?;
    let slot = builder.alloca(module.struct_type(&[module.int_type(8), module.f64_type()])?)?;
    builder.store(parameter, slot)?;
    let pair = builder.describe_address(slot, &Description::new("pair"))?;
    builder.set_debug_location(subprogram.map(|it| it.new_block(40, 2).location(41, 5)))?;
    let result = builder.call(helper, &[parameter])?;
    let sum = builder.describe_value(result, &Description::new("sum").of_type(unsigned))?;
    let add = [Expression::ARGUMENT, 0, Expression::ARGUMENT, 1, Expression::PLUS, Expression::STACK_VALUE];
    builder.record_expression(sum, &[parameter, result.into()], Expression::new(module, &add)?)?;
    let label = builder.describe_label(&Description::new("here"))?;
    builder.call(helper, &[result.into()])?;
    editor.set_terminator(entry, Terminator::Return(Some(result.into())))?;
    editor.before(site)?.call(new, &[int.int(1)?])?;

    let made =
        [subprogram.is_some(), global.is_some(), described.is_some(), pair.is_some(), sum.is_some(), label.is_some()];
    m.emit(made.into_iter().filter(|&it| it).count());
    Ok(())
}

#[test]
fn what_is_described_reaches_the_object() {
    let result = edit(&module_with("-g"), add_everything);
    assert_eq!(result.outcome.results::<usize>().next(), Some(&6));
    assert!(result.after.contains("#dbg_value(!DIArgList(i32 %0, i32 %2)"), "{}", result.after);
    let dwarf = dwarf(&result.after);
    for name in
        ["the_state", "storage", "state", "wild", "cell", "fresh", "new.1", "input", "pair", "_1", "sum", "here"]
    {
        assert!(dwarf.contains(&format!("(\"{name}\")")), "{name} is not in:\n{dwarf}");
    }
    assert!(dwarf.contains("DW_TAG_lexical_block"));
}

#[test]
fn only_what_the_module_has_room_for_is_described() {
    for (flag, expected) in [("-g0", 0), ("-gline-tables-only", 1)] {
        let result = edit(&module_with(flag), add_everything);
        assert_eq!(result.outcome.results::<usize>().next(), Some(&expected));
        assert_eq!(
            result.after.matches("!DISubprogram").count() - result.before.matches("!DISubprogram").count(),
            expected
        );
        assert!(!["Variable(", "#dbg_", "DIBasicType"].iter().any(|it| result.after.contains(it)), "{}", result.after);
    }
}

#[test]
fn many_globals_share_one_list() {
    let result = edit(&module_with("-g"), |m| {
        let zero = m.module().int_type(64).zero()?;
        for name in (0..100).map(|number| format!("counter{number}")) {
            let counter = m.edit().add_variable(&name, &Variable::defined(zero))?;
            m.edit().describe_global(counter, &Description::new(name))?;
        }
        assert_eq!(m.module().compile_units().next().unwrap().globals().len(), 100);
        Ok(())
    });
    assert_eq!(dwarf(&result.after).matches("(\"counter").count(), 100);
}

#[test]
fn describing_an_old_function_locates_its_code_and_its_calls() {
    inspect(&module_with("-g"), |m| {
        let (hidden, site) = (function(m, "hidden"), call(function(m, "caller"), "hidden"));
        m.edit().set_debug_location(site, None)?;
        assert_eq!(site.debug_location(), None);
        let subprogram = m.edit().describe_function(hidden, &Description::new("hidden"))?.unwrap();
        assert!(subprogram.is_artificial() && subprogram.linkage_name().is_none());
        assert_eq!(call(hidden, "helper").debug_location(), Some(subprogram.location(0, 0)));
        assert_eq!(site.debug_location().map(|it| it.line()), Some(0));
        Ok(())
    });
}

#[test]
fn locations_are_set_cleared_and_merged() {
    inspect(&module_with("-g"), |m| {
        let f = function(m, "caller");
        let (first, second) = (call(f, "helper"), call(f, "use"));
        let [early, late] = [first, second].map(|it| it.debug_location().unwrap());
        assert_eq!(early.merged_with(early.moved_to(8, 30)).map(|it| (it.line(), it.column())), Some((8, 0)));
        assert_eq!(early.merged_with(late).map(|it| it.line()), Some(0));

        let elsewhere = function(m, "helper").debug_subprogram().unwrap().location(4, 3);
        assert_eq!(early.merged_with(elsewhere), None);
        let inlined = elsewhere.with_inlined_at(Some(late));
        m.edit().set_debug_location(second, Some(inlined))?;
        assert_eq!(second.debug_location().and_then(|it| it.inlined_at()), Some(late));

        // Only the first may be inlined.
        m.edit().set_debug_location(first, None)?;
        m.edit().set_debug_location(second, None)?;
        assert_eq!([first, second].map(|it| it.debug_location().map(|it| it.line())), [Some(0), None]);
        Ok(())
    });
}

#[test]
fn a_record_of_an_inlined_variable_says_where_it_was_inlined() {
    inspect(&module_with("-g"), |m| {
        let (site, helper) = (call(function(m, "caller"), "use"), function(m, "helper"));
        let variable = helper.debug_records().next().unwrap().0.variable();
        let (zero, outer) = (m.module().int_type(32).zero()?, site.debug_location());
        let mut builder = m.edit().before(site)?;
        builder.set_debug_location(Some(helper.debug_subprogram().unwrap().location(4, 1).with_inlined_at(outer)))?;
        builder.record_value(variable, zero)?;
        assert_eq!(site.debug_records().next().unwrap().binding().unwrap().location.inlined_at(), outer);

        assert_eq!(m.edit().erase_debug_records(site, |record| record.variable() != variable)?, 0);
        assert_eq!(m.edit().erase_debug_records(site, |record| record.variable() == variable)?, 1);
        assert_eq!(site.debug_records().len(), 0);
        Ok(())
    });
}

#[test]
fn any_type_of_fixed_size_can_be_shown() {
    inspect("", |m| {
        let (module, bit) = (m.module(), m.module().int_type(1));
        let shown = |ty| debug::Type::of(module, ty).map(|it| (it.to_string(), it.bits().unwrap_or(0)));
        assert_eq!(shown(module.f32_type().vector(4)?.array(2)?), Some(("float[4][2]".into(), 256)));
        assert_eq!(shown(bit.vector(16)?), Some(("byte[2]".into(), 16)));
        assert_eq!(shown(module.pointer_type(0)), Some(("void*".into(), 64)));
        assert_eq!(shown(module.void_type()), None);
        let signature = debug::Type::of(module, module.void_type().variadic_function(&[bit])).unwrap();
        assert!(signature.result().is_none() && signature.is_variadic() && signature.parameters().len() == 1);
        Ok(())
    });
}

#[test]
fn what_a_debugger_could_not_use_is_refused() {
    snapshot!(refusals(&module_with("-g"), |m| {
        let [helper, hidden, caller, declared] = ["helper", "hidden", "caller", "use"].map(|it| function(m, it));
        let (module, site, x) = (m.module(), call(caller, "use"), value(caller, "x"));
        let foreign = helper.debug_subprogram().unwrap().location(4, 3);
        let [theirs, own] = [helper, caller].map(|it| it.debug_records().next().unwrap().0.variable());
        let (named, int) = (Description::new("new"), debug::Type::basic(module, "int", 32, Encoding::Signed));
        let whole = Expression::new(module, &[Expression::FRAGMENT, 0, 32])?;
        let editor = m.edit();
        Ok(refused![
            editor.set_debug_location(site, Some(foreign)),
            editor.before(site)?.set_debug_location(Some(foreign)),
            editor.describe_function(helper, &named),
            editor.describe_function(declared, &named),
            editor.describe_function(hidden, &named.clone().of_type(int)),
            editor.describe_global(*helper, &named),
            editor.describe_parameter(site.into(), &named),
            editor.before(site)?.describe_value(site, &named),
            editor.before(site)?.describe_value(value(helper, "x"), &named),
            editor.before(site)?.describe_address(helper, &named),
            editor.before(site)?.describe_label(&Description::new("")),
            editor.before(site)?.record_value(theirs, x),
            editor.before(site)?.record_address(own, x),
            editor.before(site)?.record_expression(own, &[x, x], Expression::new(module, &[])?),
            editor.before(site)?.record_expression(own, &[x], whole),
            Expression::new(module, &[Expression::PLUS_CONSTANT]),
            Expression::new(module, &[0x50]),
            Expression::new(module, &[Expression::STACK_VALUE, Expression::DEREF]),
            debug::Type::structure(module, "small", 32, &[Member::new("late", int, 8)]),
            debug::Type::enumeration(module, "odd", debug::Type::pointer(module, None), &[]),
        ])
    }));
}
