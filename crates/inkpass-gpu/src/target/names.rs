//! The part of a built-in target that a target file may override.

use indexmap::IndexMap;
use inkpass::Result;
use inkpass::edit::Builder;
use inkpass::ir::{Instruction, Memory, Slot, Type, Value};

use super::{AddressSpaces, Axis};

pub(super) const PTX_KERNEL: u32 = 71;
pub(super) const SPIR_KERNEL: u32 = 76;
pub(super) const AMDGPU_KERNEL: u32 = 91;

/// Stands for `x`, `y` or `z` in the name of an intrinsic.
pub(super) const AXIS: &str = "{axis}";

pub(super) struct Names {
    /// Whole triples, or prefixes that end in `*`.
    pub(super) triples: Vec<String>,
    pub(super) kernel_conventions: Vec<u32>,
    pub(super) address_spaces: AddressSpaces,
    /// By their keys in a target file.
    pub(super) intrinsics: IndexMap<&'static str, String>,
}

impl Names {
    pub(super) fn new(
        triples: &[&str],
        kernel: u32,
        address_spaces: AddressSpaces,
        intrinsics: &[(&'static str, &str)],
    ) -> Self {
        Self {
            triples: triples.iter().map(|&triple| triple.to_owned()).collect(),
            kernel_conventions: vec![kernel, SPIR_KERNEL],
            address_spaces,
            intrinsics: intrinsics.iter().map(|&(key, name)| (key, name.to_owned())).collect(),
        }
    }

    pub(super) fn handles(&self, triple: &str) -> bool {
        self.triples
            .iter()
            .any(|pattern| pattern.strip_suffix('*').map_or(pattern == triple, |start| triple.starts_with(start)))
    }

    /// Whether a target file has left the hardware as `built_in` has it.
    pub(super) fn has_hardware_of(&self, built_in: &Self) -> bool {
        self.intrinsics == built_in.intrinsics && self.address_spaces == built_in.address_spaces
    }

    pub(super) fn intrinsic(&self, key: &str, axis: Axis) -> String {
        self.intrinsics.get(key).map(|name| name.replace(AXIS, axis.name())).unwrap_or_default()
    }

    /// The key and axis of the per-axis intrinsic that `instruction` calls.
    pub(super) fn identify(&self, instruction: Instruction<'_>) -> Option<(&'static str, Axis)> {
        let name = instruction.as_call()?.callee()?.name();
        self.intrinsics.iter().find_map(|(&key, pattern)| {
            let (start, end) = pattern.split_once(AXIS)?;
            let middle = name.strip_prefix(start)?.strip_suffix(end)?;
            Some((key, Axis::ALL.into_iter().find(|axis| axis.name() == middle)?))
        })
    }

    /// Calls an intrinsic that only reads a register.
    pub(super) fn read<'ir>(
        &self,
        at: &mut Builder<'_, 'ir>,
        key: &str,
        axis: Axis,
        result: Type<'ir>,
    ) -> Result<Value<'ir>> {
        let callee = at.edit().declare_vendor_intrinsic(&self.intrinsic(key, axis), result.function(&[]))?;
        // A vendor's intrinsic is unknown to this LLVM, which therefore gives it no attributes.
        if callee.attributes().memory().is_none() && callee.is_declaration() {
            let memory = at.module().memory_attribute(Memory::NONE)?;
            for attribute in [memory, at.module().attribute("nounwind")?, at.module().attribute("willreturn")?] {
                at.edit().add_attribute(callee.attributes(), Slot::Function, attribute)?;
            }
        }
        Ok(at.call(callee, &[])?.into())
    }

    /// Calls an intrinsic that synchronizes.
    pub(super) fn synchronize<'ir>(
        &self,
        at: &mut Builder<'_, 'ir>,
        key: &str,
        arguments: &[Value<'ir>],
    ) -> Result<()> {
        let parameters: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
        let signature = at.module().void_type().function(&parameters);
        let callee = at.edit().declare_vendor_intrinsic(&self.intrinsic(key, Axis::X), signature)?;
        at.call(callee, arguments)?;
        if callee.is_declaration() && callee.attributes().all(Slot::Function).len() == 0 {
            for attribute in [at.module().attribute("convergent")?, at.module().attribute("nounwind")?] {
                at.edit().add_attribute(callee.attributes(), Slot::Function, attribute)?;
            }
        }
        Ok(())
    }
}
