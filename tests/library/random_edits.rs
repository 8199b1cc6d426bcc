//! After any edits, the IR is valid and every cached result is what a fresh run computes.

use std::fmt::Write;

use inkpass::analysis::*;
use inkpass::edit::Terminator;
use inkpass::ir::{Function, Opcode};
use inkpass::*;
use inkpass_tests::seeded;
use proptest::prelude::*;

use crate::support::*;

/// Only parameters and constants cross blocks, so no edge can break dominance.
const IR: &str = r#"
declare void @use(i32)
declare void @other(i32)

define void @f(i32 %n, i1 %c) {
entry:
  br label %a
a:
  %i = phi i32 [ 0, %entry ], [ %n, %d ]
  call void @use(i32 %i)
  %small = icmp ult i32 %n, 10
  br i1 %small, label %b, label %c1
b:
  %j = phi i32 [ 1, %a ], [ 2, %b ]
  call void @use(i32 %j)
  br i1 %c, label %b, label %d
c1:
  switch i32 %n, label %d [ i32 20, label %exit
                            i32 30, label %d ]
d:
  %k = phi i32 [ 3, %b ], [ 4, %c1 ], [ 4, %c1 ]
  call void @use(i32 %k)
  br i1 %c, label %a, label %exit
exit:
  ret void
}
"#;

type Edit = (u8, usize, usize);

fn apply<'ir>(cx: &mut PassCx<'ir>, f: Function<'ir>, (kind, x, y): Edit) -> edit::Result<()> {
    let blocks: Vec<_> = f.blocks().collect();
    let (from, to, int) = (blocks[x % blocks.len()], blocks[y % blocks.len()], cx.module().int_type(32));
    let next = from.successors().cycle().nth(y).unwrap_or(to);
    let (other, number) = (function(cx, "other"), int.int(y as i64)?);
    let editor = cx.edit();
    match kind {
        0 => editor.split_block(from.instructions().cycle().nth(y).unwrap(), "split").map(drop),
        1 => editor.split_edge(from, next, "edge").map(drop),
        2 => editor.redirect_edge(from, next, to, &Vec::from_iter(to.phis().map(|phi| (phi, number)))),
        3 => editor.set_terminator(from, Terminator::Jump(next)).map(drop),
        4 => editor.set_terminator(from, Terminator::Branch(value(f, "c"), next, to)).map(drop),
        5 => editor.erase_unreachable_blocks(f).map(drop),
        6 => editor.at_end(from)?.call(other, &[number]).map(drop),
        7 => f.calls().cycle().nth(x).map_or(Ok(()), |call| editor.erase(call)),
        8 => f.calls().cycle().nth(x).map_or(Ok(()), |call| editor.set_operand(call, 1, other)),
        9 => f
            .instructions()
            .filter(|it| it.opcode() == Opcode::ICmp)
            .try_for_each(|it| editor.set_operand(it, 1, number)),
        _ => editor.add_block(f, "new").map(drop),
    }
}

/// All that the analyses say about `f`.
fn facts<'ir>(cx: &PassCx<'ir>, f: Function<'ir>) -> String {
    let (cfg, loops) = (cx.analysis_of::<Cfg>(f), cx.analysis_of::<Loops>(f));
    let mut text = format!("{}\n", names(cx.module_analysis::<CallGraph>().callees(f)));
    writeln!(text, "{} edges: {}", cfg.graph().edge_count(), names(cfg.reverse_post_order())).unwrap();
    for block in cfg.reverse_post_order() {
        let above = cx.analysis_of::<Dominators>(f).parent(block);
        let below = cx.analysis_of::<PostDominators>(f).parent(block);
        let header = loops.innermost(block).map(|it| it.header());
        let bounds = cx.analysis_of::<Ranges>(f).at(value(f, "n"), block.terminator().unwrap());
        writeln!(text, "{block:?}: {above:?} {below:?} {header:?} {} {bounds:?}", loops.depth(block)).unwrap();
    }
    text
}

fn fresh_facts(cx: &PassCx) -> String {
    let outcome = inspect(&cx.module().to_string(), |m| {
        m.emit(facts(m, function(m, "f")));
        Ok(())
    });
    outcome.results::<String>().cloned().collect()
}

fn edit_and_compare(cx: &mut PassCx, edits: &[Edit]) -> Result<()> {
    let f = function(cx, "f");
    assert_eq!(facts(cx, f), fresh_facts(cx), "before the first edit");
    for (index, &edit) in edits.iter().enumerate() {
        let before = cx.module().to_string();
        match apply(cx, f, edit) {
            Ok(()) => cx.count("edits", 1),
            Err(refusal) => assert_eq!(cx.module().to_string(), before, "{refusal}"),
        }
        // The last edit is left for the next pass to notice.
        if index + 1 < edits.len() {
            assert_eq!(facts(cx, f), fresh_facts(cx), "after {edit:?}");
        }
    }
    Ok(())
}

#[test]
fn cached_results_equal_fresh_ones_after_random_edits() {
    let passes = prop::collection::vec((0..3, prop::collection::vec((0..11_u8, 0..64_usize, 0..64_usize), 1..4)), 1..5);
    let made = std::cell::Cell::new(0);
    let check = |passes: Vec<(i32, Vec<Edit>)>| {
        let steps = passes.into_iter().chain([(0, Vec::new())]).enumerate().map(|(index, (place, edits))| {
            let name = format!("edit{index}");
            if place == 0 {
                return Step::module_pass(&name, move |m: &mut ModuleCx| edit_and_compare(m, &edits));
            }
            let pass = Step::function_pass(&name, move |f: &mut FunctionCx| edit_and_compare(f, &edits));
            if place == 1 { Step::function([pass]) } else { Step::cgscc([pass]) }
        });
        let (_, outcome) = run_with(&Registry::new().build(steps)?, IR, &options(|it| it.verify_each = true))?;
        made.set(made.get() + outcome.counters().map(|(_, _, total)| total).sum::<u64>());
        Ok(())
    };
    seeded(200).run(&passes, check).unwrap();
    assert!(made.get() > 500, "{made:?}");
}
