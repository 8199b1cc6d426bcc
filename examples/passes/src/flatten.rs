//! `flatten` turns a function's control flow into one loop round a `switch`, which hides its structure.
//!
//! Each edge comes to set the number of its target and go to the dispatcher. Unwinding and `indirectbr` keep their
//! edges, as they cannot be led elsewhere.

use inkpass::analysis::Dominators;
use inkpass::edit::{Editor, Terminator};
use inkpass::ir::{Block, Function, Instruction, Opcode, Slot, TypeKind};
use inkpass::{FunctionCx, Registry, RemarkKind, Result};

pub fn register(registry: &mut Registry) -> Result<()> {
    registry.function_pass("flatten", "Turn control flow into one dispatch loop", |_| Ok(flatten))
}

fn flatten(f: &mut FunctionCx) -> Result<()> {
    let (function, number) = (f.function(), f.module().int_type(32));
    let dominators = f.analysis::<Dominators>();
    let targets: Vec<_> =
        function.blocks().filter(|&it| dominators.is_reachable(it) && !jumps_to(it).is_empty()).collect();
    if targets.len() < 2 {
        return Ok(());
    }
    if let Some(obstacle) = function.instructions().find(|&it| depends_on_structure(it)) {
        f.remark(RemarkKind::Missed, obstacle, || "this needs the control flow as it is".to_owned());
        return Ok(());
    }
    let editor = f.edit();
    move_values_to_stack(editor, function)?;
    let dispatcher = editor.add_block(function, "dispatch")?;
    let (mut states, mut cases) = (Vec::new(), Vec::new());
    for (index, &target) in (0..).zip(&targets) {
        let way = editor.split_predecessors(target, &jumps_to(target), "goto")?;
        editor.set_terminator(way, Terminator::Jump(dispatcher))?;
        states.push((number.int(index)?, way));
        cases.push((number.int(index)?, target));
    }
    let state = editor.add_phi(dispatcher, number, &states)?;
    editor.set_terminator(dispatcher, Terminator::Switch(state.into(), targets[0], &cases[1..]))?;
    f.count("functions flattened", 1);
    Ok(())
}

/// The blocks whose edges to `block` can go by way of the dispatcher.
fn jumps_to(block: Block) -> Vec<Block> {
    if block.instructions().any(|it| it.opcode() == Opcode::LandingPad) {
        return Vec::new();
    }
    block.predecessors().filter(|from| from.terminator().is_some_and(|it| it.opcode() != Opcode::IndirectBr)).collect()
}

/// Tokens, such as those of funclets and coroutines, cannot be stored. A convergent call cares which threads reach it
/// together.
fn depends_on_structure(instruction: Instruction) -> bool {
    let is_convergent = instruction.as_call().is_some_and(|it| it.attribute(Slot::Function, "convergent").is_some());
    is_convergent || instruction.ty().kind() == TypeKind::Other
}

/// Leaves no value that crosses an edge, but those of the entry block, which will still dominate all others.
fn move_values_to_stack<'ir>(editor: &mut Editor<'ir>, function: Function<'ir>) -> Result<()> {
    for phi in function.blocks().flat_map(Block::phis) {
        editor.demote_phi(phi)?;
    }
    for value in function.instructions() {
        let stays = function.entry() == Some(value.block()) && !value.is_terminator();
        if !stays && value.users().any(|user| user.block() != value.block()) {
            editor.demote_value(value)?;
        }
    }
    Ok(())
}
