; RUN: inkpass-opt -passes=globaloffset -S %s | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

declare i64 @_Z17get_global_offsetj(i32)
declare i32 @__personality(...)

; CHECK: @table = addrspace(1) global [2 x ptr] [ptr @reader, ptr @plain]
@table = addrspace(1) global [2 x ptr] [ptr @reader, ptr @plain]

; CHECK: define i64 @reader(i32 %d) {
define i64 @reader(i32 %d) unnamed_addr {
  %x = call i64 @_Z17get_global_offsetj(i32 %d)
  ret i64 %x
}

; CHECK: define i64 @plain(i32 %d) unnamed_addr {
define i64 @plain(i32 %d) unnamed_addr {
  ret i64 1
}

; CHECK-LABEL: @virtual_with_offset(
; CHECK-NEXT:    [[FLAT:%.+]] = addrspacecast ptr addrspace(1) %0 to ptr
; CHECK-NEXT:    [[FOUND:%.+]] = call ptr @__global_offset_lookup.0(ptr [[FLAT]])
; CHECK:         invoke addrspace(1) i64 %0(i32 1)
; CHECK:         invoke i64 [[FOUND]](i32 1, ptr addrspace(5) %1)
; CHECK-NEXT:    unwind label %failed{{$}}
define i64 @virtual(ptr addrspace(1) %method) personality ptr @__personality {
  %x = invoke addrspace(1) i64 %method(i32 1) to label %done unwind label %failed, !callees !{ptr @reader, ptr @plain}
done:
  ret i64 %x
failed:
  %pad = landingpad i32 cleanup
  ret i64 0
}

; CHECK-NOT: @other_type_with_offset
define i64 @other_type(ptr %function) {
  %x = call i64 %function(i64 1)
  ret i64 %x
}

; CHECK-LABEL: define internal ptr @__global_offset_lookup.0(
; CHECK-NEXT:    [[IS:%.+]] = icmp eq ptr %0, @reader
; CHECK-NEXT:    select i1 [[IS]], ptr @reader_with_offset, ptr %0
