; RUN: inkpass-opt -passes=lower-work-items -mtriple=amdgcn-amd-amdhsa -S %s | FileCheck %s --check-prefix=AMD
; RUN: inkpass-opt -passes=lower-work-items -mtriple=nvptx64-nvidia-cuda -S %s 2>&1 | FileCheck %s --check-prefix=NV
; AMD:      getelementptr inbounds i8, ptr addrspace(4) %1, i64 2
; AMD-NEXT: load i16
; AMD-NEXT: and i16 %3, 3
; NV: warning: a call of `_Z12get_work_dimv` stays
; NV: call i32 @_Z12get_work_dimv()

declare i32 @_Z12get_work_dimv()

define i32 @dimensions() {
  %count = call i32 @_Z12get_work_dimv()
  ret i32 %count
}
