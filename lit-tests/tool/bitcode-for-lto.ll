; RUN: inkpass-opt -thinlto-bc -thin-link-bitcode-file %t.least %s -o %t.bc
; RUN: llvm-dis < %t.bc | FileCheck %s --check-prefixes=CHECK,HASH
; RUN: llvm-lto2 run %t.bc -r %t.bc,caller,px -r %t.bc,callee, -r %t.bc,table,px -o %t.o
; RUN: llvm-bcanalyzer -dump %t.least | FileCheck %s --check-prefix=LEAST --implicit-check-not=FUNCTION_BLOCK
; RUN: inkpass-opt -thinlto-bc -thinlto-split-lto-unit %s -o %t.bc && llvm-modextract -b -n 1 %t.bc -o - | llvm-dis | FileCheck %s --check-prefix=SPLIT
; RUN: inkpass-opt -module-summary -module-hash %s -o - | llvm-dis | FileCheck %s --check-prefixes=CHECK,HASH
; RUN: opt -module-summary -S %s -o %t.theirs && inkpass-opt -module-summary -S %s | diff - %t.theirs

; HASH: module: (path: {{.*}}, hash: ({{[1-9]}}
; CHECK: gv: (name: "caller", summaries: {{.*}}calls:
; LEAST: GLOBALVAL_SUMMARY_BLOCK
; SPLIT: @table = constant

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@table = constant i8 1, !type !0

declare void @callee()

define void @caller() {
  call void @callee()
  ret void
}

!0 = !{i64 0, !"kind"}
