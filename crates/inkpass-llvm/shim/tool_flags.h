// See tool_flags.cpp.
#pragma once

#include "shim.h"

#include "llvm/MC/MCTargetOptions.h"

void registerToolFlags();
// These two set opt's and llc's defaults if the flags were never registered.
void applyToolFlags(MCTargetOptions &To);
void applyToolFlags(LLVMContext &To);
