// The bits of `Flags` in src/ir/flags.rs. The lowest seven are the C API's fast-math flags.
#pragma once

#include "llvm/IR/GEPNoWrapFlags.h"

enum Flag : unsigned { Fast = 0x7f, Nuw = 1 << 8, Nsw = 1 << 9, Exact = 1 << 10, Disjoint = 1 << 11, NonNeg = 1 << 12, InBounds = 1 << 13, SameSign = 1 << 14, Nusw = 1 << 15 };

inline llvm::GEPNoWrapFlags gepFlags(unsigned Flags) {
  using Gep = llvm::GEPNoWrapFlags;
  auto If = [&](Flag Wanted, Gep Bits) { return Flags & Wanted ? Bits : Gep::none(); };
  return If(InBounds, Gep::inBounds()) | If(Nusw, Gep::noUnsignedSignedWrap()) | If(Nuw, Gep::noUnsignedWrap());
}
