//! The rarer builders, and the makers of types and constants, with picked arguments.

use inkpass::edit::*;
use inkpass::ir::*;

use super::edits::{Edit, ORDERINGS, arguments, builder};
use super::picks::Picks;

const TAGS: [&str; 9] =
    ["deopt", "funclet", "align", "nonnull", "gc-live", "convergencectrl", "ptrauth", "clang.arc.attachedcall", ""];

fn mode(p: &Picks<'_>) -> AccessMode {
    let mut mode = AccessMode::aligned(p.one_of(3, &[0, 1, 4, 8, 1 << 32, 1 << 40]));
    (mode.ordering, mode.is_volatile) = (p.one_of(4, &ORDERINGS), p.n.is_multiple_of(2));
    mode
}

fn new_call<'ir>(p: &Picks<'ir>) -> Result<NewCall<'ir>> {
    let (constraints, void) = (p.one_of(5, &["", "!i", "!i,!i", "r", "~{"]), p.module.void_type().function(&[]));
    let mut call = match p.one_of(3, &[0, 0, 1, 2]) {
        0 => NewCall::new(p.callee, &arguments(p, p.callee.signature())),
        1 => NewCall::through(p.call.signature(), p.call.called_value(), p.call.arguments().as_slice()),
        _ => NewCall::through(void, p.module.inline_asm(void, "", constraints, AsmOptions::all())?, &[]),
    };
    if p.n.is_multiple_of(3) {
        call.bundles.push(Bundle {
            tag: p.one_of(4, &TAGS).into(),
            operands: [p.x, p.constant][..p.one_of(6, &[0, 1, 2])].to_vec(),
        });
    }
    Ok(call)
}

/// The first instruction of the function that fits, or else the picked one.
fn first<'ir>(p: &Picks<'ir>, fits: impl Fn(Instruction<'ir>) -> bool) -> Instruction<'ir> {
    p.function.instructions().find(|&it| fits(it)).unwrap_or(p.instruction)
}

fn terminate<'ir>(editor: &mut Editor<'ir>, p: &Picks<'ir>) -> Result<()> {
    let (call, targets) = (new_call(p)?, [p.other_block, p.successor]);
    let pad =
        p.one_of(7, &[first(p, Instruction::is_pad), first(p, |it| it.opcode() == Opcode::CatchPad), p.instruction]);
    let (some, unwind) = (&targets[..p.n % 3], p.one_of(8, &[None, Some(pad.block())]));
    let terminators = [
        Terminator::Invoke(&call, p.successor, pad.block()),
        Terminator::CallBr(&call, p.successor, some),
        Terminator::IndirectJump(p.pointer, some),
        Terminator::Resume(p.x),
        Terminator::CatchSwitch { parent: p.one_of(9, &[None, Some(*pad)]), handlers: some, unwind },
        Terminator::CatchReturn(*pad, p.other_block),
        Terminator::CleanupReturn(*pad, unwind),
    ];
    let values = Vec::from_iter(p.other_block.phis().map(|phi| (phi, p.of_type(phi.ty()))));
    editor.set_terminator_with(p.block, p.one_of(0, &terminators), &values).map(drop)
}

fn set_pad<'ir>(editor: &mut Editor<'ir>, p: &Picks<'ir>) -> Result<()> {
    let (old, operands) = (first(p, Instruction::is_pad), [p.x]);
    let clauses = [Clause::Catch(p.module.pointer_type(0).zero()?), Clause::Filter(p.constant)];
    let pads = [
        Pad::Landing { ty: p.one_of(1, &[old.ty(), p.x.ty()]), clauses: &clauses[..p.n % 3], is_cleanup: true },
        Pad::Catch(*first(p, |it| it.opcode() == Opcode::CatchSwitch), &operands[..p.n % 2]),
        Pad::Cleanup(p.one_of(1, &[None, Some(p.x), Some(*old)]), &operands[..p.n % 2]),
    ];
    editor.set_pad(p.one_of(2, &[old.block(), p.block, p.other_block]), p.one_of(0, &pads)).map(drop)
}

