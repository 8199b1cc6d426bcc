//! How many small wrong changes the validator reports.
//!
//! `cargo bench --bench mutations -- SEED MODULE…`, on optimized modules. For each kind of change, a sample picks one of
//! the functions that have a place for it, then one such place. A change that happens to keep the meaning, and a
//! function that is not checked, count as missed.

use std::time::Instant;

use inkpass::edit::Editor;
use inkpass::inkwell::context::Context;
use inkpass::ir::{Flags, Instruction, IntPredicate, Kind, Opcode, Predicate, Value};
use inkpass::{ModuleCx, Registry, Result, Source, Step};
use inkpass_exec::{Change, Options, Program, Verdict};

/// For each kind of change, in each module.
const SAMPLES: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mutation {
    Predicate,
    Constant,
    SwappedOperands,
    AddedNsw,
    DroppedStore,
}

const MUTATIONS: [Mutation; 5] =
    [Mutation::Predicate, Mutation::Constant, Mutation::SwappedOperands, Mutation::AddedNsw, Mutation::DroppedStore];

struct Sample {
    mutation: Mutation,
    verdict: Option<Verdict>,
    seconds: f64,
}

/// The operand of an arithmetic operation, comparison, `select` or store that is an integer constant.
fn constant_operand(it: Instruction<'_>) -> Option<usize> {
    let is_plain = matches!(it.kind(), Kind::Binary(_) | Kind::IntCompare(_) | Kind::Select(_) | Kind::Store(_));
    it.operands().position(|operand| operand.as_int().is_some()).filter(|_| is_plain)
}

impl Mutation {
    fn fits(self, it: Instruction<'_>) -> bool {
        match self {
            Self::Predicate => it.opcode() == Opcode::ICmp,
            Self::Constant => constant_operand(it).is_some(),
            Self::SwappedOperands => matches!(it.kind(), Kind::Binary(_) | Kind::IntCompare(_)) && !it.is_commutative(),
            Self::AddedNsw => {
                matches!(it.opcode(), Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl)
                    && !it.flags().contains(Flags::NSW)
            }
            Self::DroppedStore => it.opcode() == Opcode::Store,
        }
    }

    /// Changes `it`, which fits.
    fn make<'ir>(self, editor: &mut Editor<'ir>, it: Instruction<'ir>, is_slight: bool) -> Result<()> {
        let operands: Vec<Value<'ir>> = it.operands().collect();
        match (self, it.int_predicate(), constant_operand(it)) {
            (Self::Predicate, Some(old), _) => {
                // `<` becomes `<=`, or else its opposite.
                let is_order = !matches!(old, IntPredicate::EQ | IntPredicate::NE);
                let new = if is_order && is_slight { old.inverse().swapped() } else { old.inverse() };
                let comparison = editor.before(it)?.compare(new, operands[0], operands[1])?;
                editor.replace(it, comparison)?;
            }
            (Self::Constant, _, Some(index)) => {
                let old = operands[index].as_int().map(|it| it.signed()).unwrap_or_default();
                editor.set_operand(it, index, operands[index].ty().big_int(old + if is_slight { 1 } else { -1 })?)?;
            }
            (Self::SwappedOperands, ..) => {
                editor.set_operand(it, 0, operands[1])?;
                editor.set_operand(it, 1, operands[0])?;
            }
            (Self::AddedNsw, ..) => editor.set_flags(it, it.flags() | Flags::NSW)?,
            _ => editor.erase(it)?,
        }
        Ok(())
    }
}

