//! What a device says of each symbol.

use inkpass_llvm::ir::{Function, Global, Module, Slot};

use super::code::SymbolId;
use crate::device::{Builtin, Device, Launches, Space};
use crate::value::digest;

/// The size of a variable in shared memory whose declaration gives none.
pub(crate) const DYNAMIC_SHARED_SIZE: u64 = 1 << 14;

#[derive(Debug)]
pub(crate) enum OnDevice {
    Builtin(Builtin),
    SharedVariable,
    Function(Box<Launched>),
}

#[derive(Debug)]
pub(crate) struct Launched {
    pub(crate) launches: Launches,
    pub(crate) twin: Option<SymbolId>,
    pub(crate) parameters: Vec<Passed>,
}

/// What a host passes for a kernel's parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Passed {
    Value,
    /// A pointer to what no other pointer leads to.
    Apart,
    /// A buffer in shared memory, as a pointer or as an offset.
    Shared,
}

impl OnDevice {
    pub(super) fn of<'ir>(device: &dyn Device, module: Module<'ir>, global: Global<'ir>) -> Option<Self> {
        if global.is_declaration()
            && let Some(builtin) = device.builtin(global)
        {
            return Some(Self::Builtin(builtin));
        }
        match global.as_function() {
            Some(_) if global.is_declaration() => None,
            Some(function) => Some(Self::Function(Box::new(Launched::of(device, module, function)))),
            None => (device.space(global.ty().address_space()?) == Space::Shared).then_some(Self::SharedVariable),
        }
    }
}

impl Launched {
    fn of<'ir>(device: &dyn Device, module: Module<'ir>, function: Function<'ir>) -> Self {
        let (launches, mut parameters) = (device.launches(module, function), Vec::new());
        for (index, parameter) in function.parameters().enumerate() {
            parameters.push(match parameter.ty().address_space().map(|it| device.space(it)) {
                None if launches.shared_offsets.contains(&index) => Passed::Shared,
                Some(Space::Shared) => Passed::Shared,
                Some(Space::Constant) => Passed::Apart,
                _ if function.attributes().has(Slot::Parameter(index), "byref") => Passed::Apart,
                _ => Passed::Value,
            });
        }
        Self { twin: launches.twin.as_ref().map(digest), launches, parameters }
    }
}
