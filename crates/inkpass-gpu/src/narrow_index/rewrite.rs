//! Carrying out a plan.

use inkpass::analysis::Ranges;
use inkpass::ir::{Flags, Instruction, Opcode, Type, Value};
use inkpass::{Error, FunctionCx, Result};
use rustc_hash::FxHashMap;

use super::operation::{Operation, Sign, as_extension, is_truncation};
use super::plan::{Plan, Step};

struct Rewriter<'a, 'ir> {
    f: &'a mut FunctionCx<'ir>,
    i32: Type<'ir>,
    /// The low 32 bits of each step and of each of their inputs.
    narrow: FxHashMap<Value<'ir>, Value<'ir>>,
    /// Extensions to i64, old and new, that may be left with no use.
    extensions: Vec<Instruction<'ir>>,
}

/// Replaces each step of `plan` with its i32 form.
pub(super) fn apply<'ir>(f: &mut FunctionCx<'ir>, plan: &Plan<'ir>) -> Result<()> {
    let i32 = f.module().int_type(32);
    let mut rewriter = Rewriter { f, i32, narrow: FxHashMap::default(), extensions: vec![] };
    let steps = || plan.steps.iter().map(|(&old, &step)| (old, step));
    let phis = || steps().filter(|(_, step)| step.operation == Operation::Phi).map(|(old, _)| old);

    steps().try_for_each(|(old, step)| rewriter.build(old, step))?;
    phis().try_for_each(|old| rewriter.fill_phi(old))?;
    // Asking again has LLVM drop the ranges that it cached, which it would search for each replaced value.
    rewriter.f.analysis::<Ranges>();
    steps().try_for_each(|(old, step)| rewriter.redirect_users(old, step))?;

    // What is left of the old operations uses only itself. Cutting its cycles lets users go first, so that
    // the debug records of a result that did not fit are restated in terms of its operands.
    for old in phis() {
        (0..old.operands().len()).try_for_each(|index| rewriter.f.edit().set_operand(old, index, old.ty().poison()))?;
    }
    steps().rev().try_for_each(|(old, _)| rewriter.f.edit().erase(old))?;
    for extension in rewriter.extensions.into_iter().filter(|extension| !extension.is_used()) {
        rewriter.f.edit().erase(extension)?;
    }
    Ok(())
}

impl<'ir> Rewriter<'_, 'ir> {
    /// The low 32 bits of `wide`. A cast goes next to the definition, where it serves every user.
    fn low_bits(&mut self, wide: Value<'ir>) -> Result<Value<'ir>> {
        if let Some(&narrow) = self.narrow.get(&wide) {
            return Ok(narrow);
        }
        let function = self.f.function();
        let mut builder = match wide.as_instruction() {
            Some(definition) => self.f.edit().after(definition)?,
            None => self.f.edit().at_entry(function)?,
        };
        let extension = as_extension(wide);
        let (opcode, source) = extension.unwrap_or((Opcode::Trunc, wide));
        let narrow = builder.cast(opcode, source, self.i32)?;
        self.extensions.extend(extension.and(wide.as_instruction()));
        if narrow != source {
            self.name_after(narrow, wide, ".i32")?;
        }
        self.narrow.insert(wide, narrow);
        Ok(narrow)
    }

    fn name_after(&mut self, new: Value<'ir>, old: Value<'ir>, suffix: &str) -> Result<()> {
        let name = old.name_bytes();
        if !name.is_empty() && new.as_instruction().is_some() {
            self.f.edit().rename(new, [&name, suffix.as_bytes()].concat())?;
        }
        Ok(())
    }

    /// Builds the i32 form of `old`. A phi gets its values later, as some may not exist yet.
    fn build(&mut self, old: Instruction<'ir>, step: Step) -> Result<()> {
        let new = if step.operation == Operation::Phi {
            let incoming: Vec<_> = old.incoming().map(|(_, from)| (self.i32.poison(), from)).collect();
            let phi = self.f.edit().add_phi(old.block(), self.i32, &incoming)?;
            self.f.edit().copy_location(phi, old)?;
            *phi
        } else {
            self.build_operation(old, step.operation)?
        };
        // An operation on constants has folded.
        if let Some(instruction) = new.as_instruction() {
            self.f.edit().set_flags(instruction, step.flags)?;
            for kind in ["prof", "unpredictable"].into_iter().filter(|_| step.operation == Operation::Select) {
                if let Some(node) = old.metadata(kind) {
                    self.f.edit().set_metadata(instruction, kind, Some(node))?;
                }
            }
        }
        self.narrow.insert(*old, new);
        self.name_after(new, *old, ".i32")
    }

    fn build_operation(&mut self, old: Instruction<'ir>, operation: Operation) -> Result<Value<'ir>> {
        let inputs = operation.inputs(old).map(|input| self.low_bits(input)).collect::<Result<Vec<_>>>()?;
        let mut builder = self.f.edit().before(old)?;
        Ok(match (operation, old.operand(0), inputs.as_slice()) {
            (Operation::Binary(opcode), _, &[a, b]) => builder.binary(opcode, a, b)?,
            (Operation::Compare(predicate), _, &[a, b]) => builder.compare(predicate, a, b)?,
            (Operation::Select, Some(condition), &[a, b]) => builder.select(condition, a, b)?,
            (Operation::Min(_) | Operation::Max(_), ..) => {
                builder.intrinsic(&format!("llvm.{}", operation.name()), self.i32, &inputs)?.into()
            }
            _ => return Err(Error::new(format!("`{}` has the wrong number of operands", operation.name())).at(old)),
        })
    }

    fn fill_phi(&mut self, old: Instruction<'ir>) -> Result<()> {
        let Some(new) = self.low_bits(*old)?.as_instruction() else { return Ok(()) };
        // A block with several edges may have its entries in another order in the new phi.
        let values: FxHashMap<_, _> = old.incoming().map(|(value, from)| (from, value)).collect();
        for (index, (_, from)) in new.incoming().enumerate() {
            if let Some(&wide) = values.get(&from) {
                let narrow = self.low_bits(wide)?;
                self.f.edit().set_operand(new, index, narrow)?;
            }
        }
        Ok(())
    }

    /// Moves the users of `old` to its i32 form: all of them, debug records too, if its result fits.
    fn redirect_users(&mut self, old: Instruction<'ir>, step: Step) -> Result<()> {
        let narrow = self.low_bits(*old)?;
        if let Operation::Compare(_) = step.operation {
            return Ok(self.f.edit().replace_uses(old, narrow)?);
        }
        for truncation in old.users().filter(|&user| is_truncation(user)) {
            let shorter = self.f.edit().before(truncation)?.cast(Opcode::Trunc, narrow, truncation.ty())?;
            self.f.edit().replace(truncation, shorter)?;
        }
        let Some(opcode) = step.extension() else { return Ok(()) };
        let wide = self.f.edit().after(old)?.cast(opcode, narrow, old.ty())?;
        if let Some(extension) = wide.as_instruction() {
            if step.range.fits(Sign::Signed) {
                self.f.edit().set_flags(extension, Flags::NON_NEGATIVE)?;
            }
            self.name_after(wide, *old, ".i64")?;
            self.extensions.push(extension);
        }
        Ok(self.f.edit().replace_uses(old, wide)?)
    }
}
