//! Questions to the analyses, and the expander, with picked arguments.

use std::hint::black_box;

use inkpass::analysis::*;
use inkpass::edit::{Editor, Result};
use inkpass::ir::*;
use inkpass::{ErrorKind, RunOptions};
use inkpass_tests::seeded;
use proptest::prelude::*;

use super::edits::Edit;
use super::picks::Picks;
use crate::llvm_analyses::evolution::SWEEP;
use crate::llvm_analyses::expansion::AWKWARD;
use crate::llvm_analyses::targets::{AMDGPU, NVPTX, kernel};
use crate::support::{LOOPS, run_with};

/// The header of a loop, if the function has any, and at times any block.
fn header<'ir>(editor: &Editor<'ir>, p: &Picks<'ir>) -> Block<'ir> {
    let loops = editor.analyses().function::<Loops>(p.function).all();
    p.one_of(7, &Vec::from_iter(loops.iter().map(|it| it.header()).chain([p.other_block])))
}

/// The expressions of the picked values, and what a few rounds of picked operations make of them.
fn expressions<'ir>(editor: &Editor<'ir>, p: &Picks<'ir>) -> Vec<Scev<'ir>> {
    let (evolution, header) = (editor.analyses().function::<ScalarEvolution>(p.function), header(editor, p));
    let values = [*p.instruction, p.alike, p.x, p.y, p.pointer].into_iter().chain(header.phis().map(Value::from));
    let mut all: Vec<_> = values.filter_map(|value| evolution.of(value)).collect();
    let ty = p.one_of(8, &[p.instruction.ty(), p.x.ty(), p.module.int_type(64), p.module.int_type(1)]);
    all.extend([evolution.constant(ty, p.n as i64 % 4 - 1), evolution.vscale(ty)].into_iter().flatten());
    all.extend([evolution.backedge_count(header), evolution.exit_count(header, p.block)].into_iter().flatten());
    all.extend(evolution.size_and_offset(p.pointer).into_iter().flat_map(<[_; 2]>::from));
    for round in 0..if all.is_empty() { 0 } else { 3 } {
        let [a, b] = [0, 1].map(|side| p.one_of(2 * round + side, &Vec::from_iter(&all)).clone());
        let (a, b) = (&a, &b);
        let made = [
            evolution.add(a, b),
            evolution.sub(a, b),
            evolution.mul(a, b),
            evolution.udiv(a, b),
            evolution.urem(a, b),
            evolution.smax(a, b),
            evolution.umin(a, b),
            evolution.resize_signed(a, ty),
            evolution.resize_unsigned(a, ty),
            evolution.ptr_to_int(a, ty),
            evolution.recurrence(a, b, header),
            evolution.at_iteration(a, b),
            evolution.at_exit(a, header),
            evolution.at_scope(a, None),
            evolution.with_guards(a, header),
            evolution.base_and_offset(a).map(|(_, offset)| offset),
        ];
        all.extend(made.into_iter().flatten());
    }
    all
}

fn ask_about<'ir>(editor: &Editor<'ir>, p: &Picks<'ir>, all: &[Scev<'ir>]) {
    let (evolution, header) = (editor.analyses().function::<ScalarEvolution>(p.function), header(editor, p));
    black_box((evolution.trip_count(header), evolution.max_trip_count(header), evolution.trip_multiple(header)));
    black_box((evolution.max_backedge_count(header), evolution.induction_variables(header)));
    let predicate = p.one_of(3, &[IntPredicate::EQ, IntPredicate::NE, IntPredicate::ULT, IntPredicate::SGE]);
    for (a, b) in all.iter().zip(all.iter().cycle().skip(p.n)) {
        black_box((a.to_string(), evolution.signed_range(a), evolution.unsigned_range(a)));
        black_box((evolution.is_invariant(a, header), evolution.can_expand(a, p.other_instruction)));
        black_box((evolution.proves(predicate, a, b), evolution.proves_at(predicate, a, b, p.instruction)));
    }
}

/// Expands what can be, and checks that a function that was valid still is.
fn expand_all<'ir>(editor: &mut Editor<'ir>, p: &Picks<'ir>) -> Result<()> {
    let (all, at) = (expressions(editor, p), p.one_of(0, &[p.instruction, p.other_instruction]));
    let evolution = editor.analyses().function::<ScalarEvolution>(p.function);
    let requests: Vec<_> = all.into_iter().filter(|it| evolution.can_expand(it, at)).map(|it| (it, at)).collect();
    let values = editor.expand_all(&requests)?;
    for (value, (scev, _)) in values.into_iter().zip(requests) {
        assert_eq!(value.ty(), scev.ty());
        let again = editor.analyses().function::<ScalarEvolution>(p.function).of(value);
        assert!(again.is_some(), "expanding `{scev}` left the function invalid");
    }
    Ok(())
}

