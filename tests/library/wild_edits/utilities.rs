//! The utilities, with picked arguments.

use inkpass::analysis::Loops;
use inkpass::edit::{Editor, Result};
use inkpass::ir::*;

use super::edits::Edit;
use super::picks::Picks;

/// The loop round the picked block, or else a few blocks that lie near it.
fn region<'ir>(editor: &Editor<'ir>, p: &Picks<'ir>) -> Vec<Block<'ir>> {
    match editor.analyses().function::<Loops>(p.function).innermost(p.block) {
        Some(found) if !p.n.is_multiple_of(3) => found.blocks().to_vec(),
        _ => [p.block, p.successor, p.other_block][..p.one_of(1, &[0, 1, 1, 1, 2, 2, 3])].to_vec(),
    }
}

fn condition<'ir>(p: &Picks<'ir>) -> Result<Value<'ir>> {
    let bit = p.module.int_type(1);
    Ok(p.one_of(2, &[bit.int(1)?, bit.int(0)?, p.of_type(bit), p.x]))
}

fn edges<'ir>(p: &Picks<'ir>) -> Vec<(Block<'ir>, Block<'ir>)> {
    p.function.blocks().flat_map(|from| from.successors().map(move |to| (from, to))).collect()
}

fn inline_all<'ir>(editor: &mut Editor<'ir>, p: &Picks<'ir>) -> Result<()> {
    let calls: Vec<_> = p.function.calls().chain([p.call]).collect();
    editor.inline_calls(&calls).into_iter().reduce(Result::or).unwrap_or(Ok(Vec::new())).map(drop)
}

fn promote<'ir>(editor: &mut Editor<'ir>, p: &Picks<'ir>) -> Result<()> {
    // Most modules have no slot of their own. Either step may be refused.
    let is_demoted = editor.demote_value(p.instruction).is_ok();
    let stray = Some(p.other_instruction).filter(|_| p.n.is_multiple_of(5));
    let slots: Vec<_> = p.function.instructions().filter(|it| it.is_promotable()).chain(stray).collect();
    editor.promote_allocas(&slots).or_else(|refusal| if is_demoted { Ok(()) } else { Err(refusal) })
}

fn rewire_and_repair<'ir>(editor: &mut Editor<'ir>, p: &Picks<'ir>) -> Result<()> {
    let is_rewired = editor.redirect_edge(p.block, p.successor, p.other_block, &[]).is_ok();
    editor.repair_ssa(p.function).map(drop).or_else(|refusal| if is_rewired { Ok(()) } else { Err(refusal) })
}

fn add_constructor<'ir>(editor: &mut Editor<'ir>, p: &Picks<'ir>) -> Result<()> {
    if p.n.is_multiple_of(2) {
        return editor.add_destructor(p.callee, 7);
    }
    let start = editor.declare("start", p.module.void_type().function(&[]))?;
    editor.add_constructor(start, 7).or(Ok(()))
}

/// The name of each edit, and how to make it.
pub const EDITS: &[(&str, Edit)] = &[
    ("if-then", |e, p| e.insert_if_then(condition(p)?, p.instruction).map(drop)),
    ("if-then-else", |e, p| e.insert_if_then_else(condition(p)?, p.instruction).map(drop)),
    ("if-then-unreachable", |e, p| e.insert_if_then_unreachable(condition(p)?, p.instruction).map(drop)),
    ("inline", |e, p| e.inline_call(p.call).map(drop)),
    ("inline all", inline_all),
    ("outline", |e, p| e.outline(&region(e, p), "part").map(drop)),
    ("outline each block", |e, p| {
        e.outline_regions(p.function, &Vec::from_iter(p.function.blocks().map(|it| [it])), "part").map(drop)
    }),
    ("clone loop", |e, p| e.clone_loop(&region(e, p), ".copy").map(drop)),
    ("version loop", |e, p| e.version_loop(&region(e, p), condition(p)?, ".copy").map(drop)),
    ("clone instruction", |e, p| e.clone_instruction(p.instruction, p.other_instruction).map(drop)),
    ("merge block", |e, p| e.merge_into_predecessor(p.successor).map(drop)),
    ("simplify loops", |e, p| e.simplify_loops(p.function)),
    ("simplify loop", |e, p| e.simplify_loop(p.successor)),
    ("form LCSSA", |e, p| e.form_lcssa(p.function)),
    ("form LCSSA of loop", |e, p| e.form_lcssa_of_loop(p.successor)),
    ("update SSA", |e, p| {
        let assignments = [(p.instruction, *p.instruction), (p.other_instruction, p.alike)];
        e.update_ssa(p.alike.ty().poison(), &assignments, p.instruction.uses().as_slice())
    }),
    ("update any use", |e, p| {
        e.update_ssa(p.y.ty().poison(), &[(p.other_instruction, p.y)], &[Use { user: p.x, index: p.n % 3 }])
    }),
    ("values before", |e, p| {
        let initial = p.one_of(1, &[p.y.ty().poison(), p.constant]);
        e.values_before(initial, &[(p.other_instruction, p.y)], &[p.instruction, *p.call][..p.n % 3]).map(drop)
    }),
    ("merge annotations", |e, p| {
        let alike = p.function.instructions().rfind(|it| it.opcode() == p.instruction.opcode());
        e.merge_annotations(&[(p.instruction, alike.filter(|_| p.n % 3 != 1).unwrap_or(p.other_instruction))])
    }),
    ("repair SSA", rewire_and_repair),
    ("promote", promote),
    ("demote value", |e, p| e.demote_value(p.instruction).map(drop)),
    ("demote phi", |e, p| e.demote_phi(p.successor.phis().next().unwrap_or(p.instruction)).map(drop)),
    ("split predecessors", |e, p| {
        e.split_predecessors(p.successor, &[p.block, p.other_block][..p.n % 3], "in").map(drop)
    }),
    ("on edge", |e, p| e.on_edge(p.block, p.successor)?.fence(AtomicOrdering::Acquire, "").map(drop)),
    ("on every edge", |e, p| e.edge_places(&edges(p)).map(drop)),
    ("on exits", |e, p| e.insert_on_exits(p.function, |b| b.fence(AtomicOrdering::Release, "").map(drop))),
    ("erase dead", |e, p| e.erase_dead(p.block.instructions().map(Value::from).chain([p.x])).map(drop)),
    ("simplified", |e, p| e.simplified(p.instruction).map_or(Ok(()), |simpler| e.replace_uses(p.instruction, simpler))),
    ("simplify", |e, p| e.simplify_instructions(p.function.instructions()).map(drop)),
    ("add constructor", add_constructor),
    ("add string", |e, _| e.add_string("a\0b").map(drop)),
    ("replace global", |e, p| e.replace_global(p.global, p.one_of(3, &[p.constant, p.pointer, p.callee.into()]))),
];
