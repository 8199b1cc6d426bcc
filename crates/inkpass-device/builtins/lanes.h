// Sets of a sub-group's lanes, and moving values between them.
//
// The target supplies `lane()`, `active_lanes()`, `ballot(mask, holds)` and `shuffle_word(mask, word, from)`.
// Every lane of `mask` must make the same call.
#pragma once

#include "common.h"

HELPER u64 lanes_below(u32 lane) { return (1ul << lane) - 1; }
HELPER u64 lanes_up_to(u32 lane) { return ~0ul >> (63 - lane); }
HELPER u32 lowest(u64 mask) { return __builtin_ctzg(mask, 0); }
HELPER u32 highest(u64 mask) { return 63 - __builtin_clzg(mask, 63); }

// A group's last sub-group may be short.
HELPER u64 taking_part(int scope) { return scope == ActiveLanes ? active_lanes() : lanes_up_to(get_sub_group_size() - 1); }

template <class T> HELPER T shuffle(u64 mask, T value, u32 from) {
  if constexpr (sizeof(T) == 4) {
    return __builtin_bit_cast(T, shuffle_word(mask, __builtin_bit_cast(u32, value), from));
  } else {
    u64 bits = __builtin_bit_cast(u64, value);
    u64 low = shuffle_word(mask, u32(bits), from);
    u64 high = shuffle_word(mask, u32(bits >> 32), from);
    return __builtin_bit_cast(T, high << 32 | low);
  }
}
