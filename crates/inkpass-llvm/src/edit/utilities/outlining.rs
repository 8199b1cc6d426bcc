//! Moving blocks to a function of their own.

use std::ptr::NonNull;

use inkwell::llvm_sys::core::{LLVMGetOperand, LLVMIsAValueAsMetadata};
use inkwell::llvm_sys::debuginfo::LLVMInstructionSetDebugLoc;
use rustc_hash::FxHashSet;

use super::checks::{has_attribute, ink_call_is_convergent, is_ordinary};
use super::exits::ink_unwind_to;
use super::outlined_invokes::Unwinding;
use super::pieces::RESHAPED;
use crate::analysis::Dominators;
use crate::changes::Changes;
use crate::edit::editor::{Editor, Graveyard};
use crate::edit_error::{Result, refuse};
use crate::ffi::Str;
use crate::ir::{Block, Call, Function, Instruction, Opcode, Slot, Tail, Value};

#[repr(C)]
struct Region<'ir>(*const Block<'ir>, usize);

unsafe extern "C" {
    fn ink_can_extract(region: Region<'_>) -> bool;
    safe fn ink_has_in_alloca(call: Call<'_>) -> bool;
    fn ink_extract<'ir>(
        graveyard: NonNull<Graveyard>,
        function: Function<'ir>,
        regions: *const Region<'ir>,
        made: *mut Option<Function<'ir>>,
        count: usize,
        suffix: Str<'_>,
    );
}

/// How the names begin of the intrinsics that are about the function that calls them.
const TIED_INTRINSICS: &str = "addressofreturnaddress call.preallocated coro. eh. experimental.convergence. \
    experimental.deoptimize frameaddress gcroot icall.branch.funnel localaddress localescape returnaddress seh. sponentry \
    stackprotector stackrestore stacksave swift.async. va_start";

fn intrinsic_name(instruction: Instruction<'_>) -> Option<String> {
    let callee = instruction.as_call()?.called_value().as_function().filter(|it| it.is_intrinsic())?;
    callee.name().strip_prefix("llvm.").map(str::to_owned)
}

/// Whether `instruction` would do something else in another function.
fn is_tied_to_function(instruction: Instruction<'_>) -> bool {
    if let Some(name) = intrinsic_name(instruction) {
        return TIED_INTRINSICS.split(' ').any(|start| name.starts_with(start));
    }
    match instruction.as_call() {
        Some(call) => {
            call.tail() == Tail::Must
                || call.attribute(Slot::Function, "returns_twice").is_some()
                || ink_has_in_alloca(call)
        }
        None => matches!(instruction.opcode(), Opcode::Alloca | Opcode::IndirectBr | Opcode::CallBr),
    }
}

/// What is so of a whole function, and matters to each of its regions.
struct Surroundings {
    compares_selectors: bool,
    /// Whether a `metadata` operand holds a local value. LLVM would not pass that as an argument.
    hides_locals: bool,
}

impl Surroundings {
    fn of(function: Function<'_>) -> Self {
        let hides_local = |operand: Value<'_>| {
            // SAFETY: any value may be asked, and one that wraps a value has that as its operand.
            unsafe {
                let wrapper = operand.is_a(LLVMIsAValueAsMetadata);
                wrapper.is_some_and(|it| !Value::new(LLVMGetOperand(it.raw(), 0)).is_constant())
            }
        };
        let is_comparison = |it| intrinsic_name(it).is_some_and(|name| name.starts_with("eh.typeid.for"));
        Self {
            compares_selectors: function.instructions().any(is_comparison),
            hides_locals: function.calls().flat_map(Call::arguments).any(hides_local),
        }
    }

    /// Why `instruction` cannot move with the blocks `inside`.
    fn obstacle<'ir>(&self, instruction: Instruction<'ir>, inside: &FxHashSet<Block<'ir>>) -> Option<&'static str> {
        let is_outside = |it: Instruction<'ir>| !inside.contains(&it.block());
        let comes_in = |it: Value<'ir>| it.parameter_of().is_some() || it.as_instruction().is_some_and(is_outside);
        let goes_out = || instruction.users().any(is_outside);
        Some(if self.hides_locals {
            "a `metadata` operand in the function holds a local value"
        } else if is_tied_to_function(instruction) {
            "it has an instruction that is tied to its function's frame or blocks"
        } else if instruction.opcode() == Opcode::LandingPad && self.compares_selectors {
            "each function numbers the types that it catches in its own way"
        } else if instruction.opcode() == Opcode::CatchSwitch && instruction.previous().is_some() {
            "a `catchswitch` leaves no room to store its block's phis"
        } else if instruction.operands().any(|it| !is_ordinary(it.ty()) && comes_in(it))
            || (!is_ordinary(instruction.ty()) && goes_out())
        {
            "a token, such as an exception funclet's, would cross the call"
        } else {
            return None;
        })
    }
}

