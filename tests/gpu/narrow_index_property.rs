//! `narrow-index` on random programs, each executed before and after.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use inkpass::Source;
use inkwell::OptimizationLevel;
use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::targets::{InitializationConfig, Target, TargetData, TargetMachine};
use proptest::prelude::*;

use crate::narrow_index_programs::{INPUTS, Program, program};

/// What the program stores for each set of arguments, when `module` runs on the host.
#[allow(unsafe_code)]
fn execute(module: &Module<'_>, program: &Program, arguments: Vec<[i64; INPUTS]>) -> Vec<Vec<i64>> {
    module.set_triple(&TargetMachine::get_default_triple());
    module.set_data_layout(&TargetData::create("").get_data_layout());
    let engine = module.create_jit_execution_engine(OptimizationLevel::None).unwrap();
    // SAFETY: `@f` has this type.
    let function = unsafe { engine.get_function::<unsafe extern "C" fn(*mut i64, i64, i64, i64, i64)>("f") }.unwrap();
    let run = |[a, b, c, d]: [i64; INPUTS]| {
        let mut out = vec![0; program.outputs() + 1];
        // SAFETY: `@f` stores only to these slots, and is defined for these arguments.
        unsafe { function.call(out.as_mut_ptr(), a, b, c, d) };
        out
    };
    arguments.into_iter().map(run).collect()
}

/// The operation of each instruction that the pass made: `add`, `phi`, `smin` and so on.
fn narrowed_operations(ir: &str) -> impl Iterator<Item = &str> {
    let made = ir.lines().filter_map(|line| Some(line.split_once(".i32 = ")?.1));
    made.filter_map(|text| text.strip_prefix("call i32 @llvm.").unwrap_or(text).split([' ', '.']).next())
}

/// Makes `@f` show whether a flag of `narrow-index` is false, which running the instruction would not.
fn with_flags_checked(ir: &str) -> String {
    let check = |line: &str| {
        let (name, rest) = line.trim_start().split_once(" = ")?;
        let (head, operands) = rest.split_once(" i32 ").filter(|_| name.ends_with(".i32"))?;
        let (a, b) = operands.split_once(", ")?;
        let (op, flags) = head.split_once(' ')?;
        let mut text = format!("  {name}.0 = {op} i32 {a}, {b}\n");
        let extensions = flags.split(' ').filter_map(|flag| match flag {
            "nsw" => Some("sext"),
            "nuw" => Some("zext"),
            _ => None,
        });
        let mut count = 0;
        for ext in extensions {
            let t = format!("{name}.{ext}");
            text += &format!("  {t}.a = {ext} i32 {a} to i64\n  {t}.b = {ext} i32 {b} to i64\n");
            text += &format!("  {t}.true = {op} i64 {t}.a, {t}.b\n  {t}.got = {ext} i32 {name}.0 to i64\n");
            text += &format!("  {t}.ok = icmp eq i64 {t}.true, {t}.got\n");
            text += &format!("  {name}.{} = select i1 {t}.ok, i32 {name}.{count}, i32 123456789\n", count + 1);
            count += 1;
        }
        (count > 0).then(|| format!("{text}  {name} = freeze i32 {name}.{count}"))
    };
    ir.lines().map(|line| check(line).unwrap_or_else(|| line.to_owned()) + "\n").collect()
}

/// Makes `@f` set the slot after its outputs if it computes any i64 that does not fit a signed 32-bit integer.
fn with_fit_checked(program: &Program) -> String {
    // Without the flags, a value that would be poison can be looked at.
    let ir = [" nsw", " nuw", " exact", " disjoint"].iter().fold(program.ir(true), |ir, flag| ir.replace(flag, ""));
    let mut unchecked = vec!["%in0", "%in1", "%in2", "%in3"];
    let mut text = String::new();
    for line in ir.lines() {
        if line.starts_with("  br ") {
            for name in unchecked.drain(..) {
                text += &format!("  {name}.up = add i64 {name}, 2147483648\n  {name}.high = lshr i64 {name}.up, 32\n");
                text += &format!("  {name}.at = getelementptr i64, ptr %out, i64 {}\n", program.outputs());
                text += &format!("  atomicrmw or ptr {name}.at, i64 {name}.high monotonic\n");
            }
        }
        let others = ["icmp", "trunc", "getelementptr", "extractvalue", "call {"];
        let definition = line.strip_prefix("  ").and_then(|line| line.split_once(" = "));
        unchecked.extend(definition.filter(|(_, rest)| !others.iter().any(|it| rest.starts_with(it))).map(|it| it.0));
        text += &format!("{line}\n");
    }
    text
}

/// Runs random programs before and after the pass. `NARROW_INDEX_CASES` sets how many.
fn check_random_programs(assume_fit: bool) {
    let cases = std::env::var("NARROW_INDEX_CASES").map_or(300, |text| text.parse().unwrap());
    Target::initialize_native(&InitializationConfig::default()).unwrap();
    let registry = crate::common::registry();
    let pass = if assume_fit { "function(narrow-index<assume-fit>)" } else { "function(narrow-index)" };
    let pipeline = registry.pipeline(pass).unwrap();
    let (tested, seen) = (Cell::new(0), RefCell::new(BTreeSet::new()));

    let result = inkpass_tests::seeded(cases).run(&program(), |program| {
        let context = Context::create();
        let load = |text: &str| Source::bytes("random.ll", text).load(&context).unwrap();
        let before = program.ir(assume_fit);
        let mut module = load(&before);
        let outcome = pipeline.run(&mut module).unwrap_or_else(|error| panic!("{error}\n{before}"));
        let after = module.to_string();

        let reference = if assume_fit { with_fit_checked(&program) } else { before.clone() };
        let runs = execute(&load(&reference), &program, program.arguments());
        let (arguments, expected): (Vec<_>, Vec<_>) =
            program.arguments().into_iter().zip(runs).filter(|(_, out)| out[program.outputs()] == 0).unzip();
        let found = execute(&load(&with_flags_checked(&after)), &program, arguments.clone());
        for ((arguments, expected), found) in arguments.iter().zip(expected).zip(found) {
            prop_assert_eq!(expected, found, "with {:?}\n{}\nbecame\n{}", arguments, before, after);
        }
        if outcome.changed() && !arguments.is_empty() {
            tested.set(tested.get() + 1);
            seen.borrow_mut().extend(narrowed_operations(&after).map(str::to_owned));
        }
        Ok(())
    });

    result.unwrap_or_else(|failure| panic!("{failure}"));
    assert!(tested.get() > cases / 2, "only {} of {cases} programs were narrowed and run", tested.get());
    let all = "add sub mul udiv sdiv urem srem shl lshr ashr and or xor smin smax umin umax icmp select phi";
    let missed: Vec<_> = all.split(' ').filter(|&operation| !seen.borrow().contains(operation)).collect();
    assert!(missed.is_empty(), "never narrowed: {missed:?}");
}

#[test]
fn narrowed_programs_compute_the_same() {
    check_random_programs(false);
}

#[test]
fn with_assume_fit_they_do_wherever_every_value_fits() {
    check_random_programs(true);
}
