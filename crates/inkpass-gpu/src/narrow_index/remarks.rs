//! Saying what was narrowed, and what stopped the rest.

use inkpass::{FunctionCx, RemarkKind};

use super::operation::Sign;
use super::plan::{Obstacle, Plan};

/// Emits the plan's remarks and counters. It must precede the rewrite, which erases what they point to.
pub(super) fn report<'ir>(f: &FunctionCx<'ir>, plan: &Plan<'ir>) {
    for &(instruction, operation, obstacle) in &plan.obstacles {
        f.remark(RemarkKind::Missed, instruction, || {
            format!("`{}` stays in 64 bits: {}", operation.name(), explain(obstacle))
        });
    }
    for expression in &plan.expressions {
        let trade =
            || format!("{} and adds {}", many(expression.removed, "i64 operation"), many(expression.casts, "cast"));
        if expression.pays() {
            f.remark(RemarkKind::Passed, expression.root, || format!("narrowed to 32 bits, which removes {}", trade()));
        } else {
            f.remark(RemarkKind::Missed, expression.root, || format!("not worth narrowing: it removes {}", trade()));
        }
    }
    let unprofitable = plan.expressions.iter().filter(|expression| !expression.pays()).count();
    let counters = [
        ("operations narrowed", plan.steps.len()),
        ("operations not proven to fit", plan.obstacles.len()),
        ("expressions not worth narrowing", unprofitable),
    ];
    counters.into_iter().filter(|&(_, amount)| amount > 0).for_each(|(what, amount)| f.count(what, amount));
}

fn explain(obstacle: Obstacle) -> String {
    match obstacle {
        Obstacle::Input(index, range, sign) => {
            let which = if index == 0 { "first" } else { "second" };
            let ty = if sign == Sign::Signed { "a signed" } else { "an unsigned" };
            format!("its {which} operand {range}, and must fit {ty} 32-bit integer")
        }
        Obstacle::ShiftAmount(range) => format!("its shift amount {range}, and must be below 32"),
        Obstacle::SignedOverflow => "it may divide INT32_MIN by -1".to_owned(),
        Obstacle::Result(range) => format!("its result {range}, and its high bits are used"),
        Obstacle::NoPlaceForCast => "exception handling leaves no place for a cast".to_owned(),
    }
}

fn many(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
