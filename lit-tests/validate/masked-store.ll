; A masked store leaves the other lanes alone.
;
; REQUIRES: llvm-22-or-later
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: after: leaves i32 {{.+}} at obj{{[0-9]+}}+{{.+}}
; RIGHT: {{^}}1 checked, 0 not checked, 0 differ

;--- before.ll
define void @f(ptr %p, <2 x i32> %x) {
  call void @llvm.masked.store.v2i32.p0(<2 x i32> %x, ptr align 4 %p, <2 x i1> <i1 true, i1 false>)
  ret void
}

;--- wrong.ll
define void @f(ptr %p, <2 x i32> %x) {
  store <2 x i32> %x, ptr %p, align 4
  ret void
}

;--- right.ll
define void @f(ptr %p, <2 x i32> %x) {
  %e = extractelement <2 x i32> %x, i32 0
  store i32 %e, ptr %p
  ret void
}
