//! Whole lowered modules, with their debug information.

use inkpass::testing::transform;

use crate::common::{AMDGPU, NVPTX, registry};

/// A method with a declaration and a loop, an inlined callee, a label, an assignment, and a kernel.
const PROGRAM: &str = r#"
declare i64 @_Z13get_global_idj(i32)

define linkonce_odr i64 @_ZN4Grid2atEi(ptr %this, i32 %step) !dbg !10 {
entry:
  %slot = alloca i64, FRAME !DIAssignID !30
    #dbg_assign(i64 poison, !16, !DIExpression(), !30, POINTER %slot, !DIExpression(), !20)
    #dbg_value(ptr %this, !14, !DIExpression(), !20)
    #dbg_value(i32 %step, !15, !DIExpression(), !20)
  br label %again, !dbg !20
again:
    #dbg_label(!17, !21)
  %id = call i64 @_Z13get_global_idj(i32 0), !dbg !22
    #dbg_value(i64 %id, !41, !DIExpression(), !22)
  %is_done = icmp ugt i64 %id, 3, !dbg !21
  br i1 %is_done, label %done, label %again, !dbg !21, !llvm.loop !31
done:
  ret i64 %id, !dbg !20
}

define KERNEL void @scan(ptr addrspace(3) %tile) !dbg !50 {
    #dbg_value(ptr addrspace(3) %tile, !52, !DIExpression(), !53)
  %id = tail call i64 @_ZN4Grid2atEi(ptr null, i32 1), !dbg !53
  store i64 %id, ptr addrspace(3) %tile, !dbg !53
  ret void, !dbg !53
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, isOptimized: true, emissionKind: FullDebug)
!1 = !DIFile(filename: "grid.cpp", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!4 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Grid", file: !1, line: 1, size: 8, elements: !{!12}, identifier: "_ZTS4Grid")
!5 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !4, size: 64)
!10 = distinct !DISubprogram(name: "at", linkageName: "_ZN4Grid2atEi", scope: !4, file: !1, line: 5, type: !11, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, declaration: !12, retainedNodes: !{!14, !15, !16, !17})
!11 = !DISubroutineType(types: !{!3, !5, !3})
!12 = !DISubprogram(name: "at", linkageName: "_ZN4Grid2atEi", scope: !4, file: !1, line: 2, type: !11, spFlags: DISPFlagOptimized)
!13 = distinct !DILexicalBlock(scope: !10, file: !1, line: 6)
!14 = !DILocalVariable(name: "this", arg: 1, scope: !10, type: !5, flags: DIFlagArtificial | DIFlagObjectPointer)
!15 = !DILocalVariable(name: "step", arg: 2, scope: !10, file: !1, line: 5, type: !3)
!16 = !DILocalVariable(name: "slot", scope: !10, file: !1, line: 5, type: !3)
!17 = !DILabel(scope: !13, name: "again", file: !1, line: 6)
!20 = !DILocation(line: 5, scope: !10)
!21 = !DILocation(line: 6, scope: !13)
!22 = !DILocation(line: 20, scope: !40, inlinedAt: !23)
!23 = distinct !DILocation(line: 7, scope: !13)
!30 = distinct !DIAssignID()
!31 = distinct !{!31, !21}
!40 = distinct !DISubprogram(name: "position", file: !1, line: 20, type: !51, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!41 = !DILocalVariable(name: "id", arg: 7, scope: !40, file: !1, line: 20, type: !3)
!50 = distinct !DISubprogram(name: "scan", file: !1, line: 30, type: !51, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!51 = !DISubroutineType(types: !{null, !5})
!52 = !DILocalVariable(name: "tile", arg: 1, scope: !50, file: !1, line: 30, type: !5)
!53 = !DILocation(line: 31, scope: !50)
"#;

fn lowered(triple: &str, passes: &str) -> String {
    let (kernel, frame, pointer) = match triple {
        NVPTX => ("ptx_kernel", "", "ptr"),
        _ => ("amdgpu_kernel", "addrspace(5),", "ptr addrspace(5)"),
    };
    let program = PROGRAM.replace("KERNEL", kernel).replace("FRAME", frame).replace("POINTER", pointer);
    transform(&registry(), passes, &format!("target triple = \"{triple}\"{program}")).unwrap().after
}

#[test]
fn clones_for_nvptx() {
    let _own = inkpass_tests::snapshots_of_this_llvm();
    insta::assert_snapshot!(lowered(NVPTX, "lower-work-items,globaloffset"));
}

#[test]
fn the_whole_pipeline_for_amdgpu() {
    let _own = inkpass_tests::snapshots_of_this_llvm();
    insta::assert_snapshot!(lowered(AMDGPU, "gpu-lower"));
}

#[test]
fn a_retyped_kernel_keeps_its_variable() {
    let after = lowered(NVPTX, "localaccessortosharedmemory");
    let kernel = after.split("\n\n").find(|part| part.contains("@scan(")).unwrap();
    insta::assert_snapshot!(kernel);
}
