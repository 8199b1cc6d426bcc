//! A pass that changes what the code does is caught and named.

use inkpass::edit::Editor;
use inkpass::inkwell::context::Context;
use inkpass::ir::{Instruction, Opcode};
use inkpass::testing::{transform, transform_and_validate};
use inkpass::{
    ChangesBehaviour, ErrorKind, FunctionCx, LoopCx, ModuleCx, Outcome, Registry, Required, Result, Source, Validate,
};

use crate::support::*;

const COUNT: &str = include_str!("../cli/inputs/differences.ll");

const CALLS: &str = "
define internal i32 @get(ptr %p) {
  %value = load i32, ptr %p
  ret i32 %value
}

define internal i32 @even(i32 %n) {
  %is.zero = icmp eq i32 %n, 0
  br i1 %is.zero, label %yes, label %more
more:
  %less = add i32 %n, -1
  %answer = call i32 @odd(i32 %less)
  ret i32 %answer
yes:
  ret i32 1
}

define internal i32 @odd(i32 %n) {
  %answer = call i32 @even(i32 %n)
  %flipped = xor i32 %answer, 1
  ret i32 %flipped
}

define i32 @main(i32 %n) {
  %slot = alloca i32
  %small = and i32 %n, 7
  store i32 %small, ptr %slot
  %got = call i32 @get(ptr %slot)
  %answer = call i32 @even(i32 %got)
  %sum = add i32 %answer, %n
  ret i32 %sum
}";

/// Swaps the operands of each `opcode`.
fn swap<'ir>(editor: &mut Editor<'ir>, opcode: Opcode, code: impl Iterator<Item = Instruction<'ir>>) -> Result<()> {
    for instruction in code.filter(|it| it.opcode() == opcode) {
        for (index, operand) in Vec::from_iter(instruction.operands()).into_iter().rev().enumerate() {
            editor.set_operand(instruction, index, operand)?;
        }
    }
    Ok(())
}

fn in_function(opcode: Opcode) -> impl Fn(&mut FunctionCx) -> Result<()> {
    move |f| {
        let code = f.function().instructions();
        swap(f.edit(), opcode, code)
    }
}

fn wrong_in_loop(l: &mut LoopCx) -> Result<()> {
    let code = l.current()?.instructions();
    swap(l.edit(), Opcode::Sub, code)
}

fn wrong_in_module(m: &mut ModuleCx) -> Result<()> {
    let code = m.module().definitions().flat_map(|function| function.instructions());
    swap(m.edit(), Opcode::Sub, code)
}

/// Makes the first `add` its own operand.
fn break_ir(f: &mut FunctionCx) -> Result<()> {
    if let Some(sum) = f.function().instructions().find(|it| it.opcode() == Opcode::Add) {
        let raw = f.edit().inkwell();
        raw.instruction(sum)?.set_operand(0, raw.value(sum)?);
    }
    Ok(())
}

fn registry() -> Registry {
    let mut registry = registry_with("break-ir", break_ir);
    registry.function_pass("right", "", |_| Ok(in_function(Opcode::Add))).unwrap();
    registry.function_pass("wrong", "", |_| Ok(in_function(Opcode::Sub))).unwrap();
    registry.function_pass("on-purpose", "", |_| Ok(Required(ChangesBehaviour(in_function(Opcode::Sub))))).unwrap();
    registry.loop_pass("wrong-in-loop", "", |_| Ok(wrong_in_loop)).unwrap();
    registry.module_pass("wrong-in-module", "", |_| Ok(wrong_in_module)).unwrap();
    registry.module_pass("on-purpose-in-module", "", |_| Ok(ChangesBehaviour(wrong_in_module))).unwrap();
    registry
}

fn validated(which: Validate, pipeline: &str, ir: &str) -> Result<(String, Outcome)> {
    run_with(&registry().pipeline(pipeline)?, ir, &options(|it| it.validate = which))
}

#[track_caller]
fn counts(which: Validate, pipeline: &str, ir: &str) -> String {
    validated(which, pipeline, ir).unwrap().1.validation().to_string()
}

#[test]
fn a_wrong_pass_of_any_kind_is_named() {
    for pass in ["wrong", "wrong-in-loop", "wrong-in-module"] {
        for which in [Validate::Rust, Validate::All] {
            let error = validated(which, &format!("sroa,{pass},instcombine"), COUNT).unwrap_err();
            let said = error.diagnostic();
            assert_eq!(error.kind(), ErrorKind::Miscompile);
            assert_eq!((said.passes.last().unwrap().as_str(), said.function.as_deref()), (pass, Some("count_down")));
            assert_eq!(said.source.as_ref().unwrap().file, "count.c");
            assert_eq!(error.validation().differ, 1);
        }
    }
}

