//! Looking for an input on which two versions of one function differ.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::refinement::{Mismatch, Runs, ending_text};
use super::steering::Steering;
use super::verdict::{Difference, Options};
use super::{describe, kernels};
use crate::program::code::SymbolId;
use crate::program::symbols::Symbol;
use crate::run::input::{Cell, Input};
use crate::run::machine::Trace;
use crate::run::path::Path;
use crate::run::version::{Pair, Role};
use crate::run::{Entry, run};
use crate::value::{Lane, Result, Scalar, Stop, digest, not_modelled, signed};

/// Arguments of at most this many bits in all get every value, in a thorough search.
const EXHAUSTIVE_BITS: u32 = 12;

/// The most runs that go into making a difference's numbers small.
const SHRINKING_RUNS: usize = 400;

/// What setting up a pair of runs costs, in steps.
const STEPS_TO_START: u64 = 100;

/// How hard a search tries.
struct Budget {
    inputs: u64,
    /// It ends once this many inputs have given an answer.
    answers: u64,
    steps_in_a_run: u64,
    /// What most runs get, so that a few endless ones do not use it all up.
    steps_in_a_short_run: u64,
    steps: u64,
    /// What is added to that for each step of a callee that the runs have entered.
    steps_for_callees: u64,
}

impl Budget {
    fn new(options: &Options, size: u64) -> Self {
        match options.is_thorough {
            true => Self {
                inputs: 20_000,
                answers: 20_000,
                steps_in_a_run: 30_000 + 10 * size,
                steps_in_a_short_run: 1_500 + 2 * size,
                steps: 800_000 + 2_000 * size,
                steps_for_callees: 500,
            },
            false => Self {
                inputs: 128,
                answers: 6,
                steps_in_a_run: 6_000 + 4 * size,
                steps_in_a_short_run: 1_500 + 2 * size,
                steps: 30_000 + 40 * size,
                steps_for_callees: 0,
            },
        }
    }
}

/// What the inputs have shown.
#[derive(Default)]
pub(super) struct Findings {
    /// The functions that were entered, in either version, on an input that gave an answer.
    pub(super) entered: FxHashSet<SymbolId>,
    /// The commonest reason why an input gave none.
    pub(super) reason: Option<String>,
    /// With the functions that were entered on the way to it.
    pub(super) difference: Option<(Difference, FxHashSet<SymbolId>)>,
}

enum Answer {
    Same,
    Differs(Mismatch),
    None(String),
}

struct Search<'p> {
    pair: Pair<'p>,
    before: Entry<'p>,
    after: Entry<'p>,
    budget: Budget,
    /// Whether the change adds or removes calls of functions that LLVM knows.
    rewrites_library_calls: bool,
    steps: u64,
    steering: Steering,
    /// These two are of the last input.
    entered: FxHashSet<SymbolId>,
    path: Path,
}

fn entry(symbol: Option<&Symbol>) -> Result<Entry<'_>> {
    let parts = symbol.and_then(|it| Some((it.id, it.code()?, &it.routine()?.header)));
    let (id, code, header) = parts.ok_or_else(|| not_modelled("a function with no body"))?;
    Ok(Entry { id, code, header: header.as_ref().map_err(Stop::clone)? })
}

fn reason(role: Role, stop: Stop) -> String {
    match stop {
        Stop::Unknown(reason) => reason.into_owned(),
        Stop::Limit(what) if role == Role::Before => format!("the runs reach the limit on {what}"),
        Stop::Limit(what) => format!("the second version reaches the limit on {what}"),
        Stop::Undefined(what) => {
            format!("on the inputs that were tried, the first version is undefined or may be: {what}")
        }
    }
}

/// Runs both versions of the function `id` on one input after another.
pub(super) fn search(pair: Pair<'_>, id: SymbolId, rewrites_library_calls: bool, options: &Options) -> Findings {
    let refuse = |reason: String| Findings { reason: Some(reason), ..Findings::default() };
    let (before, after) = match (entry(pair.before.get(id)), entry(pair.after.get(id))) {
        (Ok(before), Ok(after)) => (before, after),
        (Err(stop), _) | (_, Err(stop)) => return refuse(reason(Role::Before, stop)),
    };
    if !before.header.fits(after.header, false) && !kernels::take_the_same_launch(pair, before, after) {
        return refuse("its signature has changed".to_owned());
    }
    let budget = Budget::new(options, before.code.steps.len().max(after.code.steps.len()) as u64);
    let name = pair.before.get(id).map(|it| it.name.to_string()).unwrap_or_default();
    let (steering, entered, path) =
        (Steering::new(before.code, after.code, options.seed), FxHashSet::default(), Path::default());
    Search { pair, before, after, budget, rewrites_library_calls, steps: 0, steering, entered, path }.go(name, options)
}

