target triple = "acme-gpu-none"

declare i64 @_Z13get_global_idj(i32)

define cc 1001 void @stage(ptr addrspace(1) %out, ptr addrspace(7) align 8 %tile, <2 x float> %scale, ptr byval([5 x i16]) %shape) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  store i64 %id, ptr addrspace(7) %tile
  ret void
}

define ptx_kernel void @plain(i32 %n) {
  ret void
}