#[test]
fn the_error_has_the_input_and_what_each_version_did() {
    let ir = "define i8 @f(ptr %p) {\n %x = load i8, ptr %p\n %y = sub i8 %x, 1\n ret i8 %y\n}";
    snapshot!(validated(Validate::Rust, "wrong", ir).unwrap_err());
}

#[test]
fn only_the_passes_that_are_asked_for_are_checked() {
    assert_eq!(counts(Validate::Off, "sroa,wrong", COUNT), "0 checked, 0 not checked, 0 differ");
    assert_eq!(counts(Validate::Rust, "sroa,right", COUNT), "2 checked, 0 not checked, 0 differ");
    assert_eq!(counts(Validate::All, "sroa,right", COUNT), "3 checked, 0 not checked, 0 differ");
}

#[test]
fn what_is_changed_on_purpose_is_not_checked_and_not_held_against_the_next_pass() {
    for (pipeline, pass) in
        [("function(on-purpose,right)", "on-purpose"), ("on-purpose-in-module,right", "on-purpose-in-module")]
    {
        let (_, outcome) = validated(Validate::Rust, pipeline, COUNT).unwrap();
        assert_eq!(outcome.validation().to_string(), "2 checked, 1 not checked, 0 differ");
        let reason = format!("`count_down` was not checked after `{pass}`: the pass means to change behaviour");
        assert_eq!(outcome.validation().unchecked[0].to_string(), reason);
    }
}

#[test]
fn llvms_instrumentation_is_no_miscompile() {
    let ir = r#"define i8 @f(i8 %x) "instrument-function-entry"="mcount" { %y = add i8 %x, 1  ret i8 %y }"#;
    assert_eq!(counts(Validate::All, "function(right,ee-instrument,right)", ir), "2 checked, 1 not checked, 0 differ");
    assert_eq!(counts(Validate::Rust, "function(right,ee-instrument,right)", ir), "2 checked, 0 not checked, 0 differ");
}

#[test]
fn inlining_new_signatures_and_dead_functions_are_followed_and_the_output_stays() {
    for pipeline in ["default<O3>,right", "cgscc(argpromotion,function(right),inline,function(sroa,right)),globaldce"] {
        for which in [Validate::Rust, Validate::All] {
            let (after, outcome) = validated(which, pipeline, CALLS).unwrap();
            assert_eq!(after, validated(Validate::Off, pipeline, CALLS).unwrap().0);
            assert!(outcome.validation().checked > 0 && !after.contains("@get"), "{pipeline}: {after}");
        }
    }
}

#[test]
fn invalid_ir_is_reported_and_never_run() {
    let error = validated(Validate::Rust, "function(right,break-ir,right)", COUNT).unwrap_err();
    assert_eq!((error.kind(), &*error.diagnostic().message), (ErrorKind::BrokenIr, "pass `break-ir` left invalid IR"));
    assert_eq!(error.validation().checked, 1);
}

#[test]
fn two_modules_are_compared_by_name() {
    let (first, second) = (Context::create(), Context::create());
    let before = Source::bytes("before.ll", COUNT).load(&first).unwrap();
    let against = |text: &str| inkpass::validate(&before, &Source::bytes("after.ll", text).load(&second)?);
    assert_eq!(against(COUNT).unwrap().to_string(), "2 checked, 0 not checked, 0 differ");

    let error = against(&COUNT.replace("sub i32", "add i32").replace("%n, 0", "%n, 1")).unwrap_err();
    assert_eq!((error.kind(), error.others().len()), (ErrorKind::Miscompile, 1));
    assert_eq!(error.validation().to_string(), "2 checked, 0 not checked, 2 differ");

    let renamed = against(&COUNT.replace("@innocent", "@other")).unwrap();
    assert_eq!(renamed.unchecked[0].to_string(), "`innocent` was not checked: the second module does not define it");
}

#[test]
fn the_test_kit_checks_the_meaning_only_if_asked() {
    let registry = registry();
    let plain = transform(&registry, "right", COUNT).unwrap();
    let checked = transform_and_validate(&registry, "right", COUNT).unwrap();
    assert_eq!((checked.diff(), checked.outcome.validation().checked), (plain.diff(), 2));
    assert!(transform(&registry, "wrong", COUNT).is_ok());
    assert_eq!(transform_and_validate(&registry, "wrong", COUNT).unwrap_err().kind(), ErrorKind::Miscompile);
}

#[test]
fn the_test_kit_says_when_nothing_could_be_checked() {
    let error = transform_and_validate(&registry(), "sroa,on-purpose", COUNT).unwrap_err().to_string();
    assert!(error.contains("none of the functions that changed") && error.contains("`count_down`"), "{error}");
    assert_eq!(transform_and_validate(&registry(), "wrong", CALLS).unwrap().diff(), "");
}
