; Only the sign of what `strcmp` returns is defined, and it compares bytes as unsigned.
;
; RUN: split-file %s %t
; RUN: not inkpass-opt %t/before.ll --validate-against %t/wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %t/before.ll --validate-against %t/right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `f` does not do what it did
; WRONG: after: returns i32 -1
; RIGHT: {{^}}1 checked, 0 not checked, 0 differ

;--- before.ll
declare i32 @strcmp(ptr, ptr)
@e = constant [1 x i8] zeroinitializer

define i32 @f(ptr %p) {
  %c = call i32 @strcmp(ptr %p, ptr @e)
  ret i32 %c
}

;--- wrong.ll
declare i32 @strcmp(ptr, ptr)
@e = constant [1 x i8] zeroinitializer

define i32 @f(ptr %p) {
  %a = load i8, ptr %p
  %c = sext i8 %a to i32
  ret i32 %c
}

;--- right.ll
declare i32 @strcmp(ptr, ptr)
@e = constant [1 x i8] zeroinitializer

define i32 @f(ptr %p) {
  %a = load i8, ptr %p
  %c = zext i8 %a to i32
  ret i32 %c
}
