//! Makes the clones, with all that belongs to their headers.

use inkpass::edit::{CloneRequest, Clones, DebugType, Editor, NewParameter, UsedList};
use inkpass::ir::{Access, Attributed, Function, Global, Metadata, Module, Slot};
use inkpass::{Error, Result};

use super::lineage::TWIN_SUFFIX;
use super::reads::offset_type;
use crate::symbols;
use crate::target::{Passing, Target};

const VARIABLE: &str = "__global_offset";

pub(super) fn make<'ir>(
    editor: &mut Editor<'ir>,
    target: &dyn Target,
    readers: &[Function<'ir>],
    takes_kernels_names: bool,
) -> Result<Clones<'ir>> {
    let module = editor.module();
    let spaces = target.address_spaces();
    let passing = if target.passing() == Passing::ByValue { "byval" } else { "byref" };
    let for_helper = [offset_parameter(module, target, spaces.private)];
    let for_kernel = [offset_parameter(module, target, spaces.kernel_argument)
        .attribute(module.type_attribute(passing, offset_type(module)?)?)];
    let requests: Vec<_> = (readers.iter().zip(choose_names(editor, target, readers, takes_kernels_names)?))
        .map(|(&reader, name)| {
            CloneRequest::new(reader, name, if target.is_kernel(reader) { &for_kernel } else { &for_helper })
        })
        .collect();
    let clones = editor.clone_functions(&requests)?;
    for &(_, clone) in clones.pairs() {
        admit_reading_the_offset(editor, clone.attributes())?;
    }
    extend_argument_lists(editor, &clones)?;
    let twin_of = |global: Global<'ir>| clones.of(global.as_function().filter(|&it| target.is_kernel(it))?);
    for list in [UsedList::Linker, UsedList::Compiler] {
        let twins: Vec<_> = list.members(module).into_iter().filter_map(twin_of).map(|twin| *twin).collect();
        editor.mark_used(list, &twins)?;
    }
    for annotation in module.named_metadata("nvvm.annotations").unwrap_or_default() {
        let mut operands = annotation.operands();
        if let Some(Metadata::Value(subject)) = operands.next()
            && let Some(twin) = subject.as_global().and_then(twin_of)
        {
            editor.add_named_metadata(
                "nvvm.annotations",
                module.node([Metadata::Value(twin.into())].into_iter().chain(operands))?,
            )?;
        }
    }
    Ok(clones)
}

fn offset_parameter<'ir>(module: Module<'ir>, target: &dyn Target, address_space: u32) -> NewParameter<'ir> {
    let words = DebugType::Array(Box::new(DebugType::Unsigned("unsigned int".to_owned(), 32)), 3);
    let pointer = DebugType::Pointer(Box::new(words), target.dwarf_address_space(address_space));
    NewParameter::new(module.pointer_type(address_space)).debug_variable(VARIABLE, pointer)
}

/// The runtime looks a twin up by name, so a kernel's must be free. A helper's clone can take any.
fn choose_names<'ir>(
    editor: &mut Editor<'ir>,
    target: &dyn Target,
    readers: &[Function<'ir>],
    takes_kernels_names: bool,
) -> Result<Vec<Vec<u8>>> {
    let module = editor.module();
    let mut names = Vec::with_capacity(readers.len());
    let mut unnamed = 0;
    for &reader in readers {
        let mut wanted = reader.name_bytes();
        if wanted.is_empty() {
            unnamed += 1;
            wanted = format!("unnamed.{unnamed}").into_bytes();
        }
        if takes_kernels_names && target.is_kernel(reader) {
            editor.rename(reader, module.free_name([&wanted[..], b".at_zero"].concat()))?;
            names.push(module.free_name(wanted));
            continue;
        }
        wanted.extend(TWIN_SUFFIX.as_bytes());
        if let Some(taken) = module.global(&wanted).filter(|_| target.is_kernel(reader)) {
            return Err(Error::new(format!(
                "kernel `{}` cannot have its twin: the name `{}` is taken",
                reader.name(),
                taken.name()
            ))
            .at(reader)
            .help("rename one of the two; the runtime would launch whatever has that name"));
        }
        // Other names differ before the suffix, and a number goes after it, so two clones never meet.
        names.push(symbols::free_name(module, wanted));
    }
    Ok(names)
}

/// A clone, and a call of one, read memory that they did not. Left as they were, `-O2` would delete the offset.
pub(super) fn admit_reading_the_offset<'ir>(editor: &mut Editor<'ir>, holder: Attributed<'ir>) -> Result<()> {
    if let Some(memory) = holder.memory().filter(|memory| !memory.arguments().contains(Access::READ)) {
        editor.add_attribute(
            holder,
            Slot::Function,
            editor.module().memory_attribute(memory.allow_arguments(Access::READ))?,
        )?;
    }
    Ok(editor.remove_attribute(holder, Slot::Function, "speculatable")?)
}

/// OpenCL describes parameters in lists that have one entry for each.
fn extend_argument_lists<'ir>(editor: &mut Editor<'ir>, clones: &Clones<'ir>) -> Result<()> {
    let module = editor.module();
    let entries = [
        ("kernel_arg_addr_space", Metadata::Value(module.int_type(32).zero()?)),
        ("kernel_arg_access_qual", Metadata::String(b"none")),
        ("kernel_arg_type", Metadata::String(b"uint[3]")),
        ("kernel_arg_base_type", Metadata::String(b"uint[3]")),
        ("kernel_arg_type_qual", Metadata::String(b"")),
        ("kernel_arg_name", Metadata::String(VARIABLE.as_bytes())),
    ];
    for &(_, clone) in clones.pairs() {
        for (kind, entry) in entries {
            if let Some(list) = clone.metadata(kind) {
                editor.set_metadata(clone, kind, Some(module.node(list.operands().chain([entry]))?))?;
            }
        }
    }
    Ok(())
}
