//! `lower-fpbuiltin`: Intel's floating-point intrinsics become plain LLVM.

use inkpass::ir::{Call, Function, Metadata, Opcode, TypeKind, Value};
use inkpass::{Diagnostic, Error, ModuleCx, ModulePass, Result};

use crate::Targets;

const PREFIX: &str = "llvm.fpbuiltin.";
const MAX_ERROR: &str = "fpbuiltin-max-error";

/// Replaces `llvm.fpbuiltin.{fadd,fsub,fmul,fdiv,frem,sqrt}.*` with the plain instruction or `llvm.sqrt`.
///
/// Intel's compiler emits these to carry an allowed error, and stock LLVM cannot compile them.
pub(crate) struct LowerFpBuiltin {
    pub(crate) targets: Targets,
}

#[derive(Clone, Copy)]
enum Plain {
    Binary(Opcode),
    SquareRoot,
}

impl Plain {
    /// What the builtin stands for, given its name without the prefix.
    fn named(name: &str) -> Option<Self> {
        Some(match name.split('.').next()? {
            "fadd" => Self::Binary(Opcode::FAdd),
            "fsub" => Self::Binary(Opcode::FSub),
            "fmul" => Self::Binary(Opcode::FMul),
            "fdiv" => Self::Binary(Opcode::FDiv),
            "frem" => Self::Binary(Opcode::FRem),
            "sqrt" => Self::SquareRoot,
            _ => return None,
        })
    }
}

impl ModulePass for LowerFpBuiltin {
    fn run(&self, m: &mut ModuleCx<'_>) -> Result<()> {
        if self.targets.for_module(m).is_none() {
            return Ok(());
        }
        for builtin in m.module().functions().filter(|function| function.is_declaration()) {
            let name = builtin.name();
            let Some(operation) = name.strip_prefix(PREFIX) else { continue };
            let Some(plain) = Plain::named(operation) else {
                warn_of_unknown(m, builtin);
                continue;
            };
            for call in builtin.call_sites() {
                lower(m, builtin, call, plain)?;
            }
            if !builtin.is_used() {
                m.edit().erase_global(*builtin)?;
            }
        }
        Ok(())
    }

    fn is_required(&self) -> bool {
        true
    }

    fn changes_behaviour(&self) -> bool {
        true
    }
}

fn warn_of_unknown<'ir>(m: &ModuleCx<'ir>, builtin: Function<'ir>) {
    let Some(call) = builtin.call_sites().next() else { return };
    let warning = Diagnostic::warning(format!("`{}` stays, and stock LLVM cannot compile it", builtin.name()));
    m.report(warning.at(call).help("only fadd, fsub, fmul, fdiv, frem and sqrt have a plain form"));
}

fn lower<'ir>(m: &mut ModuleCx<'ir>, builtin: Function<'ir>, call: Call<'ir>, plain: Plain) -> Result<()> {
    let (ty, arguments) = (call.ty(), Vec::from_iter(call.arguments()));
    let is_real = ty.scalar().kind() == TypeKind::Float && arguments.iter().all(|argument| argument.ty() == ty);
    let result: Value<'ir> = match (plain, arguments.as_slice()) {
        (Plain::Binary(opcode), &[left, right]) if is_real => m.edit().before(call)?.binary(opcode, left, right)?,
        (Plain::SquareRoot, [_]) if is_real => m.edit().before(call)?.intrinsic("llvm.sqrt", ty, &arguments)?.into(),
        _ => {
            let operands = if matches!(plain, Plain::SquareRoot) { "one operand" } else { "two operands" };
            return Err(Error::new(format!("`{}` is declared as `{}`", builtin.name(), call.signature()))
                .at(call)
                .help(format!("it takes {operands} of the floating-point type that it returns")));
        }
    };
    // An operation on constants has folded.
    if let Some(instruction) = result.as_instruction() {
        let module = m.module();
        let accuracy = match allowed_error(m, builtin, call) {
            Some(ulps) => Some(module.node([Metadata::Value(module.f32_type().float(ulps.into())?)])?),
            None => call.metadata("fpmath"),
        };
        m.edit().set_flags(instruction, call.flags())?;
        m.edit().set_metadata(instruction, "fpmath", accuracy)?;
    }
    m.edit().replace(call, result)?;
    m.count("calls lowered", 1);
    Ok(())
}

/// The error that the call allows, in units in the last place. None asks for correct rounding, which suits any limit.
fn allowed_error<'ir>(m: &ModuleCx<'ir>, builtin: Function<'ir>, call: Call<'ir>) -> Option<f32> {
    let text = call.attributes().string(MAX_ERROR).or_else(|| builtin.attributes().string(MAX_ERROR))?;
    let ulps = text.trim().parse::<f32>().ok().filter(|ulps| ulps.is_finite() && *ulps >= 0.0);
    if ulps.is_none() {
        let message = format!("`\"{MAX_ERROR}\"=\"{text}\"` is ignored on this call of `{}`", builtin.name());
        m.report(Diagnostic::warning(message).at(call).help("give units in the last place, such as \"2.5\""));
    }
    // `!fpmath` must be positive.
    ulps.filter(|&ulps| ulps > 0.0)
}
