use inkwell::llvm_sys::LLVMUnnamedAddr;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::{LLVMDISubprogramGetLine, LLVMGetSubprogram};
use inkwell::module::Linkage;
use inkwell::values::InstructionOpcode as Opcode;

use super::attribute::Attributed;
use super::handles::{Block, Call, Function, Global, Instruction, Module, Node, Type, Value};
use super::metadata::Location;
use super::snapshot::{Snapshot, snapshot};
use super::value::Use;
use crate::ffi::{self, Sink, Str};

unsafe extern "C" {
    safe fn ink_first_insertion_point(block: Block<'_>) -> Option<Instruction<'_>>;
    fn ink_list_instructions<'ir>(
        function: Function<'ir>,
        after: Option<Instruction<'ir>>,
        to: *mut Instruction<'ir>,
        room: usize,
    ) -> usize;
    safe fn ink_final_call(block: Block<'_>) -> Option<Call<'_>>;
    safe fn ink_block_is_pad(block: Block<'_>) -> bool;
    safe fn ink_block_address_taken(block: Block<'_>) -> bool;
    safe fn ink_list_variables(function: Function<'_>, to: Sink<'_>);
    safe fn ink_intrinsic_name(function: Function<'_>) -> Str<'static>;
    safe fn ink_is_interposable(global: Global<'_>) -> bool;
}

impl<'ir> Global<'ir> {
    pub(crate) fn parent(self) -> Option<Module<'ir>> {
        // SAFETY: any global may be asked; an erased one has no module.
        unsafe { Module::maybe(LLVMGetGlobalParent(self.raw())) }
    }

    /// Whether the definition is in another module.
    pub fn is_declaration(self) -> bool {
        // SAFETY: any global may be asked.
        unsafe { LLVMIsDeclaration(self.raw()) != 0 }
    }

    /// Whether the linker may put a different definition in this one's place.
    pub fn is_interposable(self) -> bool {
        ink_is_interposable(self)
    }

    /// The linkage.
    pub fn linkage(self) -> Linkage {
        // SAFETY: any global may be asked.
        unsafe { LLVMGetLinkage(self.raw()) }.into()
    }

    /// Whether it is `unnamed_addr` or `local_unnamed_addr`, so that equal globals may be merged.
    pub fn has_unnamed_address(self) -> bool {
        // SAFETY: any global may be asked.
        unsafe { LLVMGetUnnamedAddress(self.raw()) != LLVMUnnamedAddr::LLVMNoUnnamedAddr }
    }

    /// The type of what lies at the global's address.
    pub fn value_type(self) -> Type<'ir> {
        // SAFETY: any global may be asked.
        unsafe { Type::new(LLVMGlobalGetValueType(self.raw())) }
    }

    /// The initial value of a variable that has one.
    pub fn initializer(self) -> Option<Value<'ir>> {
        // SAFETY: the global is a variable.
        self.is_a(LLVMIsAGlobalVariable).and_then(|it| unsafe { Value::maybe(LLVMGetInitializer(it.raw())) })
    }

    /// What an alias stands for.
    pub fn aliasee(self) -> Option<Value<'ir>> {
        self.is_a(LLVMIsAGlobalAlias)?.operand(0)
    }
}

impl<'ir> Function<'ir> {
    /// The function's type.
    pub fn signature(self) -> Type<'ir> {
        self.value_type()
    }

    /// The fixed parameters.
    pub fn parameters(self) -> Snapshot<Value<'ir>> {
        // SAFETY: the value is a function, and every index is in range.
        unsafe { snapshot((0..LLVMCountParams(self.raw())).map(|index| Value::new(LLVMGetParam(self.raw(), index)))) }
    }

    /// LLVM's number for the calling convention: 0 is C's.
    pub fn calling_convention(self) -> u32 {
        // SAFETY: the value is a function.
        unsafe { LLVMGetFunctionCallConv(self.raw()) }
    }

    /// Whether the name begins with `llvm.`.
    pub fn is_intrinsic(self) -> bool {
        self.with_name(|name| name.starts_with(b"llvm."))
    }

    /// Whether it is an intrinsic that this LLVM knows, and not only named like one.
    pub fn is_known_intrinsic(self) -> bool {
        // SAFETY: the value is a function.
        unsafe { LLVMGetIntrinsicID(self.raw()) != 0 }
    }

    /// The intrinsic that it is, without its type suffixes: `llvm.smax` for `llvm.smax.i32`.
    pub fn intrinsic(self) -> Option<&'static str> {
        std::str::from_utf8(ink_intrinsic_name(self).bytes()).ok().filter(|name| !name.is_empty())
    }

    /// The attributes of the function, its result and its parameters.
    pub fn attributes(self) -> Attributed<'ir> {
        Attributed(self.into())
    }

    /// The first block, unless the function is only declared.
    pub fn entry(self) -> Option<Block<'ir>> {
        // SAFETY: the value is a function.
        unsafe { Block::maybe(LLVMGetFirstBasicBlock(self.raw())) }
    }

    fn linked_blocks(self) -> impl Iterator<Item = Block<'ir>> {
        // SAFETY: every block is in a function.
        std::iter::successors(self.entry(), |block| unsafe { Block::maybe(LLVMGetNextBasicBlock(block.raw_block())) })
    }

    /// The blocks, in the order that they are written.
    pub fn blocks(self) -> Snapshot<Block<'ir>> {
        snapshot(self.linked_blocks())
    }

    fn linked_instructions(self) -> impl Iterator<Item = Instruction<'ir>> {
        self.linked_blocks().flat_map(Block::linked_instructions)
    }

    /// Every instruction, in the order that they are written.
    pub fn instructions(self) -> Snapshot<Instruction<'ir>> {
        let mut all = Vec::with_capacity(64);
        loop {
            let (last, room) = (all.last().copied(), all.spare_capacity_mut());
            // SAFETY: `last` is in this function, and the shim fills as many slots as it says.
            unsafe {
                let count = ink_list_instructions(self, last, room.as_mut_ptr().cast(), room.len());
                all.set_len(all.len() + count);
            }
            if all.len() < all.capacity() {
                return all.into_iter();
            }
            all.reserve(all.len());
        }
    }

    /// Every `call` and `invoke` in the function.
    pub fn calls(self) -> Snapshot<Call<'ir>> {
        snapshot(self.linked_instructions().filter_map(|instruction| instruction.as_call()))
    }

    /// Every call whose [`callee`](Call::callee) is the function: direct, or through aliases and casts.
    pub fn call_sites(self) -> Snapshot<Call<'ir>> {
        let (mut calls, mut casts) = (Vec::new(), Vec::new());
        for at in self.uses_through_aliases() {
            match Call::with_callee_at(at) {
                Some(call) => calls.push(call),
                None => casts.extend(Self::cast_at(at)),
            }
        }
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(cast) = casts.pop() {
            if seen.insert(cast) {
                calls.extend(cast.uses().filter_map(Call::with_callee_at));
                casts.extend(cast.uses().filter_map(Self::cast_at));
            }
        }
        calls.into_iter()
    }

    /// The user, if it is an instruction that gives back the pointer at this use: a cast, or a call that returns it.
    fn cast_at(at: Use<'ir>) -> Option<Instruction<'ir>> {
        let (user, pointer) = (at.user.as_instruction()?, at.user.operand(at.index)?);
        Some(user).filter(|user| user.strip_casts() != at.user && user.strip_casts() == pointer.strip_casts())
    }

    /// Whether a pointer to the function exists other than as a callee or in `llvm.used` and its kin.
    pub fn is_address_taken(self) -> bool {
        self.uses_through_aliases().any(|at| Call::with_callee_at(at).is_none() && !is_only_listed(at.user))
    }

    /// Whether nothing uses the function but `llvm.used` and its kin. It takes constant time if code does.
    pub fn is_only_listed(self) -> bool {
        self.live_uses().all(|at| is_only_listed(at.user))
    }

    fn uses_through_aliases(self) -> impl Iterator<Item = Use<'ir>> {
        let mut pending: Vec<_> = self.uses().collect();
        std::iter::from_fn(move || {
            loop {
                let at = pending.pop()?;
                let is_alias = at.user.as_global().and_then(Global::aliasee).is_some();
                if is_alias || (at.user.is_constant() && at.user.strip_casts() != at.user) {
                    pending.extend(at.user.uses());
                } else if at.user.is_a(LLVMIsABlockAddress).is_none() {
                    return Some(at);
                }
            }
        })
    }

    /// The `DISubprogram` as a plain node. [`debug_subprogram`](Self::debug_subprogram) gives the typed view.
    pub fn subprogram(self) -> Option<Node<'ir>> {
        // SAFETY: the value is a function.
        unsafe { Node::maybe(LLVMGetSubprogram(self.raw())) }
    }

    /// The name of the source variable of each debug record in the function.
    pub fn debug_variables(self) -> Vec<String> {
        ffi::with_text(|to| ink_list_variables(self, to)).1.lines().map(str::to_owned).collect()
    }

    /// Where the source defines the function, if debug information says.
    pub fn location(self) -> Option<Location> {
        let subprogram = self.subprogram().filter(|node| node.is_subprogram())?;
        // SAFETY: the node is a subprogram, which is a scope.
        Some(unsafe { Location::new(subprogram, LLVMDISubprogramGetLine(subprogram.raw()), 0) })
    }
}

