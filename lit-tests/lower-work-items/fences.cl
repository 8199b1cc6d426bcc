// RUN: clang %nvptx -cl-std=CL2.0 -O1 -emit-llvm -c %s -o - | inkpass-opt -passes=lower-work-items -S \
// RUN:   | FileCheck %s --check-prefixes=CHECK,NV --implicit-check-not=@_Z
// RUN: clang %amdgcn -cl-std=CL2.0 -O1 -emit-llvm -c %s -o - | inkpass-opt -passes=lower-work-items -S \
// RUN:   | FileCheck %s --check-prefixes=CHECK,AMD --implicit-check-not=@_Z

// CHECK-LABEL: @plain(
// NV-COUNT-3:    call void @llvm.nvvm.membar.cta()
// AMD-COUNT-3:   fence syncscope("workgroup") acq_rel
void plain(void) {
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  read_mem_fence(CLK_GLOBAL_MEM_FENCE);
  write_mem_fence(CLK_LOCAL_MEM_FENCE);
}

// CHECK-LABEL: @ordered(
// NV:            call void @llvm.nvvm.membar.gl()
// NV-NEXT:       call void @llvm.nvvm.membar.sys()
// AMD:           fence syncscope("agent") release
// AMD-NEXT:      fence seq_cst
void ordered(memory_order order, memory_scope scope) {
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, order, scope);
}

// CHECK-LABEL: @scoped_barrier(
// NV:            call void @llvm.nvvm.membar.sys()
// NV-NEXT:       call void @llvm.nvvm.{{barrier.cta|bar.sync}}
// AMD:           fence release
// AMD-NEXT:      call void @llvm.amdgcn.s.barrier()
void scoped_barrier(void) { work_group_barrier(CLK_GLOBAL_MEM_FENCE, (memory_scope)3); }
