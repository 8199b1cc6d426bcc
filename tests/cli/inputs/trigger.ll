; `guilty` is where the passes of faulty-opt go wrong.
declare i32 @trigger(i32)

define i32 @innocent(i32 %n) {
  %same = add i32 %n, 0
  ret i32 %same
}

define i32 @guilty(i32 %n) !dbg !4 {
  %slot = alloca i32
  store i32 %n, ptr %slot
  %loaded = load i32, ptr %slot
  %result = call i32 @trigger(i32 %loaded), !dbg !6
  ret i32 %result
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "trigger.c", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{}
!4 = distinct !DISubprogram(name: "guilty", file: !1, line: 10, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DISubroutineType(types: !3)
!6 = !DILocation(line: 12, column: 5, scope: !4)
