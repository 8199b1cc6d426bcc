//! `gpu-printf`: OpenCL's and SPIR-V's `printf` become the driver's.
//!
//! CUDA's is `vprintf`, which takes its arguments in a structure and knows no vectors. For AMD, LLVM's own pass does
//! the work, once the call is one of plain `printf`.

mod format;

use inkpass::edit::{Builder, Variable};
use inkpass::ir::{Call, Function, Linkage, Metadata, Module, Opcode, TypeKind, Value};
use inkpass::{Diagnostic, Error, ModuleCx, Result};
use rustc_hash::FxHashSet;

use self::format::Conversion;
use crate::address_spaces::{CONSTANT, GLOBAL};
use crate::builtins::signature::base_name;
use crate::gpu::Vendor;

/// CUDA prints the format itself in place of any further ones.
const MOST_ARGUMENTS: usize = 32;

fn is_printf(function: Function<'_>) -> bool {
    let name = function.name_bytes();
    function.is_declaration() && (name == b"printf" || base_name(&name) == Some("__spirv_ocl_printf"))
}

pub(crate) fn calls_printf(module: Module<'_>) -> bool {
    module.functions().any(|it| is_printf(it) && it.is_used())
}

pub(super) fn run(m: &mut ModuleCx<'_>, vendor: Vendor) -> Result<()> {
    let module = m.module();
    refuse_clashing_formats(module)?;
    for function in module.functions().filter(|&it| is_printf(it)) {
        for call in function.call_sites().rev() {
            let arguments: Vec<_> = call.arguments().collect();
            let Some((&format, values)) = arguments.split_first() else { continue };
            let result = match vendor {
                Vendor::Nvidia => to_vprintf(m, call, format, values)?,
                Vendor::Amd if function.name() == "printf" => continue,
                Vendor::Amd => to_plain(&mut m.edit().before(call)?, format, values)?,
            };
            m.edit().replace(call, result)?;
        }
    }
    Ok(())
}

/// AMD's front ends number each file's formats from 1, and the runtime goes by the number.
fn refuse_clashing_formats(module: Module<'_>) -> Result<()> {
    let (mut formats, mut numbers) = (FxHashSet::default(), FxHashSet::default());
    for entry in module.named_metadata("llvm.printf.fmts").into_iter().flatten().flat_map(|node| node.operands()) {
        // HIP's all have the number 0, and go by a hash.
        if let Metadata::String(format) = entry
            && !format.starts_with(b"0:")
            && formats.insert(format)
            && !numbers.insert(format.split(|&byte| byte == b':').next())
        {
            let message = format!(
                "two of the linked modules number their `printf` formats alike, as in `{}`",
                format.escape_ascii()
            );
            return Err(Error::new(message).help("call `printf` from one source file only, or compile them as one"));
        }
    }
    Ok(())
}

fn to_plain<'ir>(at: &mut Builder<'_, 'ir>, format: Value<'ir>, values: &[Value<'ir>]) -> Result<Value<'ir>> {
    let module = at.module();
    let usual = module.int_type(32).variadic_function(&[module.pointer_type(CONSTANT)]);
    let signature = module.function("printf").map_or(usual, Function::signature);
    let printf = at.edit().declare("printf", signature)?;
    let format = at.cast(
        Opcode::AddrSpaceCast,
        format.strip_casts(),
        signature.members().first().copied().unwrap_or(format.ty()),
    )?;
    Ok(at.call(printf, &[&[format], values].concat())?.into())
}

fn to_vprintf<'ir>(
    m: &mut ModuleCx<'ir>,
    call: Call<'ir>,
    mut format: Value<'ir>,
    values: &[Value<'ir>],
) -> Result<Value<'ir>> {
    let module = m.module();
    let (word, pointer) = (module.int_type(32), module.pointer_type(0));
    let mut conversions = Vec::new();
    if let Some(text) = format.constant_string() {
        let rewritten;
        (rewritten, conversions) = format::for_cuda(&text);
        if rewritten != text {
            let mut variable = Variable::defined(module.c_string(rewritten));
            (variable.linkage, variable.is_constant, variable.address_space) = (Linkage::Private, true, GLOBAL);
            // Left unnamed: looking for a free name at each call would take quadratic time.
            format = m.edit().add_variable("", &variable)?.into();
        }
    }
    let mut at = m.edit().before(call)?;
    let mut fields = Vec::new();
    for (index, &value) in values.iter().enumerate() {
        let conversion = conversions.get(index).copied().unwrap_or_default();
        if value.ty().kind() != TypeKind::Vector {
            fields.push(promote(&mut at, value, conversion)?);
        }
        for lane in 0..value.ty().length().unwrap_or(0).min(conversion.lanes.into()) {
            let element = at.extract_element(value, word.int(lane as i64)?)?;
            fields.push(promote(&mut at, element, conversion)?);
        }
    }
    if fields.len() > MOST_ARGUMENTS {
        let message =
            format!("this `printf` has {} values, and CUDA prints only the first {MOST_ARGUMENTS}", fields.len());
        m.report(Diagnostic::warning(message).at(call));
    }
    let types: Vec<_> = fields.iter().map(|field| field.ty()).collect();
    let record = module.struct_type(&types)?;
    let buffer =
        if fields.is_empty() { pointer.zero()? } else { m.edit().at_entry(call.function())?.alloca(record)? };
    let mut at = m.edit().before(call)?;
    for (index, field) in fields.into_iter().enumerate() {
        let place = at.gep_in_bounds(record, buffer, &[word.zero()?, word.int(index as i64)?])?;
        at.store(field, place)?;
    }
    let vprintf = at.edit().declare("vprintf", word.function(&[pointer, pointer]))?;
    let format = at.cast(Opcode::AddrSpaceCast, format.strip_casts(), pointer)?;
    let count = at.call(vprintf, &[format, buffer])?;
    // CUDA's gives the number of arguments, or less than 0. OpenCL's gives 0 or -1.
    Ok(at.binary(Opcode::AShr, count.into(), word.int(31)?)?)
}

/// C's promotions, which a vector's elements have not had.
fn promote<'ir>(at: &mut Builder<'_, 'ir>, mut value: Value<'ir>, conversion: Conversion) -> Result<Value<'ir>> {
    let module = at.module();
    if conversion.is_byte && value.ty().int_bits() > Some(8) {
        value = at.cast(Opcode::Trunc, value, module.int_type(8))?;
    }
    let extension = if conversion.is_signed { Opcode::SExt } else { Opcode::ZExt };
    Ok(match value.ty().kind() {
        TypeKind::Float => at.cast(Opcode::FPExt, value, module.f64_type())?,
        TypeKind::Integer if value.ty().int_bits() < Some(32) => at.cast(extension, value, module.int_type(32))?,
        TypeKind::Pointer => at.cast(Opcode::AddrSpaceCast, value, module.pointer_type(0))?,
        _ => value,
    })
}
