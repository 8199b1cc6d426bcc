//! What the views share.
//!
//! The operands of an erased instruction are poison, so no view asks LLVM for one through a getter that casts it.

use crate::ir::handles::{Block, Instruction, Value};

/// Declares a view, with a method for each operand that has a fixed place.
macro_rules! view {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $operand:ident = $index:literal,)* }) => {
        $crate::ir::handles::subclass! { $(#[$doc])* $name: Instruction }

        impl<'ir> From<$name<'ir>> for Instruction<'ir> {
            fn from(view: $name<'ir>) -> Self {
                view.0
            }
        }

        impl<'ir> $name<'ir> {$(
            $(#[$about])*
            pub fn $operand(self) -> Value<'ir> {
                self.fixed_operand($index)
            }
        )*}
    };
}

pub(super) use view;

impl<'ir> Instruction<'ir> {
    /// An operand that every instruction with this opcode has.
    pub(super) fn fixed_operand(self, index: usize) -> Value<'ir> {
        self.operand(index).unwrap_or_else(|| self.ty().poison())
    }

    /// An operand that is a block in every instruction with this opcode.
    pub(super) fn block_operand(self, index: usize) -> Block<'ir> {
        self.operand(index).and_then(Value::as_block).unwrap_or_else(|| self.block())
    }
}
