//! What one work-item asks of the device.

use super::address::Place;
use super::grid_state::Wait;
use super::machine::Machine;
use super::memory::{Fill, Home};
use super::page::Byte;
use super::races::Touch;
use super::version::Role;
use crate::device::{Builtin, Reply};
use crate::program::code::{Action, CallSite, SymbolId};
use crate::program::symbols::Symbol;
use crate::value::{ObjectId, Result, Scalar, digest, not_modelled};

/// What the bytes that a builtin points to are aligned to.
const TABLE_ALIGNMENT: u64 = 64;

impl<'p> Machine<'p, '_> {
    /// What the device does for `symbol`. A body that only one version has is not run.
    pub(super) fn builtin(&self, symbol: &'p Symbol) -> Option<&'p Builtin> {
        self.grid.as_ref()?;
        symbol.builtin().or_else(|| self.pair.both(symbol.id).find_map(Symbol::builtin))
    }

    /// The result of the call, or none if the work-item now waits.
    pub(super) fn call_builtin(
        &mut self,
        site: &'p CallSite,
        (symbol, builtin): (&'p Symbol, &'p Builtin),
        mut arguments: Vec<Scalar>,
    ) -> Result<Option<Vec<Scalar>>> {
        self.spend(2)?;
        let (mut numbers, lanes) = (Vec::new(), site.header.parameters.iter().flat_map(|it| it.shape.lanes()));
        for (value, lane) in arguments.iter_mut().zip(lanes) {
            if value.unknown != 0 && self.role == Role::After {
                *value = self.choose(*value);
            }
            numbers.push(self.number(lane, *value).is_known().then_some(value.bits as u64));
        }
        let reply = self.grid.as_ref().and_then(|grid| builtin.0(&grid.item, &numbers));
        let sub_group = match reply.ok_or_else(|| not_modelled(format_args!("this use of `{}`", symbol.name)))? {
            Reply::Values(values) => return Ok(Some(self.result_of(site, values.into_iter().map(number)))),
            Reply::Bytes(bytes) => return self.table(symbol.id, &bytes).map(|it| Some(self.result_of(site, [it]))),
            Reply::Barrier => None,
            Reply::SubGroup(members, exchange) => Some((members, exchange)),
        };
        if let Some(grid) = &mut self.grid {
            grid.wait = Some(Wait { site, callee: symbol.id, arguments, sub_group });
        }
        Ok(None)
    }

    /// `values` as the result of `site`. Those that are missing are left to choice.
    pub(super) fn result_of(&mut self, site: &CallSite, values: impl IntoIterator<Item = Scalar>) -> Vec<Scalar> {
        let (mut values, mut result) = (values.into_iter(), Vec::new());
        for lane in site.header.result.shape.lanes() {
            result.push(match values.next() {
                Some(value) => Scalar { bits: value.bits & lane.mask(), ..value },
                None if self.role == Role::After => self.choose(Scalar::undef(lane)),
                None => Scalar::undef(lane),
            });
        }
        result
    }

    fn table(&mut self, symbol: SymbolId, bytes: &[Option<u8>]) -> Result<Scalar> {
        let known = self.grid.iter().flat_map(|it| &it.tables).find(|it| it.0 == symbol);
        if let Some(&(_, object)) = known {
            return Ok(self.start_of(object));
        }
        let pointer = self.launch_object(&Vec::from_iter(bytes.iter().map(|&it| byte(it))))?;
        if let Some(grid) = &mut self.grid {
            grid.tables.push((symbol, pointer.object));
        }
        Ok(pointer)
    }

    /// A pointer to `bytes`, which the launch provides and which are no part of a result.
    pub(super) fn launch_object(&mut self, bytes: &[Byte]) -> Result<Scalar> {
        let memory = &mut self.trace.memory;
        let object = memory.allocate(Home::Stack, bytes.len() as u64, TABLE_ALIGNMENT, Fill::Byte(Byte::UNDEF))?;
        memory.write(object, 0, bytes, self.input)?;
        Ok(self.start_of(object))
    }

    pub(super) fn start_of(&self, object: ObjectId) -> Scalar {
        Scalar { object, ..Scalar::of(self.trace.memory.object(object).base.into()) }
    }

    /// Notes a read. If it is of one of the device's variables, it fills `to` and returns true.
    pub(super) fn read_on_grid(&mut self, (id, offset): Place, to: &mut [Byte]) -> Result<bool> {
        let Some(grid) = &self.grid else { return Ok(false) };
        if let Home::Global(symbol) = self.trace.memory.object(id).home
            && let Some(builtin) = symbol.builtin().filter(|_| symbol.variable().is_some())
        {
            let Some(Reply::Bytes(bytes)) = builtin.0(&grid.item, &[]) else {
                return Err(not_modelled(format_args!("`{}`", symbol.name)));
            };
            for (to, index) in to.iter_mut().zip(offset as usize..) {
                *to = byte(bytes.get(index).copied().flatten());
            }
            return Ok(true);
        }
        self.touch_on_grid((id, offset), to.len(), Touch::Read).map(|()| false)
    }

    pub(super) fn touch_on_grid(&mut self, (id, offset): Place, length: usize, mut touch: Touch) -> Result<()> {
        let Some(grid) = &mut self.grid else { return Ok(()) };
        if matches!(self.trace.memory.object(id).home, Home::Stack) && grid.turns.first().is_none_or(|it| it.0 <= id) {
            return Ok(());
        }
        let action = self.frame.code.steps.get(self.frame.step).map(|it| &it.action);
        if matches!(action, Some(Action::Update(..) | Action::Exchange { .. })) {
            touch = Touch::Atomic;
            let (who, atomics) = (Some((grid.now.group, grid.now.item)), &mut self.trace.order.atomics);
            if atomics.1 != who {
                *atomics = (digest(*atomics), who);
            }
        }
        grid.races.as_mut().map_or(Ok(()), |races| races.add(id, offset, length as u64, touch, grid.now))
    }
}

pub(super) fn number(value: u64) -> Scalar {
    Scalar::of(value.into())
}

fn byte(value: Option<u8>) -> Byte {
    value.map_or(Byte::UNDEF, Byte::of)
}
