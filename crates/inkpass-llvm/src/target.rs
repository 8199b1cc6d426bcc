//! Back ends and target machines.

use std::ptr::null_mut;

use inkwell::llvm_sys::prelude::LLVMModuleRef;
use inkwell::llvm_sys::target_machine::*;
use inkwell::module::Module as OwnedModule;

use crate::ffi::{self, Sink, Str};
use crate::ir::Module;
use crate::messages::{self, Message};
use crate::tuning::{RawTuning, Tuning};

unsafe extern "C" {
    safe fn ink_architecture(triple: Str<'_>) -> Str<'static>;
    safe fn ink_host_triple(to: Sink<'_>);
    safe fn ink_has_target(triple: Str<'_>) -> bool;
    safe fn ink_list_cpus(triple: Str<'_>, to: Sink<'_>);
    safe fn ink_target_machine(triple: Str<'_>, cpu: Str<'_>, features: Str<'_>, level: u32) -> LLVMTargetMachineRef;
    fn ink_emit(
        machine: LLVMTargetMachineRef,
        module: LLVMModuleRef,
        object: bool,
        tuning: &RawTuning<'_>,
        to: Sink<'_>,
    ) -> bool;
    fn ink_disassemble(machine: LLVMTargetMachineRef, code: Str<'_>, to: Sink<'_>) -> bool;
    safe fn ink_set_function_attributes(module: Module<'_>, cpu: Str<'_>, features: Str<'_>);
}

/// LLVM's name for the architecture of `triple`, if it knows it.
pub fn architecture(triple: &str) -> Option<String> {
    Some(ink_architecture(Str::new(triple)).text()).filter(|name| !name.is_empty())
}

/// A triple for each back end that every build has.
pub fn built_in_triples() -> [String; 3] {
    ["nvptx64-nvidia-cuda".to_owned(), "amdgcn-amd-amdhsa".to_owned(), ffi::with_text(|to| ink_host_triple(to)).1]
}

/// Whether this build has a back end for `triple`, which is then registered with LLVM.
pub fn has_back_end(triple: &str) -> bool {
    ink_has_target(Str::new(triple))
}

/// The processors that the back end for `triple` knows.
pub fn cpus(triple: &str) -> Vec<String> {
    ffi::with_text(|to| ink_list_cpus(Str::new(triple), to)).1.lines().map(str::to_owned).collect()
}

/// Gives the functions `"target-cpu"` and `"target-features"` as opt and llc do for `-mcpu` and `-mattr`.
pub fn set_function_attributes(module: &OwnedModule<'_>, cpu: &str, features: &str) {
    Module::view(module, |module| ink_set_function_attributes(module, Str::new(cpu), Str::new(features)));
}

/// A target machine.
pub struct Machine(LLVMTargetMachineRef);

impl Machine {
    /// `None` if this build has no back end for `triple`. `level` is llc's `-O`.
    pub fn new(triple: &str, cpu: &str, features: &str, level: u32) -> Option<Self> {
        let raw = ink_target_machine(Str::new(triple), Str::new(cpu), Str::new(features), level.min(3));
        (!raw.is_null()).then(|| Self(raw))
    }

    pub(crate) fn raw(machine: Option<&Self>) -> LLVMTargetMachineRef {
        machine.map_or(null_mut(), |machine| machine.0)
    }

    /// A line for each instruction of `code`. None if this build has no disassembler for the target.
    pub fn disassemble(&self, code: &[u8]) -> Option<String> {
        // SAFETY: the machine is live.
        let (is_done, text) = ffi::with_text(|to| unsafe { ink_disassemble(self.0, Str::new(code), to) });
        is_done.then_some(text)
    }

    /// Compiles a valid module, which the back end changes as it goes. None if it cannot write that type of file.
    pub fn emit(&self, module: &OwnedModule<'_>, object: bool, tuning: &Tuning) -> (Option<Vec<u8>>, Vec<Message>) {
        messages::collect(module.get_context().raw(), || {
            let mut code = Vec::new();
            // SAFETY: the machine and the module are live.
            let emit = |raw: &RawTuning<'_>| unsafe {
                ink_emit(self.0, module.as_mut_ptr(), object, raw, Sink::new(&mut code))
            };
            tuning.with_raw(emit).then_some(code)
        })
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        // SAFETY: the machine is ours.
        unsafe { LLVMDisposeTargetMachine(self.0) }
    }
}
