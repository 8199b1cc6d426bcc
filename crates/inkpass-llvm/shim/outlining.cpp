// LLVM's code extractor.
#include "stand_in.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"

struct Region {
  BasicBlock *const *Blocks;
  size_t Count;
  operator ArrayRef<BasicBlock *>() const { return {Blocks, Count}; }
};

extern "C" {

bool ink_can_extract(Region Blocks) { return CodeExtractor(Blocks).isEligible(); }
bool ink_has_in_alloca(CallBase *Call) { return Call->hasInAllocaArgument(); }

// Moves each region of `F`, all eligible and disjoint, to a new function.
void ink_extract(Graveyard *G, Function *F, const Region *Regions, Function **Made, size_t Count, Str Suffix) {
  // LLVM frees these.
  for (Region Each : ArrayRef(Regions, Count))
    for (BasicBlock *B : ArrayRef<BasicBlock *>(Each))
      for (Instruction &I : make_early_inc_range(*B))
        if (I.isLifetimeStartOrEnd() || isa<AssumeInst>(I))
          standIn(G, &I);
  CodeExtractorAnalysisCache Cache(*F);
  for (size_t Index = 0; Index < Count; ++Index) {
    CodeExtractor Extractor(Regions[Index], nullptr, false, nullptr, nullptr, nullptr, false, false, nullptr, StringRef(Suffix).str());
    Made[Index] = Extractor.extractCodeRegion(Cache);
  }
}
}
