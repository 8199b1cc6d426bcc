//! Whole outputs and remarks of `narrow-index`, and inputs of awkward size.

use std::fmt::Write;

use inkpass::Source;
use inkpass::inkwell::context::Context;
use inkpass::testing::{Transformed, transform};

use crate::common::registry;

const TRIPLE: &str = "target triple = \"nvptx64-nvidia-cuda\"\n";

const FILL: &str = r#"
define ptx_kernel void @fill(ptr %out, i32 %seed) !dbg !3 {
entry:
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !10
  %item = zext i32 %tid to i64, !dbg !10
    #dbg_value(i64 %item, !6, !DIExpression(), !10)
  %back = sub nsw i64 %item, 8, !dbg !11
    #dbg_value(i64 %back, !7, !DIExpression(), !11)
  %wide = zext i32 %seed to i64, !dbg !12
  br label %loop, !dbg !12

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
    #dbg_value(i64 %i, !8, !DIExpression(), !12)
  %hash = mul i64 %wide, %i, !dbg !13
    #dbg_value(i64 %hash, !9, !DIExpression(), !13)
  %low = trunc i64 %hash to i32, !dbg !14
  %row = getelementptr [1024 x i32], ptr %out, i64 %i, !dbg !14
  %index = add nsw i64 %back, %i, !dbg !14
  %at = getelementptr i32, ptr %row, i64 %index, !dbg !14
  store i32 %low, ptr %at, !dbg !14
  %next = add nuw nsw i64 %i, 1, !dbg !12
  %done = icmp eq i64 %next, 16, !dbg !12
  br i1 %done, label %exit, label %loop, !dbg !12

exit:
  ret void, !dbg !14
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "fill.cl", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "fill", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!6 = !DILocalVariable(name: "item", scope: !3, file: !1, line: 2, type: !5)
!7 = !DILocalVariable(name: "back", scope: !3, file: !1, line: 3, type: !5)
!8 = !DILocalVariable(name: "i", scope: !3, file: !1, line: 4, type: !5)
!9 = !DILocalVariable(name: "hash", scope: !3, file: !1, line: 5, type: !5)
!10 = !DILocation(line: 2, scope: !3)
!11 = !DILocation(line: 3, scope: !3)
!12 = !DILocation(line: 4, scope: !3)
!13 = !DILocation(line: 5, scope: !3)
!14 = !DILocation(line: 6, scope: !3)
"#;

fn narrow(ir: &str) -> Transformed {
    transform(&registry(), "function(narrow-index)", &format!("{TRIPLE}{ir}")).unwrap()
}

/// How many operations are narrowed in a function with this body, which has `%x` and `%flag` to use.
fn narrowed_in(body: &str) -> u64 {
    let ir = format!("{TRIPLE}define i64 @f(i16 %a, i1 %flag) {{\nentry:\n%x = zext i16 %a to i64\n{body}}}");
    let context = Context::create();
    let mut module = Source::bytes("large.ll", ir).load(&context).unwrap();
    let outcome = registry().pipeline("function(narrow-index)").unwrap().run(&mut module).unwrap();
    outcome.counters().filter(|&(_, what, _)| what == "operations narrowed").map(|(.., total)| total).sum()
}

/// `%v1` to `%v{length}`, each computed from the one before, and all below 2^20 if `%v0` is.
fn chain(length: u64) -> String {
    let links = [("mul", "3"), ("add", "%x"), ("udiv", "5"), ("xor", "%x"), ("and", "65535")];
    (1..=length).zip(links.iter().cycle()).fold(String::new(), |mut text, (index, (op, other))| {
        writeln!(text, "%v{index} = {op} i64 %v{}, {other}", index - 1).unwrap();
        text
    })
}

#[test]
fn variables_keep_their_64_bit_values() {
    let _own = inkpass_tests::snapshots_of_this_llvm();
    insta::assert_snapshot!(narrow(FILL).after);
}

#[test]
fn remarks_say_what_was_narrowed_and_what_stopped_it() {
    let result = narrow(
        "define void @f(ptr %out, i32 %a, i32 %b, i64 %n) {
           %signed = sext i32 %a to i64
           %other = sext i32 %b to i64
           %unsigned = zext i32 %b to i64
           %narrowed = udiv i64 %unsigned, 3
           store i64 %narrowed, ptr %out
           %negative = urem i64 %signed, 3
           %unknown = call i64 @llvm.smin.i64(i64 5, i64 %n)
           %long = lshr i64 %unsigned, 32
           %overflow = srem i64 %signed, %other
           %large = shl i64 %unsigned, 2
           store i64 %large, ptr %out
           %costly = and i64 %n, 255
           store i64 %costly, ptr %out
           ret void
         }",
    );
    let remarks = result.outcome.diagnostics().iter().map(|remark| format!("{}\n", remark.message));
    let counters = result.outcome.counters().map(|(_, what, total)| format!("{total} {what}\n"));
    insta::assert_snapshot!(remarks.chain(counters).collect::<String>());
}

#[test]
fn a_very_deep_chain_is_narrowed() {
    assert_eq!(narrowed_in(&format!("%v0 = add i64 %x, 1\n{}ret i64 %v100000\n", chain(100_000))), 100_001);
}

#[test]
fn a_very_long_recurrence_is_narrowed() {
    let head = "br label %loop\nloop:\n%i = phi i64 [ 0, %entry ], [ %v20000, %loop ]\n%v0 = and i64 %i, 255\n";
    let tail = "br i1 %flag, label %loop, label %exit\nexit:\nret i64 %v20000\n";
    assert_eq!(narrowed_in(&format!("{head}{}{tail}", chain(20_000))), 20_002);
}

#[test]
fn a_long_chain_of_phis_round_a_loop_is_narrowed() {
    let phi = |index: u32| format!("%p{index} = phi i64 [ %x, %entry ], [ %p{}, %loop ]\n", index + 1);
    let phis: String = (0..20_000).map(phi).collect();
    let tail = "%p20000 = add i64 %x, 1\nbr i1 %flag, label %loop, label %exit\nexit:\n%low = and i64 %p0, 255\n";
    assert_eq!(narrowed_in(&format!("br label %loop\nloop:\n{phis}{tail}ret i64 %low\n")), 20_002);
}
