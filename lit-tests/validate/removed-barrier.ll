; Each work-item reads what its neighbour has put in shared memory, so the first barrier must stay. The last need not.
;
; RUN: sed '/; needed$/d' %s > %t.wrong.ll
; RUN: sed '/; spare$/d' %s > %t.right.ll
; RUN: not inkpass-opt %s --validate-against %t.wrong.ll 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: inkpass-opt %s --validate-against %t.right.ll 2>&1 | FileCheck %s --check-prefix=RIGHT

; WRONG: error: `swap` does not do what it did
; WRONG: launch: a grid of
; RIGHT: {{^}}1 checked, 0 not checked, 0 differ

target triple = "nvptx64-nvidia-cuda"

@tile = internal addrspace(3) global [1024 x i32] undef

define ptx_kernel void @swap(ptr addrspace(1) %data) {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %place = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %value = load i32, ptr addrspace(1) %place
  store i32 %value, ptr addrspace(3) %own
  call void @llvm.nvvm.bar.sync(i32 0) ; needed
  %neighbour = xor i32 %id, 1
  %other = getelementptr i32, ptr addrspace(3) @tile, i32 %neighbour
  %swapped = load i32, ptr addrspace(3) %other
  store i32 %swapped, ptr addrspace(1) %place
  call void @llvm.nvvm.bar.sync(i32 0) ; spare
  ret void
}

declare void @llvm.nvvm.bar.sync(i32)
