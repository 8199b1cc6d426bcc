//! A work-item's place in the grid, and the grid's sizes.

use inkpass::Result;
use inkpass::edit::Builder;
use inkpass::ir::{Call, Flags, IntPredicate, Opcode, Type, Value};

use crate::builtins::{self, OFFSET_READ, Quantity};
use crate::target::{Axis, Query, Target};

/// Builds answers as values of the integer type `size`.
#[derive(Clone, Copy)]
pub(super) struct Grid<'t, 'ir> {
    pub(super) target: &'t dyn Target,
    pub(super) size: Type<'ir>,
}

impl<'ir> Grid<'_, 'ir> {
    /// The value of `quantity` along `axis`, or along the dimension that `call` passes.
    pub(super) fn along(
        self,
        at: &mut Builder<'_, 'ir>,
        quantity: Quantity,
        axis: Option<Axis>,
        call: Call<'ir>,
    ) -> Result<Value<'ir>> {
        let word = at.module().int_type(32);
        let dimension = match call.arguments().next() {
            Some(argument) => argument,
            None => word.int(axis.map_or(0, |axis| axis as i64))?,
        };
        if quantity == Quantity::GlobalOffset {
            return self.read_offset(at, dimension);
        }
        let is_size = matches!(quantity, Quantity::Hardware(Query::LocalSize | Query::GlobalSize | Query::GroupCount));
        let mut value = self.size.int(is_size.into())?;
        if let Some(constant) = dimension.as_u64() {
            let Some(&axis) = Axis::ALL.get(constant as usize) else { return Ok(value) };
            value = self.without_offset(at, quantity, axis)?;
        } else {
            for axis in Axis::ALL.into_iter().rev() {
                let candidate = self.without_offset(at, quantity, axis)?;
                let is_asked = at.compare(IntPredicate::EQ, dimension, word.int(axis as i64)?)?;
                value = at.select(is_asked, candidate, value)?;
            }
        }
        if quantity != Quantity::GlobalId {
            return Ok(value);
        }
        let offset = self.read_offset(at, dimension)?;
        Ok(at.binary(Opcode::Add, value, offset)?)
    }

    fn without_offset(self, at: &mut Builder<'_, 'ir>, quantity: Quantity, axis: Axis) -> Result<Value<'ir>> {
        let mut query = |query| self.target.query(at, query, axis, self.size);
        if let Quantity::Hardware(wanted) = quantity {
            return query(wanted);
        }
        let (group, size, local) = (query(Query::GroupId)?, query(Query::LocalSize)?, query(Query::LocalId)?);
        // Group ids have 32 bits and groups are small, so 64 bits cannot overflow.
        let flags = if self.size.int_bits() == Some(64) { Flags::NUW | Flags::NSW } else { Flags::empty() };
        let start = at.binary_with(Opcode::Mul, flags, group, size)?;
        Ok(at.binary_with(Opcode::Add, flags, start, local)?)
    }

    pub(super) fn global_linear_id(self, at: &mut Builder<'_, 'ir>) -> Result<Value<'ir>> {
        self.linear(at, Quantity::GlobalId, Query::GlobalSize)
    }

    pub(super) fn local_linear_id(self, at: &mut Builder<'_, 'ir>) -> Result<Value<'ir>> {
        self.linear(at, Quantity::Hardware(Query::LocalId), Query::LocalSize)
    }

    /// (z × size y + y) × size x + x.
    fn linear(self, at: &mut Builder<'_, 'ir>, id: Quantity, size: Query) -> Result<Value<'ir>> {
        let mut linear = self.without_offset(at, id, Axis::Z)?;
        for axis in [Axis::Y, Axis::X] {
            let extent = self.target.query(at, size, axis, self.size)?;
            let scaled = at.binary(Opcode::Mul, linear, extent)?;
            let along = self.without_offset(at, id, axis)?;
            linear = at.binary(Opcode::Add, scaled, along)?;
        }
        Ok(linear)
    }

    /// The number of work-items in a group.
    pub(super) fn group_items(self, at: &mut Builder<'_, 'ir>) -> Result<Value<'ir>> {
        let mut items = self.target.query(at, Query::LocalSize, Axis::X, self.size)?;
        for axis in [Axis::Y, Axis::Z] {
            let extent = self.target.query(at, Query::LocalSize, axis, self.size)?;
            items = at.binary_with(Opcode::Mul, Flags::NUW | Flags::NSW, items, extent)?;
        }
        Ok(items)
    }

    fn read_offset(self, at: &mut Builder<'_, 'ir>, dimension: Value<'ir>) -> Result<Value<'ir>> {
        let read = builtins::declare_query(at.edit(), OFFSET_READ, self.size.function(&[dimension.ty()]))?;
        Ok(at.call(read, &[dimension])?.into())
    }
}
