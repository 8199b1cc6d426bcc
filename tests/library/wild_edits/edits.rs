//! Every method of the editor and the builder, with picked arguments.

use inkpass::edit::*;
use inkpass::ir::*;

use super::picks::Picks;

pub type Edit = for<'ir> fn(&mut Editor<'ir>, &Picks<'ir>) -> Result<()>;

const METADATA_KINDS: &str = "dbg tbaa prof fpmath range tbaa.struct invariant.load alias.scope noalias nontemporal \
    nonnull dereferenceable unpredictable invariant.group align llvm.loop type section_prefix absolute_symbol \
    associated callees irr_loop llvm.access.group callback vcall_visibility noundef annotation memprof callsite \
    kcfi_type pcsections mmra noalias.addrspace callee_type captures alloc_token implicit.ref note";
const NAMES: [&str; 8] =
    ["", "f", "a\0b", "llvm.trap", "llvm.ctpop.i32", "llvm.made.up.too", "llvm.used", "llvm.global_ctors"];
const LINKAGES: [Linkage; 6] = [
    Linkage::External,
    Linkage::Internal,
    Linkage::Appending,
    Linkage::Common,
    Linkage::WeakODR,
    Linkage::ExternalWeak,
];
pub const ORDERINGS: [AtomicOrdering; 4] =
    [AtomicOrdering::NotAtomic, AtomicOrdering::Monotonic, AtomicOrdering::Acquire, AtomicOrdering::Release];

pub fn builder<'e, 'ir>(editor: &'e mut Editor<'ir>, p: &Picks<'ir>) -> Result<Builder<'e, 'ir>> {
    match p.one_of(0, &[0, 1, 2, 3, 3, 4]) {
        0 => editor.before(p.instruction),
        1 => editor.after(p.instruction),
        2 => editor.at_start(p.other_block),
        3 => editor.at_end(p.block),
        _ => editor.at_entry(p.function),
    }
}

fn terminate<'ir>(editor: &mut Editor<'ir>, p: &Picks<'ir>) -> Result<()> {
    let (to, cases) = (p.other_block, [(p.constant, p.successor)]);
    let terminators = [
        Terminator::Jump(p.successor),
        Terminator::Jump(to),
        Terminator::Branch(p.of_type(p.module.int_type(1)), p.successor, to),
        Terminator::Switch(p.of_type(p.constant.ty()), to, &cases),
        Terminator::Return(Some(p.x)),
        Terminator::Return(None),
        Terminator::Unreachable,
    ];
    editor.set_terminator(p.block, p.one_of(0, &terminators)).map(drop)
}

fn set_operand<'ir>(editor: &mut Editor<'ir>, p: &Picks<'ir>) -> Result<()> {
    let index = p.n % (p.instruction.operands().len() + 1);
    editor.set_operand(p.instruction, index, p.instruction.operand(index).map_or(p.x, |old| p.of_type(old.ty())))
}

fn new_parameter<'ir>(p: &Picks<'ir>, ty: Type<'ir>) -> Result<NewParameter<'ir>> {
    let shown_as = DebugType::Pointer(DebugType::Signed("int".to_owned(), 32).into(), None);
    let parameter = NewParameter::new(ty).debug_variable("new", shown_as);
    Ok(if p.n.is_multiple_of(3) { parameter.attribute(p.attribute()?) } else { parameter })
}

fn clone<'ir>(editor: &mut Editor<'ir>, p: &Picks<'ir>) -> Result<()> {
    let appended = [new_parameter(p, p.x.ty())?];
    let request = |f: Function<'ir>| CloneRequest::new(f, p.module.free_name(f.name()), &appended[..p.n % 2]);
    let clones = editor.clone_functions(&[request(p.function), request(p.callee)][..p.one_of(0, &[1, 1, 2])])?;
    // This is a second edit, so the first stays if it is refused.
    drop(clones.forward_calls(editor));
    Ok(())
}

fn retype<'ir>(editor: &mut Editor<'ir>, p: &Picks<'ir>) -> Result<()> {
    let old = p.function.parameters().next().map_or(p.y.ty(), Value::ty);
    let rebuild = |at: &mut Builder<'_, 'ir>, new: Value<'ir>| match p.n % 3 {
        0 => at.freeze(new),
        1 => at.freeze(old.poison()),
        _ => Ok(p.of_type(old)),
    };
    editor.change_signature(p.function, &[ParameterChange::Retype(0, p.x.ty(), &rebuild)]).map(drop)
}

pub fn arguments<'ir>(p: &Picks<'ir>, signature: Type<'ir>) -> Vec<Value<'ir>> {
    signature.members().into_iter().map(|ty| p.of_type(ty)).collect()
}

fn add_variable<'ir>(editor: &mut Editor<'ir>, p: &Picks<'ir>) -> Result<()> {
    let mut variable = if p.n.is_multiple_of(2) { Variable::defined(p.constant) } else { Variable::declared(p.x.ty()) };
    variable.linkage = p.one_of(0, &LINKAGES);
    editor.add_variable(p.one_of(1, &NAMES), &variable).map(drop)
}

