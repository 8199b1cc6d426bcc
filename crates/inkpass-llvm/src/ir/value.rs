use std::fmt;
use std::ptr::NonNull;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMUseRef, LLVMValueRef};
use rustc_hash::FxHashSet;

use super::handles::{Block, Call, Function, Global, Instruction, Module, Node, Type, Value};
use super::snapshot::{Snapshot, snapshot};
use crate::ffi::{self, Sink};
use crate::versions::LISTS_USES_OF_DATA;

unsafe extern "C" {
    safe fn ink_is_constant_data(value: Value<'_>) -> bool;
    safe fn ink_strip_casts(value: Value<'_>) -> Value<'_>;
    safe fn ink_print_operand(value: Value<'_>, to: Sink<'_>);
    safe fn ink_attachment(value: Value<'_>, kind: u32) -> Option<Node<'_>>;
    safe fn ink_is_part_of<'ir>(value: Value<'ir>, module: Module<'ir>) -> bool;
    fn ink_constant_is_used(constant: Value<'_>) -> bool;
    fn ink_operand_number(used: LLVMUseRef) -> u32;
}

/// One place where a value is an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use<'ir> {
    /// The instruction, constant or global that has the operand.
    pub user: Value<'ir>,
    /// Which of its operands it is.
    pub index: usize,
}

impl<'ir> Value<'ir> {
    /// Applies one of the `LLVMIsA…` casts.
    #[inline]
    pub(crate) fn is_a(self, cast: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef) -> Option<Self> {
        // SAFETY: these casts take any value, and return it or null.
        unsafe { Self::maybe(cast(self.raw())) }
    }

    /// The value's type. That of a function or global is a pointer.
    pub fn ty(self) -> Type<'ir> {
        // SAFETY: every value has a type.
        unsafe { Type::new(LLVMTypeOf(self.raw())) }
    }

    pub(super) fn with_name<T>(self, read: impl FnOnce(&[u8]) -> T) -> T {
        let mut size = 0;
        // SAFETY: the name stays put until the value is renamed, which `read` cannot do.
        read(unsafe { ffi::bytes(LLVMGetValueName2(self.raw(), &mut size), size) })
    }

    /// The name without `@` or `%`, for people to read. Empty if there is none.
    pub fn name(self) -> String {
        self.with_name(|name| String::from_utf8_lossy(name).into_owned())
    }

    /// The exact name, which need not be UTF-8.
    pub fn name_bytes(self) -> Vec<u8> {
        self.with_name(<[u8]>::to_vec)
    }

    /// The value as an instruction, if it is one.
    pub fn as_instruction(self) -> Option<Instruction<'ir>> {
        self.is_a(LLVMIsAInstruction).map(Instruction)
    }

    /// The value as a `call` or `invoke`, if it is one.
    pub fn as_call(self) -> Option<Call<'ir>> {
        self.is_a(LLVMIsACallInst).or_else(|| self.is_a(LLVMIsAInvokeInst)).map(|call| Call(Instruction(call)))
    }

    /// The value as a function, if it is one.
    pub fn as_function(self) -> Option<Function<'ir>> {
        self.is_a(LLVMIsAFunction).map(|function| Function(Global(function)))
    }

    /// The value as a function, variable or alias, if it is one.
    pub fn as_global(self) -> Option<Global<'ir>> {
        self.is_a(LLVMIsAGlobalValue).map(Global)
    }

    /// The value as a block, if it is one.
    pub fn as_block(self) -> Option<Block<'ir>> {
        self.is_a(LLVMIsABasicBlock).map(Block)
    }

    /// The function that the value is a parameter of, if it is one.
    pub fn parameter_of(self) -> Option<Function<'ir>> {
        // SAFETY: the value is an argument, and each has a function.
        self.is_a(LLVMIsAArgument).map(|it| unsafe { Function::new(LLVMGetParamParent(it.raw())) })
    }

    /// Whether the value is a constant, as every global is.
    pub fn is_constant(self) -> bool {
        self.is_a(LLVMIsAConstant).is_some()
    }

    fn small_integer(self) -> Option<Self> {
        self.is_a(LLVMIsAConstantInt).filter(|it| it.ty().int_bits().is_some_and(|bits| bits <= 64))
    }

    /// The value of an integer constant of at most 64 bits, read as unsigned.
    pub fn as_u64(self) -> Option<u64> {
        // SAFETY: the value is an integer constant that fits.
        self.small_integer().map(|it| unsafe { LLVMConstIntGetZExtValue(it.raw()) })
    }

    /// The value of an integer constant of at most 64 bits, read as signed.
    pub fn as_i64(self) -> Option<i64> {
        // SAFETY: the value is an integer constant that fits.
        self.small_integer().map(|it| unsafe { LLVMConstIntGetSExtValue(it.raw()) })
    }

    /// The value of a floating-point constant, rounded to a double.
    pub fn as_f64(self) -> Option<f64> {
        // SAFETY: the value is a floating-point constant.
        self.is_a(LLVMIsAConstantFP).map(|it| unsafe { LLVMConstRealGetDouble(it.raw(), &mut 0) })
    }

    /// The pointer behind any pointer casts and zero offsets.
    pub fn strip_casts(self) -> Self {
        ink_strip_casts(self)
    }

    pub(crate) fn operand_count(self) -> usize {
        // SAFETY: the value is a user, which has an operand list.
        self.is_a(LLVMIsAUser).map_or(0, |user| unsafe { LLVMGetNumOperands(user.raw()) } as usize)
    }

    /// One operand of an instruction or constant.
    pub fn operand(self, index: usize) -> Option<Self> {
        // SAFETY: the index is in range.
        (index < self.operand_count()).then(|| unsafe { Self::maybe(LLVMGetOperand(self.raw(), index as u32)) })?
    }

    /// The operands of an instruction or constant. Those of an erased instruction read as poison.
    pub fn operands(self) -> Snapshot<Self> {
        // SAFETY: every index is in range.
        let operand = |index| unsafe { Self::maybe(LLVMGetOperand(self.raw(), index as u32)) };
        snapshot((0..self.operand_count()).filter_map(operand))
    }

    /// Whether the modules of a context may all use this one value.
    fn is_shared(self) -> bool {
        self.as_global().is_none() && self.owner().is_none()
    }

    pub(super) fn live_uses(self) -> impl Iterator<Item = Use<'ir>> {
        // SAFETY: any value may be asked, and callers finish iterating before the next edit.
        let mut first = NonNull::new(unsafe { LLVMGetFirstUse(self.raw()) });
        let mut only_in = None;
        if LISTS_USES_OF_DATA && ink_is_constant_data(self) {
            first = None;
        }
        if first.is_some() && self.is_shared() {
            only_in = self.open_module();
            // A constant that holds a global is used only in the module of that global.
            if only_in.is_none() && globals_in([self], false).next().is_none() {
                first = None;
            }
        }
        // SAFETY: as above.
        std::iter::successors(first, |at| NonNull::new(unsafe { LLVMGetNextUse(at.as_ptr()) }))
            // SAFETY: every use has a user.
            .map(|at| unsafe {
                Use { user: Self::new(LLVMGetUser(at.as_ptr())), index: ink_operand_number(at.as_ptr()) as usize }
            })
            .filter(move |&Use { user, .. }| match only_in {
                Some(module) => ink_is_part_of(user, module),
                // SAFETY: the user is a constant. LLVM leaves unused ones lying about.
                None => !user.is_constant() || user.as_global().is_some() || unsafe { ink_constant_is_used(user) },
            })
    }

    /// Every use of the value in its module. LLVM tracks none for plain constants such as `0`.
    ///
    /// While a thread views or transforms two modules of one `Context` at once, a constant that holds no global shows
    /// no uses either: it belongs to both.
    pub fn uses(self) -> Snapshot<Use<'ir>> {
        snapshot(self.live_uses())
    }

    /// The instructions that use the value, once for each use.
    pub fn users(self) -> Snapshot<Instruction<'ir>> {
        snapshot(self.live_uses().filter_map(|at| at.user.as_instruction()))
    }

    /// Each instruction that uses the value, by itself or inside a constant or another global.
    pub fn users_through_constants(self) -> Snapshot<Instruction<'ir>> {
        let (mut pending, mut seen, mut users) = (vec![self], FxHashSet::default(), Vec::new());
        while let Some(value) = pending.pop() {
            for user in value.uses().map(|at| at.user).filter(|&user| seen.insert(user)) {
                match user.as_instruction() {
                    Some(instruction) => users.push(instruction),
                    None => pending.push(user),
                }
            }
        }
        users.into_iter()
    }

    /// Whether anything has the value as an operand. Debug information does not count.
    pub fn is_used(self) -> bool {
        self.live_uses().next().is_some()
    }

    /// Whether it is an operand in exactly one place. It takes constant time.
    pub fn has_one_use(self) -> bool {
        self.live_uses().take(2).count() == 1
    }

    pub(crate) fn metadata_kind(self, name: &str) -> u32 {
        // SAFETY: the name is passed with its length.
        unsafe { LLVMGetMDKindIDInContext(self.ty().context(), name.as_ptr().cast(), name.len() as u32) }
    }

    /// The metadata of this kind (`"range"` for `!range`) on an instruction, function or variable.
    pub fn metadata(self, kind: &str) -> Option<Node<'ir>> {
        ink_attachment(self, self.metadata_kind(kind))
    }

    /// The function that an instruction, block or parameter belongs to.
    pub(crate) fn owner(self) -> Option<Function<'ir>> {
        let of_instruction = self.as_instruction().map(Instruction::function);
        of_instruction.or_else(|| self.as_block().map(Block::function)).or_else(|| self.parameter_of())
    }

    /// The value if it is a global, or else the function that it belongs to.
    pub(crate) fn outermost(self) -> Option<Global<'ir>> {
        self.owner().map(|function| *function).or_else(|| self.as_global())
    }

    /// Whether this pass has erased the value, or what held it.
    pub fn is_erased(self) -> bool {
        self.outermost().is_some_and(|global| global.parent().is_none())
    }

    /// Whether the value is a constant with an erased global inside.
    pub(crate) fn holds_erased(self) -> bool {
        self.is_constant() && self.as_global().is_none() && globals_in([self], false).any(|it| it.is_erased())
    }

    /// Whether the value is a constant with a global inside that may be another module's.
    pub(super) fn may_lead_elsewhere(self) -> bool {
        globals_in([self], false).any(|global| global.parent().is_some_and(|home| Some(home) != self.open_module()))
    }

    /// A short form for messages: a whole instruction, but only the name of anything larger.
    pub(crate) fn describe(self) -> String {
        if self.as_instruction().is_some() {
            return self.to_string();
        }
        ffi::with_text(|to| ink_print_operand(self, to)).1
    }
}

/// The globals among `values` and inside their constants; if asked, also in the variables and aliases among them.
pub(crate) fn globals_in<'ir>(
    values: impl IntoIterator<Item = Value<'ir>>,
    through_variables: bool,
) -> impl Iterator<Item = Global<'ir>> {
    let mut pending: Vec<_> = values.into_iter().filter(|value| value.is_constant()).collect();
    let mut seen = FxHashSet::default();
    std::iter::from_fn(move || {
        loop {
            let value = pending.pop()?;
            if value.as_global().is_none() || (through_variables && value.as_function().is_none()) {
                pending.extend(value.operands().filter(|&part| part.is_constant() && seen.insert(part)));
            }
            if let Some(global) = value.as_global() {
                return Some(global);
            }
        }
    })
}

/// The value as LLVM prints it.
impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: any value prints, into a string that is ours to free.
        f.write_str(unsafe { ffi::take_message(LLVMPrintValueToString(self.raw())) }.trim_start())
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe())
    }
}
