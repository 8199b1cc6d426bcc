; ModuleID = 'taken.ll'
source_filename = "taken.ll"
target triple = "acme-gpu-none"

@stage_with_offset = global i8 0

define cc1001 void @stage(ptr addrspace(1) %out, ptr addrspace(7) align 8 %tile, <2 x float> %scale, ptr byval([5 x i16]) %shape) {
  %1 = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %2 = zext i32 %1 to i64
  %3 = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %4 = zext i32 %3 to i64
  %5 = call i32 @llvm.acme.thread.x()
  %6 = zext i32 %5 to i64
  %7 = mul nuw nsw i64 %2, %4
  %8 = add nuw nsw i64 %7, %6
  %9 = call i64 @_Z27__spirv_BuiltInGlobalOffseti(i32 0)
  %id = add i64 %8, %9
  store i64 %id, ptr addrspace(7) %tile, align 4
  ret void
}

define ptx_kernel void @plain(i32 %n) {
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 2147483647) i32 @llvm.nvvm.read.ptx.sreg.ctaid.x() #0

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 1, 1025) i32 @llvm.nvvm.read.ptx.sreg.ntid.x() #0

; Function Attrs: nounwind willreturn memory(none)
; Unknown intrinsic
declare i32 @llvm.acme.thread.x() #1

; Function Attrs: nounwind willreturn memory(none)
declare i64 @_Z27__spirv_BuiltInGlobalOffseti(i32) #1

attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #1 = { nounwind willreturn memory(none) }
