//! The loop of a run: entering functions, leaving them, and unwinding.

use rustc_hash::FxHashSet;

use super::claims::Claims;
use super::clobber::Exposed;
use super::grid_state::Order;
use super::input::{Exit, Input, Wish};
use super::launch::Launch;
use super::machine::{Ending, Frame, Machine, Trace};
use super::memory::{Fill, Home, Memory};
use super::outside::Outsider;
use super::page::Byte;
use super::path::Path;
use super::version::{Pair, Role};
use crate::program::code::{Action, CallSite, Callee, Code, SymbolId};
use crate::program::header::Header;
use crate::program::symbols::Symbol;
use crate::value::{FIRST_LOCAL, Lane, Result, Scalar, Stop, digest, not_modelled};

const MOST_FRAMES: usize = 128;

/// The most steps that one round of an endless loop may take, for it to be found.
const LONGEST_CYCLE: u64 = 4096;

/// A function to run.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'p> {
    pub(crate) id: SymbolId,
    pub(crate) code: &'p Code,
    pub(crate) header: &'p Header,
}

/// Runs one version of a function on `input`. The path says whether it came to the step `suspect`.
pub(crate) fn run<'p>(
    pair: Pair<'p>,
    role: Role,
    entry: Entry<'p>,
    input: &mut Input,
    most_steps: u64,
    suspect: Option<usize>,
) -> (Result<Ending>, Trace<'p>) {
    let (events, writes, entered, known_callees, dead_on_return, dead_on_unwind, location, steps) = Default::default();
    let memory = Memory::new(pair, role);
    let mut machine = Machine {
        pair,
        role,
        dice: input.dice("choices"),
        input,
        trace: Trace {
            memory,
            events,
            writes,
            entered,
            known_callees,
            unrecorded: FxHashSet::default(),
            dead_on_return,
            dead_on_unwind,
            location,
            steps,
            path: Path::watching(suspect),
            order: Order::default(),
        },
        claims: Claims::default(),
        exposed: Exposed::default(),
        frame: Frame::outermost(entry.code, entry.header),
        callers: Vec::new(),
        registers: Vec::new(),
        most_steps,
        thrown: None,
        scratch: Vec::new(),
        grid: None,
    };
    let ending = Launch::of(pair, entry.id, machine.input).and_then(|launch| match launch {
        Some(launch) => machine.launch(entry, &launch),
        None => machine.start(entry).and_then(|()| match machine.go() {
            Err(Stop::Limit("steps")) if role == Role::After && machine.is_endless() == Ok(true) => Ok(Ending::Endless),
            other => other,
        }),
    });
    machine.trace.location = machine.location();
    (ending, machine.trace)
}

