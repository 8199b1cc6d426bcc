; The source of the two bitcode files here, which Debian's llvm-14 and llvm-19 made:
;   llvm-as-14 typed-pointers.ll -o llvm-14.bc
;   llvm-as-19 typed-pointers.ll -o llvm-19.bc
target triple = "nvptx64-nvidia-cuda"

declare i32* @llvm.nvvm.implicit.offset()

define void @fill(i32 addrspace(1)* %out) {
  %offsets = call i32* @llvm.nvvm.implicit.offset()
  %place = getelementptr i32, i32* %offsets, i64 1
  %y = load i32, i32* %place
  store i32 %y, i32 addrspace(1)* %out
  ret void
}

!nvvm.annotations = !{!0}
!0 = !{void (i32 addrspace(1)*)* @fill, !"kernel", i32 1}
