// Replacing the uses of a value, without freeing anything that a handle may point to.
//
// LLVM keeps one of each constant, and of each `metadata` operand. When a replacement makes two of them equal, it
// frees one.
#include "private_members.h"
#include "shim.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Metadata.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

EXPOSE(Rewrap, MetadataAsValue::handleChangedMetadata);

static MetadataAsValue *operandOf(Value *V) {
  ValueAsMetadata *Wrapped = ValueAsMetadata::getIfExists(V);
  return Wrapped ? MetadataAsValue::getIfExists(V->getContext(), Wrapped) : nullptr;
}

// An operand that LLVM might free is given a node of its own to hold, and its users get a new operand.
static void replaceInMetadata(Value *Old, Value *New, bool WillBeFreed = false) {
  if (!Old->isUsedByMetadata())
    return;
  LLVMContext &C = Old->getContext();
  SmallSetVector<MetadataAsValue *, 2> AtRisk;
  if (MetadataAsValue *Operand = operandOf(Old); Operand && (WillBeFreed || operandOf(New)))
    AtRisk.insert(Operand);
  for (Metadata *List : ValueAsMetadata::get(Old)->getAllArgListUsers())
    if (MetadataAsValue *Operand = MetadataAsValue::getIfExists(C, List))
      AtRisk.insert(Operand);
  SmallVector<TrackingMDRef, 2> Contents;
  for (MetadataAsValue *Operand : AtRisk) {
    Contents.emplace_back(Operand->getMetadata());
    (Operand->*member(Rewrap()))(MDNode::getDistinct(C, {}));
  }
  ValueAsMetadata::handleRAUW(Old, New);
  for (auto [Operand, Content] : zip(AtRisk, Contents))
    Operand->replaceAllUsesWith(MetadataAsValue::get(C, Content));
}

static bool isRebuilt(User *U) { return isa<Constant>(U) && !isa<GlobalValue>(U); }

extern "C" {

// `Old` is an instruction or a parameter.
void ink_replace_uses(Value *Old, Value *New) {
  replaceInMetadata(Old, New);
  Old->replaceAllUsesWith(New);
}

// `New` is a stand-in that LLVM may replace or free, and with it any `metadata` operand that holds it.
void ink_hand_over_uses(Value *Old, Value *New) {
  replaceInMetadata(Old, New, true);
  Old->replaceAllUsesWith(New);
}

// Each constant that holds any of `Old` is made anew, once, and the old one is left unused.
// No `blockaddress` names one of `Old`.
void ink_replace_globals(Constant *const *Old, Constant *const *New, size_t Count) {
  ValueToValueMapTy Replacements;
  SmallSetVector<Constant *, 8> Outdated;
  for (size_t Index = 0; Index < Count; ++Index) {
    Replacements[Old[Index]] = New[Index];
    Outdated.insert(Old[Index]);
  }
  for (size_t Next = 0; Next < Outdated.size(); ++Next)
    for (User *U : Outdated[Next]->users())
      if (isRebuilt(U))
        Outdated.insert(cast<Constant>(U));
  for (Constant *Each : Outdated) {
    Constant *Replacement = MapValue(Each, Replacements);
    replaceInMetadata(Each, Replacement);
    for (Use &At : make_early_inc_range(Each->uses()))
      if (!isRebuilt(At.getUser()))
        At.set(Replacement);
  }
}
}
