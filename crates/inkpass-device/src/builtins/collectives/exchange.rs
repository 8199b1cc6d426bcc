//! Broadcasts and shuffles: one work-item gets another's value.

use inkpass::ir::{FloatPredicate, IntPredicate, Opcode, TypeKind, Value};
use inkpass::{Error, Result};

use super::scope::{self, Scope};
use crate::builtins::body::Body;
use crate::builtins::request::{Recipe, Request, recipe};
use crate::builtins::signature::Element;

/// Which work-item's. `builtins/collectives.h` has the same numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pattern {
    Direct,
    Butterfly,
    Up,
    Down,
    Rotate,
    First,
}

pub(super) fn plan<'ir>(request: &Request<'_, 'ir>) -> Option<Recipe<'ir>> {
    let intel = request.name.strip_prefix("__spirv_Subgroup").and_then(|rest| rest.strip_suffix("INTEL"));
    let (scope, rest, has_scope) =
        intel.map(|rest| (Scope::SubGroup, rest, false)).or_else(|| scope::split(&request.name))?;
    let (first, result) = (usize::from(has_scope), request.result);
    let name = rest.trim_end_matches("KHR").replace('_', "").to_ascii_lowercase();
    request.parameters.get(first).filter(|it| it.pointer.is_none())?.element.bits()?;
    let operands = request.parameters.len() - first - 1;
    let pattern = match (name.as_str(), operands) {
        ("broadcast", 1..=3) => {
            return recipe(move |body, arguments| {
                let (from, scope) = (linear_id(body, &arguments[first + 1..])?, scope.value(body, arguments)?);
                fetch(body, arguments[first], from, scope)
            });
        }
        ("allequal", 0) => return recipe(move |body, arguments| all_equal(body, arguments[first], result)),
        ("broadcastfirst", 0) => Pattern::First,
        ("shuffle", 1) => Pattern::Direct,
        ("shufflexor", 1) => Pattern::Butterfly,
        ("shuffleup", 1 | 2) => Pattern::Up,
        ("shuffledown", 1 | 2) => Pattern::Down,
        ("rotate" | "clusteredrotate", 1 | 2) => Pattern::Rotate,
        _ => return None,
    };
    recipe(move |body, arguments| {
        // None of these needs the whole sub-group to be at the call.
        let active = body.word(Scope::ActiveLanes as i64)?;
        let (Pattern::Up | Pattern::Down, &[one, other, distance]) = (pattern, &arguments[first..]) else {
            let from = source_lane(body, pattern, &arguments[first + 1..])?;
            return fetch(body, arguments[first], from, active);
        };
        // Intel's take a second value, for the lanes that lie past an end of the sub-group.
        let (own, beyond) = if pattern == Pattern::Up { (other, one) } else { (one, other) };
        let from = source_lane(body, pattern, &[distance])?;
        let (own, beyond) = (fetch(body, own, from, active)?, fetch(body, beyond, from, active)?);
        let is_within = body.routine("__inkpass_is_lane", None, body.at.module().int_type(1), &[from])?;
        Ok(body.at.select(is_within, own, beyond)?)
    })
}

/// `values` as `count` words, with zeros for those that are absent. A vector gives one for each lane.
fn words<'ir>(body: &mut Body<'_, 'ir>, values: &[Value<'ir>], count: usize) -> Result<Vec<Value<'ir>>> {
    let (word, mut all) = (body.at.module().int_type(32), Vec::new());
    for &value in values {
        match value.ty().length() {
            Some(lanes) => {
                for lane in 0..lanes {
                    all.push(body.at.extract_element(value, body.word(lane as i64)?)?);
                }
            }
            None => all.push(value),
        }
    }
    all.resize(count, word.zero()?);
    all.into_iter().map(|value| body.resize(value, word, false)).collect()
}

fn linear_id<'ir>(body: &mut Body<'_, 'ir>, id: &[Value<'ir>]) -> Result<Value<'ir>> {
    let along_axes = words(body, id, 3)?;
    body.routine("__inkpass_linear_id", None, along_axes[0].ty(), &along_axes)
}

/// `operands` is the pattern's own, and perhaps the size of a cluster.
fn source_lane<'ir>(body: &mut Body<'_, 'ir>, pattern: Pattern, operands: &[Value<'ir>]) -> Result<Value<'ir>> {
    let (pattern, operands) = (body.word(pattern as i64)?, words(body, operands, 2)?);
    body.routine("__inkpass_source_lane", None, pattern.ty(), &[pattern, operands[0], operands[1]])
}

/// The `value` of the work-item `from`.
fn fetch<'ir>(body: &mut Body<'_, 'ir>, value: Value<'ir>, from: Value<'ir>, scope: Value<'ir>) -> Result<Value<'ir>> {
    let module = body.at.module();
    let bits = Element::of(module, value.ty(), false)
        .and_then(|it| it.bits())
        .ok_or_else(|| Error::new("it takes no number"))?;
    let (exact, wide) = (module.int_type(bits), Element::Unsigned(bits.max(32)));
    body.per_lane(value.ty(), &[value], |body, lane| {
        let pattern = body.at.cast(Opcode::BitCast, lane[0], exact)?;
        let sent = body.resize(pattern, wide.ty(module), false)?;
        let received = body.routine("__inkpass_broadcast", Some(&wide), sent.ty(), &[sent, from, scope])?;
        let pattern = body.resize(received, exact, false)?;
        Ok(body.at.cast(Opcode::BitCast, pattern, lane[0].ty())?)
    })
}

fn all_equal<'ir>(body: &mut Body<'_, 'ir>, value: Value<'ir>, result: inkpass::ir::Type<'ir>) -> Result<Value<'ir>> {
    let (truth, active) = (body.at.module().int_type(1), body.word(Scope::ActiveLanes as i64)?);
    let from = source_lane(body, Pattern::First, &[])?;
    let first = fetch(body, value, from, active)?;
    let mut is_equal = match value.ty().scalar().kind() {
        TypeKind::Float => body.at.compare_floats(FloatPredicate::OEQ, value, first)?,
        _ => body.at.compare(IntPredicate::EQ, value, first)?,
    };
    if is_equal.ty() != truth {
        is_equal = body.at.intrinsic("llvm.vector.reduce.and", truth, &[is_equal])?.into();
    }
    let verdict = body.routine("__inkpass_all", None, truth, &[active, is_equal])?;
    body.resize(verdict, result, false)
}
