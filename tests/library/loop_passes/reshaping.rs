//! Loop passes that change what LLVM's loop manager holds.

use inkpass::analysis::{AliasAnalysis, Dominators, Loops, MemoryLocation, Ranges};
use inkpass::edit::Terminator;
use inkpass::ir::{Block, Slot};
use inkpass::{LoopCx, Result};

use super::support::*;
use crate::support::*;

/// The module after `pass` alone, and the headers that a pass after it sees. It also runs among LLVM's passes.
#[track_caller]
fn reshape(pass: LoopFn) -> (String, String) {
    let registry = loop_registry(pass);
    for passes in [
        "loop-mssa(licm,it,loop-rotate,licm,simple-loop-unswitch<nontrivial>,lnicm)",
        "loop(indvars,it,indvars,loop-deletion,loop-interchange)",
        "loop-mssa(it)",
    ] {
        run(&registry, &format!("require<globals-aa>,function({passes},check-kept)"), THREE_LOOPS);
    }
    let (after, outcome) = run(&registry, "loop(it,where),check-kept", THREE_LOOPS);
    (after, emitted(&outcome))
}

/// Makes the loop of `header` run once.
fn cut_back_edge<'ir>(l: &mut LoopCx<'ir>, header: Block<'ir>) -> Result<()> {
    let doomed = l.analysis::<Loops>().with_header(header).unwrap();
    let (latch, exit) = (doomed.latch().unwrap(), doomed.exit_blocks()[0]);
    l.edit().set_terminator(latch, Terminator::Jump(exit))?;
    Ok(())
}

#[test]
fn a_value_that_leaves_its_loop_goes_through_a_phi() {
    let (after, _) = reshape(|l| {
        if l.header().name() == "first" {
            let (f, total) = (l.function(), value(l.function(), "total"));
            l.edit().set_operand(end_of(f, "exit"), 0, total)?;
        }
        Ok(())
    });
    assert!(after.contains("ret i32 %total.lcssa"), "{after}");
}

#[test]
fn a_loop_that_a_pass_on_another_has_opened_is_closed_before_its_turn() {
    let (after, _) = reshape(|l| {
        if l.header().name() == "first" {
            let (f, next) = (l.function(), value(l.function(), "j.next"));
            l.edit().set_operand(end_of(f, "exit"), 0, next)?;
        }
        Ok(())
    });
    assert!(after.contains("ret i32 %j.next.lcssa"), "{after}");
}

#[test]
fn new_blocks_join_the_loop_and_its_analyses() {
    let (_, seen) = reshape(|l| {
        let (flag, before) = (value(l.function(), "flag"), l.current()?.blocks().len());
        let (end, is_first) = (l.current()?.latch().unwrap().terminator().unwrap(), l.header().name() == "first");
        let then = l.edit().insert_if_then(flag, end)?;
        assert_eq!(l.current()?.blocks().len(), before + 2);
        assert!(l.analysis::<Dominators>().dominates(l.header(), then));
        if is_first {
            let i = l.header().phis().next().unwrap();
            assert_eq!(l.analysis::<Ranges>().at(i.into(), end).unwrap().unsigned, 0..=99);
        }
        Ok(())
    });
    assert_eq!(seen, "first inner outer");
}

#[test]
fn the_simplified_form_is_restored() {
    let (after, seen) = reshape(|l| {
        if l.header().name() == "first" {
            let (header, preheader) = (l.header(), l.current()?.preheader().unwrap());
            let (flag, exit) = (value(l.function(), "flag"), block(l.function(), "exit"));
            l.edit().set_terminator(preheader, Terminator::Branch(flag, header, exit))?;
            assert_eq!(l.current()?.preheader(), None);
        }
        Ok(())
    });
    assert!(after.contains("first.preheader:") && after.contains("exit.loopexit:"), "{after}");
    assert_eq!(seen, "first inner outer");
}

#[test]
fn no_later_pass_sees_a_loop_that_is_gone() {
    let (_, seen) = reshape(|l| {
        if l.header().name() == "first" {
            cut_back_edge(l, l.header())?;
            assert!(l.current().unwrap_err().to_string().contains("no longer the header of a loop"));
        }
        Ok(())
    });
    assert_eq!(seen, "inner outer");

    let (_, seen) = reshape(|l| match l.header().name().as_str() {
        "first" => cut_back_edge(l, block(l.function(), "outer")),
        _ => Ok(()),
    });
    assert_eq!(seen, "first inner");

    let (after, seen) = reshape(|l| {
        if l.header().name() == "first" {
            let (f, between) = (l.function(), block(l.function(), "between"));
            l.edit().set_terminator(between, Terminator::Jump(block(f, "exit")))?;
            l.edit().erase_unreachable_blocks(f)?;
        }
        Ok(())
    });
    assert!(!after.contains("outer"));
    assert_eq!(seen, "first");
}

