//! `lower-work-items`: work-item builtins and barriers become the target's intrinsics.
//!
//! A vendor's library would do the same, but would hide the read of the global offset inside
//! `get_global_id`, or leave it out. Here it stays a call, for `globaloffset` to find.

use inkpass::edit::Builder;
use inkpass::ir::{Call, Flags, Function, IntPredicate, Memory, Opcode, Slot, Type, Value};
use inkpass::{Diagnostic, ModuleCx, ModulePass, Result};

use crate::builtins::{self, OFFSET_READ, QUANTITIES, Quantity, mangle};
use crate::reach::Reach;
use crate::target::{Axis, MemoryScope, Query, Target, Targets};

// SPIR-V's scopes.
const CROSS_DEVICE: u64 = 0;
const DEVICE: u64 = 1;
const WORKGROUP: u64 = 2;

pub(crate) struct LowerWorkItems {
    pub(crate) targets: Targets,
}

#[derive(Clone, Copy)]
enum Builtin {
    Along(Quantity, Option<Axis>),
    GlobalLinearId,
    LocalLinearId,
    WorkDimensions,
    Barrier,
    ControlBarrier,
}

enum Lowered<'ir> {
    Value(Value<'ir>),
    Done,
    /// Why the call must stay.
    Kept(&'static str),
}

impl ModulePass for LowerWorkItems {
    fn run(&self, m: &mut ModuleCx<'_>) -> Result<()> {
        let Some(target) = self.targets.for_module(m) else { return Ok(()) };
        let lowering = Lowering { target, size: target.size_type(m.module()) };
        let mut lowered = 0;
        for (function, builtin) in lowering.declared_builtins(m)? {
            let mut kept = None;
            for call in function.call_sites().rev() {
                let result = lowering.lower(&mut m.edit().before(call)?, call, builtin)?;
                match result {
                    Lowered::Value(value) => m.edit().replace(call, value)?,
                    Lowered::Done => m.edit().erase(call)?,
                    Lowered::Kept(reason) => kept = kept.or(Some((call, reason))),
                }
                lowered += usize::from(call.is_erased());
            }
            let name = function.name();
            match kept {
                Some((call, reason)) => {
                    m.report(Diagnostic::warning(format!("a call of `{name}` stays: {reason}")).at(call))
                }
                None if function.is_used() => {
                    m.report(Diagnostic::warning(format!("`{name}` stays: its address is taken")))
                }
                None => m.edit().erase_global(*function)?,
            }
        }
        if lowered > 0 {
            m.count("builtin calls lowered", lowered);
            withdraw_promises(m, target)?;
        }
        Ok(())
    }

    fn is_required(&self) -> bool {
        true
    }
}

/// The back end trusts an attribute that says that a register is unused, and would not set it up.
fn withdraw_promises(m: &mut ModuleCx<'_>, target: &dyn Target) -> Result<()> {
    let module = m.module();
    let reach = Reach::new(module, target);
    for (intrinsic, attribute) in target.unused_intrinsic_attributes() {
        for function in reach.leading_to(module.function(intrinsic)) {
            for holder in function.call_sites().map(Call::attributes).chain([function.attributes()]) {
                m.edit().remove_attribute(holder, Slot::Function, &attribute)?;
            }
        }
    }
    Ok(())
}

struct Lowering<'t, 'ir> {
    target: &'t dyn Target,
    size: Type<'ir>,
}

impl<'ir> Lowering<'_, 'ir> {
    /// The builtins that the module declares, all checked before any is touched.
    fn declared_builtins(&self, m: &ModuleCx<'ir>) -> Result<Vec<(Function<'ir>, Builtin)>> {
        let module = m.module();
        let (word, void) = (module.int_type(32), module.void_type());
        let quantities = QUANTITIES.into_iter().map(|row| row.0).filter(|&quantity| quantity != Quantity::GlobalOffset);
        let along = quantities.flat_map(|quantity| {
            let entry = move |(name, axis)| {
                (name, builtins::signature(module, self.size, axis), Builtin::Along(quantity, axis))
            };
            builtins::spellings(quantity).map(entry)
        });
        let others = [
            (mangle("get_global_linear_id", "v"), self.size.function(&[]), Builtin::GlobalLinearId),
            (mangle("get_local_linear_id", "v"), self.size.function(&[]), Builtin::LocalLinearId),
            (mangle("get_work_dim", "v"), word.function(&[]), Builtin::WorkDimensions),
            (mangle("barrier", "j"), void.function(&[word]), Builtin::Barrier),
            (mangle("work_group_barrier", "j"), void.function(&[word]), Builtin::Barrier),
            (mangle("__spirv_ControlBarrier", "iii"), void.function(&[word; 3]), Builtin::ControlBarrier),
            (mangle("__spirv_ControlBarrier", "jjj"), void.function(&[word; 3]), Builtin::ControlBarrier),
        ];
        let mut declared = Vec::new();
        for (name, signature, builtin) in along.chain(others) {
            declared.extend(builtins::undefined(module, &name, signature)?.map(|function| (function, builtin)));
        }
        builtins::undefined(module, OFFSET_READ, builtins::signature(module, self.size, None))?;
        Ok(declared)
    }

    fn lower(&self, at: &mut Builder<'_, 'ir>, call: Call<'ir>, builtin: Builtin) -> Result<Lowered<'ir>> {
        let constant = |index| call.operand(index).and_then(Value::as_u64);
        let scope = match builtin {
            Builtin::Barrier => MemoryScope::Group,
            Builtin::ControlBarrier if constant(0) != Some(WORKGROUP) => {
                return Ok(Lowered::Kept("its execution scope is not the constant 2, the work-group"));
            }
            Builtin::ControlBarrier => match constant(1) {
                None | Some(CROSS_DEVICE) => MemoryScope::System,
                Some(DEVICE) => MemoryScope::Device,
                Some(_) => MemoryScope::Group,
            },
            _ if !call.is_used() => return Ok(Lowered::Done),
            Builtin::Along(quantity, axis) => return self.along(at, quantity, axis, call).map(Lowered::Value),
            Builtin::GlobalLinearId => {
                return self.linear(at, Quantity::GlobalId, Query::GlobalSize).map(Lowered::Value);
            }
            Builtin::LocalLinearId => {
                return self.linear(at, Quantity::Hardware(Query::LocalId), Query::LocalSize).map(Lowered::Value);
            }
            Builtin::WorkDimensions => {
                let unknown = Lowered::Kept("this target's hardware does not know the number of dimensions");
                return Ok(self.target.work_dimensions(at)?.map_or(unknown, Lowered::Value));
            }
        };
        self.target.barrier(at, scope)?;
        Ok(Lowered::Done)
    }

    /// The value of `quantity` along `axis`, or along the dimension that `call` passes.
    fn along(
        &self,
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

    fn without_offset(&self, at: &mut Builder<'_, 'ir>, quantity: Quantity, axis: Axis) -> Result<Value<'ir>> {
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

    /// (z × size y + y) × size x + x.
    fn linear(&self, at: &mut Builder<'_, 'ir>, id: Quantity, size: Query) -> Result<Value<'ir>> {
        let mut linear = self.without_offset(at, id, Axis::Z)?;
        for axis in [Axis::Y, Axis::X] {
            let extent = self.target.query(at, size, axis, self.size)?;
            let scaled = at.binary(Opcode::Mul, linear, extent)?;
            let along = self.without_offset(at, id, axis)?;
            linear = at.binary(Opcode::Add, scaled, along)?;
        }
        Ok(linear)
    }

    fn read_offset(&self, at: &mut Builder<'_, 'ir>, dimension: Value<'ir>) -> Result<Value<'ir>> {
        let module = at.module();
        let read = at.edit().declare(OFFSET_READ, builtins::signature(module, self.size, None))?;
        if read.is_declaration() && read.attributes().memory() != Some(Memory::NONE) {
            for attribute in
                [module.attribute("nounwind")?, module.attribute("willreturn")?, module.memory_attribute(Memory::NONE)?]
            {
                at.edit().add_attribute(read.attributes(), Slot::Function, attribute)?;
            }
        }
        Ok(at.call(read, &[dimension])?.into())
    }
}
