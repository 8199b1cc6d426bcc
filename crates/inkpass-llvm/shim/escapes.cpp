// Who else can see an object.
#include "versions.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/IR/Dominators.h"

struct ObjectTraits {
  bool IsLocal, IsWritable, NeedsDereferenceable, DiesOnUnwind, NeedsNoCapture;
};

extern "C" {

ObjectTraits ink_object_traits(Value *Object) {
  ObjectTraits Traits{};
  Traits.IsLocal = isIdentifiedFunctionLocal(Object);
  Traits.IsWritable = isWritableObject(Object, Traits.NeedsDereferenceable);
  Traits.DiesOnUnwind = isNotVisibleOnUnwind(Object, Traits.NeedsNoCapture);
  return Traits;
}

// `Object` is no constant. With a null `By`, anywhere in its function. Returning it counts, and so does `By` itself.
bool ink_may_be_captured(FunctionAnalysisManager *AM, Value *Object, Instruction *By) {
  if (!By)
    return versions::mayBeCaptured(Object);
  auto &Tree = AM->getResult<DominatorTreeAnalysis>(*By->getFunction());
  return versions::mayBeCapturedBy(Object, By, &Tree);
}

bool ink_is_dereferenceable(Function *F, Value *Pointer, uint64_t Bytes) {
  unsigned Bits = F->getDataLayout().getIndexTypeSizeInBits(Pointer->getType());
  return isUIntN(Bits - 1, Bytes) && isDereferenceableAndAlignedPointer(Pointer, Align(1), APInt(Bits, Bytes), F->getDataLayout());
}
}