fn sample_module(m: &mut ModuleCx<'_>, seed: u64) -> Result<()> {
    let (module, mut random) = (m.module(), fastrand::Rng::with_seed(seed));
    let mut program = Program::of(module);
    for mutation in MUTATIONS {
        let functions: Vec<_> =
            module.definitions().filter(|it| it.instructions().any(|it| mutation.fits(it))).collect();
        for _ in 0..SAMPLES {
            let Some(&function) = random.choice(&functions) else { break };
            let places: Vec<_> = function.instructions().filter(|&it| mutation.fits(it)).collect();
            let Some(&place) = random.choice(&places) else { break };
            let (original, text) = (Original::of(place), place.to_string());
            mutation.make(m.edit(), place, random.bool())?;
            let (start, change) = (Instant::now(), Change::Functions(&[function]));
            let verdict = program.advance(module, change, Some(&Options::default())).pop().map(|it| it.verdict);
            if std::env::var_os("INKPASS_LIST_MISSES").is_some() && !matches!(verdict, Some(Verdict::Differs(_))) {
                println!(
                    "{mutation:?} in {} ({}): {text}: {verdict:?}",
                    function.name(),
                    function.instructions().len()
                );
            }
            m.emit(Sample { mutation, verdict, seconds: start.elapsed().as_secs_f64() });
            original.restore(m.edit())?;
            program.advance(module, change, None);
        }
    }
    Ok(())
}

/// An instruction as it was, and what followed it.
struct Original<'ir> {
    instruction: Instruction<'ir>,
    operands: Vec<Value<'ir>>,
    flags: Flags,
    next: Option<Instruction<'ir>>,
}

impl<'ir> Original<'ir> {
    fn of(instruction: Instruction<'ir>) -> Self {
        Self {
            instruction,
            operands: instruction.operands().collect(),
            flags: instruction.flags(),
            next: instruction.next(),
        }
    }

    fn restore(self, editor: &mut Editor<'ir>) -> Result<()> {
        let Self { instruction: old, operands, flags, next } = self;
        match (old.kind(), next.filter(|_| old.is_erased())) {
            (Kind::Store(store), Some(next)) => {
                let new = editor.before(next)?.store_with(operands[0], operands[1], &store.mode())?;
                editor.set_metadata(new, "tbaa", old.metadata("tbaa"))?;
            }
            (Kind::IntCompare(comparison), Some(next)) => {
                let mutant = next.previous().unwrap_or(next);
                let new = editor.before(next)?.compare(comparison.predicate(), operands[0], operands[1])?;
                editor.replace(mutant, new)?;
                editor.set_flags(next.previous().unwrap_or(next), flags)?;
            }
            _ => {
                for (index, operand) in operands.into_iter().enumerate() {
                    editor.set_operand(old, index, operand)?;
                }
                editor.set_flags(old, flags)?;
            }
        }
        Ok(())
    }
}

fn print_row(name: &str, samples: &[&Sample]) {
    let count = |fits: fn(&Verdict) -> bool| samples.iter().filter(|it| it.verdict.as_ref().is_some_and(fits)).count();
    let (reported, unchecked) =
        (count(|it| matches!(it, Verdict::Differs(_))), count(|it| matches!(it, Verdict::NotChecked(_))));
    let mut times: Vec<_> = samples.iter().map(|it| it.seconds).collect();
    times.sort_by(f64::total_cmp);
    let (share, slowest) = (100.0 * reported as f64 / samples.len() as f64, 1000.0 * times.last().unwrap_or(&0.0));
    println!("| {name} | {} | {share:.0}% | {unchecked} | {slowest:.0} ms |", samples.len());
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|it| it != "--bench").collect();
    let Some((Ok(seed), paths)) = arguments.split_first().map(|(seed, paths)| (seed.parse(), paths)) else {
        println!("usage: mutations SEED MODULE...");
        return Ok(());
    };
    let pipeline =
        Registry::new().build([Step::module_pass("mutate", move |m: &mut ModuleCx| sample_module(m, seed))])?;
    let mut outcomes = Vec::new();
    for path in paths {
        outcomes.push(pipeline.run(&mut Source::file(path).load(&Context::create())?)?);
    }
    let samples: Vec<_> = outcomes.iter().flat_map(|it| it.results::<Sample>()).collect();
    println!("| Change | Samples | Reported | Not checked | Slowest |\n|---|---|---|---|---|");
    for mutation in MUTATIONS {
        print_row(
            &format!("{mutation:?}"),
            &Vec::from_iter(samples.iter().copied().filter(|it| it.mutation == mutation)),
        );
    }
    print_row("all", &samples);
    Ok(())
}
