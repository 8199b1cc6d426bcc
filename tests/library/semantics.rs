//! The executor gives each operation LLVM's meaning, and tells a choice from a difference.

use inkpass::inkwell::context::Context;
use inkpass::{ErrorKind, Registry, RunOptions, Source};
use inkpass_tests::seeded;
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::run_with;

/// `same`, `not checked`, or the error.
fn compare(before: &str, after: &str) -> String {
    let contexts = [Context::create(), Context::create()];
    let [before, after] = [(before, &contexts[0]), (after, &contexts[1])]
        .map(|(ir, context)| Source::bytes("f.ll", ir).load(context).unwrap());
    match inkpass::validate(&before, &after) {
        Ok(counts) => if counts.unchecked.is_empty() { "same" } else { "not checked" }.to_owned(),
        Err(error) if error.kind() == ErrorKind::Miscompile => error.to_string(),
        Err(error) => panic!("{error}"),
    }
}

const PRELUDE: &str = r#"
@counter = global i32 0
@text = private constant [3 x i8] c"hi\00"
declare void @effect()
declare void @observe(ptr)
declare i32 @pure(i32) memory(none) nounwind willreturn
declare ptr @malloc(i64)
declare void @free(ptr)
declare i64 @strlen(ptr)
declare i32 @personality(...)
!0 = !{!"root"}
!1 = !{!{!"int", !0, i64 0}, !{!"int", !0, i64 0}, i64 0}
!2 = !{!{!"float", !0, i64 0}, !{!"float", !0, i64 0}, i64 0}
"#;

/// A function with this result and these parameters. In `body`, `; ` ends a line.
fn function(signature: &str, body: &str) -> String {
    format!("{PRELUDE}define {signature} personality ptr @personality {{\n{}\n}}", body.replace("; ", "\n"))
}

