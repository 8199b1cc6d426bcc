; A function may not store through a parameter that is `readonly`.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: after: is undefined: a store that `readonly` or `memory(…)` rules out
; RIGHT: {{^}}1 checked, 0 not checked, 0 differ

;--- before.ll
define void @f(ptr %p, ptr %q) {
  %v = load i32, ptr %q
  store i32 %v, ptr %p
  ret void
}

;--- wrong.ll
define void @f(ptr readonly %p, ptr %q) {
  %v = load i32, ptr %q
  store i32 %v, ptr %p
  ret void
}

;--- right.ll
define void @f(ptr writeonly nocapture %p, ptr readonly nocapture %q) memory(argmem: readwrite) {
  %v = load i32, ptr %q
  store i32 %v, ptr %p
  ret void
}
