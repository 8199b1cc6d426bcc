; The passes of faulty-opt that swap go wrong in `count_down`.
define i32 @innocent(i32 %n) {
  %same = add i32 %n, 0
  ret i32 %same
}

define i32 @count_down(i32 %n, ptr %step) !dbg !4 {
entry:
  %slot = alloca i32
  store i32 %n, ptr %slot
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %left = load i32, ptr %slot
  %by = load i32, ptr %step
  %less = sub i32 %left, %by, !dbg !6
  store i32 %less, ptr %slot
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 3
  br i1 %again, label %loop, label %done
done:
  ret i32 %less, !dbg !7
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "count.c", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{}
!4 = distinct !DISubprogram(name: "count_down", file: !1, line: 10, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DISubroutineType(types: !3)
!6 = !DILocation(line: 12, column: 5, scope: !4)
!7 = !DILocation(line: 13, column: 3, scope: !4)
