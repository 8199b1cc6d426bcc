//! `hoist-loads`: moves a load out of its loop if it gives the same value in every iteration.
//!
//! That is so if its address does not change and alias analysis finds nothing in the loop that writes there. The load
//! must also be harmless in the preheader: it would have run anyway, or its address is known to be readable.

use std::collections::HashSet;

use inkpass::analysis::{AliasAnalysis, Speculation};
use inkpass::ir::{Instruction, Kind, Value};
use inkpass::{LoopCx, Registry, Result};

pub fn register(registry: &mut Registry) -> Result<()> {
    registry.loop_pass("hoist-loads", "Move invariant loads out of loops", |_| Ok(hoist_loads))
}

fn hoist_loads(l: &mut LoopCx) -> Result<()> {
    let header = l.header();
    // A load may give the address of another. That one waits for the next round, as a hoisted load can lose the
    // metadata that made its result safe to read.
    loop {
        let (loads, computations) = find_invariants(l)?;
        if loads.is_empty() {
            return Ok(());
        }
        l.edit().hoist(header, &needed_by(&loads, &computations))?;
        l.edit().hoist(header, &loads)?;
        l.count("loads hoisted", loads.len());
    }
}

/// The loads that can be hoisted, and the computations that can, each after its operands.
fn find_invariants<'ir>(l: &LoopCx<'ir>) -> Result<(Vec<Instruction<'ir>>, Vec<Instruction<'ir>>)> {
    let (current, aliases, speculation) = (l.current()?, l.analysis::<AliasAnalysis>(), l.analysis::<Speculation>());
    let (mut loads, mut computations) = (Vec::new(), Vec::new());
    let Some(place) = current.preheader().and_then(|block| block.terminator()) else {
        return Ok((loads, computations));
    };
    let is_harmless = |it| speculation.is_safe_at(it, place) || speculation.is_guaranteed_to_execute(it, current);
    let mut computed = HashSet::<Value>::new();
    for instruction in current.instructions() {
        if !instruction.operands().all(|operand| current.is_invariant(operand) || computed.contains(&operand)) {
            continue;
        }
        match instruction.kind() {
            Kind::Load(load) if load.is_simple() => {
                let is_unwritten = aliases.location(load).is_some_and(|it| !aliases.loop_may_write(current, it));
                if is_unwritten && is_harmless(instruction) {
                    loads.push(instruction);
                }
            }
            Kind::Gep(_) | Kind::Cast(_) | Kind::Binary(_) | Kind::IntCompare(_) | Kind::Select(_)
                if is_harmless(instruction) =>
            {
                computations.push(instruction);
                computed.insert(instruction.into());
            }
            _ => {}
        }
    }
    Ok((loads, computations))
}

/// Those of `computations` that lead to the address of one of `loads`.
fn needed_by<'ir>(loads: &[Instruction<'ir>], computations: &[Instruction<'ir>]) -> Vec<Instruction<'ir>> {
    let mut wanted: HashSet<_> = loads.iter().flat_map(|load| load.operands()).collect();
    for computation in computations.iter().rev() {
        if wanted.contains(computation) {
            wanted.extend(computation.operands());
        }
    }
    computations.iter().copied().filter(|computation| wanted.contains(computation)).collect()
}
