//! `peephole` makes ten local rewrites, each a pattern and what to build in its place.
//!
//! A pattern for a number takes vectors too, and `ty.int(…)` makes them. The result may be less poisonous than the
//! original, but never more: so a flag is kept only where a rewrite says why.

use inkpass::analysis::Cfg;
use inkpass::edit::Builder;
use inkpass::ir::{BigInt, Flags, Instruction, IntPredicate, Opcode, Predicate, Value};
use inkpass::pattern::*;
use inkpass::{FunctionCx, Registry, Result};

/// What stands for the instruction, if the rewrite applies. It builds nothing otherwise.
type Rewrite = for<'ir> fn(&mut Builder<'_, 'ir>, Instruction<'ir>) -> Result<Option<Value<'ir>>>;

const REWRITES: [(&str, Rewrite); 10] = [
    ("mul to shl", multiply_by_shifting),
    ("udiv to lshr", divide_by_shifting),
    ("urem to and", remainder_by_masking),
    ("add and sub cancelled", cancel_addition),
    ("constants added", add_constants),
    ("comparisons inverted", invert_comparison),
    ("select to min or max", find_extremum),
    ("select to and", select_to_and),
    ("zext of trunc to and", truncate_by_masking),
    ("fadd of fneg to fsub", subtract_floats),
];

pub fn register(registry: &mut Registry) -> Result<()> {
    registry.function_pass("peephole", "Make ten local rewrites", |_| Ok(peephole))
}

fn peephole(f: &mut FunctionCx) -> Result<()> {
    // Unreachable code may use itself, and would be rewritten into nonsense.
    let blocks = f.analysis::<Cfg>().reverse_post_order();
    let mut orphans = Vec::new();
    for old in blocks.into_iter().flat_map(|block| block.instructions()) {
        if old.opcode() == Opcode::Phi || old.is_pad() {
            continue;
        }
        for (name, rewrite) in REWRITES {
            if let Some(new) = rewrite(&mut f.edit().before(old)?, old)? {
                orphans.extend(old.operands());
                f.edit().replace(old, new)?;
                f.count(name, 1);
                break;
            }
        }
    }
    f.edit().erase_dead(orphans)?;
    Ok(())
}

/// `x * 2ⁿ` is `x << n`.
fn multiply_by_shifting<'ir>(b: &mut Builder<'_, 'ir>, old: Instruction<'ir>) -> Result<Option<Value<'ir>>> {
    let Some((x, shift)) = old.matches(mul(any(), power_of_two()).commutative()) else { return Ok(None) };
    // The top bit is negative to `mul nsw`: `1 * -128` fits an `i8`, but `1 << 7` changes its sign.
    let is_top_bit = Some(shift + 1) == x.ty().scalar().int_bits();
    let flags = if is_top_bit { old.flags() - Flags::NSW } else { old.flags() };
    Ok(Some(b.binary_with(Opcode::Shl, flags, x, x.ty().int(shift.into())?)?))
}

/// `x / 2ⁿ` is `x >> n`, and is `exact` in the same cases.
fn divide_by_shifting<'ir>(b: &mut Builder<'_, 'ir>, old: Instruction<'ir>) -> Result<Option<Value<'ir>>> {
    let Some((x, shift)) = old.matches(udiv(any(), power_of_two())) else { return Ok(None) };
    Ok(Some(b.binary_with(Opcode::LShr, old.flags(), x, x.ty().int(shift.into())?)?))
}

/// `x % 2ⁿ` is the low `n` bits of `x`.
fn remainder_by_masking<'ir>(b: &mut Builder<'_, 'ir>, old: Instruction<'ir>) -> Result<Option<Value<'ir>>> {
    let Some((x, bits)) = old.matches(urem(any(), power_of_two())) else { return Ok(None) };
    low_bits(b, x, bits).map(Some)
}

