//! Moving instructions out of a loop.

use std::ffi::c_void;
use std::ptr::NonNull;

use inkwell::llvm_sys::debuginfo::LLVMInstructionSetDebugLoc;
use rustc_hash::FxHashSet;

use super::editor::Editor;
use crate::analysis::{Loop, Speculation};
use crate::changes::Changes;
use crate::edit_error::{Result, refuse};
use crate::ir::{Block, Instruction, Opcode, Value};

unsafe extern "C" {
    fn ink_hoist<'ir>(
        it: Instruction<'ir>,
        anchor: Instruction<'ir>,
        speculated: bool,
        memory: Option<NonNull<c_void>>,
    );
}

fn require_hoistable<'ir>(from: Loop<'_, 'ir>, instructions: &[Instruction<'ir>]) -> Result<()> {
    let mut earlier = FxHashSet::<Value<'ir>>::default();
    for &instruction in instructions {
        let fail = |reason: &str| refuse(format!("hoist `{instruction}`"), reason);
        if !from.contains(instruction.block()) || earlier.contains(&instruction) {
            return fail("it is not in the loop");
        }
        if instruction.is_terminator() || instruction.is_pad() || instruction.opcode() == Opcode::Phi {
            return fail("phis, exception pads and terminators belong to their block");
        }
        if let Some(operand) = instruction.operands().find(|&it| !from.is_invariant(it) && !earlier.contains(&it)) {
            return fail(&format!("it uses `{operand:?}`, which is still in the loop"));
        }
        earlier.insert(instruction.into());
    }
    Ok(())
}

impl<'ir> Editor<'ir> {
    /// Moves `instructions`, in this order, from the loop of `header` to the end of its preheader.
    ///
    /// Each may use only what is outside the loop or earlier in the list. Whether the program still does the same is for
    /// the pass to know: see [`Speculation`] and [`AliasAnalysis`](crate::analysis::AliasAnalysis).
    ///
    /// An instruction that might not have run loses the metadata and attributes, such as `!noundef`, that held only
    /// where it was. Each gets line 0, so that a debugger does not step into the loop and out again.
    pub fn hoist(&mut self, header: Block<'ir>, instructions: &[Instruction<'ir>]) -> Result<()> {
        self.require_editable(header)?;
        instructions.iter().try_for_each(|&instruction| self.require_live(instruction))?;
        let (function, action) = (header.function(), || format!("hoist out of `{header:?}`"));
        let Some(from) = self.analyses.loop_with_header(header) else {
            return refuse(action(), "it is not the header of a loop");
        };
        let Some(anchor) = from.preheader().and_then(Block::terminator) else {
            return refuse(action(), "the loop has no preheader");
        };
        require_hoistable(from, instructions)?;
        if instructions.is_empty() {
            return Ok(());
        }
        let speculation = self.analyses.function::<Speculation>(function);
        let speculated = Vec::from_iter(instructions.iter().map(|&it| !speculation.is_guaranteed_to_execute(it, from)));
        // The verifier has rules about where a call may be, and a write changes what MemorySSA says of others.
        let is_plain = instructions.iter().all(|it| it.as_call().is_none() && !it.has_side_effects())
            && self.analyses.llvm.manager_for_valid(function).is_some();
        let memory = self.analyses.llvm.held.memory().filter(|_| is_plain);
        self.record(if is_plain { Changes::HOISTING } else { Changes::INSTRUCTIONS | Changes::CALLS });
        for (&instruction, is_speculated) in instructions.iter().zip(speculated) {
            self.note_placed(instruction.into(), function);
            // SAFETY: both are live and in one function. MemorySSA is that function's, and was renewed above.
            unsafe {
                ink_hoist(instruction, anchor, is_speculated, memory);
                if !instruction.raw_location().is_null() {
                    LLVMInstructionSetDebugLoc(instruction.raw(), self.no_line(function));
                }
            }
        }
        Ok(())
    }
}
