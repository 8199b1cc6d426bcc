//! Running a launch. Groups run one after another, and each work-item until it ends or must wait for others.

use super::calls::Entry;
use super::grid::number;
use super::grid_state::{Grid, Wait};
use super::input::{Input, Wish};
use super::launch::Launch;
use super::machine::{Ending, Frame, Machine};
use super::memory::{Fill, Home};
use super::page::Byte;
use super::races::{Moment, Races};
use super::version::Role;
use crate::device::{Exchange, WorkItem};
use crate::program::on_device::{DYNAMIC_SHARED_SIZE, OnDevice, Passed};
use crate::program::symbols::Symbol;
use crate::value::{FIRST_LOCAL, Lane, ObjectId, Result, Scalar, Stop, digest, not_modelled};

/// A launch may take the steps of this many runs, if it has as many work-items.
const MOST_RUNS: u64 = 16;

/// What a host aligns a buffer in shared memory to, at least.
const LEAST_ALIGNMENT: u64 = 4;

const DIVERGENT: Stop = Stop::Undefined("not all work-items of a group come to the same barrier");

/// A work-item that has started and not ended.
struct Paused<'p> {
    item: WorkItem,
    now: Moment,
    frame: Frame<'p>,
    callers: Vec<Frame<'p>>,
    registers: Vec<Scalar>,
    wait: Wait<'p>,
    /// What its call returns, once the others have come.
    result: Option<Vec<Scalar>>,
}

impl Paused<'_> {
    fn lane(&self) -> u32 {
        self.item.linear_id() % self.item.lanes.unwrap_or(1)
    }

    /// Whether the two have come to one call by the same calls.
    fn is_with(&self, other: &Self) -> bool {
        let place = |frame: &Frame<'_>| (std::ptr::from_ref(frame.code), frame.step);
        std::ptr::eq(self.wait.site, other.wait.site)
            && self.callers.iter().map(place).eq(other.callers.iter().map(place))
    }
}

