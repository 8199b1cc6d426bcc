; RUN: not inkpass-opt -S %s 2>&1 | FileCheck %s --check-prefix=REFUSED
; RUN: inkpass-opt -S -disable-verify %s | FileCheck %s
; REFUSED: error: `{{.*}}disable-verify.ll` has invalid IR
; CHECK: %self = add i32 %self, 1
define i32 @f() {
  %self = add i32 %self, 1
  ret i32 %self
}
