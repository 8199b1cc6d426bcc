//! Code that computes an expression of scalar evolution.

use inkwell::llvm_sys::debuginfo::LLVMInstructionSetDebugLoc;
use inkwell::llvm_sys::prelude::LLVMMetadataRef;
use rustc_hash::FxHashMap;

use super::builder::Builder;
use super::editor::Editor;
use crate::analysis::{Expansion, ScalarEvolution, Scev};
use crate::changes::Changes;
use crate::edit_error::{Result, refuse};
use crate::ir::{Function, Instruction, Opcode, Value};

/// An expression, what its code goes before, and the debug location of that code.
type Request<'a, 'ir> = (&'a Scev<'ir>, Instruction<'ir>, LLVMMetadataRef);

impl<'ir> Builder<'_, 'ir> {
    /// A value that equals `scev` here, from LLVM's expander. [`ScalarEvolution::can_expand`] tells if there is one.
    ///
    /// The expander hoists what it can out of loops, and adds a counter to a loop that needs one. It uses values that
    /// the function has, and drops their flags where those could make the result poison. A division by 0 divides by 1.
    ///
    /// After any edit the function is verified and analysed anew, so for many use [`Editor::expand_all`].
    pub fn expand(&mut self, scev: &Scev<'ir>) -> Result<Value<'ir>> {
        self.editor.require_editable(self.before)?;
        let request = (scev, self.before, self.location);
        Ok(self.editor.expand_in(self.before.function(), &[request], self.ahead_of_records)?[0])
    }
}

impl<'ir> Editor<'ir> {
    /// [`Builder::expand`] for each expression, just before its instruction. They are all in one function.
    pub fn expand_all(&mut self, requests: &[(Scev<'ir>, Instruction<'ir>)]) -> Result<Vec<Value<'ir>>> {
        let Some((_, first)) = requests.first() else { return Ok(Vec::new()) };
        let mut placed = Vec::new();
        for (scev, at) in requests {
            let Builder { before, location, .. } = self.before(*at)?;
            self.require_usable(*before, first.function())?;
            placed.push((scev, before, location));
        }
        self.expand_in(first.function(), &placed, false)
    }

    fn expand_in(
        &mut self,
        function: Function<'ir>,
        requests: &[Request<'_, 'ir>],
        ahead_of_records: bool,
    ) -> Result<Vec<Value<'ir>>> {
        let mut expansion = Expansion::default();
        for &(scev, at, _) in requests {
            for value in scev.nodes().filter_map(Scev::as_value) {
                self.require_usable(value, function)?;
            }
            if let Err(reason) = expansion.add(self.analyses.function::<ScalarEvolution>(function), scev, at) {
                return refuse(format!("expand `{scev}` before `{at}`"), reason);
            }
        }
        // SAFETY: nothing has been edited since the first was added.
        let (values, new) = unsafe { expansion.run(ahead_of_records) };
        // Only now, or LLVM would drop the expressions. The expander declares intrinsics, and may change old flags.
        self.record(Changes::INSTRUCTIONS | Changes::CALLS);
        self.locate_expanded(function, requests, new);
        Ok(values)
    }

    /// Code that went where it was asked for gets that request's location. Code that was hoisted has no source line.
    fn locate_expanded(&mut self, function: Function<'ir>, requests: &[Request<'_, 'ir>], new: Vec<Instruction<'ir>>) {
        let mut locations: FxHashMap<_, _> = new.into_iter().map(|it| (it, None)).collect();
        for &(_, at, location) in requests {
            for earlier in std::iter::successors(at.previous(), |it| it.previous()) {
                let Some(unset @ None) = locations.get_mut(&earlier) else { break };
                *unset = Some(location);
            }
        }
        for (instruction, location) in locations {
            let location = location.filter(|it| !it.is_null() && instruction.opcode() != Opcode::Phi);
            // SAFETY: the instruction is live, and the location is null or its function's.
            unsafe {
                LLVMInstructionSetDebugLoc(instruction.raw(), location.unwrap_or_else(|| self.no_line(function)))
            };
            self.note_placed(*instruction, function);
        }
    }
}
