// One run of a Rust pass on one loop.
#pragma once

#include "shim.h"

#include "llvm/Transforms/Scalar/LoopPassManager.h"

extern "C" void ink_forget_globals(FunctionAnalysisManager *AM, Function *F);

struct LoopRun {
  // An edit may end the loop, so only its address is of use once the pass has begun.
  Loop *Current;
  Function &F;
  FunctionAnalysisManager &AM;
  // The loop manager keeps these references until its last loop is done.
  LoopStandardAnalysisResults &Held;
  LPMUpdater &Updater;
  // By header, the loops that edits have undone. A later edit may bring one back.
  DenseMap<BasicBlock *, Loop *> Retired{0};
};