/// The name of each edit, and how to make it.
pub const EDITS: &[(&str, Edit)] = &[
    ("erase", |e, p| e.erase(p.instruction)),
    ("replace", |e, p| e.replace(p.instruction, p.alike)),
    ("replace with poison", |e, p| e.replace(p.instruction, p.instruction.ty().poison())),
    ("replace_uses", |e, p| e.replace_uses(p.x, p.of_type(p.x.ty()))),
    ("set_operand", set_operand),
    ("move_before", |e, p| e.move_before(p.instruction, p.other_instruction)),
    ("set_flags", |e, p| e.set_flags(p.instruction, Flags::from_bits_truncate(p.n as u32 * 33))),
    ("set_tail", |e, p| e.set_tail(p.call, p.one_of(0, &[Tail::None, Tail::Tail, Tail::Must, Tail::Never]))),
    ("copy_location", |e, p| e.copy_location(p.instruction, p.other_instruction)),
    ("redirect_call", |e, p| e.redirect_call(p.call, p.pointer, &[p.y][..p.n % 2]).map(drop)),
    ("version_call", |e, p| e.version_call(p.call, p.pointer).map(drop)),
    ("add_block", |e, p| e.add_block(p.callee, "").map(drop)),
    ("split_block", |e, p| e.split_block(p.instruction, "").map(drop)),
    ("split_edge", |e, p| e.split_edge(p.block, p.successor, "").map(drop)),
    ("redirect_edge", |e, p| {
        let values = Vec::from_iter(p.other_block.phis().map(|phi| (phi, p.of_type(phi.ty()))));
        e.redirect_edge(p.block, p.successor, p.other_block, &values)
    }),
    ("set_terminator", terminate),
    ("erase_unreachable_blocks", |e, p| e.erase_unreachable_blocks(p.function).map(drop)),
    ("add_phi", |e, p| {
        e.add_phi(p.block, p.x.ty(), &Vec::from_iter(p.block.predecessors().map(|it| (p.x, it)))).map(drop)
    }),
    ("clone_functions", clone),
    ("remove a parameter", |e, p| e.change_signature(p.function, &[ParameterChange::Remove(p.n % 3)]).map(drop)),
    ("retype a parameter", retype),
    ("change_signatures", |e, p| {
        let append = [ParameterChange::Append(new_parameter(p, p.constant.ty())?, p.constant)];
        e.change_signatures(&[(p.function, &append[..]), (p.callee, &append)][..1 + p.n % 2]).map(drop)
    }),
    ("declare", |e, p| e.declare(p.one_of(0, &NAMES), p.x.ty().function(&[p.y.ty()])).map(drop)),
    ("declare_vendor_intrinsic", |e, p| e.declare_vendor_intrinsic(p.one_of(0, &NAMES), p.call.signature()).map(drop)),
    ("add_variable", add_variable),
    ("erase_global", |e, p| e.erase_global(p.one_of(0, &[p.global, *p.function]))),
    ("set_linkage", |e, p| e.set_linkage(p.global, p.one_of(0, &LINKAGES))),
    ("set_unnamed_address", |e, p| e.set_unnamed_address(p.global, p.n.is_multiple_of(2))),
    ("set_calling_convention", |e, p| e.set_calling_convention(p.callee, p.one_of(0, &[0, 8, 18, 71, 83, 91, 1023]))),
    ("mark_used", |e, p| e.mark_used(p.one_of(0, &[UsedList::Linker, UsedList::Compiler]), &[p.global])),
    ("rename", |e, p| e.rename(p.one_of(0, &[p.x, p.global.into()]), p.one_of(1, &NAMES))),
    ("add_attribute", |e, p| e.add_attribute(p.attributed().0, p.attributed().1, p.attribute()?)),
    ("remove_attribute", |e, p| {
        e.remove_attribute(
            p.attributed().0,
            p.attributed().1,
            p.one_of(0, &["memory", "immarg", "noundef", "nounwind"]),
        )
    }),
    ("set_metadata", |e, p| {
        let kind = p.one_of(0, &Vec::from_iter(METADATA_KINDS.split(' ')));
        e.set_metadata(p.one_of(8, &[*p.instruction, p.call.into(), p.global.into()]), kind, Some(p.node()?))
    }),
    ("remove metadata", |e, p| e.set_metadata(p.x, p.one_of(0, &["dbg", "tbaa", "DIAssignID"]), None)),
    ("add_named_metadata", |e, p| {
        e.add_named_metadata(p.one_of(0, &["llvm.module.flags", "llvm.dbg.cu", "llvm.ident", "", "notes"]), p.node()?)
    }),
    ("binary", |e, p| {
        let opcode = p.one_of(1, &[Opcode::Add, Opcode::SDiv, Opcode::Shl, Opcode::FMul, Opcode::Load]);
        builder(e, p)?.binary_with(opcode, Flags::all(), p.x, p.of_type(p.x.ty())).map(drop)
    }),
    ("compare", |e, p| builder(e, p)?.compare(IntPredicate::SLT, p.x, p.of_type(p.x.ty())).map(drop)),
    ("compare_floats", |e, p| {
        let real = p.of_type(p.module.f32_type());
        builder(e, p)?.compare_floats(FloatPredicate::OLT, real, p.one_of(1, &[real, p.x])).map(drop)
    }),
    ("select", |e, p| builder(e, p)?.select(p.of_type(p.module.int_type(1)), p.x, p.of_type(p.x.ty())).map(drop)),
    ("cast", |e, p| {
        let opcodes = [Opcode::BitCast, Opcode::ZExt, Opcode::PtrToInt, Opcode::IntToPtr, Opcode::AddrSpaceCast];
        builder(e, p)?.cast(p.one_of(1, &opcodes), p.x, p.y.ty()).map(drop)
    }),
    ("freeze", |e, p| {
        let mut builder = builder(e, p)?;
        builder.locate_as(p.other_instruction)?;
        builder.freeze(p.x).map(drop)
    }),
    ("alloca", |e, p| builder(e, p)?.alloca(p.x.ty()).map(drop)),
    ("alloca_in", |e, p| builder(e, p)?.alloca_in(p.x.ty(), p.one_of(1, &[0, 5, u32::MAX])).map(drop)),
    ("load", |e, p| builder(e, p)?.load(p.x.ty(), p.pointer).map(drop)),
    ("store", |e, p| builder(e, p)?.store(p.x, p.pointer).map(drop)),
    ("gep", |e, p| builder(e, p)?.gep(p.y.ty(), p.pointer, &[p.x, p.constant][..p.n % 3]).map(drop)),
    ("gep_in_bounds", |e, p| builder(e, p)?.gep_in_bounds(p.y.ty(), p.pointer, &[p.constant]).map(drop)),
    ("fence", |e, p| builder(e, p)?.fence(p.one_of(1, &ORDERINGS), p.one_of(2, &NAMES)).map(drop)),
    ("extract_element", |e, p| builder(e, p)?.extract_element(p.vector, p.x).map(drop)),
    ("insert_element", |e, p| {
        builder(e, p)?.insert_element(p.vector, p.of_type(p.vector.ty().scalar()), p.x).map(drop)
    }),
    ("extract_value", |e, p| builder(e, p)?.extract_value(p.aggregate, p.n as u32 % 3).map(drop)),
    ("insert_value", |e, p| {
        let part = p.aggregate.ty().members().first().map_or(p.x, |&ty| p.of_type(ty));
        builder(e, p)?.insert_value(p.aggregate, part, p.n as u32 % 2).map(drop)
    }),
    ("atomic_load", |e, p| builder(e, p)?.atomic_load(p.x.ty(), p.pointer, p.one_of(1, &ORDERINGS), "").map(drop)),
    ("atomic_store", |e, p| builder(e, p)?.atomic_store(p.x, p.pointer, p.one_of(1, &ORDERINGS), "").map(drop)),
    ("atomic_update", |e, p| {
        let operation = p.one_of(2, &[AtomicOperation::Exchange, AtomicOperation::Add]);
        builder(e, p)?.atomic_update(operation, p.pointer, p.x, p.one_of(1, &ORDERINGS), "agent").map(drop)
    }),
    ("compare_exchange", |e, p| {
        let orderings = (p.one_of(1, &ORDERINGS), p.one_of(2, &ORDERINGS));
        builder(e, p)?.compare_exchange(p.pointer, p.x, p.of_type(p.x.ty()), orderings, "").map(drop)
    }),
    ("set_ordering", |e, p| e.set_ordering(p.one_of(1, &[p.instruction, p.atomic]), p.one_of(0, &ORDERINGS))),
    ("set_alignment", |e, p| e.set_alignment(p.instruction, p.one_of(0, &[0, 1, 3, 64, 1 << 31]))),
    ("set_visibility", |e, p| e.set_visibility(p.global, p.one_of(0, &[Visibility::Default, Visibility::Hidden]))),
    ("set_call_convention", |e, p| e.set_call_convention(p.call, p.one_of(0, &[0, 8, 91, 5000]))),
    ("copy_bundles", |e, p| e.copy_bundles(p.call, p.other_instruction.as_call().unwrap_or(p.call)).map(drop)),
    ("call", |e, p| builder(e, p)?.call(p.callee, &arguments(p, p.callee.signature())).map(drop)),
    ("call_pointer", |e, p| {
        let signature = p.one_of(1, &[p.call.signature(), p.x.ty().variadic_function(&[p.y.ty()])]);
        builder(e, p)?.call_pointer(signature, p.pointer, &arguments(p, signature)).map(drop)
    }),
    ("intrinsic", |e, p| {
        let name = p.one_of(1, &["llvm.ctpop", "llvm.abs", "llvm.is.constant", "llvm.ssa.copy", "llvm.expect"]);
        let second = p.one_of(2, &[p.x, p.of_type(p.module.int_type(1))]);
        builder(e, p)?.intrinsic(name, p.x.ty(), &[p.x, second][..1 + p.n % 2]).map(drop)
    }),
];