impl<'p> Machine<'p, '_> {
    pub(super) fn launch(&mut self, mut entry: Entry<'p>, launch: &Launch<'p>) -> Result<Ending> {
        let is_kernel = launch.function.launches.is_kernel;
        let mut grid = Box::<Grid<'_>>::default();
        grid.races = (is_kernel && self.role == Role::Before).then(Races::default);
        self.grid = Some(grid);
        if !is_kernel {
            return self.run_alone(entry, launch.item(launch.groups[0], 0));
        }
        let (mut arguments, buffers) = self.kernel_arguments(entry, launch)?;
        if let Some(twin) = launch.twin.filter(|_| self.role == Role::After) {
            entry = self.twin_of(entry, self.pair.after.get(twin))?;
            let offset = launch.grid.offset.into_iter().flat_map(u32::to_le_bytes).map(Byte::of);
            arguments.push(self.launch_object(&Vec::from_iter(offset))?);
        }
        if self.role == Role::Before {
            self.input.items_run.clear();
        }
        let (steps, mut started) = (self.most_steps, 0);
        for (&group_id, group) in launch.groups.iter().zip(0..) {
            let mut count = self.input.items_run.get(usize::from(group)).copied().unwrap_or(launch.sample);
            let (mut paused, mut place) = (Vec::new(), 0);
            if self.role == Role::Before {
                self.input.items_run.push(count);
            }
            while place < count {
                let item = launch.item(group_id, place);
                // The second version's limit follows from what the first took.
                started += u64::from(self.role == Role::Before);
                self.most_steps = steps.saturating_mul(started.clamp(1, MOST_RUNS));
                let sub_group = (item.linear_id() / item.lanes.unwrap_or(1)) as u16;
                self.begin_turn(item, Moment { group, sub_group, item: place as u16, ..Moment::default() });
                self.registers.clear();
                self.frame = Frame::outermost(entry.code, entry.header);
                self.enter(entry, arguments.clone(), None)?;
                self.callers.clear();
                if let Some(ending) = self.take_turn(entry, &mut paused)? {
                    return Ok(ending);
                }
                if !paused.is_empty() && self.role == Role::Before {
                    count = item.group_items() as usize;
                    self.input.items_run[usize::from(group)] = count;
                }
                place += 1;
            }
            if let Some(ending) = self.finish_group(entry, paused, count)? {
                return Ok(ending);
            }
            self.forget_shared_memory(&buffers);
        }
        Ok(Ending::Returned(Vec::new()))
    }

    /// Runs a function that is no kernel. The rest of its group does nothing that it can see.
    fn run_alone(&mut self, entry: Entry<'p>, item: WorkItem) -> Result<Ending> {
        self.begin_turn(item, Moment::default());
        self.start(entry)?;
        loop {
            let ending = self.go()?;
            match self.grid.as_mut().and_then(|it| it.wait.take()) {
                None => return Ok(ending),
                Some(Wait { site, sub_group: None | Some((_, Exchange::Barrier)), .. }) => {
                    let result = self.result_of(site, []);
                    self.go_on(result)?;
                }
                Some(_) => return Err(not_modelled("a sub-group operation that is not run from a kernel")),
            }
        }
    }

    /// The arguments, and the objects among them that are buffers in shared memory.
    fn kernel_arguments(&mut self, entry: Entry<'p>, launch: &Launch<'p>) -> Result<(Vec<Scalar>, Vec<ObjectId>)> {
        let passed = &launch.function.parameters;
        let count = passed.iter().filter(|&&it| it == Passed::Shared).count() as u64;
        let size = DYNAMIC_SHARED_SIZE / count.next_power_of_two();
        let (mut arguments, mut buffers, mut offset) = (Vec::new(), Vec::new(), 0);
        for (port, &passed) in entry.header.parameters.iter().zip(passed) {
            for lane in port.shape.lanes() {
                let place = arguments.len() as u32;
                arguments.push(match (passed, lane) {
                    (Passed::Shared, Lane::Pointer(_)) => {
                        let alignment = port.promise.alignment.max(LEAST_ALIGNMENT);
                        let object =
                            self.trace.memory.allocate(Home::Stack, size, alignment, Fill::Byte(Byte::UNDEF))?;
                        buffers.push(object);
                        self.start_of(object)
                    }
                    (Passed::Shared, _) => number(offset),
                    _ => {
                        let is_exclusive = passed == Passed::Apart || port.is_exclusive || port.copied.is_some();
                        let wish =
                            Wish { hints: entry.code.hints_for(place), promise: Some(&port.promise), is_exclusive };
                        let value = self.input.value(Input::ARGUMENTS, 16 * place, lane, wish)?;
                        // Optimized code copies the pointers in a structure as integers.
                        if (passed == Passed::Apart || port.copied.is_some())
                            && self.input.dice("addresses").percent(25)
                        {
                            self.input.with_addresses.extend(Some(value.object).filter(|&it| it != 0));
                        }
                        value
                    }
                });
            }
            offset += if passed == Passed::Shared { size } else { 0 };
        }
        Ok((arguments, buffers))
    }

    fn twin_of(&self, kernel: Entry<'p>, twin: Option<&'p Symbol>) -> Result<Entry<'p>> {
        let parts = twin.and_then(|it| Some((it.id, it.code()?, it.routine()?.header.as_ref().ok()?)));
        let (id, code, header) = parts.ok_or_else(|| not_modelled("a twin with no body"))?;
        let (own, taken) = (&kernel.header.parameters, &header.parameters);
        let fits = taken.len() == own.len() + 1
            && own.iter().zip(taken).all(|(own, taken)| own.shape == taken.shape)
            && matches!(taken[own.len()].shape.leaves[..], [(Lane::Pointer(_), _)]);
        match fits {
            true => Ok(Entry { id, code, header }),
            false => Err(Stop::Undefined("the twin does not take its kernel's parameters and then the offset")),
        }
    }

    fn begin_turn(&mut self, item: WorkItem, now: Moment) {
        let (next, who) = (self.trace.memory.next_object(), (now.group, now.item));
        self.trace.order.turns = digest((self.trace.order.turns, who, self.trace.events.len()));
        if let Some(grid) = &mut self.grid {
            (grid.item, grid.now) = (item, now);
            grid.turns.push((next, who));
        }
    }

    /// Runs the work-item at hand, which joins `paused` if it waits. An ending is that of the whole launch.
    fn take_turn(&mut self, entry: Entry<'p>, paused: &mut Vec<Paused<'p>>) -> Result<Option<Ending>> {
        let ending = self.go()?;
        let Some((wait, item, now)) = self.grid.as_mut().and_then(|it| Some((it.wait.take()?, it.item, it.now))) else {
            return Ok(Some(ending).filter(|it| !matches!(it, Ending::Returned(_))));
        };
        self.trace.order.has_waited = true;
        let idle = Frame { step: usize::MAX, ..Frame::outermost(entry.code, entry.header) };
        let frame = std::mem::replace(&mut self.frame, idle);
        let (callers, registers) = (std::mem::take(&mut self.callers), std::mem::take(&mut self.registers));
        paused.push(Paused { item, now, frame, callers, registers, wait, result: None });
        Ok(None)
    }

    /// Goes on with the work-items that wait, of the `count` that have started, until all have ended.
    fn finish_group(&mut self, entry: Entry<'p>, mut paused: Vec<Paused<'p>>, count: usize) -> Result<Option<Ending>> {
        while let Some(first) = paused.first() {
            let is_whole = count == first.item.group_items() as usize;
            self.spend(paused.len() as u64)?;
            if paused.iter().all(|it| it.wait.sub_group.is_none()) {
                // The second version may have copied a barrier that the first came to in different rounds of a loop.
                if paused.len() < count || (self.role == Role::Before && !paused.iter().all(|it| it.is_with(first))) {
                    return Err(DIVERGENT);
                }
                for one in &mut paused {
                    one.now = Moment { barriers: one.now.barriers + 1, sub_group_barriers: 0, ..one.now };
                    one.result = Some(self.result_of(one.wait.site, []));
                }
            } else if is_whole {
                self.release_sub_groups(&mut paused)?;
            } else {
                return Err(not_modelled("a sub-group operation that only the second version has"));
            }
            for mut one in std::mem::take(&mut paused) {
                let Some(result) = one.result.take() else {
                    paused.push(one);
                    continue;
                };
                self.begin_turn(one.item, one.now);
                (self.frame, self.callers, self.registers) = (one.frame, one.callers, one.registers);
                self.go_on(result)?;
                if let Some(ending) = self.take_turn(entry, &mut paused)? {
                    return Ok(Some(ending));
                }
            }
        }
        Ok(None)
    }

    /// Gives a result to each lane for which all that it waits for have come.
    fn release_sub_groups(&mut self, paused: &mut [Paused<'p>]) -> Result<()> {
        let mut seen = Vec::new();
        for index in 0..paused.len() {
            let own = &paused[index];
            let Some((members, exchange)) = own.wait.sub_group else { continue };
            let key = (own.now.sub_group, own.wait.callee, members);
            if own.result.is_some() || seen.contains(&key) {
                continue;
            }
            seen.push(key);
            if own.item.lanes.is_none() {
                return Err(not_modelled("a sub-group of unknown size"));
            }
            let live = Vec::from_iter((0..paused.len()).filter(|&it| paused[it].now.sub_group == own.now.sub_group));
            let Some(met) = meeting(paused, &live, own, members)? else { continue };
            self.spend(met.len() as u64)?;
            // Only a barrier for all of a sub-group is followed. With any other, an exchange counts as a race.
            let items = own.item.group_items() - (own.item.linear_id() - own.lane());
            let is_for_all = Some(met.len() as u32) == own.item.lanes.map(|it| it.min(items));
            for &at in &met {
                let values = exchanged(paused, &met, &paused[at]);
                paused[at].result = Some(self.result_of(paused[at].wait.site, values));
                paused[at].now.sub_group_barriers += u32::from(is_for_all && matches!(exchange, Exchange::Barrier));
            }
        }
        match paused.iter().any(|it| it.result.is_some()) {
            true => Ok(()),
            false => Err(Stop::Undefined("lanes of a sub-group wait for each other at different operations")),
        }
    }

    /// The next group finds nothing of this one's, and nor does the host.
    fn forget_shared_memory(&mut self, buffers: &[ObjectId]) {
        let memory = &mut self.trace.memory;
        let is_shared = |&id: &ObjectId| match memory.object(id).home {
            Home::Global(symbol) => matches!(symbol.on_device, Some(OnDevice::SharedVariable)),
            _ => false,
        };
        let shared = Vec::from_iter((FIRST_LOCAL..memory.next_object()).filter(is_shared).chain(buffers.to_vec()));
        for &id in &shared {
            memory.clear(id);
            self.claims.forget(id, memory.object(id).size);
        }
        if let Some(races) = self.grid.as_mut().and_then(|it| it.races.as_mut()) {
            races.forget(&shared);
        }
    }
}

