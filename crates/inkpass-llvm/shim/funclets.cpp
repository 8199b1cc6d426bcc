// The `funclet` bundles of Windows and WebAssembly exception handling.
#include "shim.h"

#include "llvm/IR/EHPersonalities.h"
#include "llvm/IR/IntrinsicInst.h"

static Value *namedPad(CallBase *Call) {
  auto Bundle = Call->getOperandBundle(LLVMContext::OB_funclet);
  return Bundle ? Bundle->Inputs.front().get() : nullptr;
}

// `WinEHPrepare` removes any other call that does not name its funclet.
static bool needsNoBundle(CallBase *Call) {
  auto *Intrinsic = dyn_cast<IntrinsicInst>(Call);
  return Call->isInlineAsm() || (Intrinsic && Call->doesNotThrow() && !IntrinsicInst::mayLowerToFunctionCall(Intrinsic->getIntrinsicID()));
}

extern "C" {

bool ink_has_funclets(Function *F) { return F->hasPersonalityFn() && isScopedEHPersonality(classifyEHPersonality(F->getPersonalityFn())); }

// Sets `Pads[i]` to the pad that `Calls[i]`, which is in `F`, must name, or to null. Stops at a call that is in
// several funclets, and returns it.
CallBase *ink_find_funclets(Function *F, CallBase *const *Calls, Value **Pads, size_t Count) {
  DenseMap<BasicBlock *, ColorVector> Colors = colorEHFunclets(*F);
  for (size_t Index = 0; Index < Count; ++Index) {
    CallBase *Call = Calls[Index];
    const ColorVector &Funclets = Colors[Call->getParent()];
    if (Funclets.empty() || (needsNoBundle(Call) && !namedPad(Call)))
      Pads[Index] = namedPad(Call);
    else if (Funclets.size() == 1)
      Pads[Index] = dyn_cast<FuncletPadInst>(Funclets.front()->getFirstNonPHIIt());
    else
      return Call;
  }
  return nullptr;
}

// A copy of `Old` before it that names `Pad`, or no pad if that is null. Null if `Old` does so already.
CallBase *ink_call_in_funclet(CallBase *Old, Value *Pad) {
  if (namedPad(Old) == Pad)
    return nullptr;
  SmallVector<OperandBundleDef, 1> Bundles;
  Old->getOperandBundlesAsDefs(Bundles);
  erase_if(Bundles, [](const OperandBundleDef &Bundle) { return Bundle.getTag() == "funclet"; });
  if (Pad)
    Bundles.emplace_back("funclet", Pad);
  CallBase *New = CallBase::Create(Old, Bundles, Old->getIterator());
  New->copyMetadata(*Old);
  New->takeName(Old);
  return New;
}
}