/// Whether `user` is a constant that only LLVM's own lists, such as `llvm.used`, hold.
fn is_only_listed(user: Value<'_>) -> bool {
    const LISTS: [&str; 3] = ["llvm.used", "llvm.compiler.used", "llvm.global.annotations"];
    let mut pending = vec![user];
    while let Some(user) = pending.pop() {
        match user.as_global() {
            Some(global) if LISTS.contains(&global.name().as_str()) => {}
            None if user.is_constant() => pending.extend(user.uses().map(|at| at.user)),
            _ => return false,
        }
    }
    true
}

fn only<'ir>(mut blocks: impl Iterator<Item = Block<'ir>>) -> Option<Block<'ir>> {
    blocks.next().filter(|&first| blocks.all(|other| other == first))
}

impl<'ir> Block<'ir> {
    /// The function that holds the block.
    pub fn function(self) -> Function<'ir> {
        // SAFETY: even an erased block is in a function.
        unsafe { Function::new(LLVMGetBasicBlockParent(self.raw_block())) }
    }

    #[inline]
    fn linked_instructions(self) -> impl Iterator<Item = Instruction<'ir>> {
        // SAFETY: the value is a block.
        let first = unsafe { Value::maybe(LLVMGetFirstInstruction(self.raw_block())) }.map(Instruction);
        std::iter::successors(first, |instruction| instruction.next())
    }

    /// The instructions, phis and terminator included.
    pub fn instructions(self) -> Snapshot<Instruction<'ir>> {
        snapshot(self.linked_instructions())
    }

    /// The phis at the top of the block.
    pub fn phis(self) -> Snapshot<Instruction<'ir>> {
        snapshot(self.linked_instructions().take_while(|instruction| instruction.opcode() == Opcode::Phi))
    }

    /// The last instruction. Only a block that was edited through inkwell can lack one.
    pub fn terminator(self) -> Option<Instruction<'ir>> {
        // SAFETY: the value is a block.
        unsafe { Value::maybe(LLVMGetBasicBlockTerminator(self.raw_block())) }.map(Instruction)
    }

    /// The blocks that this one can jump to, once for each edge.
    pub fn successors(self) -> Snapshot<Self> {
        let Some(last) = self.terminator() else { return Snapshot::default() };
        // SAFETY: the instruction is a terminator, and every index is in range.
        unsafe { snapshot((0..LLVMGetNumSuccessors(last.raw())).map(|i| Self::new(LLVMGetSuccessor(last.raw(), i)))) }
    }

    /// The blocks that can jump to this one, once for each edge.
    pub fn predecessors(self) -> Snapshot<Self> {
        snapshot(self.users().filter(|user| user.is_terminator()).map(Instruction::block))
    }

    /// The block that every edge to this one comes from, if there is just one.
    pub fn unique_predecessor(self) -> Option<Self> {
        only(self.live_uses().filter_map(|at| at.user.as_instruction()).map(Instruction::block))
    }

    /// The block that every edge from this one leads to, if there is just one.
    pub fn unique_successor(self) -> Option<Self> {
        only(self.successors())
    }

    /// The first instruction that code may go before: past phis and any exception pad. A `catchswitch` leaves none.
    pub fn first_insertion_point(self) -> Option<Instruction<'ir>> {
        ink_first_insertion_point(self)
    }

    /// The `musttail` or `deoptimize` call that only the block's `ret` may follow.
    pub(crate) fn final_call(self) -> Option<Call<'ir>> {
        ink_final_call(self)
    }

    /// Whether the block begins, after its phis, with an exception pad.
    pub fn is_pad(self) -> bool {
        ink_block_is_pad(self)
    }

    /// Whether a `blockaddress` names the block.
    pub fn is_address_taken(self) -> bool {
        ink_block_address_taken(self)
    }
}
