; A call may lose its `memory(read)`, which gives no answer. The store before it must stay.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: after: returns i32 0
; RIGHT: {{^}}0 checked, 1 not checked, 0 differ

;--- before.ll
declare void @g(ptr)

define i32 @f(ptr %p) {
  store i32 1, ptr %p
  call void @g(ptr %p) memory(read)
  %v = load i32, ptr %p
  ret i32 %v
}

;--- wrong.ll
declare void @g(ptr)

define i32 @f(ptr %p) {
  call void @g(ptr %p) memory(read)
  %v = load i32, ptr %p
  ret i32 %v
}

;--- right.ll
declare void @g(ptr)

define i32 @f(ptr %p) {
  store i32 1, ptr %p
  call void @g(ptr %p)
  %v = load i32, ptr %p
  ret i32 %v
}
