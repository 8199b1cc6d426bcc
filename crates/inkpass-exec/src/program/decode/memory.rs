//! Instructions that make an address or access memory.

use inkpass_llvm::ir::{AccessMode, Gep, Instruction, Kind, Type, TypeKind, Value, ValueKind};

use super::Body;
use crate::program::code::{Access, Action, Address, Input};
use crate::program::header::Promise;
use crate::value::{Lane, Result, Scalar, not_modelled};

impl<'ir> Body<'_, 'ir> {
    fn access(&mut self, pointer: Value<'ir>, ty: Type<'ir>, mode: &AccessMode) -> Result<Access> {
        let shape = self.shape(ty)?;
        if shape.is_packed && ty.kind() != TypeKind::Vector {
            return Err(not_modelled(format_args!("an access to a `{ty}`")));
        }
        Ok(Access {
            pointer: self.operand(pointer)?,
            shape,
            alignment: mode.alignment,
            is_volatile: mode.is_volatile,
            tag: self.decoder.tags.of(&self.attachments),
            promise: Some(Promise::of_metadata(&self.attachments)).filter(|it| *it != Promise::default()),
        })
    }

    /// Whether `pointer` is plainly made from something that the function has promised not to write.
    fn is_unwritable(&self, mut pointer: Value<'ir>) -> bool {
        if self.may_write_globals && self.unwritten.is_empty() {
            return false;
        }
        // In code that cannot be reached, an address may be made from itself.
        for _ in 0..16 {
            let Some(Kind::Gep(gep)) = pointer.as_instruction().map(Instruction::kind) else { break };
            pointer = gep.pointer();
        }
        let (base, _) = self.decoder.shapes.module.strip_constant_offsets(pointer);
        match base.kind() {
            ValueKind::Global(_) => !self.may_write_globals,
            _ => self.unwritten.contains(&base),
        }
    }

    pub(super) fn on_memory(&mut self, instruction: Instruction<'ir>) -> Result<Option<Action>> {
        Ok(Some(match instruction.kind() {
            Kind::Alloca(it) => {
                let size = self.decoder.shapes.size(it.allocated_type())?;
                Action::Alloca { size, count: self.input(it.count())?, alignment: it.alignment() }
            }
            Kind::Gep(it) => Action::Address(self.address(it)?),
            Kind::Load(it) => Action::Load(self.access(it.pointer(), it.ty(), &it.mode())?),
            Kind::Store(it) if self.is_unwritable(it.pointer()) => Action::ForbiddenStore,
            Kind::Store(it) => {
                Action::Store(self.access(it.pointer(), it.value().ty(), &it.mode())?, self.operand(it.value())?)
            }
            Kind::AtomicUpdate(it) => {
                let access = self.access(it.pointer(), it.ty(), &it.mode())?;
                Action::Update(access, it.operation(), self.input(it.value())?.first, self.licence(instruction))
            }
            Kind::CompareExchange(it) => Action::Exchange {
                access: self.access(it.pointer(), it.desired().ty(), &it.mode())?,
                expected: self.input(it.expected())?.first,
                desired: self.operand(it.desired())?,
            },
            _ => return Ok(None),
        }))
    }

    fn address(&mut self, gep: Gep<'ir>) -> Result<Address> {
        let (mut ty, mut indices) = (gep.source_type(), Vec::new());
        for (place, index) in gep.indices().enumerate() {
            if place > 0 && ty.kind() == TypeKind::Struct {
                let field = index.splat().and_then(Value::as_u64).unwrap_or(0) as usize;
                let (inner, offset) =
                    *self.decoder.shapes.fields(ty).get(field).ok_or_else(|| not_modelled("a scalable structure"))?;
                indices.push((
                    Input { first: self.literal(Scalar::of(offset.into())), stride: 0, lane: Lane::Int(64) },
                    1,
                ));
                ty = inner;
            } else {
                ty = if place > 0 { ty.element().unwrap_or(ty) } else { ty };
                indices.push((self.input(index)?, self.decoder.shapes.size(ty)?));
            }
        }
        Ok(Address { pointer: self.input(gep.pointer())?, indices, flags: gep.flags() })
    }
}