/// Those of `live`, a sub-group, that meet with `own`; or none if some have yet to come.
fn meeting(
    paused: &[Paused<'_>],
    live: &[usize],
    own: &Paused<'_>,
    members: Option<u64>,
) -> Result<Option<Vec<usize>>> {
    let Some(bits) = members else {
        // LLVM does not say where lanes that have parted come together again.
        let met = Vec::from_iter(live.iter().copied().filter(|&it| paused[it].wait.sub_group.is_some()));
        return match met.iter().all(|&it| paused[it].is_with(own)) {
            true => Ok(Some(met)),
            false => Err(not_modelled("a sub-group whose lanes are at different operations")),
        };
    };
    let is_alike = |it: &Paused<'_>| {
        it.wait.callee == own.wait.callee && it.wait.sub_group.is_some_and(|(others, _)| others == members)
    };
    if live.iter().any(|&it| is_alike(&paused[it]) && bits >> paused[it].lane() & 1 == 0) {
        return Err(Stop::Undefined("a lane is not in the mask of its sub-group operation"));
    }
    let met = Vec::from_iter(live.iter().copied().filter(|&it| bits >> paused[it].lane() & 1 != 0));
    Ok(met.iter().all(|&it| is_alike(&paused[it])).then_some(met))
}

/// What the call of `own` returns, as far as that is defined.
fn exchanged(paused: &[Paused<'_>], met: &[usize], own: &Paused<'_>) -> Vec<Scalar> {
    let met = || met.iter().map(|&it| &paused[it]);
    let read = |source: Option<&Paused<'_>>, argument, flag: Option<bool>| {
        let Some(source) = source else { return Vec::new() };
        let count = own.wait.site.header.result.shape.len().saturating_sub(flag.is_some().into());
        let value = source.wait.arguments.iter().copied().skip(argument).take(count);
        value.chain(flag.map(|it| number(it.into()))).collect()
    };
    match own.wait.sub_group {
        Some((_, Exchange::Read { argument, lane, flag })) => read(met().find(|it| it.lane() == lane), argument, flag),
        Some((_, Exchange::Broadcast { argument, lane })) => {
            let agrees = |it: &Paused<'_>| matches!(it.wait.sub_group, Some((_, Exchange::Broadcast { lane: named, .. })) if named == lane);
            let source = met().filter(|it| lane.is_none_or(|lane| it.lane() == lane)).min_by_key(|it| it.lane());
            read(source.filter(|_| met().all(agrees)), argument, None)
        }
        Some((_, Exchange::Vote(_, count))) => {
            let bit = |it: &Paused<'_>| 1_u64 << it.lane();
            let ayes = met().filter(|it| matches!(it.wait.sub_group, Some((_, Exchange::Vote(true, _)))));
            vec![number(count(ayes.map(bit).sum(), met().map(bit).sum()))]
        }
        _ => Vec::new(),
    }
}