#[test]
fn a_loop_that_is_gone_only_for_a_while_keeps_its_turn() {
    let (_, seen) = reshape(|l| {
        let (f, header, preheader) = (l.function(), l.header(), l.current()?.preheader().unwrap());
        let start = l.edit().split_block(preheader.terminator().unwrap(), "start")?;
        l.edit().set_terminator(preheader, Terminator::Unreachable)?;
        assert!(l.analysis_of::<Loops>(f).with_header(header).is_none());
        l.edit().set_terminator(preheader, Terminator::Jump(start))?;
        Ok(())
    });
    assert_eq!(seen, "first inner outer");
}

#[test]
fn a_new_loop_is_visited_only_on_request() {
    fn add_spin<'ir>(l: &mut LoopCx<'ir>) -> Result<Option<Block<'ir>>> {
        if l.header().name() != "first" {
            return Ok(None);
        }
        let (flag, preheader) = (value(l.function(), "flag"), l.current()?.preheader().unwrap());
        let spin = l.edit().split_block(preheader.terminator().unwrap(), "spin")?;
        let rest = l.edit().split_block(spin.terminator().unwrap(), "rest")?;
        l.edit().set_terminator(spin, Terminator::Branch(flag, spin, rest))?;
        Ok(Some(spin))
    }
    assert_eq!(reshape(|l| add_spin(l).map(drop)).1, "first inner outer");
    let visit_spin: LoopFn = |l| {
        if let Some(spin) = add_spin(l)? {
            l.visit(spin);
            l.visit(block(l.function(), "exit"));
        }
        Ok(())
    };
    assert_eq!(reshape(visit_spin).1, "first spin inner outer");
}

#[test]
fn a_change_of_attributes_frees_nothing_that_the_manager_holds() {
    let (after, seen) = reshape(|l| {
        let (f, attribute) = (l.function(), l.module().string_attribute("no-builtins", "")?);
        l.edit().add_attribute(f.attributes(), Slot::Function, attribute)?;
        assert_eq!(l.analysis::<Loops>().all().len(), 3);
        Ok(())
    });
    assert!(after.contains("no-builtins"));
    assert_eq!(seen, "first inner outer");
}

#[test]
fn what_llvm_knew_of_a_global_is_dropped_once_a_pass_gives_its_address_away() {
    let ir = "@hidden = internal global i32 0
        define void @f(ptr %escape, i1 %more) {
        entry:
          br label %loop
        loop:
          %p = load ptr, ptr %escape
          %x = load i32, ptr @hidden
          %y = add i32 %x, 1
          store i32 %y, ptr @hidden
          %other = load i32, ptr %p
          br i1 %more, label %loop, label %exit
        exit:
          ret void
        }";
    let registry = loop_registry(|l| {
        let (f, hidden) = (l.function(), instruction(l.function(), "x").operand(0).unwrap());
        let store = instruction(f, "other").previous().unwrap();
        let may_write = |l: &LoopCx<'_>| {
            let f = l.function();
            let store = instruction(f, "other").previous().unwrap();
            l.analysis::<AliasAnalysis>().may_write(store, MemoryLocation::new(value(f, "p"), 4))
        };
        assert!(!may_write(l));
        l.edit().before(store)?.store(hidden, value(f, "escape"))?;
        assert!(may_write(l));
        l.count("checked", 1);
        Ok(())
    });
    let (_, outcome) = run(&registry, "require<globals-aa>,function(loop-mssa(it,licm),check-kept)", ir);
    assert_eq!(outcome.counters().count(), 1);
}

#[test]
fn a_pass_that_versions_each_loop_ends() {
    let (after, seen) = reshape(|l| {
        let (flag, blocks) = (value(l.function(), "flag"), l.current()?.blocks().to_vec());
        l.edit().version_loop(&blocks, flag, ".copy")?;
        Ok(())
    });
    assert_eq!(after.matches("store i32 %j").count(), 4, "{after}");
    assert_eq!(seen, "first inner outer");
}
