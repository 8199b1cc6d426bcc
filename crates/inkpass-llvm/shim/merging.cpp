// Letting one instruction stand for another.
#include "versions.h"

#include "llvm/IR/InstrTypes.h"
#include "llvm/Transforms/Utils/Local.h"

extern "C" {

// The calls of these two functions have operands of the same types.
bool ink_attributes_intersect(CallBase *A, CallBase *B) { return versions::attributesIntersect(*A, *B); }

void ink_merge_annotations(Instruction *Kept, Instruction *Other) {
  if (auto *Call = dyn_cast<CallBase>(Kept))
    versions::intersectAttributes(*Call, *cast<CallBase>(Other));
  Kept->andIRFlags(Other);
  combineMetadataForCSE(Kept, Other, /*DoesKMove=*/true);
}
}