impl<'ir> Editor<'ir> {
    /// Moves `blocks` to a new internal function, and calls that in their place. Control must enter them only at the
    /// first. The new function is named after the old, with `.` and `suffix`, and has a subprogram if that has one.
    ///
    /// Values go in as arguments and come out through memory. Handles follow what moves, but `llvm.assume`s, lifetime
    /// markers, and the `invoke`s and landing pads of edges that unwind out of the region are erased or replaced.
    /// For several regions use [`outline_regions`](Self::outline_regions).
    pub fn outline(&mut self, blocks: &[Block<'ir>], suffix: &str) -> Result<Function<'ir>> {
        let Some(first) = blocks.first() else { return refuse("outline a region", "it has no blocks") };
        self.require_live(*first)?;
        self.outline_regions(first.function(), &[blocks], suffix)?.remove(0)
    }

    /// [`outline`](Self::outline) on disjoint regions of `function`, which is verified once. Each may be refused.
    pub fn outline_regions(
        &mut self,
        function: Function<'ir>,
        regions: &[impl AsRef<[Block<'ir>]>],
        suffix: &str,
    ) -> Result<Vec<Result<Function<'ir>>>> {
        let action = || format!("outline from `{}`", function.name());
        self.require_module_pass(action)?;
        self.require_valid(function)?;
        if suffix.is_empty() || suffix.contains('\0') || format!("{}.", function.name()).starts_with("llvm.") {
            return refuse(action(), "the new function could not have that name");
        }
        let (surroundings, mut taken) = (Surroundings::of(function), FxHashSet::default());
        let mut check = |blocks| self.require_outlinable(function, blocks, &surroundings, &mut taken).map(|()| blocks);
        let verdicts: Vec<_> = regions.iter().map(|region| check(region.as_ref())).collect();
        let accepted: Vec<_> = verdicts.iter().flatten().map(|blocks| Region(blocks.as_ptr(), blocks.len())).collect();
        let mut made = vec![None; accepted.len()];
        let landings: Vec<_> =
            verdicts.iter().flatten().map(|blocks| self.reroute_unwinding(blocks)).collect::<Result<_>>()?;
        if !accepted.is_empty() {
            self.record(RESHAPED | Changes::ANNOTATIONS);
            // SAFETY: the function is valid, and the regions were checked. The shim keeps what LLVM would free.
            unsafe {
                ink_extract(
                    self.graveyard(),
                    function,
                    accepted.as_ptr(),
                    made.as_mut_ptr(),
                    made.len(),
                    Str::new(suffix),
                );
            }
        }
        let Some(made) = made.into_iter().collect::<Option<Vec<_>>>() else {
            return refuse(action(), "LLVM could not extract a region that it had accepted");
        };
        for (&outlined, landing) in made.iter().zip(landings) {
            self.finish_outlined(outlined, landing)?;
        }
        let mut made = made.into_iter();
        Ok(verdicts.into_iter().filter_map(|verdict| verdict.map(|_| made.next()).transpose()).collect())
    }

    fn require_outlinable(
        &self,
        function: Function<'ir>,
        blocks: &[Block<'ir>],
        surroundings: &Surroundings,
        taken: &mut FxHashSet<Block<'ir>>,
    ) -> Result<()> {
        let fail = |reason| refuse(format!("outline a region of `{}`", function.name()), reason);
        blocks.iter().try_for_each(|&block| self.require_usable(block.into(), function))?;
        let inside: FxHashSet<_> = blocks.iter().copied().collect();
        if blocks.is_empty() || inside.len() < blocks.len() || blocks.iter().any(|it| taken.contains(it)) {
            return fail("it is empty, or has a block that was given before");
        }
        if has_attribute(function, "naked") || function.garbage_collector().is_some() {
            return fail("the function is naked, or has a garbage collector");
        }
        let dominators = self.analyses.function::<Dominators>(function);
        if blocks.iter().any(|&block| !dominators.is_reachable(block) || block.is_address_taken()) {
            return fail("a block is unreachable, or has its address taken");
        }
        let is_side_door = |&block: &Block<'ir>| {
            function.entry() == Some(block) || block.predecessors().any(|from| !inside.contains(&from))
        };
        if blocks[0].is_pad() || function.entry() == Some(blocks[0]) || blocks[1..].iter().any(is_side_door) {
            return fail("control must enter it by a jump to its first block");
        }
        if let Some(reason) =
            blocks.iter().flat_map(|it| it.instructions()).find_map(|it| surroundings.obstacle(it, &inside))
        {
            return fail(reason);
        }
        let unwinding = Unwinding::of(blocks);
        if let Some(reason) = unwinding.obstacle(blocks) {
            return fail(reason);
        }
        // SAFETY: the blocks are distinct, and in one valid function.
        if !unwinding.has_targets() && !unsafe { ink_can_extract(Region(blocks.as_ptr(), blocks.len())) } {
            return fail("LLVM cannot extract it");
        }
        taken.extend(inside);
        Ok(())
    }

    /// Adds what LLVM leaves out: `convergent`, the funclet of the call, debug locations, and the edge to `landing`.
    fn finish_outlined(&mut self, outlined: Function<'ir>, landing: Option<Block<'ir>>) -> Result<()> {
        if outlined.instructions().any(|it| ink_call_is_convergent(it)) {
            self.add_attribute(outlined.attributes(), Slot::Function, self.module.attribute("convergent")?)?;
        }
        let mut new_code: Vec<_> = outlined.instructions().collect();
        for call in outlined.call_sites() {
            self.note_placed(call.into(), call.function());
            new_code.extend(call.block().instructions());
        }
        for instruction in new_code {
            if instruction.raw_location().is_null() && !matches!(instruction.opcode(), Opcode::Phi | Opcode::Alloca) {
                // SAFETY: the location is null or belongs to the instruction's function.
                unsafe { LLVMInstructionSetDebugLoc(instruction.raw(), self.no_line(instruction.function())) };
            }
        }
        if let (Some(landing), Some(call)) = (landing, outlined.call_sites().next()) {
            self.remove_attribute(outlined.attributes(), Slot::Function, "nounwind")?;
            self.record(RESHAPED);
            // SAFETY: LLVM has made a plain `call`, and the block is a landing pad with no phis.
            unsafe { ink_unwind_to(self.graveyard(), call.into(), landing) };
        }
        Ok(())
    }
}
