//! Whole outputs and messages of `lower-fpbuiltin`.

use inkpass::Result;
use inkpass::testing::{Transformed, transform};

use crate::common::registry;

const SCALE: &str = r#"
target triple = "nvptx64-nvidia-cuda"

define float @scale(float %x, float %by) !dbg !3 {
  %share = call nnan float @llvm.fpbuiltin.fdiv.f32(float %x, float %by) "fpbuiltin-max-error"="2.5", !dbg !7
    #dbg_value(float %share, !5, !DIExpression(), !7)
  %root = call float @llvm.fpbuiltin.sqrt.f32(float %share) "fpbuiltin-max-error"="3.0", !dbg !8
  ret float %root, !dbg !8
}

declare float @llvm.fpbuiltin.fdiv.f32(float, float)
declare float @llvm.fpbuiltin.sqrt.f32(float)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "scale.cpp", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "scale", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "share", scope: !3, file: !1, line: 2, type: !6)
!6 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!7 = !DILocation(line: 2, column: 19, scope: !3)
!8 = !DILocation(line: 3, column: 10, scope: !3)
"#;

fn run(pipeline: &str, ir: &str) -> Result<Transformed> {
    transform(&registry(), pipeline, ir)
}

#[test]
fn keeps_locations_and_variables() {
    let _own = inkpass_tests::snapshots_of_this_llvm();
    insta::assert_snapshot!(run("lower-fpbuiltin", SCALE).unwrap().after);
}

#[test]
fn is_part_of_gpu_lower_and_a_second_run_changes_nothing() {
    let once = run("gpu-lower", SCALE).unwrap().after;
    assert!(!once.contains("llvm.fpbuiltin"));
    assert!(!run("lower-fpbuiltin", &once).unwrap().outcome.changed());
}

#[test]
fn warns_of_a_builtin_with_no_plain_form() {
    let result = run("lower-fpbuiltin", &SCALE.replace("fpbuiltin.sqrt", "fpbuiltin.sin")).unwrap();
    let [warning] = result.outcome.diagnostics() else { panic!("{:?}", result.outcome) };
    insta::assert_snapshot!(warning);
}

#[test]
fn leaves_an_unknown_triple_alone() {
    let result = run("lower-fpbuiltin", &SCALE.replace("nvptx64-nvidia-cuda", "x86_64-unknown-linux-gnu")).unwrap();
    assert_eq!(result.diff(), "");
    assert!(result.outcome.diagnostics()[0].message.contains("x86_64-unknown-linux-gnu"));
}
