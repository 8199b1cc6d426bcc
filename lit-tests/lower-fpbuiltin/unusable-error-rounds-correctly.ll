; !fpmath must be a positive number. Without it the result is correctly rounded, which suits any limit.
; RUN: inkpass-opt -passes=lower-fpbuiltin -S %s 2>%t | FileCheck %s --implicit-check-not='!fpmath'
; RUN: FileCheck %s --check-prefix=WARNING --implicit-check-not=warning <%t
target triple = "nvptx64-nvidia-cuda"

; CHECK:      %exact = fdiv double %x, %y
; CHECK-NEXT: %vague = fdiv double %exact, %y
; WARNING:    warning{{.*}}"fpbuiltin-max-error"="some"{{.*}} is ignored
define double @f(double %x, double %y) {
  %exact = call double @llvm.fpbuiltin.fdiv.f64(double %x, double %y) "fpbuiltin-max-error"="0"
  %vague = call double @llvm.fpbuiltin.fdiv.f64(double %exact, double %y) "fpbuiltin-max-error"="some"
  ret double %vague
}

declare double @llvm.fpbuiltin.fdiv.f64(double, double)
