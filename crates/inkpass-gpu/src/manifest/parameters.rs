//! What the host passes for each of a kernel's parameters.

use inkpass::ir::{Function, Metadata, Module, Opcode, Slot, SourceParameter, TypeKind, Value};

use super::format::{ImageAccess, Parameter, ParameterKind};
use crate::global_offset::OFFSET_PARAMETER;

/// `buffer_alignment` knows the parameters that are offsets into shared memory.
pub(super) fn of_kernel<'ir>(
    module: Module<'ir>,
    kernel: Function<'ir>,
    buffer_alignment: impl Fn(usize) -> Option<u64>,
) -> Vec<Parameter> {
    let [names, types, base_types, accesses] =
        ["name", "type", "base_type", "access_qual"].map(|list| argument_list(kernel, &format!("kernel_arg_{list}")));
    let mut all = Vec::new();
    for (index, value) in kernel.parameters().enumerate() {
        let mut parameter = by_type(module, kernel, index, value);
        let base_type = base_types.get(index).map_or("", String::as_str);
        parameter.kind = match (buffer_alignment(index), parameter.kind) {
            (Some(buffer_alignment), _) => ParameterKind::SharedOffset { buffer_alignment },
            _ if kernel.attributes().get(Slot::Parameter(index), OFFSET_PARAMETER).is_some() => {
                ParameterKind::GlobalOffset
            }
            (None, ParameterKind::Pointer { address_space }) if base_type == "sampler_t" => {
                ParameterKind::Sampler { address_space }
            }
            (None, ParameterKind::Pointer { address_space }) if is_image(base_type) => {
                let access = match accesses.get(index).map(String::as_str) {
                    Some("write_only") => ImageAccess::WriteOnly,
                    Some("read_write") => ImageAccess::ReadWrite,
                    _ => ImageAccess::ReadOnly,
                };
                ParameterKind::Image { address_space, access }
            }
            (None, kind) => kind,
        };
        let (name, ty) = described(value).map(|it| (it.name, it.ty)).unzip();
        parameter.name = names.get(index).cloned().or(name).filter(|name| !name.is_empty());
        parameter.source_type = types.get(index).cloned().or(ty);
        all.push(parameter);
    }
    all
}

/// A twin takes what its kernel does, which is `own`, and the offset.
pub(super) fn of_twin<'ir>(module: Module<'ir>, twin: Function<'ir>, own: &[Parameter]) -> Vec<Parameter> {
    let mut all = own.to_vec();
    if let Some(offset) = twin.parameters().nth(own.len()) {
        all.push(Parameter { kind: ParameterKind::GlobalOffset, ..by_type(module, twin, own.len(), offset) });
    }
    all
}

fn is_image(base_type: &str) -> bool {
    ["image1d_", "image2d_", "image3d_"].iter().any(|start| base_type.starts_with(start)) && base_type.ends_with("_t")
}

/// One of OpenCL's lists of strings, if it has an entry for each parameter.
fn argument_list(kernel: Function<'_>, kind: &str) -> Vec<String> {
    let mut entries = Vec::new();
    for entry in kernel.metadata(kind).into_iter().flat_map(|list| list.operands()) {
        if let Metadata::String(text) = entry {
            entries.push(String::from_utf8_lossy(text).into_owned());
        }
    }
    if entries.len() == kernel.parameters().len() { entries } else { Vec::new() }
}

/// Debug information describes a parameter itself, the address that an offset became, or its copy in the frame.
fn described(parameter: Value<'_>) -> Option<SourceParameter> {
    let addresses =
        parameter.users().filter(|it| it.opcode() == Opcode::GetElementPtr && it.operand(1) == Some(parameter));
    let mut candidates: Vec<_> = [parameter].into_iter().chain(addresses.map(Value::from)).collect();
    for value in candidates.clone() {
        let stores = value.users().filter(|it| it.opcode() == Opcode::Store && it.operand(0) == Some(value));
        let places = stores.filter_map(|store| store.operand(1)).flat_map(|place| [place, place.strip_casts()]);
        candidates.extend(
            places.filter(|place| place.strip_casts().as_instruction().is_some_and(|it| it.opcode() == Opcode::Alloca)),
        );
    }
    candidates.into_iter().find_map(Value::source_parameter)
}

/// All that the IR's types and attributes say.
fn by_type<'ir>(module: Module<'ir>, kernel: Function<'ir>, index: usize, value: Value<'ir>) -> Parameter {
    let attribute = |name| kernel.attributes().get(Slot::Parameter(index), name);
    let pointee = attribute("byval").or(attribute("byref")).and_then(|it| it.as_type());
    let ty = pointee.unwrap_or(value.ty());
    let is_aggregate = pointee.is_some() || matches!(ty.kind(), TypeKind::Struct | TypeKind::Array);
    let kind = match ty.address_space() {
        _ if is_aggregate => ParameterKind::Aggregate,
        Some(address_space) => ParameterKind::Pointer { address_space },
        None => ParameterKind::Value,
    };
    // On a plain pointer, `align` speaks of what it points to.
    let stated = pointee.and(attribute("align")).and_then(|it| it.as_int());
    Parameter {
        kind,
        size: module.size_of(ty).unwrap_or(0),
        alignment: stated.or(module.alignment_of(ty).map(u64::from)).unwrap_or(1),
        name: None,
        source_type: None,
    }
}
