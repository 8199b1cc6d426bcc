//! Terminators, and the moves that phis make on their edges.

use inkpass_llvm::ir::{Block, Instruction, Kind};

use super::{Body, number_in};
use crate::program::code::{Action, Edge};
use crate::program::constants::block_address;
use crate::value::{Result, not_modelled};

impl<'ir> Body<'_, 'ir> {
    pub(super) fn edge(&mut self, from: Block<'ir>, to: Block<'ir>) -> Result<Edge> {
        let mut moves = Vec::new();
        for (phi, value) in self.incoming.get(&(from, to)).cloned().unwrap_or_default() {
            moves.extend(self.scalars(phi)?.into_iter().zip(self.scalars(value)?));
        }
        Ok(Edge { target: self.blocks[&to], moves })
    }

    pub(super) fn terminator(&mut self, instruction: Instruction<'ir>) -> Result<Action> {
        let block = instruction.block();
        Ok(match instruction.kind() {
            Kind::Jump(it) => Action::Jump(self.edge(block, it.target())?),
            Kind::Branch(it) => Action::Branch(
                self.operand(it.condition())?,
                self.edge(block, it.then())?,
                self.edge(block, it.otherwise())?,
            ),
            Kind::Switch(it) => {
                let (value, mut cases) = (self.input(it.value())?.first, Vec::new());
                for (case, target) in it.cases() {
                    self.hint(it.value(), case);
                    cases.push((number_in(case).unwrap_or(0), self.edge(block, target)?));
                }
                cases.sort_by_key(|case| case.0);
                Action::Switch(value, cases, self.edge(block, it.default())?)
            }
            Kind::IndirectJump(it) => {
                let cases =
                    it.targets().map(|to| Ok((block_address(to), self.edge(block, to)?))).collect::<Result<_>>()?;
                Action::IndirectJump(self.operand(it.address())?, cases)
            }
            Kind::Return(it) => Action::Return(it.value().map_or(Ok(0), |value| self.operand(value))?),
            Kind::Resume(it) => Action::Resume(self.operand(it.value())?),
            Kind::Unreachable => Action::Unreachable,
            _ => return Err(not_modelled(format_args!("`{:?}`", instruction.opcode()))),
        })
    }
}
