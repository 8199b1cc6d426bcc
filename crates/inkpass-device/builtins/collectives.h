// Reductions, scans, broadcasts and shuffles, for sub-groups and work-groups.
#pragma once

#include "lanes.h"

// src/builtins/collectives/ has the same numbers. Those of `Form` are SPIR-V's.
enum Operation : int { Add, Multiply, Min, Max, And, Or, Xor };
enum Form : int { Reduce, InclusiveScan, ExclusiveScan, ClusteredReduce };
enum Pattern : int { Direct, Butterfly, Up, Down, Rotate, First };

// A value for each sub-group of the largest group. Each routine leaves it free for the next.
[[clang::loader_uninitialized]] static __attribute__((address_space(3))) u64 scratch[1024 / 32];

template <class T> HELPER void put(u32 slot, T value) {
  if constexpr (sizeof(T) == 4)
    scratch[slot] = __builtin_bit_cast(u32, value);
  else
    scratch[slot] = __builtin_bit_cast(u64, value);
}

template <class T> HELPER T get(u32 slot) {
  u64 bits = scratch[slot];
  if constexpr (sizeof(T) == 4)
    return __builtin_bit_cast(T, u32(bits));
  else
    return __builtin_bit_cast(T, bits);
}

template <class T> HELPER T apply(int operation, T a, T b) {
  if (operation == Add || operation == Multiply)
    return operation == Add ? a + b : a * b;
  if constexpr (__is_integral(T)) {
    if (operation == Min || operation == Max)
      return (a < b) == (operation == Min) ? a : b;
    return operation == And ? a & b : operation == Or ? a | b : a ^ b;
  } else {
#if __has_builtin(__builtin_elementwise_minnum)
    return operation == Min ? __builtin_elementwise_minnum(a, b) : __builtin_elementwise_maxnum(a, b);
#else
    return operation == Min ? __builtin_elementwise_min(a, b) : __builtin_elementwise_max(a, b);
#endif
  }
}

// The inclusive scan of a whole sub-group, whose lanes have no gaps.
template <class T> HELPER T scan_dense(u64 mask, int operation, T value) {
  for (u32 step = 1; step < get_max_sub_group_size(); step *= 2) {
    bool has_source = lane() >= step;
    T earlier = shuffle(mask, value, has_source ? lane() - step : lane());
    value = has_source ? apply(operation, earlier, value) : value;
  }
  return value;
}

// The inclusive scan among `peers`, which are some of `mask`. Each step doubles how far back a lane looks.
template <class T> HELPER T scan_sparse(u64 mask, u64 peers, int operation, T value) {
  u64 before = peers & lanes_below(lane());
  int source = before ? int(highest(before)) : -1;
  for (u32 step = 1; step < get_max_sub_group_size(); step *= 2) {
    u32 from = source < 0 ? lane() : source;
    T earlier = shuffle(mask, value, from);
    value = source < 0 ? value : apply(operation, earlier, value);
    source = shuffle(mask, source, from);
  }
  return value;
}

template <class T> HELPER T combine(T value, T identity, int operation, int form, int scope, u32 cluster) {
  u64 mask = taking_part(scope), peers = mask;
  if (form == ClusteredReduce && cluster < 64)
    peers &= lanes_below(cluster) << (lane() & -cluster);
  bool is_dense = scope != ActiveLanes && form != ClusteredReduce;
  T inclusive = is_dense ? scan_dense(mask, operation, value) : scan_sparse(mask, peers, operation, value);

  T own = inclusive;
  u64 before = peers & lanes_below(lane());
  if (form == ExclusiveScan)
    own = shuffle(mask, inclusive, before ? highest(before) : lane());
  else if (form != InclusiveScan && scope != Group)
    own = shuffle(mask, inclusive, highest(peers));
  bool has_own = form != ExclusiveScan || before;
  if (scope != Group)
    return has_own ? own : identity;

  if (lane() == highest(mask))
    put(get_sub_group_id(), inclusive);
  wait_for_group();
  // Every work-item adds up in the same order, so all get the same bits. The identity is never an operand,
  // as 0 + -0 is not -0, and the minimum of infinity and a NaN is not the NaN.
  u32 earlier_sub_groups = form == Reduce ? get_num_sub_groups() : get_sub_group_id();
  T total = get<T>(0);
#pragma nounroll
  for (u32 slot = 1; slot < earlier_sub_groups; ++slot)
    total = apply(operation, total, get<T>(slot));
  wait_for_group();
  if (earlier_sub_groups == 0)
    return has_own ? own : identity;
  return form != Reduce && has_own ? apply(operation, total, own) : total;
}

// The value of the work-item whose linear id in the group, or whose lane, is `from`.
template <class T> HELPER T broadcast(T value, u32 from, int scope) {
  if (scope != Group)
    return shuffle(taking_part(scope), value, from % get_max_sub_group_size());
  if (get_local_linear_id() == from)
    put(0, value);
  wait_for_group();
  T result = get<T>(0);
  wait_for_group();
  return result;
}

#define COMBINE(T)                                                                                                     \
  ROUTINE T __inkpass_combine(T value, T identity, int operation, int form, int scope, u32 cluster) {                  \
    return combine(value, identity, operation, form, scope, cluster);                                                  \
  }
COMBINE(int)
COMBINE(u32)
COMBINE(long)
COMBINE(u64)
COMBINE(float)
COMBINE(double)

ROUTINE u32 __inkpass_broadcast(u32 value, u32 from, int scope) { return broadcast(value, from, scope); }
ROUTINE u64 __inkpass_broadcast(u64 value, u32 from, int scope) { return broadcast(value, from, scope); }

ROUTINE u32 __inkpass_linear_id(u32 x, u32 y, u32 z) { return (z * get_local_size(1) + y) * get_local_size(0) + x; }

// The lane that a shuffle reads, which may lie outside the sub-group. A `cluster` of 0 is the whole of it.
ROUTINE u32 __inkpass_source_lane(int pattern, u32 operand, u32 cluster) {
  u32 span = cluster ? cluster : get_max_sub_group_size();
  switch (pattern) {
  case Butterfly:
    return lane() ^ operand;
  case Up:
    return lane() - operand;
  case Down:
    return lane() + operand;
  case Rotate:
    return (lane() & -span) + ((lane() + operand) & (span - 1));
  case First:
    return lowest(active_lanes());
  default:
    return operand;
  }
}

ROUTINE bool __inkpass_is_lane(u32 lane) { return lane < get_max_sub_group_size(); }