/// `zext (trunc x)`, back to the type of `x`, is its low bits.
fn truncate_by_masking<'ir>(b: &mut Builder<'_, 'ir>, old: Instruction<'ir>) -> Result<Option<Value<'ir>>> {
    let round_trip = zext(trunc(any()).one_use().capture()).when(|(_, x)| x.ty() == old.ty());
    let Some((narrow, x)) = old.matches(round_trip) else { return Ok(None) };
    narrow.ty().scalar().int_bits().map(|bits| low_bits(b, x, bits)).transpose()
}

fn low_bits<'ir>(b: &mut Builder<'_, 'ir>, x: Value<'ir>, bits: u32) -> Result<Value<'ir>> {
    Ok(b.and(x, x.ty().big_int((BigInt::from(1) << bits) - 1)?)?)
}

/// `(x + y) - y` is `x`.
fn cancel_addition<'ir>(_: &mut Builder<'_, 'ir>, old: Instruction<'ir>) -> Result<Option<Value<'ir>>> {
    let cancels = sub(add(any(), any()).commutative(), any()).when(|(_, added, taken)| added == taken);
    Ok(old.matches(cancels).map(|(x, ..)| x))
}

/// `(x + a) + b` is `x + (a + b)`. The sum of the constants may wrap, so the flags go.
fn add_constants<'ir>(b: &mut Builder<'_, 'ir>, old: Instruction<'ir>) -> Result<Option<Value<'ir>>> {
    let inner = add(any(), any_int()).commutative().one_use();
    let Some((x, first, second)) = old.matches(add(inner, any_int()).commutative()) else { return Ok(None) };
    Ok(Some(b.add(x, x.ty().big_int(first.signed() + second.signed())?)?))
}

/// `!(x < y)` is `x >= y`.
fn invert_comparison<'ir>(b: &mut Builder<'_, 'ir>, old: Instruction<'ir>) -> Result<Option<Value<'ir>>> {
    let Some((predicate, x, y)) = old.matches(not(icmp(any(), any()).one_use())) else { return Ok(None) };
    Ok(Some(b.compare(predicate.inverse(), x, y)?))
}

/// `x < y ? x : y` is `min(x, y)`. Poison in either already spoils the condition.
fn find_extremum<'ir>(b: &mut Builder<'_, 'ir>, old: Instruction<'ir>) -> Result<Option<Value<'ir>>> {
    let picks = select(icmp(any(), any()).commutative(), any(), any())
        .when(|(_, x, y, then, otherwise)| (x, y) == (then, otherwise) && x.ty().scalar().int_bits().is_some());
    let Some((predicate, x, y, ..)) = old.matches(picks) else { return Ok(None) };
    let name = match predicate {
        IntPredicate::SLT | IntPredicate::SLE => "llvm.smin",
        IntPredicate::SGT | IntPredicate::SGE => "llvm.smax",
        IntPredicate::ULT | IntPredicate::ULE => "llvm.umin",
        IntPredicate::UGT | IntPredicate::UGE => "llvm.umax",
        IntPredicate::EQ | IntPredicate::NE => return Ok(None),
    };
    Ok(Some(b.intrinsic(name, x.ty(), &[x, y])?.into()))
}

/// `c ? x : false` is `c & x`, once `x` is frozen: `select` ignores poison in the arm that it does not take.
fn select_to_and<'ir>(b: &mut Builder<'_, 'ir>, old: Instruction<'ir>) -> Result<Option<Value<'ir>>> {
    let both = select(any(), any(), zero()).when(|(condition, x)| condition.ty() == x.ty());
    let Some((condition, x)) = old.matches(both) else { return Ok(None) };
    let frozen = b.freeze(x)?;
    Ok(Some(b.and(condition, frozen)?))
}

/// `x + -y` is `x - y`. The fast-math flags of the addition speak of the same numbers.
fn subtract_floats<'ir>(b: &mut Builder<'_, 'ir>, old: Instruction<'ir>) -> Result<Option<Value<'ir>>> {
    let Some((x, y)) = old.matches(fadd(any(), fneg(any())).commutative()) else { return Ok(None) };
    Ok(Some(b.binary_with(Opcode::FSub, old.flags(), x, y)?))
}
