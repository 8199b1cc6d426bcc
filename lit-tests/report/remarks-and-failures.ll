; The page has every remark, and the console none.
; RUN: inkpass-opt -passes='cgscc(inline)' %s -disable-output --report %t.html 2>&1 | count 0
; RUN: %browse '%t.html#view=remarks' 'rows(".message")' | FileCheck %s --check-prefix=ALL
; ALL-DAG: passed #{{[0-9]+}} inline 'small' inlined into 'caller'
; ALL-DAG: missed #{{[0-9]+}} inline 'kept' not inlined into 'caller'

; Both have those that were asked for.
; RUN: inkpass-opt -passes='cgscc(inline)' -pass-remarks=inline %s -disable-output --report %t.html 2>%t.err
; RUN: FileCheck %s --check-prefix=ASKED --implicit-check-not="not inlined" < %t.err
; RUN: FileCheck %s --check-prefix=ASKED --implicit-check-not="not inlined" < %t.html
; ASKED: 'small' inlined into 'caller'

; Both have the warnings.
; RUN: inkpass-opt -passes='cgscc(inline),gpu-lower' -mtriple=spir64 %s -disable-output --report %t.html 2>%t.err
; RUN: FileCheck %s --check-prefix=WARNED < %t.err
; RUN: %browse '%t.html#view=remarks' 'rows(".message:first-child")' | FileCheck %s --check-prefix=WARNED
; WARNED: warning{{.*}}spir64

; A run that fails writes its report, and no module.
; RUN: rm -f %t.html %t.bc
; RUN: not inkpass-opt -passes='cgscc(inline),gpu-lower' %s -o %t.bc --report %t.html
; RUN: not ls %t.bc
; RUN: %browse %t.html 'rows("#totals a, #failure .message, [aria-selected=true], #size .axis, #left-out li")' \
; RUN:   | FileCheck %s --check-prefix=FAILED --implicit-check-not='→' --implicit-check-not=result --implicit-check-not=Nothing
; FAILED: Failed 1 error
; FAILED: error #[[#GUILTY:]] globaloffset kernel `caller` cannot have its twin
; FAILED: when the run failed
; FAILED: #[[#GUILTY]] globaloffset error

; Each of many inputs has a report of its own.
; RUN: rm -rf %t.dir
; RUN: inkpass-opt %s --out-dir %t.dir --report report.html
; RUN: ls %t.dir/remarks-and-failures.report.html

target triple = "nvptx64-nvidia-cuda"

@caller_with_offset = global i32 0

declare i64 @_Z13get_global_idj(i32)

define void @small() {
  ret void
}

define void @kept() noinline {
  ret void
}

define ptx_kernel void @caller(ptr %to) {
  call void @small()
  call void @kept()
  %id = call i64 @_Z13get_global_idj(i32 0)
  store i64 %id, ptr %to
  ret void
}