impl Search<'_> {
    fn go(mut self, name: String, options: &Options) -> Findings {
        let constants = self.before.code.constants.iter().chain(&self.after.code.constants);
        let mut constants: Vec<_> = constants.filter(|it| it.symbol.is_none()).map(|it| it.value.bits).collect();
        constants.sort_unstable();
        constants.dedup();
        let (constants, mut findings) = (Rc::<[u128]>::from(constants), Findings::default());
        let (bits, most_steps) = (self.argument_bits(), 3 * self.budget.steps);
        let (mut fresh, mut answers, mut reasons) = (0, 0, Vec::<(String, u32)>::new());
        for attempt in 0..self.budget.inputs {
            // Fresh inputs come first, and then take turns with variations.
            let is_counting = options.is_thorough && bits <= EXHAUSTIVE_BITS && fresh / 5 * 4 <= 1 << bits;
            let varied = if attempt < 6 || attempt % 4 == 0 || is_counting { None } else { self.steering.next() };
            let mut input = varied.unwrap_or_else(|| {
                let mut input = Input::new(digest((options.seed, fresh)), constants.clone());
                self.preset_arguments(&mut input, fresh, options);
                fresh += 1;
                input
            });
            let is_long = is_counting || attempt % 64 == 0 || (answers == 0 && attempt % 8 == 0);
            let answer = self.attempt(
                &mut input,
                if is_long { self.budget.steps_in_a_run } else { self.budget.steps_in_a_short_run },
            );
            let has_answer = matches!(answer, Answer::Same);
            match answer {
                Answer::Same => {
                    answers += 1;
                    for &id in self.entered.iter().filter(|&&id| findings.entered.insert(id) && id != self.before.id) {
                        let size =
                            self.pair.before.get(id).and_then(Symbol::code).map_or(0, |it| it.steps.len() as u64);
                        self.budget.steps = most_steps.min(self.budget.steps + self.budget.steps_for_callees * size);
                    }
                }
                Answer::Differs(mismatch) => {
                    findings.difference = Some(self.shrink(name, input, mismatch));
                    return findings;
                }
                Answer::None(reason) => match reasons.iter_mut().find(|it| it.0 == reason) {
                    Some((_, count)) => *count += 1,
                    None => reasons.push((reason, 1)),
                },
            }
            let takes_no_input = input.cells.is_empty() && input.effects.is_empty() && attempt >= 16;
            if answers >= self.budget.answers || self.steps > self.budget.steps || takes_no_input {
                break;
            }
            self.steering.learn(input, std::mem::take(&mut self.path), has_answer);
        }
        findings.reason = reasons.into_iter().max_by_key(|it| it.1).map(|it| it.0);
        findings
    }

    fn argument_bits(&self) -> u32 {
        self.before
            .header
            .parameters
            .iter()
            .flat_map(|port| port.shape.lanes())
            .map(Lane::bits)
            .fold(0, u32::saturating_add)
    }

    /// Gives narrow arguments every value in turn, and now and then makes one poison or `undef`.
    fn preset_arguments(&self, input: &mut Input, attempt: u64, options: &Options) {
        let ports =
            || self.before.header.parameters.iter().flat_map(|port| port.shape.lanes().map(move |lane| (port, lane)));
        let bits = self.argument_bits();
        // Every fifth input is left to chance, and to poison.
        let mut counted = Some(u128::from(attempt - attempt / 5))
            .filter(|it| options.is_thorough && attempt % 5 != 4 && bits <= EXHAUSTIVE_BITS && it >> bits == 0);
        let mut dice = input.dice("arguments");
        let is_odd = dice.percent(20);
        for ((port, lane), place) in ports().zip(0..) {
            let may_be_odd = is_odd && !port.promise.is_defined && port.copied.is_none() && dice.percent(35);
            let value = match &mut counted {
                Some(rest) => Scalar::of(std::mem::replace(rest, *rest >> lane.bits()) & lane.mask()),
                None if may_be_odd && options.tries_undef && dice.percent(50) => Scalar::undef(lane),
                None if may_be_odd => Scalar::POISON,
                None => continue,
            };
            input.preset(Cell { source: Input::ARGUMENTS, offset: 16 * place, lane, value });
        }
    }

    fn attempt(&mut self, input: &mut Input, most_steps: u64) -> Answer {
        let (old, mut before) = run(self.pair, Role::Before, self.before, input, most_steps, self.steering.suspect);
        self.path = std::mem::take(&mut before.path);
        self.steps += STEPS_TO_START + before.steps.min(most_steps);
        let old = match old {
            Ok(ending) => ending,
            Err(stop) => return Answer::None(reason(Role::Before, stop)),
        };
        let (new, mut after) = run(self.pair, Role::After, self.after, input, most_steps.max(4 * before.steps), None);
        self.steps += after.steps;
        self.entered = before.entered.union(&after.entered).copied().collect();
        let is_in_other_order = before.order.may_explain(after.order, !before.events.is_empty());
        let unrecorded = unrecorded_event(&before, &after);
        let result = &self.before.header.result.shape;
        let mismatch = match (
            Runs::new(self.pair, input, &mut before, &mut after).compare(result, &old, new.as_ref().ok()),
            new,
        ) {
            (Ok(Some(mismatch)), _) => mismatch,
            (Ok(None), Ok(_)) => return Answer::Same,
            (Ok(None), Err(Stop::Undefined(what))) => {
                let location = after.location.cloned();
                Mismatch {
                    before: ending_text(&before, result, &old),
                    after: format!("is undefined: {what}"),
                    location,
                }
            }
            (Err(stop), _) | (_, Err(stop)) => return Answer::None(reason(Role::After, stop)),
        };
        if self.rewrites_library_calls && before.known_callees != after.known_callees {
            return Answer::None("a call of a library function has been rewritten".to_owned());
        }
        if let Some(name) = unrecorded {
            return Answer::None(format!("`{name}` has an effect in the second version that the first leaves open"));
        }
        if is_in_other_order {
            return Answer::None("the work-items make their atomic operations or calls in another order".to_owned());
        }
        Answer::Differs(mismatch)
    }

    /// Makes one number after another smaller, for as long as the versions still differ.
    fn shrink(&mut self, name: String, mut input: Input, mut mismatch: Mismatch) -> (Difference, FxHashSet<SymbolId>) {
        let (mut entered, mut runs, mut index) = (self.entered.clone(), 0, 0);
        while index < input.cells.len() && runs < SHRINKING_RUNS && self.steps < 4 * self.budget.steps {
            let Cell { lane, value, .. } = input.cells[index];
            let found = simpler(lane, value).into_iter().find_map(|candidate| {
                let mut trial = input.with(index, Scalar::of(candidate));
                runs += 1;
                if let Answer::Differs(mismatch) = self.attempt(&mut trial, self.budget.steps_in_a_run) {
                    Some((trial, mismatch))
                } else {
                    None
                }
            });
            match found {
                Some(smaller) => ((input, mismatch), entered) = (smaller, self.entered.clone()),
                None => index += 1,
            }
        }
        let cells: Vec<_> = input.cells.iter().copied().filter(|it| it.source != Input::ARGUMENTS).collect();
        let Mismatch { before, after, location } = mismatch;
        let location = location.filter(|it| it.line != 0);
        let (mut arguments, memory) = (describe::arguments(self.before, &input), describe::memory(&input, &cells));
        let launch = kernels::describe(self.pair, self.before, &input, &mut arguments);
        (Difference { entry: name, location, arguments, launch, memory, before, after }, entered)
    }
}

