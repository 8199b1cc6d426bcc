; Work for the Rust passes globaloffset (in `fill`) and narrow-index (in `sum`), and for LLVM's sroa and inliner.
target triple = "nvptx64-nvidia-cuda"

declare ptr @llvm.nvvm.implicit.offset()

define i32 @sum(i8 %a, i8 %b) {
  %slot = alloca i32
  %x = zext i8 %a to i64
  %y = zext i8 %b to i64
  %product = mul i64 %x, %y
  %total = add i64 %product, %x
  %low = trunc i64 %total to i32
  store i32 %low, ptr %slot
  %result = load i32, ptr %slot
  ret i32 %result
}

define ptx_kernel void @fill(ptr %out, i8 %n) "target-cpu"="sm_80" {
  %offsets = call ptr @llvm.nvvm.implicit.offset()
  %offset = load i32, ptr %offsets
  %more = call i32 @sum(i8 %n, i8 3)
  %value = add i32 %offset, %more
  store i32 %value, ptr %out
  ret void
}
