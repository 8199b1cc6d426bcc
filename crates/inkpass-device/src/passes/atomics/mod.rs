//! `gpu-atomics`: OpenCL's and SPIR-V's atomic builtins become instructions.
//!
//! An instruction's order and scope are fixed, so this is done at each call, where they can be seen.

mod names;

use inkpass::edit::{Builder, Editor, Terminator};
use inkpass::ir::AtomicOrdering::{self, Acquire, AcquireRelease, Monotonic, Release, SequentiallyConsistent};
use inkpass::ir::{AtomicOperation, Call, Instruction, IntPredicate, Opcode, Type, TypeKind, Value};
use inkpass::{Error, ModuleCx, Result};
use inkpass_gpu::MemoryScope;
use inkpass_gpu::memory_model::{opencl_ordering, opencl_scope, spirv_ordering, spirv_scope};

use self::names::{Action, Dialect, recognize};
use crate::builtins::signature::Element;
use crate::gpu::Vendor;

pub(super) fn run(m: &mut ModuleCx<'_>, vendor: Vendor) -> Result<()> {
    for function in m.module().functions().filter(|it| it.is_declaration()) {
        let Some((action, dialect)) = recognize(function) else { continue };
        for call in function.call_sites().rev() {
            let lowered =
                Site::new(call, action, dialect, vendor).and_then(|site| site.build(&mut m.edit().before(call)?));
            let result = lowered.map_err(|cause| {
                let name = inkpass::ir::demangle(&function.name());
                Error::new(format!("cannot lower `{name}`: {}", cause.diagnostic().message)).at(call)
            })?;
            match result.filter(|_| call.is_used()) {
                Some(value) => m.edit().replace(call, value)?,
                None => m.edit().erase(call)?,
            }
            m.count("atomics lowered", 1);
        }
    }
    Ok(())
}

/// One call, with its arguments sorted out.
struct Site<'ir> {
    action: Action,
    result: Type<'ir>,
    pointer: Value<'ir>,
    /// For a swap, the expected value and then the desired one.
    values: Vec<Value<'ir>>,
    ordering: AtomicOrdering,
    /// That of a swap that fails.
    failure: AtomicOrdering,
    scope: &'static str,
}

/// `ordering`, without the half that a load or a store cannot have.
fn without(ordering: AtomicOrdering, dropped: AtomicOrdering) -> AtomicOrdering {
    match ordering {
        AcquireRelease if dropped == Release => Acquire,
        AcquireRelease => Release,
        _ if ordering == dropped => Monotonic,
        _ => ordering,
    }
}

impl<'ir> Site<'ir> {
    fn new(call: Call<'ir>, action: Action, dialect: Dialect, vendor: Vendor) -> Result<Self> {
        let (count, orders) = match action {
            Action::Load | Action::Step(_) | Action::SetFlag | Action::ClearFlag => (0, 1),
            Action::Store | Action::Initialize | Action::Update(_) => (1, 1),
            Action::Swap | Action::SwapInPlace => (2, 2),
        };
        let arguments: Vec<_> = call.arguments().collect();
        let first_value = if dialect == Dialect::SpirV { 2 + orders } else { 1 };
        let values =
            arguments.get(first_value..first_value + count).ok_or_else(|| Error::new("it has too few arguments"))?;
        let (mut values, rest) = (values.to_vec(), &arguments[first_value + count..]);
        let (ordering, failure, scope) = match dialect {
            Dialect::OpenCl1 => (Monotonic, Monotonic, MemoryScope::Device),
            Dialect::OpenCl2 => {
                let order = |index: usize| rest.get(index).map_or(SequentiallyConsistent, |&it| opencl_ordering(it));
                (order(0), order(1), rest.get(orders).map_or(MemoryScope::Device, |&it| opencl_scope(it)))
            }
            Dialect::SpirV => {
                values.reverse();
                (spirv_ordering(arguments[2]), spirv_ordering(arguments[1 + orders]), spirv_scope(arguments[1]))
            }
        };
        let scope = match (vendor, scope) {
            (_, MemoryScope::System) => "",
            (Vendor::Nvidia, MemoryScope::Device) => "device",
            (Vendor::Nvidia, MemoryScope::Group) => "block",
            (Vendor::Amd, MemoryScope::Device) => "agent",
            (Vendor::Amd, MemoryScope::Group) => "workgroup",
        };
        let failure = without(failure, Release);
        Ok(Self { action, result: call.ty(), pointer: arguments[0], values, ordering, failure, scope })
    }

    /// The call's result, if it has one.
    fn build(&self, at: &mut Builder<'_, 'ir>) -> Result<Option<Value<'ir>>> {
        let Self { result, pointer, ref values, ordering, scope, .. } = *self;
        let word = at.module().int_type(32);
        let value = match self.action {
            Action::Load => at.atomic_load(result, pointer, without(ordering, Release), scope)?,
            Action::Store | Action::ClearFlag => {
                let value = values.first().copied().unwrap_or(word.zero()?);
                at.atomic_store(value, pointer, without(ordering, Acquire), scope)?;
                return Ok(None);
            }
            Action::Initialize => {
                at.store(values[0], pointer)?;
                return Ok(None);
            }
            Action::Update(operation) => at.atomic_update(operation, pointer, values[0], ordering, scope)?,
            Action::Step(operation) => at.atomic_update(operation, pointer, result.int(1)?, ordering, scope)?,
            Action::SetFlag => {
                let old = at.atomic_update(AtomicOperation::Exchange, pointer, word.int(1)?, ordering, scope)?;
                at.compare(IntPredicate::NE, old, word.zero()?)?
            }
            Action::Swap => self.swap(at, values[0])?.0,
            Action::SwapInPlace => {
                let expected = at.load(values[1].ty(), values[0])?;
                let (old, was_equal) = self.swap(at, expected)?;
                // After a success the place may already be another work-item's, so only a failure writes to it.
                let store = at.store(old, values[0])?;
                guard(at.edit(), store, was_equal)?;
                was_equal
            }
        };
        let is_truth = value.ty().int_bits() == Some(1) && result.kind() == TypeKind::Integer;
        Ok(Some(if is_truth { at.cast(Opcode::ZExt, value, result)? } else { value }))
    }

    /// A `cmpxchg`, which compares floats by their bits.
    fn swap(&self, at: &mut Builder<'_, 'ir>, expected: Value<'ir>) -> Result<(Value<'ir>, Value<'ir>)> {
        let (module, ty) = (at.module(), expected.ty());
        let bits = Element::of(module, ty, false).and_then(|it| it.bits()).map_or(ty, |bits| module.int_type(bits));
        let (expected, desired) =
            (at.cast(Opcode::BitCast, expected, bits)?, at.cast(Opcode::BitCast, self.values[1], bits)?);
        let (old, was_equal) =
            at.compare_exchange(self.pointer, expected, desired, (self.ordering, self.failure), self.scope)?;
        Ok((at.cast(Opcode::BitCast, old, ty)?, was_equal))
    }
}

/// Makes `instruction` run only if `skip` is false.
fn guard<'ir>(editor: &mut Editor<'ir>, instruction: Instruction<'ir>, skip: Value<'ir>) -> Result<()> {
    let head = instruction.block();
    let rest = editor.split_block(instruction.next().unwrap_or(instruction), "")?;
    let guarded = editor.split_block(instruction, "")?;
    editor.set_terminator(head, Terminator::Branch(skip, rest, guarded))?;
    Ok(())
}