/// A signature, a body, one that may stand for it, and one that may not.
const REWRITES: &[[&str; 4]] = &[
    ["i8 @f(i8 %x)", "%y = freeze i8 %x; ret i8 %y", "%y = freeze i8 %x; %z = add i8 %y, 0; ret i8 %z", "ret i8 %x"],
    ["i8 @f()", "%y = and i8 undef, 15; ret i8 %y", "ret i8 7", "ret i8 16"],
    ["i8 @f()", "ret i8 undef", "ret i8 3", "ret i8 poison"],
    [
        "i8 @f(i8 %x)",
        "%y = sdiv exact i8 %x, 4; ret i8 %y",
        "%y = ashr i8 %x, 2; ret i8 %y",
        "%y = lshr i8 %x, 2; ret i8 %y",
    ],
    [
        "i1 @f(i32 %x)",
        "%y = icmp ult i32 %x, 77777; ret i1 %y",
        "%y = icmp ule i32 %x, 77776; ret i1 %y",
        "%y = icmp ule i32 %x, 77777; ret i1 %y",
    ],
    [
        "i200 @f(i200 %x)",
        "%y = mul i200 %x, 2; ret i200 %y",
        "%y = shl i200 %x, 1; ret i200 %y",
        "%y = shl nuw i200 %x, 1; ret i200 %y",
    ],
    [
        "float @f(float %x)",
        "%y = fadd float %x, -0.0; ret float %y",
        "ret float %x",
        "%y = fadd float %x, 0.0; ret float %y",
    ],
    [
        "half @f(half %x)",
        "%y = fadd nsz half %x, 0.0; ret half %y",
        "ret half %x",
        "%y = fadd nnan half %x, 0.0; ret half %y",
    ],
    ["i32 @f()", "%y = fdiv float 0.0, 0.0; %b = bitcast float %y to i32; ret i32 %b", "ret i32 -4194303", "ret i32 0"],
    [
        "i4 @f(<4 x i1> %v)",
        "%y = bitcast <4 x i1> %v to i4; %z = and i4 %y, 1; ret i4 %z",
        "%y = extractelement <4 x i1> %v, i8 0; %z = zext i1 %y to i4; ret i4 %z",
        "%y = extractelement <4 x i1> %v, i8 3; %z = zext i1 %y to i4; ret i4 %z",
    ],
    [
        "i8 @f(i1 %c)",
        "%y = select i1 %c, i8 1, i8 1; ret i8 %y",
        "ret i8 1",
        "br i1 %c, label %a, label %a; a:; ret i8 1",
    ],
    [
        "i8 @f(ptr %p)",
        "%y = load i8, ptr %p, !range !{i8 0, i8 9}; ret i8 %y",
        "%y = load i8, ptr %p; %z = and i8 %y, 15; ret i8 %z",
        "%y = load i8, ptr %p, !range !{i8 0, i8 8}; ret i8 %y",
    ],
    [
        "i32 @f(ptr %p)",
        "%y = load i32, ptr %p, align 4; ret i32 %y",
        "%y = load i32, ptr %p, align 1; ret i32 %y",
        "%y = load i32, ptr %p, align 8; ret i32 %y",
    ],
    [
        "i32 @f(ptr %p, ptr %q)",
        "store i32 1, ptr %p, !tbaa !1; store float 2.0, ptr %q, !tbaa !2; store i8 3, ptr @counter; %y = load i32, ptr %p, !tbaa !1; ret i32 %y",
        "store float 2.0, ptr %q; store i32 1, ptr %p; store i8 3, ptr @counter; ret i32 1",
        "store i32 1, ptr %p; store float 2.0, ptr %q; ret i32 1",
    ],
    [
        "i8 @f(ptr %p)",
        "%a = load ptr, ptr %p; %b = load ptr, ptr %a; %y = load i8, ptr %b; ret i8 %y",
        "%n = load i64, ptr %p; %a = inttoptr i64 %n to ptr; %b = load ptr, ptr %a; %y = load i8, ptr %b; ret i8 %y",
        "%a = load ptr, ptr %p; %y = load i8, ptr %a; ret i8 %y",
    ],
    [
        "i64 @f()",
        "%s = alloca [9 x i8], align 8; %n = ptrtoint ptr %s to i64; %y = and i64 %n, 15; ret i64 %y",
        "ret i64 8",
        "ret i64 4",
    ],
    [
        "void @f()",
        "store i32 1, ptr @counter; call void @effect(); store i32 2, ptr @counter; ret void",
        "store i8 1, ptr @counter; store i32 1, ptr @counter; call void @effect(); store i32 2, ptr @counter; ret void",
        "call void @effect(); store i32 2, ptr @counter; ret void",
    ],
    [
        "i32 @f(ptr %p)",
        "%a = load i32, ptr %p; call void @effect(); %b = load i32, ptr %p; ret i32 %b",
        "call void @effect(); %b = load i32, ptr %p; ret i32 %b",
        "%a = load i32, ptr %p; call void @effect(); ret i32 %a",
    ],
    [
        "void @f()",
        "%s = alloca i32; store i32 5, ptr %s; call void @observe(ptr %s); ret void",
        "%t = alloca i64; store i64 5, ptr %t; call void @observe(ptr %t); ret void",
        "%s = alloca i32; call void @observe(ptr %s); ret void",
    ],
    [
        "i32 @f(i32 noundef %x)",
        "%a = call i32 @pure(i32 %x); %b = call i32 @pure(i32 %x); %y = sub i32 %a, %b; ret i32 %y",
        "ret i32 0",
        "call void @effect(); ret i32 0",
    ],
    [
        "i32 @f(i32 noundef %x)",
        "call void @effect(); %y = udiv i32 9, %x; ret i32 %y",
        "call void @effect(); %y = udiv i32 9, %x; %z = or i32 %y, 0; ret i32 %z",
        "%y = udiv i32 9, %x; call void @effect(); ret i32 %y",
    ],
    [
        "ptr @f()",
        "%p = call ptr @malloc(i64 4); store i32 7, ptr %p; ret ptr %p",
        "%t = call ptr @malloc(i64 1); call void @free(ptr %t); %p = call ptr @malloc(i64 4); store i32 7, ptr %p; ret ptr %p",
        "%p = call ptr @malloc(i64 4); ret ptr %p",
    ],
    ["i64 @f()", "%y = call i64 @strlen(ptr @text); ret i64 %y", "ret i64 2", "ret i64 3"],
    [
        "i32 @f(ptr %p, i32 %x)",
        "%y = atomicrmw umax ptr %p, i32 0 monotonic; ret i32 %y",
        "%y = atomicrmw or ptr %p, i32 0 monotonic; ret i32 %y",
        "%y = atomicrmw max ptr %p, i32 0 monotonic; ret i32 %y",
    ],
    [
        "i8 @f()",
        "invoke void @effect() to label %a unwind label %b; a:; ret i8 0; b:; %e = landingpad { ptr, i32 } catch ptr null; ret i8 1",
        "invoke void @effect() to label %a unwind label %b; b:; %e = landingpad { ptr, i32 } cleanup; ret i8 1; a:; ret i8 0",
        "call void @effect(); ret i8 0",
    ],
];

#[test]
fn right_rewrites_pass_and_wrong_ones_do_not() {
    for [signature, before, right, wrong] in REWRITES {
        let [before, right, wrong] = [before, right, wrong].map(|body| function(signature, body));
        assert_eq!(compare(&before, &right), "same", "{right}");
        assert!(compare(&before, &wrong).starts_with("error"), "not caught: {}", &wrong[PRELUDE.len()..]);
    }
}

