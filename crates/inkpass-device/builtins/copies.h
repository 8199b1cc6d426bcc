// Asynchronous copies, by a work-group or a sub-group. They are done at once, and waiting is a barrier.
#pragma once

#include "lanes.h"

// An element is `units` of `T`, and a stride counts elements.
template <class T> HELPER void copy(T *to, const T *from, u64 units, u64 count, u64 to_stride, u64 from_stride, int scope) {
  u64 first = scope == Group ? get_local_linear_id() : lane();
  u64 copiers = scope == Group ? get_local_size(0) * get_local_size(1) * get_local_size(2) : get_sub_group_size();
  for (u64 element = first; element < count; element += copiers) {
    T *target = to + element * to_stride * units;
    const T *source = from + element * from_stride * units;
    // As bytes, for the elements may really have any type.
    __builtin_memcpy(__builtin_assume_aligned(target, sizeof(T)), __builtin_assume_aligned(source, sizeof(T)), units * sizeof(T));
  }
}

#define COPY(T)                                                                                                        \
  ROUTINE void __inkpass_copy(T *to, const T *from, u64 units, u64 count, u64 to_stride, u64 from_stride, int scope) { \
    copy(to, from, units, count, to_stride, from_stride, scope);                                                       \
  }
COPY(u8)
COPY(u16)
COPY(u32)
COPY(u64)

ROUTINE void __inkpass_wait(int scope) { scope == Group ? wait_for_group() : wait_for_sub_group(); }
