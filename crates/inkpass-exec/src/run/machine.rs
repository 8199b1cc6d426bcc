//! The state of a run, and what it leaves to be compared.

use std::ops::Range;
use std::rc::Rc;

use inkpass_llvm::ir::Location;
use rustc_hash::FxHashSet;

use super::choices::Dice;
use super::claims::Claims;
use super::clobber::Exposed;
use super::grid_state::{Grid, Order};
use super::input::Input;
use super::memory::Memory;
use super::page::{Byte, Page};
use super::path::{Path, Probe};
use super::version::{Pair, Role};
use crate::program::code::{Action, CONSTANT, Code, Operand, Step, SymbolId};
use crate::program::header::Header;
use crate::value::{FIRST_LOCAL, Lane, ObjectId, Result, Scalar, Stop};

pub(super) struct Frame<'p> {
    pub(super) code: &'p Code,
    pub(super) header: &'p Header,
    /// The step that is running.
    pub(super) step: usize,
    pub(super) first_register: usize,
    /// The objects from this one on were made since the function was entered.
    pub(super) first_object: ObjectId,
    /// Those below this may not be written, as this function or a caller has promised.
    pub(super) first_writable: ObjectId,
    /// Those of these that lie on the stack are out of reach, as a `tail` call has promised.
    pub(super) left_behind: Range<ObjectId>,
    /// The arguments after the fixed ones, if each is a scalar of at most 8 bytes.
    pub(super) extra_arguments: Option<Vec<(Lane, Scalar)>>,
}

impl<'p> Frame<'p> {
    /// What stands for the caller of an entry.
    pub(super) fn outermost(code: &'p Code, header: &'p Header) -> Self {
        Self {
            code,
            header,
            step: 0,
            first_register: 0,
            first_object: 0,
            first_writable: 0,
            left_behind: 0..0,
            extra_arguments: None,
        }
    }
}

/// A call of an outside function, or a volatile access.
#[derive(Debug)]
pub(crate) struct Event<'p> {
    pub(crate) name: Rc<str>,
    pub(crate) arguments: Vec<(Lane, Scalar)>,
    /// What lies where an argument points, with that argument's place among the scalars.
    pub(crate) pointees: Vec<(usize, Vec<Byte>)>,
    /// What lies where the pointers lead that earlier callees may have kept, each with its key.
    pub(crate) kept: Vec<(u64, Vec<Byte>)>,
    /// The pages that the callee may read and that have been written, if they are few.
    pub(crate) pages: Option<Vec<(ObjectId, u64, Rc<Page>)>>,
    pub(crate) location: Option<&'p Location>,
}

#[derive(Debug)]
pub(crate) enum Ending {
    Returned(Vec<Scalar>),
    Unwound,
    /// The last event does not return.
    Left,
    /// It has come back to an earlier state, and done nothing on the way.
    Endless,
}

/// All that a run has done.
pub(crate) struct Trace<'p> {
    pub(crate) memory: Memory<'p>,
    pub(crate) events: Vec<Event<'p>>,
    /// Each write outside the stack: the object, the offsets, and where it was made.
    pub(crate) writes: Vec<(ObjectId, Range<u64>, Option<&'p Location>)>,
    pub(crate) entered: FxHashSet<SymbolId>,
    /// The outside functions that it called and that LLVM knows more about than the executor does.
    pub(crate) known_callees: Vec<SymbolId>,
    /// What it did without an event that another version may rightly do with one.
    pub(crate) unrecorded: FxHashSet<Rc<str>>,
    /// The objects whose contents do not matter after a return, and after unwinding.
    pub(crate) dead_on_return: Vec<ObjectId>,
    pub(crate) dead_on_unwind: Vec<ObjectId>,
    /// Where it ended or stopped.
    pub(crate) location: Option<&'p Location>,
    pub(crate) steps: u64,
    pub(crate) path: Path,
    pub(crate) order: Order,
}

