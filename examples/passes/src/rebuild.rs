//! `rebuild` replaces each instruction with a new one, built from its typed view alone.
//!
//! The module prints as it did before, so the pass is of no use but to show how to read and build every instruction.

use inkpass::edit::{Builder, Editor, NewCall, Pad, Terminator};
use inkpass::ir::{Attributed, Call, CallBr, Instruction, Kind, Opcode, Value};
use inkpass::{Error, FunctionCx, Registry, Required, Result};

pub fn register(registry: &mut Registry) -> Result<()> {
    registry.function_pass("rebuild", "Replace each instruction with one that is built anew", |_| Ok(Required(rebuild)))
}

fn rebuild(f: &mut FunctionCx) -> Result<()> {
    // The builder makes no atomic load of a vector.
    let is_refused =
        |it: &Instruction| it.opcode() == Opcode::Load && it.atomic().is_some() && it.ty().scalar() != it.ty();
    let instructions: Vec<_> = f.function().instructions().filter(|it| !is_refused(it)).collect();
    f.count("instructions rebuilt", instructions.len());
    let editor = f.edit();
    for old in instructions {
        // An erased instruction keeps all but its operands, so the rest can be read afterwards.
        let new = replace(editor, old)?;
        editor.set_flags(new, old.flags())?;
        editor.set_debug_location(new, old.debug_location())?;
        for (kind, node) in old.attachments() {
            editor.set_metadata(new, &kind, Some(node))?;
        }
        copy_markers(editor, old, new)?;
    }
    Ok(())
}

fn replace<'ir>(editor: &mut Editor<'ir>, old: Instruction<'ir>) -> Result<Instruction<'ir>> {
    let block = old.block();
    let new = match old.kind() {
        _ if old.is_terminator() => return replace_terminator(editor, old),
        Kind::LandingPad(pad) => {
            let (clauses, is_cleanup) = (pad.clauses(), pad.is_cleanup());
            return Ok(editor.set_pad(block, Pad::Landing { ty: pad.ty(), clauses: clauses.as_slice(), is_cleanup })?);
        }
        Kind::CatchPad(pad) => return Ok(editor.set_pad(block, Pad::Catch(pad.switch(), pad.arguments().as_slice()))?),
        Kind::CleanupPad(pad) => {
            return Ok(editor.set_pad(block, Pad::Cleanup(pad.parent(), pad.arguments().as_slice()))?);
        }
        Kind::Phi(phi) => {
            let new = editor.add_phi_per_edge(block, phi.ty(), phi.incoming().as_slice())?;
            editor.move_before(new, old)?;
            new
        }
        _ => {
            let built = build(&mut editor.before(old)?.without_folding(), old)?;
            built.as_instruction().ok_or_else(|| Error::new("the builder made no instruction").at(old))?
        }
    };
    editor.replace(old, new)?;
    Ok(new)
}

fn build<'ir>(b: &mut Builder<'_, 'ir>, old: Instruction<'ir>) -> Result<Value<'ir>> {
    Ok(match old.kind() {
        Kind::Binary(it) => b.binary(it.opcode(), it.left(), it.right())?,
        Kind::Negate(it) => b.fneg(it.value())?,
        Kind::Cast(it) => b.cast(it.opcode(), it.value(), it.ty())?,
        Kind::IntCompare(it) => b.compare(it.predicate(), it.left(), it.right())?,
        Kind::FloatCompare(it) => b.compare_floats(it.predicate(), it.left(), it.right())?,
        Kind::Select(it) => b.select(it.condition(), it.then(), it.otherwise())?,
        Kind::Freeze(it) => b.freeze(it.value())?,
        Kind::Alloca(it) => b.alloca_with(it.allocated_type(), it.count(), it.alignment(), it.address_space())?,
        Kind::Gep(it) => b.gep(it.source_type(), it.pointer(), it.indices().as_slice())?,
        Kind::Load(it) => b.load_with(it.ty(), it.pointer(), &it.mode())?,
        Kind::Store(it) => b.store_with(it.value(), it.pointer(), &it.mode())?.into(),
        Kind::AtomicUpdate(it) => b.atomic_update_with(it.operation(), it.pointer(), it.value(), &it.mode())?,
        Kind::CompareExchange(it) => {
            let (mode, failure) = (it.mode(), it.failure_ordering());
            b.compare_exchange_with(it.pointer(), it.expected(), it.desired(), &mode, failure, it.is_weak())?
        }
        Kind::Fence(it) => b.fence(it.ordering(), &it.scope())?.into(),
        Kind::ExtractElement(it) => b.extract_element(it.vector(), it.index())?,
        Kind::InsertElement(it) => b.insert_element(it.vector(), it.element(), it.index())?,
        Kind::Shuffle(it) => b.shuffle(it.left(), it.right(), &it.mask())?,
        Kind::ExtractValue(it) => b.extract_path(it.aggregate(), &it.path())?,
        Kind::InsertValue(it) => b.insert_path(it.aggregate(), it.part(), &it.path())?,
        Kind::Call(it) => b.call_with(&like_call(it))?.into(),
        Kind::VaArg(it) => b.va_arg(it.ty(), it.list())?,
        _ => return Err(unknown(old)),
    })
}

