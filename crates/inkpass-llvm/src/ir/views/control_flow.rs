//! Terminators that have nothing to do with exceptions, and phis.

use super::declare::view;
use crate::ir::handles::{Block, Instruction, Value};
use crate::ir::snapshot::{Snapshot, snapshot};

unsafe extern "C" {
    fn ink_case_value(switch: Switch<'_>, index: u32) -> Value<'_>;
    safe fn ink_incoming_value<'ir>(phi: Phi<'ir>, from: Block<'ir>) -> Option<Value<'ir>>;
}

view! {
    /// `br` with no condition.
    Jump {}
}

view! {
    /// `br` with a condition.
    Branch {
        /// The `i1` that picks the way.
        condition = 0,
    }
}

view! {
    /// `switch`.
    Switch {
        /// The integer that picks the way.
        value = 0,
    }
}

view! {
    /// `indirectbr`.
    IndirectJump {
        /// The address of the block to go to.
        address = 0,
    }
}

view! {
    /// `ret`.
    Return {}
}

view! {
    /// `phi`. [`Instruction::incoming`] lists its entries.
    Phi {}
}

impl<'ir> Jump<'ir> {
    /// Where it goes.
    pub fn target(self) -> Block<'ir> {
        self.block_operand(0)
    }
}

impl<'ir> Branch<'ir> {
    /// Where it goes if the condition holds.
    pub fn then(self) -> Block<'ir> {
        // LLVM keeps the two targets in reverse.
        self.block_operand(2)
    }

    /// Where it goes if not.
    pub fn otherwise(self) -> Block<'ir> {
        self.block_operand(1)
    }
}

impl<'ir> Switch<'ir> {
    /// Where it goes if no case fits.
    pub fn default(self) -> Block<'ir> {
        self.block_operand(1)
    }

    /// Each constant, with where it leads.
    pub fn cases(self) -> Snapshot<(Value<'ir>, Block<'ir>)> {
        // SAFETY: each successor but the default has a constant.
        let constant = |index| unsafe { ink_case_value(self, index) };
        let targets = self.operands().skip(2).filter_map(Value::as_block);
        snapshot(targets.zip(0..).map(|(target, index)| (constant(index), target)))
    }
}

impl<'ir> IndirectJump<'ir> {
    /// The blocks that the address may name.
    pub fn targets(self) -> Snapshot<Block<'ir>> {
        snapshot(self.operands().filter_map(Value::as_block))
    }
}

impl<'ir> Return<'ir> {
    /// What is returned, unless the function returns `void`.
    pub fn value(self) -> Option<Value<'ir>> {
        self.operand(0)
    }
}

impl<'ir> Phi<'ir> {
    /// The value that it takes on the edges from `from`.
    pub fn value_from(self, from: Block<'ir>) -> Option<Value<'ir>> {
        ink_incoming_value(self, from)
    }
}
