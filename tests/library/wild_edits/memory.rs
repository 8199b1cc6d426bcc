//! Questions about memory, and hoisting, with picked arguments.

use inkpass::analysis::{
    AliasAnalysis, Analyses, Loops, MemoryAccess, MemoryLocation, MemorySsa, Objects, Speculation,
};
use inkpass::ir::{Instruction, Opcode};

use super::edits::Edit;
use super::picks::Picks;

/// The name of each edit, and how to make it.
pub const EDITS: &[(&str, Edit)] = &[("hoist", |editor, p| {
    let all = editor.analyses().function::<Loops>(p.function).all();
    let Some(from) = all.get(p.n % all.len().max(1)).filter(|_| p.one_of(1, &[true, true, false])) else {
        return editor.hoist(p.other_block, &[p.instruction, p.other_instruction]);
    };
    let is_ready = |it: &Instruction<'_>| !it.is_terminator() && it.opcode() != Opcode::Phi;
    let ready = from.instructions().filter(is_ready).filter(|it| it.operands().all(|used| from.is_invariant(used)));
    let (header, chosen) =
        (from.header(), Vec::from_iter(ready.skip(p.one_of(2, &[0, 0, 1])).take(p.one_of(3, &[1, 9]))));
    editor.hoist(header, &chosen)
})];

pub fn ask<'ir>(analyses: &Analyses<'ir>, p: &Picks<'ir>) {
    let (it, aliases) = (p.instruction, analyses.function::<AliasAnalysis>(p.function));
    let sized = MemoryLocation::new(p.pointer, p.one_of(1, &[0, 4, 1 << 60, u64::MAX]));
    let found = aliases.location(it).or(aliases.argument_location(p.call, p.n % 3));
    let location = found.unwrap_or(MemoryLocation::around(p.x));
    aliases.alias(sized, location);
    aliases.may_write(p.other_instruction, location);
    aliases.may_read(it, sized);
    aliases.may_conflict(it, p.call);
    aliases.is_constant(location);

    let (objects, pointer) = (analyses.function::<Objects>(p.function), p.one_of(2, &[p.pointer, p.x]));
    objects.may_be_captured(pointer);
    objects.is_local_to_thread(pointer, p.other_instruction);
    objects.is_visible_on_unwind(pointer, it);
    objects.is_writable(pointer, p.one_of(1, &[0, 4, u64::MAX]));

    let memory = analyses.function::<MemorySsa>(p.function);
    memory.users(memory.defining_access(it).unwrap_or(MemoryAccess::Use(p.other_instruction)));
    memory.users(memory.phi(p.other_block).unwrap_or(MemoryAccess::Phi(p.block)));
    memory.clobbering_access(it);
    memory.clobbering_access_of(sized, it);
    memory.incoming(p.other_block);

    let speculation = analyses.function::<Speculation>(p.function);
    speculation.is_safe_at(it, p.other_instruction);
    for each in analyses.function::<Loops>(p.other_block.function()).all() {
        aliases.loop_may_write(each, sized);
        aliases.loop_readers(each, location);
        speculation.is_guaranteed_to_execute(it, each);
    }
    analyses.loop_with_header(p.other_block).map(|it| (it.instructions(), it.exit_blocks()));
}
