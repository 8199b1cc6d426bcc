//! The target machine of a run that began without one, as making it takes longer than a small module does.

use std::cell::{OnceCell, RefCell};

use inkwell::llvm_sys::target_machine::LLVMTargetMachineRef;

use crate::target::{self, Machine};

#[derive(Default)]
pub(crate) struct LateMachine {
    /// The processor and features. Set only if LLVM's managers have no machine of their own.
    processor: OnceCell<(String, String)>,
    /// Each triple that has a back end, and our machine for it. LLVM's results point into those, so none is dropped.
    known: RefCell<Vec<(String, Option<Machine>)>>,
}

impl LateMachine {
    /// Has a machine for this processor and these features made when one is first needed.
    pub(crate) fn prepare(&self, processor: (String, String)) {
        self.processor.get_or_init(|| processor);
    }

    /// None if there is no back end for `triple`. Null if LLVM's managers have the machine.
    pub(super) fn get(&self, triple: String) -> Option<LLVMTargetMachineRef> {
        let mut known = self.known.borrow_mut();
        if let Some((_, machine)) = known.iter().find(|(seen, _)| *seen == triple) {
            return Some(Machine::raw(machine.as_ref()));
        }
        if target::architecture(&triple).is_none() || !target::has_back_end(&triple) {
            return None;
        }
        let machine = match self.processor.get() {
            Some((cpu, features)) => Some(Machine::new(&triple, cpu, features, 0)?),
            None => None,
        };
        let raw = Machine::raw(machine.as_ref());
        known.push((triple, machine));
        Some(raw)
    }
}
