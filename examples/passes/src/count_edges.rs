//! `count-edges` counts how often each edge between two blocks is taken, and prints the counts at exit.
//!
//! The counts are atomic, so threads lose none. Each that is not 0 goes to standard error as `edge main 0 -> 2: 7`,
//! with the blocks numbered in the order that they were written. All that the pass adds is internal, so modules link.

use std::collections::{HashMap, HashSet};

use inkpass::edit::{Builder, Editor, Terminator, UsedList, Variable};
use inkpass::ir::{
    AtomicOperation, AtomicOrdering, Block, Function, Global, IntPredicate, Linkage, Opcode, Slot, Type, Value,
};
use inkpass::{ChangesBehaviour, ModuleCx, Registry, Result};

pub fn register(registry: &mut Registry) -> Result<()> {
    registry.module_pass("count-edges", "Count each edge, and print the counts at exit", |_| {
        Ok(ChangesBehaviour(count_edges))
    })
}

fn count_edges(m: &mut ModuleCx) -> Result<()> {
    let (module, editor) = (m.module(), m.edit());
    let (int, long) = (module.int_type(32), module.int_type(64));
    // A row of the table says which edge the counter of the same index is for.
    let (mut places, mut rows) = (Vec::new(), Vec::new());
    for function in module.definitions().filter(|it| it.attributes().get(Slot::Function, "naked").is_none()) {
        let numbers: HashMap<_, _> = function.blocks().zip(0..).collect();
        let edges = edges_of(function);
        if edges.is_empty() {
            continue;
        }
        let name = editor.add_string(function.name_bytes())?;
        let row = module.struct_type(&[name.ty(), int, int])?;
        for ((from, to), place) in edges.iter().zip(editor.edge_places(&edges)?) {
            let Some(place) = place else { continue };
            places.push(place);
            rows.push(row.constant(&[name.into(), int.int(numbers[from])?, int.int(numbers[to])?])?);
        }
    }
    let Some(row) = rows.first().map(|it| it.ty()) else { return Ok(()) };

    let is_gpu = ["nvptx", "amdgcn", "spir"].iter().any(|it| module.triple().starts_with(it));
    let length = rows.len() as u64;
    let counters = add_internal(editor, "edges.counts", long.array(length)?.zero()?, is_gpu)?;
    let table = add_internal(editor, "edges.table", row.array(length)?.constant(&rows)?, is_gpu)?;
    for (index, &place) in (0..).zip(&places) {
        let mut builder = editor.before(place)?;
        let counter = builder.gep(long, counters.into(), &[long.int(index)?])?;
        builder.atomic_update(AtomicOperation::Add, counter, long.int(1)?, AtomicOrdering::Monotonic, "")?;
    }
    withdraw_promises(editor)?;
    if is_gpu {
        // It has no exit and no standard error. The counts stay for a debugger to read.
        editor.mark_used(UsedList::Compiler, &[counters, table])?;
    } else {
        let printer = add_printer(editor, counters.into(), table.into(), row, rows.len() as i64)?;
        editor.add_destructor(printer, 101)?;
    }
    m.count("edges counted", places.len());
    Ok(())
}

fn edges_of(function: Function) -> Vec<(Block, Block)> {
    let mut seen = HashSet::new();
    function
        .blocks()
        .flat_map(|from| from.successors().map(move |to| (from, to)))
        .filter(|&it| seen.insert(it))
        .collect()
}

fn add_internal<'ir>(editor: &mut Editor<'ir>, name: &str, contents: Value<'ir>, is_gpu: bool) -> Result<Global<'ir>> {
    let mut variable = Variable::defined(contents);
    variable.linkage = Linkage::Internal;
    variable.address_space = if is_gpu { 1 } else { 0 };
    variable.alignment = Some(8);
    Ok(editor.add_variable(editor.module().free_name(name), &variable)?)
}

/// Any function may now write a counter. If it still claimed not to, LLVM would merge or drop its calls.
fn withdraw_promises(editor: &mut Editor) -> Result<()> {
    for function in editor.module().definitions() {
        let calls = function.calls().filter(|call| !call.callee().is_some_and(|it| it.is_declaration()));
        for holder in calls.map(|call| call.attributes()).chain([function.attributes()]) {
            editor.remove_attribute(holder, Slot::Function, "memory")?;
            editor.remove_attribute(holder, Slot::Function, "speculatable")?;
        }
    }
    Ok(())
}

fn add_printer<'ir>(
    editor: &mut Editor<'ir>,
    counters: Value<'ir>,
    table: Value<'ir>,
    row: Type<'ir>,
    length: i64,
) -> Result<Function<'ir>> {
    let module = editor.module();
    let (int, long, pointer) = (module.int_type(32), module.int_type(64), module.pointer_type(0));
    let (mode, format) = (editor.add_string("w")?, editor.add_string("edge %s %d -> %d: %llu\n")?);
    let printer =
        editor.add_function(module.free_name("edges.print"), module.void_type().function(&[]), Linkage::Internal)?;
    let entry = printer.entry().expect("a new function has one block");
    let (each, done) = (editor.add_block(printer, "each")?, editor.add_block(printer, "done")?);

    // C libraries do not agree on a symbol for `stderr`.
    let mut builder = editor.at_end(entry)?;
    let file = call_c(&mut builder, "fdopen", pointer.function(&[int, pointer]), &[int.int(2)?, mode.into()])?;
    let is_open = builder.compare(IntPredicate::NE, file, pointer.zero()?)?;
    editor.set_terminator(entry, Terminator::Branch(is_open, each, done))?;
    editor.set_terminator(done, Terminator::Return(None))?;

    let slot = editor.at_entry(printer)?.alloca(long)?;
    editor.at_end(entry)?.store(long.zero()?, slot)?;
    let mut builder = editor.at_end(each)?;
    let index = builder.load(long, slot)?;
    let counter = builder.gep(long, counters, &[index])?;
    let count = builder.atomic_load(long, counter, AtomicOrdering::Monotonic, "")?;
    let was_taken = builder.compare(IntPredicate::NE, count, long.zero()?)?;
    let next = builder.binary(Opcode::Add, index, long.int(1)?)?;
    builder.store(next, slot)?;
    let has_more = builder.compare(IntPredicate::ULT, next, long.int(length)?)?;
    let back_edge = editor.set_terminator(each, Terminator::Branch(has_more, each, done))?;

    let print = editor.insert_if_then(was_taken, back_edge)?;
    let mut builder = editor.at_end(print)?;
    let mut arguments = vec![file, format.into()];
    for (field, ty) in (0..).zip(row.members()) {
        let address = builder.gep(row, table, &[index, int.int(field)?])?;
        arguments.push(builder.load(ty, address)?);
    }
    arguments.push(count);
    call_c(&mut builder, "fprintf", int.variadic_function(&[pointer, pointer]), &arguments)?;
    call_c(&mut builder, "fflush", int.function(&[pointer]), &[file])?;
    Ok(printer)
}

/// Calls a function of the C library, which old C may have declared with another signature.
fn call_c<'ir>(
    builder: &mut Builder<'_, 'ir>,
    name: &str,
    signature: Type<'ir>,
    arguments: &[Value<'ir>],
) -> Result<Value<'ir>> {
    let callee = match builder.module().global(name) {
        Some(declared) => declared,
        None => *builder.edit().declare(name, signature)?,
    };
    Ok(builder.call_pointer(signature, callee.into(), arguments)?.into())
}
