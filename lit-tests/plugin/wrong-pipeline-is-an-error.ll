; DEFINE: %{opt} = not opt -load-pass-plugin=%plugin -disable-output %s
; RUN: %{opt} -passes='globaloffset<clone>' 2>&1 | FileCheck %s --check-prefix=OPTION
; OPTION: error: {{.*}}`clone`
; OPTION: did you mean `clones`?

; RUN: %{opt} -passes='function(globaloffset)' 2>&1 | FileCheck %s --check-prefix=PLACE
; PLACE: error: `globaloffset` is a module pass and cannot run inside `function(…)`

; RUN: %{opt} -passes=fixpoint 2>&1 | FileCheck %s --check-prefix=EMPTY
; EMPTY: error: `fixpoint` needs passes to run

; RUN: %{opt} -passes=no-such-pass 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; UNKNOWN: unknown pass name 'no-such-pass'

target triple = "nvptx64-nvidia-cuda"

define void @f() {
  ret void
}
