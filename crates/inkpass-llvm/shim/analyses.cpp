// LLVM's cached function analyses.
#include "versions.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Support/KnownBits.h"

using Manager = FunctionAnalysisManager;

template <class Tree> static BasicBlock *parentIn(Tree &T, BasicBlock *B) {
  auto *Node = T.getNode(B);
  return Node && Node->getIDom() ? Node->getIDom()->getBlock() : nullptr;
}

extern "C" {

void ink_invalidate(Manager *AM, Function *F, bool ControlFlowChanged) {
  // This cache outlives every invalidation and expects passes to keep it right.
  if (auto *Assumptions = AM->getCachedResult<AssumptionAnalysis>(*F))
    Assumptions->clear();
  AM->invalidate(*F, ControlFlowChanged ? PreservedAnalyses::none() : PreservedAnalyses::allInSet<CFGAnalyses>());
}

void ink_forget_function(Manager *AM, Function *F) { AM->clear(*F, F->getName()); }

DominatorTree *ink_dominators(Manager *AM, Function *F) { return &AM->getResult<DominatorTreeAnalysis>(*F); }
bool ink_block_dominates(DominatorTree *T, BasicBlock *A, BasicBlock *B) { return T->dominates(A, B); }
bool ink_value_dominates(DominatorTree *T, Value *V, Instruction *At) { return !isa<Instruction>(V) || T->dominates(V, At); }
bool ink_is_reachable(DominatorTree *T, BasicBlock *B) { return T->isReachableFromEntry(B); }
BasicBlock *ink_immediate_dominator(DominatorTree *T, BasicBlock *B) { return parentIn(*T, B); }

PostDominatorTree *ink_post_dominators(Manager *AM, Function *F) { return &AM->getResult<PostDominatorTreeAnalysis>(*F); }
bool ink_post_dominates(PostDominatorTree *T, BasicBlock *A, BasicBlock *B) { return T->dominates(A, B); }
BasicBlock *ink_immediate_post_dominator(PostDominatorTree *T, BasicBlock *B) { return parentIn(*T, B); }

LoopInfo *ink_loops(Manager *AM, Function *F) { return &AM->getResult<LoopAnalysis>(*F); }
Loop *ink_loop_of(LoopInfo *Loops, BasicBlock *B) { return Loops->getLoopFor(B); }
Loop *ink_loop_parent(Loop *L) { return L->getParentLoop(); }
Loop *const *ink_loop_children(Loop *L, size_t *Count) {
  *Count = L->getSubLoops().size();
  return L->getSubLoops().data();
}

unsigned ink_loop_depth(Loop *L) { return L->getLoopDepth(); }
BasicBlock *ink_loop_preheader(Loop *L) { return L->getLoopPreheader(); }

// The header comes first.
BasicBlock *const *ink_loop_blocks(Loop *L, size_t *Count) {
  *Count = L->getNumBlocks();
  return L->getBlocks().data();
}

struct Bounds {
  int64_t SignedMin, SignedMax;
  uint64_t UnsignedMin, UnsignedMax;
};

// What LLVM's three range analyses prove together about an integer of at most 64 bits at `At`.
Bounds ink_integer_bounds(Manager *AM, Value *V, Instruction *At) {
  Function &F = *At->getFunction();
  auto &Evolution = AM->getResult<ScalarEvolutionAnalysis>(F);
  const SCEV *Expression = Evolution.getSCEV(V);
  ConstantRange Lazy = AM->getResult<LazyValueAnalysis>(F).getConstantRange(V, At, false);
  KnownBits Known = versions::knownBits(V, SimplifyQuery(F.getDataLayout(), ink_dominators(AM, &F), &AM->getResult<AssumptionAnalysis>(F), At));
  auto Narrowest = [&](ConstantRange Evolved, bool Signed) {
    auto Preferred = Signed ? ConstantRange::Signed : ConstantRange::Unsigned;
    ConstantRange All = Lazy.intersectWith(Evolved, Preferred).intersectWith(ConstantRange::fromKnownBits(Known, Signed), Preferred);
    return All.isEmptySet() ? ConstantRange::getFull(All.getBitWidth()) : All;
  };
  ConstantRange S = Narrowest(Evolution.getSignedRange(Expression), true);
  ConstantRange U = Narrowest(Evolution.getUnsignedRange(Expression), false);
  return {S.getSignedMin().getSExtValue(), S.getSignedMax().getSExtValue(), U.getUnsignedMin().getZExtValue(), U.getUnsignedMax().getZExtValue()};
}
}
