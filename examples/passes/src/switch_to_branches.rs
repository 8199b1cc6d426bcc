//! `switch-to-branches` turns each `switch` into a binary search, for a back end that has none.
//!
//! Such a back end needs every one gone, so the pass is required, and runs on `optnone` functions too.

use std::collections::HashSet;

use inkpass::edit::{Editor, Terminator};
use inkpass::ir::{Block, Instruction, IntPredicate, Kind, Switch, Value};
use inkpass::{FunctionCx, Registry, Required, Result};

pub fn register(registry: &mut Registry) -> Result<()> {
    registry.function_pass("switch-to-branches", "Replace each switch with branches", |_| Ok(Required(lower_switches)))
}

fn lower_switches(f: &mut FunctionCx) -> Result<()> {
    for last in f.function().blocks().filter_map(Block::terminator) {
        if let Kind::Switch(switch) = last.kind() {
            lower(f.edit(), switch)?;
            f.count("switches lowered", 1);
        }
    }
    Ok(())
}

fn lower<'ir>(editor: &mut Editor<'ir>, switch: Switch<'ir>) -> Result<()> {
    // A block on the way to each phi brings its value, so that any number of branches can lead there.
    let (block, mut seen) = (switch.block(), HashSet::new());
    for target in block.successors().filter(|&target| seen.insert(target)) {
        if target.phis().len() > 0 {
            editor.split_predecessors(target, &[block], "case")?;
        }
    }
    let mut cases: Vec<_> = switch.cases().collect();
    cases.sort_by_cached_key(|(constant, _)| constant.as_int().map(|it| it.unsigned()));
    Search { value: switch.value(), default: switch.default() }.build(editor, switch.into(), &cases)
}

struct Search<'ir> {
    value: Value<'ir>,
    default: Block<'ir>,
}

impl<'ir> Search<'ir> {
    /// Replaces the terminator `last` with a search of `cases`, which are sorted.
    fn build(
        &self,
        editor: &mut Editor<'ir>,
        last: Instruction<'ir>,
        cases: &[(Value<'ir>, Block<'ir>)],
    ) -> Result<()> {
        let end = match *cases {
            [] => Terminator::Jump(self.default),
            [(constant, target)] => {
                let is_it = editor.before(last)?.compare(IntPredicate::EQ, self.value, constant)?;
                Terminator::Branch(is_it, target, self.default)
            }
            _ => {
                let (low, high) = cases.split_at(cases.len() / 2);
                let is_low = editor.before(last)?.compare(IntPredicate::ULT, self.value, high[0].0)?;
                Terminator::Branch(is_low, self.subtree(editor, last, low)?, self.subtree(editor, last, high)?)
            }
        };
        editor.set_terminator(last.block(), end)?;
        Ok(())
    }

    fn subtree(
        &self,
        editor: &mut Editor<'ir>,
        parent: Instruction<'ir>,
        cases: &[(Value<'ir>, Block<'ir>)],
    ) -> Result<Block<'ir>> {
        let block = editor.add_block(parent.function(), "search")?;
        let last = editor.set_terminator(block, Terminator::Unreachable)?;
        editor.copy_location(last, parent)?;
        self.build(editor, last, cases)?;
        Ok(block)
    }
}
