//! Letting one instruction stand for another.

use crate::changes::Changes;
use crate::edit::editor::Editor;
use crate::edit_error::{Result, refuse};
use crate::ir::{Call, Instruction, Opcode, Value};

unsafe extern "C" {
    fn ink_attributes_intersect<'ir>(a: Call<'ir>, b: Call<'ir>) -> bool;
    fn ink_merge_annotations<'ir>(kept: Instruction<'ir>, other: Instruction<'ir>);
}

fn require_alike<'ir>(kept: Instruction<'ir>, other: Instruction<'ir>) -> Result<()> {
    let fail = |reason| refuse(format!("let `{kept}` stand for `{other}`"), reason);
    if matches!((kept.opcode(), other.opcode()), (Opcode::Load, Opcode::Store) | (Opcode::Store, Opcode::Load)) {
        return Ok(());
    }
    let has_same_types = kept.ty() == other.ty() && kept.operands().map(Value::ty).eq(other.operands().map(Value::ty));
    if kept.opcode() != other.opcode() || !has_same_types {
        return fail("they differ in their opcode or their types");
    }
    match (kept.as_call(), other.as_call()) {
        // SAFETY: both are calls, with operands of the same types.
        (Some(a), Some(b)) if !unsafe { ink_attributes_intersect(a, b) } => {
            fail("they differ in an attribute that cannot be dropped")
        }
        (None, _) if kept.is_terminator() => fail("they end their blocks"),
        _ => Ok(()),
    }
}

impl<'ir> Editor<'ir> {
    /// Leaves the first of each pair only the flags, metadata and call attributes that hold for the second too, so that
    /// it can stand for both, at the place of either. Its alignment and debug location stay.
    ///
    /// The two have the same opcode and types, or are a load and a store. All are in one function, which is verified.
    pub fn merge_annotations(&mut self, pairs: &[(Instruction<'ir>, Instruction<'ir>)]) -> Result<()> {
        let Some(&(first, _)) = pairs.first() else { return Ok(()) };
        self.require_editable(first)?;
        self.require_valid(first.function())?;
        for &(kept, other) in pairs {
            self.require_usable(*kept, first.function())?;
            self.require_usable(*other, first.function())?;
            require_alike(kept, other)?;
        }
        self.record(Changes::INSTRUCTIONS | Changes::ANNOTATIONS | Changes::METADATA);
        for &(kept, other) in pairs.iter().filter(|(kept, other)| kept != other) {
            // SAFETY: the two are alike, and the verifier has seen their metadata.
            unsafe { ink_merge_annotations(kept, other) };
        }
        Ok(())
    }
}
