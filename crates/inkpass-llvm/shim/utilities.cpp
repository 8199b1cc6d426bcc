// LLVM's smaller utilities.
#include "stand_in.h"

#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

extern "C" {

bool ink_needs_entry_block(Instruction *I) {
  if (auto *Slot = dyn_cast<AllocaInst>(I))
    return Slot->isStaticAlloca();
  return isa<IntrinsicInst>(I) && cast<IntrinsicInst>(I)->getIntrinsicID() == Intrinsic::localescape;
}

bool ink_is_lifetime_marker(Instruction *I) { return I->isLifetimeStartOrEnd(); }
bool ink_value_is_swift_error(Value *V) { return V->isSwiftError(); }
bool ink_call_is_convergent(Instruction *I) { return isa<CallBase>(I) && cast<CallBase>(I)->isConvergent(); }
bool ink_cannot_duplicate(Instruction *I) { return isa<CallBase>(I) && cast<CallBase>(I)->cannotDuplicate(); }
bool ink_is_trivially_dead(Instruction *I) { return isInstructionTriviallyDead(I); }
bool ink_wraps_global(Value *V) { return isa<DSOLocalEquivalent, NoCFIValue>(V); }
unsigned ink_space_of_new_globals(Module *M) { return M->getDataLayout().getDefaultGlobalsAddressSpace(); }

// Whether it is a `call` that may throw, and could be an `invoke`.
bool ink_could_be_invoke(CallBase *Call) {
  auto *Assembly = dyn_cast<InlineAsm>(Call->getCalledOperand());
  return isa<CallInst>(Call) && !Call->doesNotThrow() && !Call->isMustTailCall() && !isa<IntrinsicInst>(Call) && (!Assembly || Assembly->canThrow());
}

// The function is valid. Null in unreachable code, where an instruction may be its own operand.
Value *ink_simplify_instruction(FunctionAnalysisManager *AM, Instruction *I) {
  Function &F = *I->getFunction();
  auto &Tree = AM->getResult<DominatorTreeAnalysis>(F);
  if (!Tree.isReachableFromEntry(I->getParent()))
    return nullptr;
  return simplifyInstruction(I, SimplifyQuery(F.getDataLayout(), &AM->getResult<TargetLibraryAnalysis>(F), &Tree, nullptr, I));
}

// Appends copies that use each other. Their phis still name the predecessors outside `Blocks`.
void ink_clone_blocks(BasicBlock *const *Blocks, BasicBlock **Made, size_t Count, Str Suffix) {
  ValueToValueMapTy Copies;
  for (size_t Index = 0; Index < Count; ++Index)
    Copies[Blocks[Index]] = Made[Index] = CloneBasicBlock(Blocks[Index], Copies, StringRef(Suffix), Blocks[Index]->getParent());
  remapInstructionsInBlocks({Made, Count}, Copies);
  SmallVector<MDNode *> Scopes;
  identifyNoAliasScopesToClone({Blocks, Count}, Scopes);
  cloneAndAdaptNoAliasScopes(Scopes, {Made, Count}, Made[0]->getContext(), Suffix);
}

// Moves all of `From`, which has no phis, into the place of the terminator of `Into`.
void ink_append_block(Graveyard *G, BasicBlock *Into, BasicBlock *From) {
  From->replaceSuccessorsPhiUsesWith(Into);
  ink_bury_instruction(G, Into->getTerminator());
  Into->splice(Into->end(), From);
  new UnreachableInst(From->getContext(), From);
}

void ink_move_phi(PHINode *Phi, BasicBlock *To) { Phi->moveBefore(*To, To->begin()); }
void ink_rename_incoming(BasicBlock *B, BasicBlock *Old, BasicBlock *New) { B->replacePhiUsesWith(Old, New); }

// Leaves the phi with no entries.
void ink_clear_incoming(PHINode *Phi) {
  Phi->removeIncomingValueIf([](unsigned) { return true; }, false);
}

CallInst *ink_invoke_to_call(Graveyard *G, InvokeInst *Invoke) { return changeToCall(standIn(G, Invoke)); }

// Replaces a `call`, or a `cleanupret` or `catchswitch` that unwinds to the caller, with one that unwinds to `Pad`.
Instruction *ink_unwind_to(Graveyard *G, Instruction *Old, BasicBlock *Pad) {
  BasicBlock *B = Old->getParent();
  if (auto *Call = dyn_cast<CallInst>(Old)) {
    changeToInvokeAndSplitBasicBlock(standIn(G, Call), Pad);
    return B->getTerminator();
  }
  Instruction *New;
  if (auto *Switch = dyn_cast<CatchSwitchInst>(Old)) {
    auto *Copy = CatchSwitchInst::Create(Switch->getParentPad(), Pad, Switch->getNumHandlers(), "", Old->getIterator());
    for (BasicBlock *Handler : Switch->handlers())
      Copy->addHandler(Handler);
    Copy->takeName(Old);
    ink_replace_uses(Old, New = Copy);
  } else {
    New = CleanupReturnInst::Create(cast<CleanupReturnInst>(Old)->getCleanupPad(), Pad, Old->getIterator());
  }
  New->copyMetadata(*Old);
  ink_bury_instruction(G, Old);
  return New;
}
}