/// Keeps expressions over an edit that may take their values or loops away.
fn expand_stale<'ir>(editor: &mut Editor<'ir>, p: &Picks<'ir>) -> Result<()> {
    let all = expressions(editor, p);
    match p.one_of(1, &[0, 1, 2]) {
        0 => editor.replace(p.instruction, p.alike)?,
        1 => editor.move_before(p.instruction, p.other_instruction)?,
        _ => drop(editor.set_terminator(p.block, inkpass::edit::Terminator::Jump(p.successor))?),
    }
    ask_about(editor, p, &all);
    if let Ok(mut builder) = editor.before(p.other_instruction) {
        black_box(Vec::from_iter(all.iter().rev().take(4).map(|scev| builder.expand(scev).is_ok())));
    }
    Ok(())
}

fn ask_about_values<'ir>(editor: &mut Editor<'ir>, p: &Picks<'ir>) -> Result<()> {
    let (facts, objects) =
        (editor.analyses().function::<ValueFacts>(p.function), editor.analyses().function::<Objects>(p.function));
    for value in [*p.instruction, p.x, p.y, p.pointer, p.vector, p.aggregate, p.constant] {
        let at = p.one_of(0, &[p.instruction, p.other_instruction]);
        black_box((facts.known_bits(value, at), facts.sign_bits(value, at), facts.alignment(value, at)));
        black_box((facts.is_non_zero(value, at), facts.is_non_negative(value, at), facts.is_power_of_two(value, at)));
        black_box((facts.is_not_poison(value, at), facts.is_well_defined(value, at)));
        black_box((objects.underlying(value), objects.all_underlying(value), objects.extent(value)));
        black_box((objects.min_bytes_left(value), objects.max_bytes_left(value)));
    }
    Ok(())
}

fn ask_about_target<'ir>(editor: &mut Editor<'ir>, p: &Picks<'ir>) -> Result<()> {
    let (analyses, function) = (editor.analyses(), p.one_of(0, &[p.function, p.function, p.callee]));
    let (costs, uniformity) = (analyses.function::<TargetCosts>(function), analyses.function::<Uniformity>(function));
    let kind = p.one_of(1, &[CostKind::Throughput, CostKind::Latency, CostKind::Size, CostKind::SizeAndLatency]);
    for instruction in p.block.instructions().chain([p.other_instruction]) {
        black_box((costs.of(instruction, kind), costs.of_binary(instruction.opcode(), p.x.ty(), kind)));
        black_box((costs.is_legal(instruction.ty()), uniformity.is_uniform(instruction)));
        black_box(uniformity.is_uniform_use(Use { user: *instruction, index: p.n % 4 }));
    }
    black_box((uniformity.is_uniform(p.x), uniformity.is_uniform_branch(p.other_block)));
    black_box((costs.register_count(RegisterKind::Vector), costs.is_free_address_space_cast(0, p.n as u32)));
    black_box(analyses.function::<Frequencies>(function).of_edge(p.block, p.successor));
    let library = analyses.function::<LibraryFunctions>(function);
    black_box((library.identify(p.callee), library.called_by(p.call), library.symbol(&p.global.name())));
    black_box((library.allocates(p.call), library.freed_by(p.call)));
    Ok(())
}

/// The name of each edit, and how to make it.
pub const EDITS: &[(&str, Edit)] = &[
    ("expand", |editor, p| {
        let Some(scev) = expressions(editor, p).into_iter().cycle().nth(p.n) else { return Ok(()) };
        editor.after(p.instruction)?.expand(&scev).map(drop)
    }),
    ("expand_all", expand_all),
    ("expand_stale", expand_stale),
    ("ask_about_evolution", |editor, p| {
        ask_about(editor, p, &expressions(editor, p));
        Ok(())
    }),
    ("ask_about_values", ask_about_values),
    ("ask_about_target", ask_about_target),
];

/// The other modules have few loops and no GPU, and pick these edits seldom.
#[test]
fn no_question_about_loops_or_a_target_crashes() {
    let cases = std::env::var("INKPASS_WILD_CASES").map_or(super::DEFAULT_CASES / 4, |cases| cases.parse().unwrap());
    let modules = [SWEEP, AWKWARD, LOOPS, &(kernel(NVPTX) + SWEEP), &(kernel(AMDGPU) + SWEEP)];
    let ours = EDITS.iter().filter_map(|(name, _)| super::EDITS.iter().position(|it| it.0 == *name));
    let edit = (prop::sample::select(Vec::from_iter(ours)), [0..1000_usize, 0..12_usize, 0..12_usize, 0..1000_usize]);
    let property = |(module, edits): (usize, Vec<super::Edit>)| {
        println!("{module} {edits:?}");
        let pipeline = super::registry(edits).pipeline("wild-function")?;
        if let Err(error) = run_with(&pipeline, modules[module], &RunOptions::default()) {
            prop_assert!(error.kind() == ErrorKind::BrokenIr, "{error}");
        }
        Ok(())
    };
    seeded(cases).run(&(0..modules.len(), prop::collection::vec(edit, 1..6)), property).unwrap();
}
