//! The kit that users test their passes with. The editor's tests run through it too, which shows
//! that ordinary edits raise no alarm.

use inkpass::testing::{transform, transform_with};
use inkpass::*;

use crate::support::*;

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
