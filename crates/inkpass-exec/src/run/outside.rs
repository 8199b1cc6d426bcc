//! Calls of functions that have no body here. Each does something that its attributes allow, the same in both versions.

use std::rc::Rc;

use inkpass_llvm::ir::Access;

use super::address::{LEFT_BEHIND, Place};
use super::input::{Effect, Exit, OBJECT_SIZE, Origin, Wish};
use super::machine::{Event, Machine};
use super::memory::{Fill, Home};
use super::page::Byte;
use super::version::Role;
use crate::program::code::{Action, CallSite, Callee};
use crate::program::header::{Header, Port};
use crate::program::symbols::Symbol;
use crate::value::{FIRST_LOCAL, Lane, Result, Scalar, Stop, digest, not_modelled};

/// How much of what an argument points to is compared, and how much of it a callee may write.
const READ_BYTES: u64 = 32;
const WRITTEN_BYTES: u64 = 512;
/// With more written pages than this, or after this many events, a callee's view of memory is not compared.
const MOST_PAGES: usize = 16;
const MOST_EVENTS: usize = 200;

/// The prefixes of the intrinsics that are called as outside functions.
const CALLED: [&str; 7] = ["nvvm.", "amdgcn.", "x86.", "aarch64.", "trap", "ubsantrap", "debugtrap"];

pub(super) struct Outsider<'p> {
    pub(super) site: &'p CallSite,
    pub(super) symbol: Option<&'p Symbol>,
    pub(super) header: Option<&'p Header>,
    pub(super) name: Rc<str>,
    pub(super) identity: u64,
}

impl Outsider<'_> {
    pub(super) fn intrinsic(&self) -> Option<&'static str> {
        self.symbol?.routine()?.intrinsic
    }

    pub(super) fn may_write(&self) -> bool {
        self.header.is_none_or(Header::may_write) && self.site.header.may_write()
    }

    pub(super) fn is_known_to_llvm(&self) -> bool {
        self.symbol.and_then(Symbol::routine).is_some_and(|it| it.is_known_to_llvm)
    }
}

/// The attributes of the call, and of the callee in both versions. All of them hold.
struct Limits<'p>(Vec<&'p Header>);

impl Limits<'_> {
    fn all(&self, allows: impl Fn(&Header) -> bool) -> bool {
        self.0.iter().all(|it| allows(it))
    }

    fn argument(&self, index: usize, allows: impl Fn(&Port) -> bool) -> bool {
        self.all(|header| header.parameters.get(index).is_none_or(&allows))
    }
}

