//! Patterns capture in order, and try every way in which they may fit.

use inkpass::ir::{Flags, IntPredicate, Slot, Value};
use inkpass::pattern::*;
use inkpass::{ModuleCx, Result, RunOptions};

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

#[test]
fn type_suffixes_choose_one_form_of_an_intrinsic() {
    inspect(SHAPES, |m| {
        let fits = |name| value(function(m, "f"), "most").matches(intrinsic(name, (any(), any()))).is_some();
        assert_eq!(["llvm.smax.i8", "llvm.smax.i32", "llvm.smax.v2i8"].map(fits), [true, false, false]);
        Ok(())
    });
}

fn assert_fails(wanted: &str, pass: impl Fn(&mut ModuleCx<'_>) -> Result<bool> + Send + Sync + 'static) {
    let pipeline = pipeline_of(move |m: &mut ModuleCx| pass(m).map(drop));
    let error = run_with(&pipeline, SHAPES, &RunOptions::default()).err().unwrap().to_string();
    assert!(error.contains(wanted) && error.contains(file!()), "{error}");
}

#[test]
fn a_misspelt_name_fails_the_pass_at_its_line() {
    for name in ["smax", "llvm.smxa", "llvm.", "llvm.memcpy.inlined", "llvm.trap.i32", ""] {
        assert_fails(&format!("LLVM has no intrinsic `{name}`"), move |m| {
            Ok(value(function(m, "f"), "x").matches(intrinsic(name, ())).is_some())
        });
    }
    assert_fails("no built-in attribute `no_unwind`", |m| {
        Ok(function(m, "f").attributes().has(Slot::Function, "no_unwind"))
    });
    assert_fails("use `string_attribute`", |m| {
        Ok(call(function(m, "f"), "llvm.smax.i8").attribute(Slot::Function, "target-cpu").is_some())
    });
}

#[test]
fn string_attributes_are_asked_for_apart() {
    inspect("define void @f() cold \"key\" {\n call void @f()\n ret void\n}", |m| {
        let (f, keys) = (function(m, "f"), ["key", "cold"]);
        assert_eq!(keys.map(|key| f.attributes().has_string(Slot::Function, key)), [true, false]);
        assert_eq!(keys.map(|key| call(f, "f").string_attribute(Slot::Function, key).is_some()), [true, false]);
        assert_eq!(["cold", "hot"].map(|name| f.attributes().has(Slot::Function, name)), [true, false]);
        Ok(())
    });
}