pub(super) struct Machine<'p, 'i> {
    pub(super) pair: Pair<'p>,
    pub(super) role: Role,
    pub(super) input: &'i mut Input,
    pub(super) trace: Trace<'p>,
    pub(super) claims: Claims<'p>,
    pub(super) exposed: Exposed,
    pub(super) frame: Frame<'p>,
    pub(super) callers: Vec<Frame<'p>>,
    pub(super) registers: Vec<Scalar>,
    pub(super) most_steps: u64,
    /// For the choices of the second version.
    pub(super) dice: Dice,
    /// The type of the exception that was last thrown.
    pub(super) thrown: Option<SymbolId>,
    /// Room for what the phis of an edge take.
    pub(super) scratch: Vec<Scalar>,
    /// None unless the function is for a device.
    pub(super) grid: Option<Box<Grid<'p>>>,
}

impl<'p> Machine<'p, '_> {
    pub(super) fn location(&self) -> Option<&'p Location> {
        self.frame.code.locations.get(self.frame.step)?.as_ref()
    }

    /// The function that is running, and then its callers.
    pub(super) fn frames(&self) -> impl Iterator<Item = &Frame<'p>> {
        [&self.frame].into_iter().chain(self.callers.iter().rev())
    }

    /// The attributes that hold for the step at hand: those of each running function, and of the call that it is at.
    pub(super) fn headers(&self) -> Vec<&'p Header> {
        let mut headers = Vec::new();
        for frame in self.frames() {
            headers.push(frame.header);
            if let Some(Step { action: Action::Call(site), .. }) = frame.code.steps.get(frame.step) {
                headers.push(&site.header);
            }
        }
        headers
    }

    pub(super) fn probe(&self, first: Scalar, second: Scalar) -> Probe {
        Probe { operands: [first, second], cells: self.input.cells.len(), arithmetic_bits: None }
    }

    pub(super) fn spend(&mut self, steps: u64) -> Result<()> {
        self.trace.steps = self.trace.steps.saturating_add(steps);
        if self.trace.steps > self.most_steps { Err(Stop::Limit("steps")) } else { Ok(()) }
    }

    /// An operand as it is, for what only moves it.
    #[inline(always)]
    pub(super) fn get(&mut self, operand: Operand) -> Result<Scalar> {
        if operand & CONSTANT == 0 {
            return Ok(self.registers[self.frame.first_register + operand as usize]);
        }
        let constant = self.frame.code.constants[(operand - CONSTANT) as usize];
        let Some(symbol) = constant.symbol else { return Ok(constant.value) };
        let object = self.trace.memory.global(symbol, self.input)?;
        Ok(Scalar { object, ..Scalar::of(constant.value.bits + u128::from(self.trace.memory.object(object).base)) })
    }

    pub(super) fn get_all(&mut self, first: Operand, count: usize) -> Result<Vec<Scalar>> {
        (first..first + count as u32).map(|operand| self.get(operand)).collect()
    }

    #[inline]
    pub(super) fn set(&mut self, register: Operand, value: Scalar) {
        self.registers[self.frame.first_register + register as usize] = value;
    }

    pub(super) fn set_all(&mut self, first: Operand, values: impl IntoIterator<Item = Scalar>) {
        for (register, value) in (first..).zip(values) {
            self.set(register, value);
        }
    }

    /// An operand for what computes with it. In the second version, each use of `undef` is a new choice.
    #[inline(always)]
    pub(super) fn chosen(&mut self, operand: Operand) -> Result<Scalar> {
        let value = self.get(operand)?;
        Ok(if value.unknown != 0 && self.role == Role::After { self.choose(value) } else { value })
    }

    pub(super) fn choose(&mut self, value: Scalar) -> Scalar {
        let random = self.dice.bits();
        let choice = self.dice.pick(&[0, 1, u128::MAX, random, random]).unwrap_or(0);
        Scalar::of(value.bits & !value.unknown | choice & value.unknown)
    }

    /// `value` as a plain number. In the first version, an address that the compiler chooses is unknown.
    #[inline]
    pub(super) fn number(&self, lane: Lane, value: Scalar) -> Scalar {
        if value.object < FIRST_LOCAL || self.role == Role::After {
            return Scalar { object: 0, ..value };
        }
        let aligned = u128::from(self.trace.memory.object(value.object).alignment - 1);
        Scalar { object: 0, unknown: lane.mask() & !aligned, ..value }
    }

    /// The bits of a value that steers the run, which `what` names.
    pub(super) fn certain(&self, value: Scalar, what: &'static str) -> Result<u128> {
        if self.number(Lane::Int(128), value).is_known() { Ok(value.bits) } else { Err(Stop::Undefined(what)) }
    }
}
