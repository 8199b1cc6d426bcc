; RUN: inkpass-opt -passes='gpu-lower,cgscc(inline)' %s -disable-output --report %t.html
; RUN: %browse %t.html 'count("img")' 'view("Call")' 'rows(".call")' 'view("Passes")' 'choose("lower-work-items")' \
; RUN:   'show("#diffs")' 'view("Remarks")' 'rows(".message")' 'click(".place a")' reload 'rows(".heading h2")' 'count("img")' | FileCheck %s

; CHECK:      0 img
; CHECK-NEXT: </script><img src=x onerror=alert(1)> …_with_offset
; CHECK-NEXT: <!--<script>{run}&lt;
; CHECK:      </script><img src=x onerror=alert(1)> +
; CHECK:      define ptx_kernel void @"</script><img src=x onerror=alert(1)>"(
; CHECK:      passed #{{[0-9]+}} inline '<!--<script>{run}&lt;' inlined into '</script><img src=x onerror=alert(1)>'
; CHECK-SAME: <img src=y onerror=alert(2)>.cl:2
; CHECK:      {{^}}</script><img src=x onerror=alert(1)> kernel
; CHECK-NEXT: {{^}}0 img

target triple = "nvptx64-nvidia-cuda"

declare i64 @_Z13get_global_idj(i32)

define void @"<!--<script>{run}&lt;"() {
  ret void
}

define void @"not UTF-8: \FF"() {
  ret void
}

define ptx_kernel void @"</script><img src=x onerror=alert(1)>"(ptr %to) !dbg !3 {
  %id = call i64 @_Z13get_global_idj(i32 0), !dbg !5
  store i64 %id, ptr %to
  call void @"<!--<script>{run}&lt;"(), !dbg !5
  call void @"not UTF-8: \FF"(), !dbg !5
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "<img src=y onerror=alert(2)>.cl", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "k", file: !1, line: 1, type: !4, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 2, scope: !3)
