//! Instructions on the parts of a vector or an aggregate.

use inkpass_llvm::ir::{Instruction, Kind, Type};

use super::Body;
use crate::program::code::Action;
use crate::value::{Result, Scalar, not_modelled};

impl<'ir> Body<'_, 'ir> {
    /// How many scalars come before the part of a `ty` that `path` leads to.
    fn position(&mut self, mut ty: Type<'ir>, path: &[u32]) -> Result<usize> {
        let mut position = 0;
        for &index in path {
            if let Some(element) = ty.element() {
                (position, ty) = (position + index as usize * self.shape(element)?.len(), element);
                continue;
            }
            let fields = ty.members();
            for &field in &fields[..index as usize] {
                position += self.shape(field)?.len();
            }
            ty = fields[index as usize];
        }
        Ok(position)
    }

    pub(super) fn on_parts(&mut self, instruction: Instruction<'ir>) -> Result<Action> {
        Ok(match instruction.kind() {
            Kind::ExtractElement(it) => {
                let length = self.shape(it.vector().ty())?.len() as u32;
                Action::Extract { vector: self.operand(it.vector())?, length, index: self.input(it.index())? }
            }
            Kind::InsertElement(it) => {
                let (vector, element) = (self.operand(it.vector())?, self.operand(it.element())?);
                Action::Insert { vector, element, index: self.input(it.index())? }
            }
            Kind::Shuffle(it) => {
                let (lanes, poison) =
                    ([self.scalars(it.left())?, self.scalars(it.right())?].concat(), self.literal(Scalar::POISON));
                Action::Gather(it.mask().into_iter().map(|lane| lane.map_or(poison, |it| lanes[it as usize])).collect())
            }
            Kind::ExtractValue(it) => {
                let (all, start) = (self.scalars(it.aggregate())?, self.position(it.aggregate().ty(), &it.path())?);
                Action::Gather(all[start..start + self.shape(it.ty())?.len()].to_vec())
            }
            Kind::InsertValue(it) => {
                let (mut all, part) = (self.scalars(it.aggregate())?, self.scalars(it.part())?);
                let start = self.position(it.ty(), &it.path())?;
                all[start..start + part.len()].copy_from_slice(&part);
                Action::Gather(all)
            }
            _ => return Err(not_modelled(format_args!("`{:?}`", instruction.opcode()))),
        })
    }
}
