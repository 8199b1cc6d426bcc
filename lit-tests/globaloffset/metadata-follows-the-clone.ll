; RUN: inkpass-opt -passes=globaloffset -S %s | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

declare i64 @_Z17get_global_offsetj(i32)

; CHECK-LABEL: @sum(
; CHECK:         noalias.scope.decl(metadata [[SCOPES:![0-9]+]])
; CHECK-LABEL: @sum_with_offset(
; CHECK-NOT:     metadata [[SCOPES]])
; CHECK:         noalias.scope.decl(metadata [[OWN:![0-9]+]])
; CHECK-NEXT:    #dbg_value(!DIArgList(i64 %1, i64 %later, i64 7),
; CHECK-NEXT:    %later = load i64, ptr %0, {{.*}} !alias.scope [[OWN]]
; CHECK-NEXT:    #dbg_value(!{{[0-9]+}},
; CHECK-NEXT:    #dbg_value(i64 %later,
define void @sum(ptr %from, i64 %n) !dbg !3 {
  call i64 @_Z17get_global_offsetj(i32 0), !dbg !5
  call void @llvm.experimental.noalias.scope.decl(metadata !6)
    #dbg_value(!DIArgList(i64 %n, i64 %later, i64 7), !4, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_LLVM_arg, 2, DW_OP_plus, DW_OP_stack_value), !5)
  %later = load i64, ptr %from, !alias.scope !6, !dbg !5
    #dbg_value(!{}, !4, !DIExpression(), !5)
    #dbg_value(i64 %later, !4, !DIExpression(), !5)
  ret void, !dbg !5
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "sum.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "sum", file: !1, type: !DISubroutineType(types: !{null}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "total", scope: !3, type: !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed))
!5 = !DILocation(line: 1, scope: !3)
!6 = !{!7}
!7 = distinct !{!7, !8}
!8 = distinct !{!8}
