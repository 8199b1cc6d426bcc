; RUN: inkpass-opt -passes='function(narrow-index)' -S %s 2>%t | FileCheck %s
; RUN: FileCheck %s --check-prefix=WARNING --implicit-check-not=warning <%t
target triple = "x86_64-unknown-linux-gnu"

; WARNING: warning{{.*}}x86_64-unknown-linux-gnu
; CHECK: udiv i64
define i64 @first(i32 %a) {
  %x = zext i32 %a to i64
  %third = udiv i64 %x, 3
  ret i64 %third
}

define void @second() {
  ret void
}
