// LLVM's inliner, for one call.
#include "stand_in.h"
#include "versions.h"

#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Transforms/Utils/Cloning.h"

// Brings a buried phi back, in the place of its stand-in.
static void reinstate(PHINode *Phi, PHINode *Copy) {
  Phi->removeFromParent();
  Phi->removeIncomingValueIf([](unsigned) { return true; }, false);
  for (Use &Incoming : Copy->incoming_values())
    Phi->addIncoming(Incoming, Copy->getIncomingBlock(Incoming));
  Phi->insertBefore(Copy->getIterator());
  Phi->takeName(Copy);
  ink_replace_uses(Copy, Phi);
  Copy->eraseFromParent();
}

extern "C" {

// Why LLVM cannot inline this direct call of a definition. Empty if it can.
Str ink_inline_obstacle(FunctionAnalysisManager *AM, CallBase *Call) {
  Function &Caller = *Call->getFunction(), &Callee = *Call->getCalledFunction();
  for (InlineResult Verdict : {isInlineViable(Callee), versions::canInline(*Call)})
    if (!Verdict.isSuccess())
      return str(Verdict.getFailureReason());
  for (unsigned Index = 0; Index < Call->arg_size(); ++Index)
    if (Call->isByValArgument(Index) && Call->getArgOperand(Index)->getType()->getPointerAddressSpace() != Caller.getDataLayout().getAllocaAddrSpace())
      return str("a byval argument outside the stack's address space");
  if (!AM->getResult<TargetIRAnalysis>(Caller).areInlineCompatible(&Caller, &Callee))
    return str("different target features");
  auto &CalleeLibrary = AM->getResult<TargetLibraryAnalysis>(Callee);
  if (!AM->getResult<TargetLibraryAnalysis>(Caller).areInlineCompatible(CalleeLibrary, true) || !AttributeFuncs::areInlineCompatible(Caller, Callee))
    return str("conflicting attributes");
  return str("");
}

// Inlines a call that has no obstacle, and reports each new call. True if the caller's attributes have changed.
bool ink_inline(Graveyard *G, CallBase *Call, bool UpdateCalleeProfile, void *State, void (*Report)(void *, Instruction *)) {
  Function &Caller = *Call->getFunction();
  AttributeList Before = Caller.getAttributes();
  // LLVM frees the call, the `ret` after a `musttail` one, and the phis that an unwind edge leaves trivial.
  if (Call->isMustTailCall())
    for (Instruction *Next = Call->getNextNode(); Next;)
      Next = standIn(G, Next)->getNextNode();
  SmallVector<std::pair<PHINode *, WeakVH>> Phis;
  if (auto *Invoke = dyn_cast<InvokeInst>(Call))
    for (PHINode &Phi : make_early_inc_range(Invoke->getUnwindDest()->phis()))
      Phis.emplace_back(&Phi, standIn(G, &Phi));
  Call = standIn(G, Call);
  if (DISubprogram *Scope = Caller.getSubprogram(); Scope && !Call->getDebugLoc())
    Call->setDebugLoc(DILocation::get(Caller.getContext(), 0, 0, Scope));

  InlineFunctionInfo Info(nullptr, nullptr, nullptr, nullptr, UpdateCalleeProfile);
  InlineFunction(*Call, Info, /*MergeAttributes=*/true);

  for (auto &[Phi, Copy] : Phis)
    if (Copy)
      reinstate(Phi, cast<PHINode>(Copy));
  for (CallBase *New : Info.InlinedCallSites)
    Report(State, New);
  return Caller.getAttributes() != Before;
}
}
