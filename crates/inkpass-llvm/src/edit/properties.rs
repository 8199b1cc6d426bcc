//! Setting what is no operand: visibility, calling conventions and operand bundles.

use inkwell::llvm_sys::core::*;

use super::calls::require_bundles;
use super::editor::Editor;
use crate::changes::Changes;
use crate::edit_error::{Result, refuse};
use crate::ir::{Call, Global, Visibility};

unsafe extern "C" {
    fn ink_with_bundles_of<'ir>(call: Call<'ir>, source: Call<'ir>) -> Call<'ir>;
}

impl<'ir> Editor<'ir> {
    /// Sets the visibility of a global. One that is internal or private has only the default.
    pub fn set_visibility(&mut self, global: Global<'ir>, visibility: Visibility) -> Result<()> {
        self.require_module_pass(|| format!("change the visibility of `{}`", global.name()))?;
        self.require_editable(global)?;
        if visibility != Visibility::Default && global.is_local() {
            return refuse(format!("make `{}` {visibility:?}", global.name()), "it is local to the module");
        }
        self.record(Changes::ANNOTATIONS);
        // SAFETY: any global has a visibility.
        unsafe { LLVMSetVisibility(global.raw(), visibility.into()) };
        Ok(())
    }

    /// Sets the calling convention of one call, by LLVM's number. It must be that of whatever the call reaches.
    pub fn set_call_convention(&mut self, call: Call<'ir>, convention: u32) -> Result<()> {
        self.require_editable(call)?;
        if convention > 1023 {
            return refuse(format!("use calling convention {convention}"), "LLVM's end at 1023");
        }
        self.record(Changes::ANNOTATIONS);
        // SAFETY: the value is a call, and the number is in range.
        unsafe { LLVMSetInstructionCallConv(call.raw(), convention) };
        Ok(())
    }

    /// Gives `call` the operand bundles of `source`, in place of its own. `source` is in the same function.
    ///
    /// It returns the call, which is a new one, with the old one erased, if either had any bundle.
    pub fn copy_bundles(&mut self, call: Call<'ir>, source: Call<'ir>) -> Result<Call<'ir>> {
        self.require_editable(call)?;
        self.require_usable(source.into(), call.function())?;
        // SAFETY: the value is a call.
        let is_bare = |it: Call<'ir>| unsafe { LLVMGetNumOperandBundles(it.raw()) } == 0;
        if call == source || (is_bare(call) && is_bare(source)) {
            return Ok(call);
        }
        if source.operands().any(|operand| operand == call.into()) {
            return refuse(format!("copy the bundles of `{source}`"), "it uses the call that would get them");
        }
        require_bundles(call.called_value(), &source.bundles())?;
        self.record(Changes::all());
        // SAFETY: both calls are live and in one function, and the copy has the old call's type.
        let new = unsafe {
            let new = ink_with_bundles_of(call, source);
            self.move_uses(call.into(), new.into());
            new
        };
        self.note_placed(new.into(), new.function());
        self.bury(call.into());
        Ok(new)
    }
}
