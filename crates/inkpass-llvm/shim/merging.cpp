// Letting one instruction stand for another.
#include "shim.h"

#include "llvm/IR/InstrTypes.h"
#include "llvm/Transforms/Utils/Local.h"

extern "C" {

// The calls of these two functions have operands of the same types.
bool ink_attributes_intersect(CallBase *A, CallBase *B) {
  return A->getAttributes().intersectWith(A->getContext(), B->getAttributes()).has_value();
}

void ink_merge_annotations(Instruction *Kept, Instruction *Other) {
  if (auto *Call = dyn_cast<CallBase>(Kept))
    Call->tryIntersectAttributes(cast<CallBase>(Other));
  Kept->andIRFlags(Other);
  combineMetadataForCSE(Kept, Other, /*DoesKMove=*/true);
}
}
