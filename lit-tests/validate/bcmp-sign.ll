; The result of `bcmp` has no sign to go by.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: after: returns i1 false
; RIGHT: {{^}}1 checked, 0 not checked, 0 differ

;--- before.ll
declare i32 @memcmp(ptr, ptr, i64)
declare i32 @bcmp(ptr, ptr, i64)

define i1 @f(ptr %p, ptr %q) {
  %c = call i32 @memcmp(ptr %p, ptr %q, i64 2)
  %r = icmp slt i32 %c, 0
  ret i1 %r
}

;--- wrong.ll
declare i32 @memcmp(ptr, ptr, i64)
declare i32 @bcmp(ptr, ptr, i64)

define i1 @f(ptr %p, ptr %q) {
  %c = call i32 @bcmp(ptr %p, ptr %q, i64 2)
  %r = icmp slt i32 %c, 0
  ret i1 %r
}

;--- right.ll
declare i32 @memcmp(ptr, ptr, i64)
declare i32 @bcmp(ptr, ptr, i64)

define i1 @f(ptr %p, ptr %q) {
  %a = load i16, ptr %p, align 1
  %b = load i16, ptr %q, align 1
  %c = call i16 @llvm.bswap.i16(i16 %a)
  %d = call i16 @llvm.bswap.i16(i16 %b)
  %r = icmp ult i16 %c, %d
  ret i1 %r
}
