//! Variables, labels, and the expressions that compute a variable.

use inkwell::llvm_sys::core::LLVMIsAGlobalVariable;

use super::handles::{Expression, File, GlobalVariable, Label, LocalScope, LocalVariable, Scope, Type};
use crate::edit_error::{Result, refuse};
use crate::ir::handles::{Global, Module, Node};
use crate::ir::snapshot::{Snapshot, snapshot};

unsafe extern "C" {
    fn ink_debug_attachment(global: Global<'_>, index: usize) -> Option<Node<'_>>;
    fn ink_new_expression<'ir>(module: Module<'ir>, elements: *const u64, count: usize) -> Option<Expression<'ir>>;
    safe fn ink_expression_elements(expression: Expression<'_>, count: &mut usize) -> *const u64;
    safe fn ink_expression_fragment(expression: Expression<'_>, offset: &mut u64, bits: &mut u64) -> bool;
}

/// Gives each of these its name and its place in the source.
macro_rules! declared {
    ($($name:ident in $scope:ident),*) => {$(
        impl<'ir> $name<'ir> {
            /// The name in the source. Empty if there is none.
            pub fn name(self) -> String {
                self.fields().name.text()
            }

            /// The scope that declares it.
            pub fn scope(self) -> Option<$scope<'ir>> {
                $scope::from_node(self.fields().scope?)
            }

            /// The file that declares it.
            pub fn file(self) -> Option<File<'ir>> {
                File::from_node(self.fields().file?)
            }

            /// The line that declares it, counted from 1; 0 if unknown.
            pub fn line(self) -> u32 {
                self.fields().line
            }
        }
    )*};
}

declared!(LocalVariable in LocalScope, GlobalVariable in Scope, Label in LocalScope);

impl<'ir> LocalVariable<'ir> {
    /// Its type.
    pub fn ty(self) -> Option<Type<'ir>> {
        Type::from_node(self.fields().ty?)
    }

    /// Which parameter of the source it is, counted from 1.
    pub fn parameter_number(self) -> Option<u32> {
        Some(self.fields().code).filter(|&number| number != 0)
    }

    /// Whether the compiler made it up, as it does `this`.
    pub fn is_artificial(self) -> bool {
        self.fields().is_artificial()
    }
}

impl<'ir> GlobalVariable<'ir> {
    /// Its type.
    pub fn ty(self) -> Option<Type<'ir>> {
        Type::from_node(self.fields().ty?)
    }

    /// The symbol, if that is not the name.
    pub fn linkage_name(self) -> Option<String> {
        self.fields().linkage_name()
    }

    /// Whether this compile unit defines it.
    pub fn is_definition(self) -> bool {
        self.fields().is_definition
    }

    /// Whether only its own compile unit can name it, as with `static` in C.
    pub fn is_local(self) -> bool {
        self.fields().is_local
    }
}

impl<'ir> Global<'ir> {
    /// The variables of the source that lie in this one, each with the way from this address to its own.
    ///
    /// There is one, with an empty expression, unless globals were merged or split.
    pub fn debug_globals(self) -> Snapshot<(GlobalVariable<'ir>, Expression<'ir>)> {
        if self.is_a(LLVMIsAGlobalVariable).is_none() {
            return Snapshot::default();
        }
        // SAFETY: the global is a variable.
        let pairs = (0..).map_while(|index| unsafe { ink_debug_attachment(self, index) }).map(Node::fields);
        snapshot(
            pairs.filter_map(|it| GlobalVariable::from_node(it.variable?).zip(Expression::from_node(it.expression?))),
        )
    }
}

impl<'ir> Expression<'ir> {
    /// `DW_OP_deref`: loads from the address on top of the stack.
    pub const DEREF: u64 = 0x06;
    /// `DW_OP_constu N`: pushes a number.
    pub const CONSTANT: u64 = 0x10;
    /// `DW_OP_minus`.
    pub const MINUS: u64 = 0x1c;
    /// `DW_OP_mul`.
    pub const MULTIPLY: u64 = 0x1e;
    /// `DW_OP_plus`.
    pub const PLUS: u64 = 0x22;
    /// `DW_OP_plus_uconst N`: adds a number.
    pub const PLUS_CONSTANT: u64 = 0x23;
    /// `DW_OP_stack_value`: the result is the variable's value, not its address.
    pub const STACK_VALUE: u64 = 0x9f;
    /// `DW_OP_LLVM_fragment OFFSET BITS`, which comes last: the result is only these bits of the variable.
    pub const FRAGMENT: u64 = 0x1000;
    /// `DW_OP_LLVM_arg N`: pushes one of a record's values.
    pub const ARGUMENT: u64 = 0x1005;

    /// The expression with these DWARF operations, each followed by its operands. With none it changes nothing.
    ///
    /// Those that name a register are refused: only the back end knows which holds what.
    pub fn new(module: Module<'ir>, elements: &[u64]) -> Result<Self> {
        let (action, mut rest) = (|| format!("make the expression {elements:x?}"), elements);
        // LLVM's own check stops at some operations, and passes some that its back end cannot write.
        while let [operation, operands @ ..] = rest {
            match Self::operands_of(*operation).and_then(|count| operands.get(count..)) {
                Some(after) => rest = after,
                None => return refuse(action(), format!("{operation:#x} is unknown, or lacks an operand")),
            }
        }
        // SAFETY: the elements are passed with their number.
        match unsafe { ink_new_expression(module, elements.as_ptr(), elements.len()) } {
            Some(expression) => Ok(expression),
            None => refuse(action(), "LLVM does not take these operations in this order"),
        }
    }

    fn operands_of(operation: u64) -> Option<usize> {
        match operation {
            // `dup` and `swap`; `and` to `mul`; `not` to `plus`; the shifts and `xor`; the comparisons.
            Self::DEREF | Self::STACK_VALUE | 0x12 | 0x16 | 0x1a..=0x1e | 0x20..=0x22 | 0x24..=0x27 | 0x29..=0x2e => {
                Some(0)
            }
            // `consts`.
            Self::CONSTANT | Self::PLUS_CONSTANT | Self::ARGUMENT | 0x11 => Some(1),
            Self::FRAGMENT => Some(2),
            _ => None,
        }
    }

    /// The operations, each followed by its operands.
    pub fn elements(self) -> Vec<u64> {
        let mut count = 0;
        let first = ink_expression_elements(self, &mut count);
        // SAFETY: the expression has this many, which are copied at once.
        if count == 0 { Vec::new() } else { unsafe { std::slice::from_raw_parts(first, count) }.to_vec() }
    }

    /// The bits of the variable that it computes, if not all.
    pub fn fragment(self) -> Option<std::ops::Range<u64>> {
        let (mut offset, mut bits) = (0, 0);
        ink_expression_fragment(self, &mut offset, &mut bits).then(|| offset..offset.saturating_add(bits))
    }
}
