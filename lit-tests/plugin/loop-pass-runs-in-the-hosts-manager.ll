; RUN: opt -load-pass-plugin=%faulty -passes='function(loop-mssa(licm,misbehave-in-loop))' -disable-output %s 2>&1 \
; RUN:   | FileCheck %s
; RUN: opt -load-pass-plugin=%faulty -passes=misbehave-in-loop -disable-output %s 2>&1 | FileCheck %s
; RUN: sed s/@warns/@breaks/ %s \
; RUN:   | not opt -load-pass-plugin=%faulty -passes='function(loop(misbehave-in-loop,indvars))' -disable-output 2>&1 \
; RUN:   | FileCheck %s --check-prefix=BROKEN
; CHECK: warning: this looks odd
; BROKEN: error: pass `misbehave-in-loop` left invalid IR
define void @warns() {
  br label %spin
spin:
  br label %spin
}