fn make_constant<'ir>(p: &Picks<'ir>) -> Result<Value<'ir>> {
    let (module, ty, long) = (p.module, p.x.ty(), p.module.int_type(64));
    match p.one_of(1, &[0, 1, 2, 3, 4, 5, 6, 7]) {
        0 => ty.big_int(-(BigInt::from(p.n) << 70_u32)),
        1 => ty.float_from_bits(u128::MAX - p.n as u128),
        2 => Ok(module.make_type(&ty.view())?.undef()),
        3 => ty.with_scalar(p.constant.ty())?.splat(p.constant),
        4 => module.constant_cast(
            p.one_of(2, &[Opcode::PtrToInt, Opcode::ZExt]),
            p.one_of(3, &[*p.global, p.constant]),
            long,
        ),
        5 => module.constant_binary(p.one_of(2, &[Opcode::Sub, Opcode::SDiv]), p.constant, p.of_type(p.constant.ty())),
        6 => module.constant_gep(Flags::all(), ty, *p.global, &[long.int(1)?, p.constant][..p.n % 3]),
        _ => ty.zero(),
    }
}

/// The name of each edit, and how to make it.
pub const EDITS: &[(&str, Edit)] = &[
    ("set_terminator_with", terminate),
    ("set_pad", set_pad),
    ("call_with", |e, p| builder(e, p)?.call_with(&new_call(p)?).map(drop)),
    ("store a new constant", |e, p| builder(e, p)?.store(make_constant(p)?, p.pointer).map(drop)),
    ("move_block_after", |e, p| e.move_block_after(p.other_block, p.block)),
    ("block_address", |e, p| e.block_address(p.other_block).map(drop)),
    ("set_incoming", |e, p| {
        let phi = first(p, |it| it.opcode() == Opcode::Phi);
        e.set_incoming(phi, phi.incoming().next().map_or(p.block, |entry| entry.1), p.of_type(phi.ty()))
    }),
    ("set_volatile", |e, p| e.set_volatile(p.instruction, true)),
    ("mark an alloca", |e, p| match first(p, |it| it.opcode() == Opcode::Alloca).kind() {
        Kind::Alloca(it) if p.n.is_multiple_of(2) => e.set_in_alloca(it, true),
        Kind::Alloca(it) => e.set_swift_error(it, true),
        _ => Ok(()),
    }),
    ("without_folding", |e, p| {
        builder(e, p)?.without_folding().cast(Opcode::BitCast, p.constant, p.constant.ty()).map(drop)
    }),
    ("fneg", |e, p| builder(e, p)?.fneg(p.one_of(1, &[p.x, p.of_type(p.module.f32_type())])).map(drop)),
    ("resize", |e, p| builder(e, p)?.resize_signed(p.x, p.y.ty()).map(drop)),
    ("shuffle", |e, p| {
        builder(e, p)?.shuffle(p.vector, p.of_type(p.vector.ty()), &[None, Some(p.n as u32 % 6)]).map(drop)
    }),
    ("splat", |e, p| builder(e, p)?.splat(p.vector.ty(), p.of_type(p.vector.ty().scalar())).map(drop)),
    ("extract_path", |e, p| builder(e, p)?.extract_path(p.aggregate, &[1, 0][..p.n % 3]).map(drop)),
    ("gep_with", |e, p| {
        builder(e, p)?.gep_with(Flags::all(), p.y.ty(), p.pointer, &[p.vector, p.x][..p.n % 3]).map(drop)
    }),
    ("alloca_with", |e, p| builder(e, p)?.alloca_with(p.y.ty(), p.x, mode(p).alignment, 0).map(drop)),
    ("load_with", |e, p| builder(e, p)?.load_with(p.x.ty(), p.pointer, &mode(p)).map(drop)),
    ("store_with", |e, p| builder(e, p)?.store_with(p.x, p.pointer, &mode(p)).map(drop)),
    ("copy_memory", |e, p| {
        builder(e, p)?.copy_memory(p.pointer, p.of_type(p.pointer.ty()), p.one_of(1, &[p.x, p.constant])).map(drop)
    }),
    ("va_arg", |e, p| builder(e, p)?.va_arg(p.x.ty(), p.pointer).map(drop)),
];
