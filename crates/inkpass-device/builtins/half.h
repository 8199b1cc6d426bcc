// What `half` needs beyond computing in `float` and rounding to nearest.
#pragma once

#include "common.h"

// SPIR-V's numbers.
enum Rounding : int { ToNearest, TowardZero, TowardPositive, TowardNegative };

// The neighbour of a number. The bits of its magnitude count up from zero to infinity.
HELPER _Float16 step(_Float16 number, bool upward) {
  if (number == 0)
    return __builtin_bit_cast(_Float16, u16(upward ? 0x0001 : 0x8001));
  u16 bits = __builtin_bit_cast(u16, number);
  return __builtin_bit_cast(_Float16, u16(upward == (number > 0) ? bits + 1 : bits - 1));
}

template <class T> HELPER _Float16 to_half(T exact, int rounding) {
  _Float16 nearest = _Float16(exact);
  bool is_above = T(nearest) > exact, is_below = T(nearest) < exact;
  if (is_above && (rounding == TowardNegative || (rounding == TowardZero && exact > 0)))
    return step(nearest, false);
  if (is_below && (rounding == TowardPositive || (rounding == TowardZero && exact < 0)))
    return step(nearest, true);
  return nearest;
}

ROUTINE _Float16 __inkpass_to_half(float exact, int rounding) { return to_half(exact, rounding); }
ROUTINE _Float16 __inkpass_to_half(double exact, int rounding) { return to_half(exact, rounding); }

ROUTINE _Float16 __inkpass_nextafter(_Float16 from, _Float16 toward) {
  if (from != from || toward != toward)
    return from + toward;
  return from == toward ? toward : step(from, toward > from);
}
