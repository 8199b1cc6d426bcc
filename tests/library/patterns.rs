//! Patterns capture in order, and try every way in which they may fit.

use inkpass::ir::{Flags, IntPredicate, Value};
use inkpass::pattern::*;

use crate::support::*;

const SHAPES: &str = "
define void @f(i8 %x, i8 %y, <2 x i8> %v, float %r) {
  %sum = add nsw i8 %x, %y
  %scaled = mul i8 8, %sum
  %back = sub i8 %sum, %x
  %less = icmp slt i8 -1, %x
  %most = call i8 @llvm.smax.i8(i8 %y, i8 %scaled)
  %lanes = xor <2 x i8> splat (i8 -1), %v
  %holed = xor <2 x i8> %v, <i8 -1, i8 poison>
  %tenth = fadd float %r, 0x3FB99999A0000000
  %same = fadd float %r, -0.0
  ret void
}";

#[test]
fn captures_come_flat_and_in_the_order_of_the_pattern() {
    inspect(SHAPES, |m| {
        let [x, y, sum, scaled, less, most] =
            ["x", "y", "sum", "scaled", "less", "most"].map(|it| value(function(m, "f"), it));
        assert_eq!(scaled.matches(mul(any(), power_of_two())), None);
        assert_eq!(
            scaled.matches(mul(add(any(), any()).capture(), power_of_two()).commutative()),
            Some((sum, x, y, 3))
        );
        assert_eq!(scaled.matches(mul(int(8), any())), Some(sum));
        assert_eq!(less.matches(icmp(any(), all_ones()).commutative()), Some((IntPredicate::SGT, x)));
        assert_eq!(most.matches(intrinsic("llvm.smax", (any(), is(y))).commutative()), Some(scaled));
        assert_eq!(most.matches(intrinsic("llvm.smin", (any(), any()))), None);
        assert_eq!(most.matches(intrinsic("llvm.smax", (any(),))), None);
        assert_eq!(sum.matches(sub(any(), ignore()).or(add(ignore(), any()))), Some(y));
        assert_eq!(sum.matches(add(custom(|it: Value| Some(it.name())), ignore())), Some("x".to_owned()));
        Ok(())
    });
}

#[test]
fn a_condition_sends_the_match_back_into_commutative_parts() {
    inspect(SHAPES, |m| {
        let [x, y, back] = ["x", "y", "back"].map(|it| value(function(m, "f"), it));
        let sum = add(any(), any());
        assert_eq!(back.matches(sub(sum, any()).when(|(_, added, taken)| added == taken)), None);
        assert_eq!(
            back.matches(sub(sum.commutative(), any()).when(|(_, added, taken)| added == taken)),
            Some((y, x, x))
        );
        Ok(())
    });
}

#[test]
fn flags_uses_and_constants_are_exact() {
    inspect(SHAPES, |m| {
        let named = |name| value(function(m, "f"), name);
        assert!(named("sum").matches(add(any(), any()).with(Flags::NSW)).is_some());
        assert!(named("sum").matches(add(any(), any()).with(Flags::NSW | Flags::NUW)).is_none());
        assert!(named("scaled").matches(any().one_use()).is_some() && named("sum").matches(any().one_use()).is_none());
        assert_eq!((named("lanes").matches(not(any())), named("holed").matches(not(any()))), (Some(named("v")), None));
        assert!(
            named("less").matches(icmp(int(255), any())).is_some()
                && named("less").matches(icmp(int(511), any())).is_none()
        );
        assert!(named("tenth").matches(fadd(any(), float(0.1))).is_none());
        assert!(named("tenth").matches(fadd(any(), float(0.1_f32.into()))).is_some());
        assert!(named("same").matches(fadd(any(), float(-0.0))).is_some());
        assert!(named("same").matches(fadd(any(), float(0.0).or(zero()))).is_none());
        Ok(())
    });
}