impl<'p> Machine<'p, '_> {
    /// LLVM gives the functions that it knows the attributes that they really have, which a made-up one may lack.
    pub(super) fn excuse(&self, callee: &Outsider<'p>, stop: Stop) -> Stop {
        let is_modelled = callee.intrinsic().is_some_and(|it| it.starts_with("mem") || it.starts_with("masked."));
        match stop {
            Stop::Undefined(_) if self.role == Role::After && callee.is_known_to_llvm() && !is_modelled => {
                not_modelled(format_args!("what LLVM knows of `{}`", callee.name))
            }
            other => other,
        }
    }

    /// `passed` says whether the arguments kept their promises.
    pub(super) fn call_outside(
        &mut self,
        callee: &Outsider<'p>,
        passed: Result<()>,
        arguments: &[Scalar],
    ) -> Result<(Exit, Vec<Scalar>)> {
        passed.map_err(|stop| self.excuse(callee, stop))?;
        self.require_off_stack(callee, arguments).map_err(|stop| self.excuse(callee, stop))?;
        if let Some(values) = self.call_library(callee, arguments)? {
            return Ok((Exit::Returns, values));
        }
        let ports = &callee.site.header.parameters;
        let takes_pointers = ports.iter().any(|it| it.shape.lanes().any(|lane| matches!(lane, Lane::Pointer(_))));
        if callee.intrinsic().is_some_and(|name| takes_pointers || !CALLED.iter().any(|it| name.starts_with(it))) {
            return Err(not_modelled(format_args!("`{}`", callee.name)));
        }
        self.spend(16)?;
        if callee.is_known_to_llvm() {
            self.trace.known_callees.push(callee.identity);
        }
        let limits = self.limits(callee);
        // The index of its parameter, with each scalar.
        let lanes =
            ports.iter().enumerate().flat_map(|(index, port)| port.shape.lanes().map(move |lane| (index, lane)));
        let arguments: Vec<_> = lanes.zip(arguments).map(|((index, lane), &value)| (index, lane, value)).collect();

        // LLVM may repeat, merge or drop a call that writes only through its arguments and is sure to return.
        let is_total = limits.0.iter().any(|it| it.will_return) && !limits.all(|it| it.may_unwind);
        let is_event = matches!(callee.site.callee, Callee::Assembly(_, true))
            || limits.all(|it| it.has_hidden_effects)
            || limits.all(|it| it.elsewhere.contains(Access::WRITE))
            || (limits.all(|it| it.through_arguments.contains(Access::WRITE)) && !is_total)
            || !limits.all(|it| it.may_return);
        // A pass may drop the attributes of the call, which are all that keeps this one from being an event.
        if !is_event && callee.header.is_none_or(Header::may_write) {
            self.trace.unrecorded.insert(callee.name.clone());
        }
        let key = match is_event {
            true => Some(digest((callee.identity, self.trace.events.len()))),
            false => self.key_of_arguments(callee, &arguments),
        };
        let Some(key) = key else { return self.unknown_result(callee, &limits) };
        if self.role == Role::Before && !self.input.effects.contains_key(&key) {
            let effect = self.invent_effect(callee, &limits, &arguments, key, is_event);
            self.input.effects.insert(key, effect);
        }
        // A call that the first version did not make is a difference already, unless it has no effect.
        let unseen = Effect { exit: if is_event { Exit::Never } else { Exit::Returns }, ..Effect::default() };
        let effect = self.input.effects.get(&key).cloned().unwrap_or(unseen);
        // What lay there before is dead, so it is no part of what the callee is shown.
        self.initialize(callee, &effect, &arguments, key)?;
        if is_event {
            self.record(callee, &limits, &arguments)?;
        }
        self.apply_effect(callee, &effect, &arguments, key)?;
        if is_event && !callee.is_known_to_llvm() {
            for &(index, lane, value) in &arguments {
                let is_kept = limits.argument(index, |it| it.may_keep && it.may_write && it.copied.is_none());
                if is_kept && matches!(lane, Lane::Pointer(_)) {
                    self.let_escape(digest((key, index)), value);
                }
            }
        }
        let values =
            if effect.exit == Exit::Returns { self.result(callee, &limits, &arguments, key)? } else { Vec::new() };
        Ok((effect.exit, values))
    }

    fn limits(&self, callee: &Outsider<'p>) -> Limits<'p> {
        let declared = self.pair.both(callee.identity).filter_map(|it| it.routine()?.header.as_ref().ok());
        Limits(declared.chain([&callee.site.header]).collect())
    }

    /// A `tail` call may not be given a way into its caller's stack.
    fn require_off_stack(&self, callee: &Outsider<'p>, arguments: &[Scalar]) -> Result<()> {
        let (site, mut place) = (callee.site, 0);
        if !site.is_tail {
            return Ok(());
        }
        let limits = self.limits(callee);
        for (index, port) in site.header.parameters.iter().enumerate() {
            let is_own = matches!(port.shape.leaves[..], [(Lane::Pointer(_), _)])
                && arguments.get(place).is_some_and(|&it| self.is_own(it));
            let is_followed = limits.all(|it| !it.through_arguments.is_empty())
                && limits.argument(index, |it| (it.may_read || it.may_write) && it.copied.is_none());
            if is_own && is_followed {
                return Err(LEFT_BEHIND);
            }
            place += port.shape.len();
        }
        Ok(())
    }

    /// Makes the writes that `initializes` promises.
    fn initialize(
        &mut self,
        callee: &Outsider<'p>,
        effect: &Effect,
        arguments: &[(usize, Lane, Scalar)],
        key: u64,
    ) -> Result<()> {
        for (place, range) in &effect.initialized {
            let Some(&(_, _, pointer)) = arguments.get(*place) else { continue };
            let first = Scalar { bits: pointer.bits.wrapping_add_signed(range.start.into()), ..pointer };
            let Some((start, rest)) = self.reach(first) else { continue };
            let length = range.end.abs_diff(range.start).min(rest);
            self.overwrite(callee, digest((key, place, range.start)), start, length)?;
        }
        Ok(())
    }

    /// What the result of a call that is no event depends on. A pointer may be exchanged for one to a copy.
    fn key_of_arguments(&mut self, callee: &Outsider<'p>, arguments: &[(usize, Lane, Scalar)]) -> Option<u64> {
        let mut key = callee.identity;
        for &(_, lane, value) in arguments {
            let number =
                if matches!(lane, Lane::Pointer(_)) { Scalar { bits: 0, ..value } } else { self.number(lane, value) };
            if !number.is_known() && self.role == Role::Before {
                return None;
            }
            key = digest((key, number.bits));
        }
        Some(key)
    }

    fn unknown_result(&self, callee: &Outsider<'p>, limits: &Limits<'_>) -> Result<(Exit, Vec<Scalar>)> {
        if limits.all(|it| it.through_arguments.contains(Access::WRITE)) {
            return Err(not_modelled("a call that writes what depends on an unknown argument"));
        }
        Ok((Exit::Returns, vec![Scalar::POISON; callee.site.header.result.shape.len()]))
    }

    /// Where `pointer` leads, and how many bytes follow there, if it is in a live object.
    pub(super) fn reach(&self, pointer: Scalar) -> Option<((u32, u64), u64)> {
        let (id, offset) = self.place(pointer, 0, 1).ok()?;
        let object = self.trace.memory.object(id);
        object.is_live.then_some(((id, offset), object.size - offset))
    }

    fn record(
        &mut self,
        callee: &Outsider<'p>,
        limits: &Limits<'_>,
        arguments: &[(usize, Lane, Scalar)],
    ) -> Result<()> {
        let is_watched = self.trace.events.len() < MOST_EVENTS && !callee.is_known_to_llvm();
        let (mut pointees, mut passed) = (Vec::new(), Vec::new());
        for (place, &(index, lane, mut value)) in arguments.iter().enumerate() {
            let copied = callee.site.header.parameters[index].copied;
            let is_read = limits.all(|it| it.through_arguments.contains(Access::READ))
                && limits.argument(index, |it| it.may_read);
            if let Some(((id, offset), rest)) =
                self.reach(value).filter(|_| matches!(lane, Lane::Pointer(_)) && is_read)
            {
                let is_constant = self.trace.memory.object(id).is_constant();
                let mut bytes = vec![Byte::UNDEF; rest.min(copied.unwrap_or(READ_BYTES)).min(WRITTEN_BYTES) as usize];
                if (is_watched || is_constant) && self.trace.memory.read(id, offset, &mut bytes, self.input).is_ok() {
                    pointees.push((place, bytes));
                }
            }
            if copied.is_some() {
                value = Scalar::of(0);
            }
            passed.push((lane, value));
        }
        let sees_memory =
            is_watched && callee.site.tag.identity == 0 && limits.all(|it| it.elsewhere.contains(Access::READ));
        let mut pages = (sees_memory && self.trace.memory.written.len() <= MOST_PAGES).then(Vec::new);
        if let Some(pages) = &mut pages {
            for (id, page) in self.trace.memory.written.clone() {
                pages.push((id, page, self.trace.memory.page(id, page, self.input)?));
            }
        }
        let kept = if sees_memory && !callee.site.is_tail { self.kept_bytes(READ_BYTES)? } else { Vec::new() };
        self.trace.events.push(Event {
            name: callee.name.clone(),
            arguments: passed,
            pointees,
            kept,
            pages,
            location: self.location(),
        });
        Ok(())
    }

    fn invent_effect(
        &self,
        callee: &Outsider<'p>,
        limits: &Limits<'_>,
        arguments: &[(usize, Lane, Scalar)],
        key: u64,
        is_event: bool,
    ) -> Effect {
        let (mut dice, mut effect) = (self.input.dice(key), Effect::default());
        let writes_arguments = limits.all(|it| it.through_arguments.contains(Access::WRITE));
        for (place, &(index, lane, value)) in arguments.iter().enumerate() {
            for port in limits.0.iter().filter_map(|it| it.parameters.get(index)).filter(|it| it.copied.is_none()) {
                effect.initialized.extend(port.initialized.iter().map(|range| (place, range.clone())));
            }
            let is_written = writes_arguments && limits.argument(index, |it| it.may_write && it.copied.is_none());
            let Some(((id, _), rest)) = self.reach(value).filter(|_| is_written && matches!(lane, Lane::Pointer(_)))
            else {
                continue;
            };
            match self.trace.memory.object(id).home {
                Home::Stack if dice.percent(90) => effect.through_arguments.push((place, rest.min(WRITTEN_BYTES))),
                Home::Input if self.is_shared(id) && dice.percent(25) => {
                    effect.through_arguments.push((place, rest.min(8)))
                }
                _ => {}
            }
        }
        if !is_event {
            return effect;
        }
        // It changes something that the run has read, so that a load that has been moved past the call shows.
        if limits.all(|it| it.elsewhere.contains(Access::WRITE)) && !callee.is_known_to_llvm() && dice.percent(15) {
            let recent = &self.input.cells[self.input.cells.len().saturating_sub(8)..];
            effect.elsewhere = dice.pick(recent).filter(|cell| self.is_shared(cell.source.into()));
        }
        if limits.all(|it| it.elsewhere.contains(Access::WRITE)) && !callee.is_known_to_llvm() {
            effect.clobber = self.invent_clobber(callee.site, key);
        }
        let pad = self.frames().find_map(|frame| match &frame.code.steps[frame.step].action {
            Action::Call(site) => Some(&frame.code.steps[site.exits.as_ref()?.1.target as usize].action),
            _ => None,
        });
        let may_return = limits.all(|it| it.may_return);
        let may_stay = limits.all(|it| !it.will_return) && self.headers().iter().all(|it| !it.will_return);
        // LLVM knows that assembly and the C library do not throw.
        let may_leave_all = limits.all(|it| it.may_unwind)
            && self.headers().iter().all(|it| it.may_unwind)
            && matches!(callee.site.callee, Callee::Pointer(_))
            && !callee.is_known_to_llvm()
            && self.grid.is_none();
        let last = self.input.dice("last event").pick(&[0, 1, 3, 8, 64, 64, 64, 64, 64, 64, 64, 64]).unwrap_or(0);
        effect.exit = match pad {
            Some(Action::LandingPad { catches, .. })
                if limits.all(|it| it.may_unwind) && dice.percent(if may_return { 10 } else { 80 }) =>
            {
                Exit::Throws(dice.pick(catches).flatten().filter(|_| dice.percent(70)))
            }
            None if may_leave_all && self.input.dice("throws").percent(10) && dice.percent(30) => Exit::Throws(None),
            _ if !may_return || (may_stay && self.trace.events.len() >= last) => Exit::Never,
            _ => Exit::Returns,
        };
        effect
    }

    /// Whether an outside function may write this object of the input without being given it.
    pub(super) fn is_shared(&self, id: u32) -> bool {
        let source = &self.input.sources[id as usize];
        let has_exclusive = |header: &Header| header.parameters.iter().any(|it| it.is_exclusive);
        let is_promised =
            self.frame.first_writable != 0 || (!self.callers.is_empty() && has_exclusive(self.frame.header));
        matches!(source.origin, Origin::Object)
            && !source.is_exclusive
            && !is_promised
            && self.trace.memory.object(id).is_live
    }

    fn apply_effect(
        &mut self,
        callee: &Outsider<'p>,
        effect: &Effect,
        arguments: &[(usize, Lane, Scalar)],
        key: u64,
    ) -> Result<()> {
        let mut targets = Vec::new();
        for &(place, length) in &effect.through_arguments {
            let reach = arguments.get(place).and_then(|it| self.reach(it.2));
            targets.extend(reach.map(|(start, rest)| (digest((key, place)), start, length.min(rest))));
        }
        if let Some(cell) = effect.elsewhere.filter(|it| self.trace.memory.object(it.source.into()).is_live) {
            targets.push((digest(key), (cell.source.into(), cell.offset.into()), cell.lane.bytes() as u64));
        }
        if let Some(clobber) = effect.clobber
            && let Some((start, length)) = self.clobbered(clobber, callee.site)?
        {
            targets.push((digest((key, "clobber")), start, length));
        }
        targets.into_iter().try_for_each(|(key, start, length)| self.overwrite(callee, key, start, length))
    }

    /// Writes made-up bytes, which `key` picks.
    fn overwrite(&mut self, callee: &Outsider<'p>, key: u64, start: Place, length: u64) -> Result<()> {
        self.spend(length / 8)?;
        let source = self.input.source(key, Origin::Written(callee.name.clone()), false)?;
        let bytes: Vec<_> = (0..length as u32).map(|offset| Byte::Lazy { source, offset }).collect();
        self.write_bytes(start, &bytes, &callee.site.tag).map_err(|stop| self.excuse(callee, stop))
    }

    fn result(
        &mut self,
        callee: &Outsider<'p>,
        limits: &Limits<'_>,
        arguments: &[(usize, Lane, Scalar)],
        key: u64,
    ) -> Result<Vec<Scalar>> {
        let port = &callee.site.header.result;
        let returned: Vec<_> =
            arguments.iter().filter(|it| !limits.argument(it.0, |port| !port.is_returned)).map(|it| it.2).collect();
        if port.shape.len() == 0 || returned.len() == port.shape.len() {
            return Ok(returned);
        }
        let source = self.input.source(key, Origin::Result(callee.name.clone()), false)?;
        if matches!(port.shape.leaves[..], [(Lane::Pointer(_), _)]) && !limits.all(|it| !it.result.is_exclusive) {
            let object = self.trace.memory.allocate(Home::Heap, OBJECT_SIZE, 4096, Fill::Source(source))?;
            return Ok(vec![Scalar { object, ..Scalar::of(self.trace.memory.object(object).base.into()) }]);
        }
        let promises = || limits.0.iter().map(|it| &it.result.promise);
        let promise = promises().max_by_key(|it| (!it.ranges.is_empty(), it.readable, it.is_not_null));
        let hints = self.frame.code.hints_for(self.frame.code.steps[self.frame.step].result);
        let mut values = Vec::new();
        for (lane, place) in port.shape.lanes().zip(0..) {
            let mut value = self.input.value(source, 16 * place, lane, Wish { hints, promise, is_exclusive: false })?;
            // LLVM may know what a target's intrinsic computes, and what the memory holds that one points to.
            if callee.intrinsic().is_some()
                && self.role == Role::Before
                && (!arguments.is_empty() || (1..FIRST_LOCAL).contains(&value.object))
            {
                value = Scalar::POISON;
            }
            values.push(value);
        }
        if let Some(Header { result, .. }) = callee.header {
            self.hold_to(&result.promise, &result.shape, &mut values).map_err(|stop| self.excuse(callee, stop))?;
        }
        Ok(values)
    }
}
