//! The kit that users test their passes with. The editor's tests run through it too, which shows
//! that ordinary edits raise no alarm.

use inkpass::analysis::Loops;
use inkpass::ir::{Kind, Opcode};
use inkpass::testing::{TestOptions, transform, transform_file, transform_source, transform_with};
use inkpass::*;

use crate::support::*;
use crate::views::EXCEPTIONS;

#[test]
fn a_good_pass_gives_a_diff_without_made_up_debug_information() {
    let registry = registry_with("quiet", |f| f.calls_to("use").try_for_each(|call| Ok(f.edit().erase(call)?)));
    snapshot!(transform(&registry, "quiet,dce", LOOPS).unwrap().diff());
    assert_eq!(transform(&registry, "verify", LOOPS).unwrap().diff(), "");
}

#[test]
fn code_beside_an_instruction_with_no_location_needs_none() {
    let located = run(&Registry::new(), "debugify", LOOPS).0;
    let strip =
        |line: &str| line.split(", !dbg").next().filter(|it| it.contains("%square =")).unwrap_or(line).to_owned();
    let result = edit(&located.lines().map(strip).collect::<Vec<_>>().join("\n"), |m| {
        let f = function(m, "nest");
        Ok(m.edit().before(instruction(f, "square"))?.freeze(value(f, "n")).map(drop)?)
    });
    assert!(result.after.contains("freeze i32 %n\n"));
}

#[test]
fn a_pass_that_drops_debug_information_or_breaks_the_ir_fails() {
    let kit = |pass: fn(&mut ModuleCx) -> Result<()>| transform_with(&pipeline_of(pass), LOOPS);
    let messages = refused![
        kit(|m| {
            let square = instruction(function(m, "nest"), "square");
            Ok(m.edit().set_metadata(square, "dbg", None)?)
        }),
        kit(|m| {
            let f = function(m, "nest");
            let inkwell = m.edit().inkwell();
            let builder = inkwell.builder_before(end_of(f, "exit"))?;
            builder.unset_current_debug_location();
            builder.build_int_neg(inkwell.value(value(f, "n"))?.into_int_value(), "lost").unwrap();
            Ok(())
        }),
        kit(|m| {
            m.edit().inkwell().module().strip_debug_info();
            Ok(())
        }),
        kit(|m| {
            let f = function(m, "nest");
            Ok(m.edit().move_before(instruction(f, "square"), end_of(f, "exit"))?)
        }),
    ];
    snapshot!(messages.join("\n"));
}

const RUST: &str = "
#[inline(never)] fn scale(x: u32, by: u32) -> u32 { x.checked_mul(by).expect(\"small\") }
pub fn total(rows: Vec<String>, by: u32) -> u32 {
    let mut sum = 0;
    for row in &rows { sum ^= scale(row.len() as u32, by); }
    sum
}";