impl<'p> Machine<'p, '_> {
    pub(super) fn start(&mut self, entry: Entry<'p>) -> Result<()> {
        let mut arguments = Vec::new();
        for port in &entry.header.parameters {
            for lane in port.shape.lanes() {
                let place = arguments.len() as u32;
                let is_exclusive =
                    port.is_exclusive || port.copied.is_some() || port.is_dead_on_return || port.is_dead_on_unwind;
                let wish = Wish { hints: entry.code.hints_for(place), promise: Some(&port.promise), is_exclusive };
                let value = self.input.value(Input::ARGUMENTS, 16 * place, lane, wish)?;
                self.trace.dead_on_return.extend(port.is_dead_on_return.then_some(value.object));
                self.trace
                    .dead_on_unwind
                    .extend((port.is_dead_on_unwind || port.is_dead_on_return).then_some(value.object));
                arguments.push(value);
            }
        }
        self.enter(entry, arguments, Some(Vec::new()))?;
        self.callers.clear();
        Ok(())
    }

    pub(super) fn go(&mut self) -> Result<Ending> {
        loop {
            let step = self.frame.code.steps.get(self.frame.step).ok_or_else(|| not_modelled("a block with no end"))?;
            self.spend(1 + u64::from(step.count / 2))?;
            if self.trace.path.suspect == Some(self.frame.step) && self.callers.is_empty() {
                self.meet_suspect(&step.action)?;
            }
            let ending = match &step.action {
                Action::Call(site) => self.call(site)?,
                Action::Return(value) => self.leave(*value)?,
                Action::Resume(_) => self.unwind(false)?,
                action => {
                    match self.edge_of(action)? {
                        Some(edge) => self.take(action, edge)?,
                        None => {
                            self.compute(step)?;
                            self.frame.step += 1;
                        }
                    }
                    None
                }
            };
            if let Some(ending) = ending {
                return Ok(ending);
            }
        }
    }

    /// Whether a run that is out of steps comes back to the state that it is in. Only registers may change on the way.
    fn is_endless(&mut self) -> Result<bool> {
        let (start, first) = (self.frame.step, self.frame.first_register);
        let registers = self.registers.get(first..).unwrap_or_default().to_vec();
        self.most_steps = self.trace.steps.saturating_add(LONGEST_CYCLE);
        while let Some(step) = self.frame.code.steps.get(self.frame.step) {
            self.spend(1 + u64::from(step.count / 2))?;
            if let Some(edge) = self.edge_of(&step.action)? {
                self.follow(edge)?;
            } else if step.action.only_sets_registers() {
                self.compute(step)?;
                self.frame.step += 1;
            } else {
                break;
            }
            if self.frame.step == start && self.registers.get(first..) == Some(&registers) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn enter(
        &mut self,
        Entry { id, code, header }: Entry<'p>,
        mut arguments: Vec<Scalar>,
        extra_arguments: Option<Vec<(Lane, Scalar)>>,
    ) -> Result<()> {
        if self.callers.len() == MOST_FRAMES {
            return Err(Stop::Limit("nested calls"));
        }
        self.spend(4 + u64::from(code.registers / 8))?;
        self.trace.entered.insert(id);
        let (first_object, mut rest) = (self.trace.memory.next_object(), &mut arguments[..]);
        for port in &header.parameters {
            let values;
            (values, rest) = rest.split_at_mut(port.shape.len());
            if let (Some(size), [pointer]) = (port.copied, &mut *values) {
                *pointer = self.copy_argument(*pointer, size, port.promise.alignment.max(16))?;
            }
            if let (true, [pointer]) = (port.is_dead_on_return || port.is_dead_on_unwind, &*values) {
                self.exposed.forget(pointer.object);
            }
            self.hold_to(&port.promise, &port.shape, values)?;
        }
        let fixed = header.parameters.iter().map(|port| port.shape.len()).sum();
        let first_writable = if header.may_write() { self.frame.first_writable } else { first_object };
        let first_register = self.registers.len();
        self.registers.extend(&arguments[..fixed]);
        self.registers.resize(first_register + code.registers as usize, Scalar::POISON);
        let left_behind = self.frame.left_behind.clone();
        let frame =
            Frame { code, header, step: 0, first_register, first_object, first_writable, left_behind, extra_arguments };
        self.callers.push(std::mem::replace(&mut self.frame, frame));
        Ok(())
    }

    fn copy_argument(&mut self, pointer: Scalar, size: u64, alignment: u64) -> Result<Scalar> {
        self.spend(size / 8)?;
        let ((source, offset), mut bytes) = (self.place(pointer, size, 1)?, vec![Byte::UNDEF; size as usize]);
        let object = self.trace.memory.allocate(Home::Stack, size, alignment, Fill::Byte(Byte::UNDEF))?;
        self.trace.memory.read(source, offset, &mut bytes, self.input)?;
        self.trace.memory.write(object, 0, &bytes, self.input)?;
        Ok(Scalar { object, ..Scalar::of(self.trace.memory.object(object).base.into()) })
    }

    /// Goes back to the caller's step, and says whether there is one.
    fn pop(&mut self) -> Result<bool> {
        let made = self.frame.first_object..self.trace.memory.next_object();
        self.spend(made.len() as u64 / 8)?;
        for id in made {
            if self.is_in_frame(id) {
                self.trace.memory.set_live(id, false);
            }
        }
        let Some(caller) = self.callers.pop() else { return Ok(false) };
        self.registers.truncate(std::mem::replace(&mut self.frame, caller).first_register);
        Ok(true)
    }

    fn leave(&mut self, value: u32) -> Result<Option<Ending>> {
        let Header { result, may_return, .. } = self.frame.header;
        if !may_return {
            return Err(Stop::Undefined("a function that is `noreturn` returns"));
        }
        let mut values = self.get_all(value, result.shape.len())?;
        self.hold_to(&result.promise, &result.shape, &mut values)?;
        self.require_returned(&values)?;
        if self.pop()? { self.go_on(values).map(|()| None) } else { Ok(Some(Ending::Returned(values))) }
    }

    /// Holds the result to a parameter that is `returned`.
    fn require_returned(&self, values: &[Scalar]) -> Result<()> {
        let ports = &self.frame.header.parameters;
        let Some(index) = ports.iter().position(|it| it.is_returned) else { return Ok(()) };
        let first = self.frame.first_register + ports[..index].iter().map(|it| it.shape.len()).sum::<usize>();
        for (&value, &argument) in values.iter().zip(&self.registers[first..]) {
            let is_other = match self.role {
                Role::Before => value != argument && !value.is_poison,
                Role::After => value.bits != argument.bits && value.is_known() && argument.is_known(),
            };
            if is_other {
                return Err(Stop::Undefined("a function does not return the argument that is `returned`"));
            }
        }
        Ok(())
    }

    /// Goes on from the call at hand, which has returned `values`.
    pub(super) fn go_on(&mut self, mut values: Vec<Scalar>) -> Result<()> {
        let step = &self.frame.code.steps[self.frame.step];
        let Action::Call(site) = &step.action else { return Ok(()) };
        if !site.header.may_return {
            return Err(Stop::Undefined("a call that is `noreturn` returns"));
        }
        self.hold_to(&site.header.result.promise, &site.header.result.shape, &mut values)?;
        self.set_all(step.result, values.into_iter().take(step.count as usize));
        self.frame.step += 1;
        site.exits.as_ref().map_or(Ok(()), |(normal, _)| self.follow(normal))
    }

    /// Sends the exception on from the step at hand, which is a call or else a `resume`.
    fn unwind(&mut self, mut is_at_call: bool) -> Result<Option<Ending>> {
        const BROKEN: Stop = Stop::Undefined("an exception leaves what is `nounwind`");
        loop {
            let steps = &self.frame.code.steps;
            if let (true, Action::Call(site)) = (is_at_call, &steps[self.frame.step].action) {
                if !site.header.may_unwind {
                    return Err(BROKEN);
                }
                if let Some((_, edge)) = &site.exits {
                    let Action::LandingPad { catches, is_cleanup } = &steps[edge.target as usize].action else {
                        return Err(not_modelled("unwinding to a funclet or a filter"));
                    };
                    match catches.iter().find(|&&it| it.is_none() || it == self.thrown) {
                        Some(_) => return self.follow(edge).map(|()| None),
                        None if *is_cleanup => return self.follow(edge).map(|()| None),
                        None => {}
                    }
                }
            }
            if !self.frame.header.may_unwind {
                return Err(BROKEN);
            }
            if !self.pop()? {
                return Ok(Some(Ending::Unwound));
            }
            is_at_call = true;
        }
    }

    fn call(&mut self, site: &'p CallSite) -> Result<Option<Ending>> {
        let (symbol, name, identity) = match &site.callee {
            Callee::Assembly(text, _) => (None, text.clone(), digest(text)),
            Callee::Pointer(pointer) => match self.get(*pointer).and_then(|it| self.callee_at(it))? {
                Ok(symbol) => (Some(symbol), symbol.name.clone(), symbol.id),
                Err(address) => (None, format!("the function at {address:#x}").into(), digest(address)),
            },
        };
        let routine = symbol.and_then(Symbol::routine);
        let header = routine.map(|it| it.header.as_ref().map_err(Stop::clone)).transpose()?;
        if header.zip(routine).is_some_and(|(header, it)| !site.header.fits(header, it.is_variadic)) {
            return Err(not_modelled("a call of a function of another type"));
        }
        let body = symbol.and_then(|it| self.pair.body(it));
        let mut arguments = Vec::new();
        let passed = self.pass_arguments(site, header.filter(|_| body.is_none()), &mut arguments);
        if let (Some(code), Some(header)) = (body, header) {
            passed?;
            if site.header.convention != header.convention {
                return Err(Stop::Undefined("a call has another calling convention than its callee"));
            }
            self.require_apart(site, header, &arguments)?;
            let extra = &site.header.parameters[header.parameters.len()..];
            let is_plain = extra.iter().all(|it| it.shape.len() == 1 && it.shape.size <= 8 && it.copied.is_none());
            let values = arguments.iter().skip(arguments.len().saturating_sub(extra.len()));
            let extra = is_plain.then(|| extra.iter().map(|it| it.shape.lane()).zip(values.copied()).collect());
            let own = self.frame.first_object..self.trace.memory.next_object();
            self.enter(Entry { id: identity, code, header }, arguments, extra)?;
            if site.is_tail {
                self.frame.left_behind = own;
            }
            return Ok(None);
        }
        if let Some(builtin) = symbol.and_then(|it| Some((it, self.builtin(it)?))) {
            passed?;
            // A work-item that waits leaves the loop of the run as if it had ended. The grid knows better.
            let Some(values) = self.call_builtin(site, builtin, arguments)? else { return Ok(Some(Ending::Left)) };
            return self.go_on(values).map(|()| None);
        }
        let outsider = Outsider { site, symbol, header, name, identity };
        let (exit, values) = self.call_outside(&outsider, passed, &arguments)?;
        match exit {
            Exit::Returns => self.go_on(values).map(|()| None).map_err(|stop| self.excuse(&outsider, stop)),
            // LLVM takes a `mustprogress` function that writes nothing to return, whatever it calls.
            Exit::Never if outsider.may_write() && self.headers().iter().any(|it| it.will_return) => {
                Err(self.excuse(&outsider, Stop::Undefined("a function that is `willreturn` does not return")))
            }
            Exit::Never => Ok(Some(Ending::Left)),
            Exit::Throws(ty) => {
                self.thrown = ty;
                self.unwind(true)
            }
        }
    }

    /// The function that `pointer` names, or the address of one that the input has brought.
    fn callee_at(&self, pointer: Scalar) -> Result<std::result::Result<&'p Symbol, u128>> {
        let (id, _) = self.place(pointer, 0, 1).map_err(|stop| match stop {
            Stop::Undefined(_) => Stop::Undefined("a call through a pointer that is null, poison or `undef`"),
            other => other,
        })?;
        match self.trace.memory.object(id).home {
            Home::Global(symbol) if symbol.routine().is_some() => Ok(Ok(symbol)),
            _ if id < FIRST_LOCAL => Ok(Err(pointer.bits)),
            _ => Err(not_modelled("a call of what is no function")),
        }
    }

    /// Holds each argument to the call's promises, and to those of a callee that is not entered.
    fn pass_arguments(&mut self, site: &'p CallSite, declared: Option<&Header>, to: &mut Vec<Scalar>) -> Result<()> {
        for (index, (&operand, port)) in site.arguments.iter().zip(&site.header.parameters).enumerate() {
            let mut values = self.get_all(operand, port.shape.len())?;
            for port in [port].into_iter().chain(declared.and_then(|it| it.parameters.get(index))) {
                // The alignment of a `byval` is that of the copy.
                if port.copied.is_none() {
                    self.hold_to(&port.promise, &port.shape, &mut values)?;
                }
            }
            to.extend(values);
        }
        Ok(())
    }

    /// `noalias` on a callee's parameter is not followed access by access. It matters only if the callee may differ.
    fn require_apart(&self, site: &CallSite, header: &Header, arguments: &[Scalar]) -> Result<()> {
        if self.role == Role::After || !self.pair.is_whole_module {
            return Ok(());
        }
        let mut place = 0;
        for (given, taken) in site.header.parameters.iter().zip(&header.parameters) {
            let object = arguments.get(place).map_or(0, |it| it.object);
            let is_shared = object != 0 && arguments.iter().filter(|it| it.object == object).count() > 1;
            if (given.is_exclusive || taken.is_exclusive) && is_shared && object < FIRST_LOCAL {
                return Err(Stop::Undefined("a `noalias` argument may overlap another"));
            }
            place += given.shape.len();
        }
        Ok(())
    }
}