/// An event that the second version has more often, and that may stand for what the first did without one.
fn unrecorded_event(before: &Trace<'_>, after: &Trace<'_>) -> Option<Rc<str>> {
    let count = |trace: &Trace<'_>, name: &str| trace.events.iter().filter(|it| *it.name == *name).count();
    before.unrecorded.iter().filter(|name| count(after, name) > count(before, name)).min().cloned()
}

/// The values to try in the place of `value`, the simplest first.
fn simpler(lane: Lane, value: Scalar) -> Vec<u128> {
    match lane {
        Lane::Pointer(_) => Vec::new(),
        _ if !value.is_known() => vec![0],
        Lane::Float(format) => {
            let plain = [0, crate::arithmetic::float::from_f64(format, 1.0)];
            plain.into_iter().take_while(|&it| it != value.bits).collect()
        }
        Lane::Int(bits) => {
            let number = signed(value.bits, bits);
            let is_simpler = |it: &i128| (it.unsigned_abs(), *it < 0) < (number.unsigned_abs(), number < 0);
            let candidates =
                [0, 1, -1, 2, number / 256, number / 2, 1 << number.unsigned_abs().max(1).ilog2().min(126)]
                    .into_iter()
                    .filter(is_simpler);
            candidates.map(|it| it as u128 & lane.mask()).filter(|&it| it != value.bits).collect()
        }
    }
}