fn replace_terminator<'ir>(editor: &mut Editor<'ir>, old: Instruction<'ir>) -> Result<Instruction<'ir>> {
    let (cases, blocks, call);
    let new = match old.kind() {
        Kind::Jump(it) => Terminator::Jump(it.target()),
        Kind::Branch(it) => Terminator::Branch(it.condition(), it.then(), it.otherwise()),
        Kind::Switch(it) => {
            cases = it.cases();
            Terminator::Switch(it.value(), it.default(), cases.as_slice())
        }
        Kind::IndirectJump(it) => {
            blocks = it.targets();
            Terminator::IndirectJump(it.address(), blocks.as_slice())
        }
        Kind::Return(it) => Terminator::Return(it.value()),
        Kind::Unreachable => Terminator::Unreachable,
        Kind::Invoke(it) => {
            call = like_call(it.into());
            Terminator::Invoke(&call, it.normal(), it.unwind())
        }
        Kind::CallBr(it) => {
            (call, blocks) = (like_call_br(it), it.labels());
            Terminator::CallBr(&call, it.normal(), blocks.as_slice())
        }
        Kind::Resume(it) => Terminator::Resume(it.value()),
        Kind::CatchSwitch(it) => {
            blocks = it.handlers();
            Terminator::CatchSwitch { parent: it.parent(), handlers: blocks.as_slice(), unwind: it.unwind() }
        }
        Kind::CatchReturn(it) => Terminator::CatchReturn(it.pad(), it.target()),
        Kind::CleanupReturn(it) => Terminator::CleanupReturn(it.pad(), it.unwind()),
        _ => return Err(unknown(old)),
    };
    Ok(editor.set_terminator(old.block(), new)?)
}

fn like_call(old: Call<'_>) -> NewCall<'_> {
    let mut new = NewCall::through(old.signature(), old.called_value(), old.arguments().as_slice());
    (new.bundles, new.calling_convention) = (old.bundles(), old.calling_convention());
    new
}

fn like_call_br(old: CallBr<'_>) -> NewCall<'_> {
    let mut new = NewCall::through(old.signature(), old.called_value(), old.arguments().as_slice());
    (new.bundles, new.calling_convention) = (old.bundles(), old.calling_convention());
    new
}

/// Copies what a builder does not take.
fn copy_markers<'ir>(editor: &mut Editor<'ir>, old: Instruction<'ir>, new: Instruction<'ir>) -> Result<()> {
    match (old.kind(), new.kind()) {
        (Kind::Alloca(old), Kind::Alloca(new)) => {
            editor.set_in_alloca(new, old.is_in_alloca())?;
            Ok(editor.set_swift_error(new, old.is_swift_error())?)
        }
        (Kind::Call(old), Kind::Call(new)) => {
            editor.set_tail(new, old.tail())?;
            copy_attributes(editor, old.attributes(), new.attributes())
        }
        (Kind::Invoke(old), Kind::Invoke(new)) => copy_attributes(editor, old.attributes(), new.attributes()),
        (Kind::CallBr(old), Kind::CallBr(new)) => copy_attributes(editor, old.attributes(), new.attributes()),
        _ => Ok(()),
    }
}

fn copy_attributes<'ir>(editor: &mut Editor<'ir>, from: Attributed<'ir>, to: Attributed<'ir>) -> Result<()> {
    for slot in from.slots() {
        for attribute in from.all(slot) {
            editor.add_attribute(to, slot, attribute)?;
        }
    }
    Ok(())
}

fn unknown(instruction: Instruction<'_>) -> Error {
    Error::new(format!("cannot rebuild a {:?}", instruction.opcode())).at(instruction)
}