#[test]
fn what_cannot_be_run_to_an_answer_is_not_checked() {
    for (signature, before) in [
        ("i8 @f()", "br label %a; a:; br label %a"),
        ("i8 @f()", "%y = call i8 @f(); ret i8 %y"),
        ("i8 @f()", "%s = alloca i8, i64 -1; ret i8 0"),
        ("i8 @f()", "%c = freeze i1 poison; br i1 %c, label %a, label %b; a:; ret i8 1; b:; ret i8 2"),
        ("i8 @f(<vscale x 2 x i8> %v)", "%y = extractelement <vscale x 2 x i8> %v, i8 0; ret i8 %y"),
    ] {
        assert_eq!(compare(&function(signature, before), &function(signature, "ret i8 2")), "not checked", "{before}");
    }
}

#[test]
fn a_function_that_is_emptied_for_having_no_caller_is_no_difference() {
    let [before, after] = ["ret i8 1", "unreachable"].map(|body| function("internal i8 @f()", body));
    assert_eq!(compare(&before, &after), "not checked");
}

/// In each, `T` is the type, and `A` and `B` are constants.
const ON_INTEGERS: &str = "add nsw T A, B|add nuw T A, B|sub nsw T A, B|sub nuw T A, B|mul nsw T A, B|mul nuw T A, B|\
    mul T A, B|udiv T A, B|sdiv T A, B|urem T A, B|srem T A, B|shl T A, B|lshr T A, B|ashr T A, B|xor T A, B|\
    call T @llvm.smin(T A, T B)|call T @llvm.umax(T A, T B)|call T @llvm.sadd.sat(T A, T B)|call T @llvm.ssub.sat(T A, T B)|\
    call T @llvm.uadd.sat(T A, T B)|call T @llvm.usub.sat(T A, T B)|call T @llvm.fshl(T A, T B, T B)|\
    call T @llvm.fshr(T B, T A, T A)|call T @llvm.ctlz(T A, i1 false)|call T @llvm.cttz(T A, i1 false)|call T @llvm.ctpop(T A)|\
    call T @llvm.abs(T A, i1 false)|call T @llvm.bitreverse(T A)";
const ON_FLOATS: &str = "fadd T A, B|fsub T A, B|fmul T A, B|fdiv T A, B|frem T A, B|fneg T A|call T @llvm.fma(T A, T B, T A)|\
    call T @llvm.copysign(T A, T B)|call T @llvm.maximum(T A, T B)|call T @llvm.minnum(T A, T B)|call T @llvm.floor(T A)|\
    call T @llvm.round(T A)|call T @llvm.roundeven(T A)|call T @llvm.ldexp(T A, i32 -9)";

#[test]
fn arithmetic_agrees_with_the_folder_of_llvm() {
    let integers = ["i1", "i7", "i8", "i32", "i64", "i100", "i128", "i129"].map(|ty| (ty, ty, ON_INTEGERS));
    let floats = [("half", "i16"), ("bfloat", "i16"), ("float", "i32"), ("double", "i64"), ("fp128", "i128")]
        .map(|it| (it.0, it.1, ON_FLOATS));
    let operations = Vec::from_iter(
        integers.iter().chain(&floats).flat_map(|&(ty, bits, all)| all.split('|').map(move |it| (ty, bits, it))),
    );
    // An arithmetic shift to the left gives the edges of each width.
    let number = || {
        (any::<i128>(), prop_oneof![0..127_u32, 120..128_u32], prop_oneof![Just(0_u32), 0..128_u32])
            .prop_map(|(bits, down, up)| (bits >> down) << up)
    };
    let (fold, exact) = (Registry::new().pipeline("instsimplify").unwrap(), std::cell::Cell::new(0));
    let property = |((ty, bits, operation), a, b): ((&str, &str, &str), i128, i128)| {
        let constant = |it: i128| format!("bitcast ({bits} trunc (i256 {it} to {bits}) to {ty})");
        let operation = operation.replace('T', ty).replace('A', &constant(a)).replace('B', &constant(b));
        let before =
            format!("define {bits} @f() {{\n%y = {operation}\n%z = bitcast {ty} %y to {bits}\nret {bits} %z\n}}");
        let (folded, _) = run_with(&fold, &before, &RunOptions::default())?;
        // The folder ignores flags, and so may give a number for poison. It gives poison where the other is undefined.
        let verdict = compare(&before, &folded);
        prop_assert!(!verdict.starts_with("error"), "{operation}: {verdict}");
        let other = before.replace(&format!("ret {bits} %z"), &format!("%w = xor {bits} %z, 1\nret {bits} %w"));
        exact.set(
            exact.get()
                + u32::from(
                    compare(&folded, &other).starts_with("error") && compare(&before, &other).starts_with("error"),
                ),
        );
        Ok(())
    };
    seeded(1500).run(&(select(operations), number(), number()), property).unwrap();
    assert!(exact.get() > 1000, "only {exact:?} results were known to the last bit");
}
