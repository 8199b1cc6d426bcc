// Making and mending SSA form.
#include "stand_in.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

struct Definition {
  BasicBlock *Block;
  Value *AtEnd;
};

struct Question {
  BasicBlock *Block;
  bool IsAtEnd;
};

extern "C" {

// Finds a variable's value at the start or the end of each block. LLVM frees only phis that it has just made.
void ink_reaching_values(Value *Model, const Definition *Definitions, size_t DefinitionCount, const Question *Questions,
                         Value **Answers, size_t Count) {
  SSAUpdater Updater;
  Updater.Initialize(Model->getType(), Model->getName());
  for (auto [Block, AtEnd] : ArrayRef(Definitions, DefinitionCount))
    Updater.AddAvailableValue(Block, AtEnd);
  for (auto [Block, IsAtEnd] : ArrayRef(Questions, Count))
    *Answers++ = IsAtEnd ? Updater.GetValueAtEndOfBlock(Block) : Updater.GetValueInMiddleOfBlock(Block);
}

// Reports each operand in `F` that its definition does not dominate.
void ink_find_undominated(Function *F, void *State, void (*Report)(void *, Instruction *, size_t)) {
  DominatorTree Tree(*F);
  for (Instruction &I : instructions(F))
    for (Use &At : I.operands())
      if (isa<Instruction>(At) && !Tree.dominates(At.get(), At))
        Report(State, &I, At.getOperandNo());
}

bool ink_is_promotable(Instruction *I) { return isa<AllocaInst>(I) && isAllocaPromotable(cast<AllocaInst>(I)); }

// The allocas are promotable, distinct and in one valid function. LLVM frees them, their users, and the users of
// their casts.
void ink_promote(Graveyard *G, AllocaInst *const *Allocas, size_t Count) {
  SmallVector<AllocaInst *> Copies;
  SetVector<Instruction *> Doomed;
  for (AllocaInst *Slot : ArrayRef(Allocas, Count)) {
    for (User *Direct : Slot->users()) {
      Doomed.insert(cast<Instruction>(Direct));
      if (!isa<LoadInst>(Direct))
        for (User *OfCast : Direct->users())
          Doomed.insert(cast<Instruction>(OfCast));
    }
    Copies.push_back(standIn(G, Slot));
  }
  for (Instruction *I : Doomed)
    if (!isa<AssumeInst>(I))
      standIn(G, I);
  DominatorTree Tree(*Copies.front()->getFunction());
  PromoteMemToReg(Copies, Tree);
}

// For the loop of `F` that has this header and those in it, or for every loop if `Header` is null.
bool ink_form_lcssa(Graveyard *G, Function *F, BasicBlock *Header) {
  DominatorTree Tree(*F);
  LoopInfo Loops(Tree);
  // LLVM frees the lifetime markers of an alloca that is marked outside its loop.
  SetVector<Instruction *> Escaping;
  auto slotOf = [](Instruction &I) { return I.isLifetimeStartOrEnd() ? dyn_cast<Instruction>(I.getOperand(0)) : nullptr; };
  for (Instruction &I : instructions(F))
    if (Instruction *Slot = slotOf(I))
      if (Loop *Home = Loops.getLoopFor(Slot->getParent()); Home && !Home->contains(&I))
        Escaping.insert(Slot);
  for (Instruction *Slot : Escaping)
    for (User *U : SmallVector<User *>(Slot->users()))
      if (cast<Instruction>(U)->isLifetimeStartOrEnd())
        standIn(G, cast<Instruction>(U));
  bool HasChanged = !Escaping.empty();
  if (Header)
    return formLCSSARecursively(*Loops.getLoopFor(Header), Tree, &Loops, nullptr) || HasChanged;
  for (Loop *Outermost : Loops)
    HasChanged |= formLCSSARecursively(*Outermost, Tree, &Loops, nullptr);
  return HasChanged;
}
}