type Counting = fn(&mut ModuleCx<'_>) -> Result<usize>;

/// Passes that lose nothing that they could keep. Each says how much it did.
const HONEST: [(&str, Counting); 6] = [
    ("inline", |m| {
        let calls = Vec::from_iter(m.module().definitions().flat_map(|it| it.calls()));
        Ok(m.edit().inline_calls(&calls).iter().flatten().count())
    }),
    ("outline", |m| {
        let loops = |it| Vec::from_iter(m.analysis_of::<Loops>(it).outermost().iter().map(|it| it.blocks().to_vec()));
        let regions = Vec::from_iter(m.module().definitions().flat_map(loops));
        Ok(regions.iter().filter(|blocks| m.edit().outline(blocks, "loop").is_ok()).count())
    }),
    ("promote", |m| {
        let mut slots = Vec::from_iter(m.module().definitions().flat_map(|it| it.instructions()));
        slots.retain(|&it| it.opcode() == Opcode::Alloca && m.edit().promote_allocas(&[it]).is_ok());
        Ok(slots.len())
    }),
    ("split", |m| {
        let all = m.module().definitions().flat_map(|it| it.instructions());
        Ok(all.filter(|&it| it.opcode() != Opcode::Alloca && m.edit().split_block(it, "").is_ok()).count())
    }),
    ("replace", |m| {
        let mut count = 0;
        for old in m.module().definitions().flat_map(|it| it.instructions()) {
            let Kind::Load(load) = old.kind() else { continue };
            let new = m.edit().before(old)?.load(load.ty(), load.pointer())?;
            m.edit().replace(old, new)?;
            count += 1;
        }
        Ok(count)
    }),
    ("erase", |m| {
        let stores =
            m.module().definitions().flat_map(|it| it.instructions()).filter(|it| it.opcode() == Opcode::Store);
        Ok(stores.filter(|&it| m.edit().erase(it).is_ok()).count())
    }),
];

#[test]
fn honest_passes_raise_no_alarm_on_what_clang_and_rustc_write() {
    let mut modules = Vec::new();
    for level in [0, 2] {
        for (by_clang, by_rustc) in [("-g0", "-Cdebuginfo=0"), ("-g", "-g")] {
            modules.push(clang(EXCEPTIONS, &[&format!("-O{level}"), by_clang]));
            modules.extend(rustc(RUST, &[&format!("-Copt-level={level}"), by_rustc]));
        }
    }
    for (name, pass) in HONEST {
        let pipeline = pipeline_of(move |m: &mut ModuleCx| pass(m).map(|amount| m.count("edits", amount)));
        let mut edits = 0;
        for (index, ir) in modules.iter().enumerate() {
            let result = transform_with(&pipeline, ir).unwrap_or_else(|error| panic!("{name} on {index}: {error}"));
            edits += result.outcome.counters().map(|it| it.2).sum::<u64>();
        }
        assert!(edits >= 4, "{name} made {edits} edits");
    }
}

#[test]
fn hoisted_code_may_lose_its_location() {
    let result = edit(LOOPS, |m| {
        let f = function(m, "nest");
        m.edit().move_before(instruction(f, "square"), end_of(f, "entry"))?;
        Ok(m.edit().set_debug_location(instruction(f, "square"), None)?)
    });
    assert!(result.after.contains("entry:\n  %square"));
}

#[test]
fn a_new_function_may_take_the_name_of_one_that_stays() {
    let result = edit(LOOPS, |m| {
        let old = function(m, "nest");
        m.edit().rename(old, "nest.inner")?;
        Ok(m.edit().add_function("nest", old.signature(), ir::Linkage::External).map(drop)?)
    });
    assert_eq!(result.after.matches("define").count(), 2);
}

#[test]
fn real_losses_are_caught_in_what_clang_and_rustc_write() {
    type Loss = for<'ir> fn(&mut edit::Editor<'ir>, ir::Instruction<'ir>) -> edit::Result<()>;
    let losses: [(&str, Loss); 3] = [
        ("the location of `", |editor, it| editor.set_debug_location(it, None)),
        ("the variable `", |editor, it| editor.erase_debug_records(it, |_| true).map(drop)),
        ("freeze", |editor, it| {
            let Kind::IntCompare(_) = it.kind() else { return Ok(()) };
            let mut builder = editor.after(it)?;
            builder.set_debug_location(None)?;
            builder.freeze(it.into()).map(drop)
        }),
    ];
    let flags = [["-O0", "-g"], ["-O2", "-g"], ["-O2", "-g0"]];
    for ir in
        flags.iter().map(|flags| clang(EXCEPTIONS, flags)).chain(rustc(RUST, &["-g"])).chain(rustc(RUST, &["-g", "-O"]))
    {
        for (expected, lose) in losses {
            let pipeline = pipeline_of(move |m: &mut ModuleCx| {
                Ok(m.module().definitions().flat_map(|it| it.instructions()).try_for_each(|it| lose(m.edit(), it))?)
            });
            let error = transform_with(&pipeline, &ir).unwrap_err().to_string();
            assert!(error.contains("dropped debug information") && error.contains(expected), "{error}");
        }
    }
}

#[test]
fn passes_run_on_what_clang_makes_at_o0_but_not_on_a_function_that_asks_for_none() {
    let registry = registry_with("visit", |f| {
        f.emit(f.function().name());
        Ok(())
    });
    let visited = |ir: &str, keep_optnone| {
        let mut options = TestOptions::default();
        options.keep_optnone = keep_optnone;
        let result =
            transform_source(&registry.pipeline("visit").unwrap(), &Source::bytes("in.ll", ir), &options).unwrap();
        assert_eq!(result.diff(), "");
        Vec::from_iter(result.outcome.results::<String>().cloned()).join(" ")
    };
    let source = "extern \"C\" { void plain() {} __attribute__((optnone)) void shy() {} }";
    assert_eq!(visited(&clang(source, &["-O0"]), false), "plain shy");
    assert_eq!(visited(&clang(source, &["-O0"]), true), "");
    assert_eq!(visited(&clang(source, &["-O2"]), false), "plain");
    assert_eq!(visited("define void @shy() noinline optnone {\n ret void\n}", false), "");
}

#[test]
fn a_file_of_bitcode_is_taken() {
    let folder = tempfile::tempdir().unwrap();
    let (context, path) = (inkwell::context::Context::create(), folder.path().join("in.bc"));
    let error = transform_file(&Registry::new(), "sroa", &path).unwrap_err();
    assert!(error.to_string().contains("in.bc"), "{error}");

    let ir = clang("int twice(int x) { return x + x; }", &["-O0"]);
    assert!(Source::bytes("in.ll", ir).load(&context).unwrap().write_bitcode_to_path(&path));
    let result = transform_file(&Registry::new(), "sroa", &path).unwrap();
    assert!(result.before.contains("alloca") && !result.after.contains("alloca"));
}
