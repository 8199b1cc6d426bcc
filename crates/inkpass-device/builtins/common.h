// What all routines share. A work-item builtin that they call is lowered with the kernel's own.
#pragma once

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long;
using uint4 = u32 __attribute__((ext_vector_type(4)));

// Inlined, a routine's arguments are constants, and most of it folds away.
#define ROUTINE [[gnu::always_inline]]
#define HELPER [[gnu::always_inline]] static inline

u64 get_local_linear_id();
u64 get_local_size(u32 axis);
u32 get_max_sub_group_size();
u32 get_num_sub_groups();
u32 get_sub_group_id();
u32 get_sub_group_size();
void __spirv_ControlBarrier(int execution, int memory, int semantics);

// Who takes part. The first two are SPIR-V's numbers; src/builtins/collectives/scope.rs has the same.
enum Scope : int { Group = 2, SubGroup = 3, ActiveLanes = 16 };

HELPER void wait_for_group() { __spirv_ControlBarrier(Group, Group, 0); }
HELPER void wait_for_sub_group() { __spirv_ControlBarrier(SubGroup, SubGroup, 0); }
