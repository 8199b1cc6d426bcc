// LLVM's utilities free instructions, and a handle may point to any. So they are given copies to work on.
#pragma once

#include "shim.h"

#include "llvm/IR/Instructions.h"

struct Graveyard;

extern "C" void ink_bury_instruction(Graveyard *G, Instruction *I);
extern "C" void ink_hand_over_uses(Value *Old, Value *New);

// Puts a copy, to which no handle points, in the place of `I`, and buries `I`.
template <class Kind> Kind *standIn(Graveyard *G, Kind *I) {
  auto *Copy = cast<Kind>(I->clone());
  Copy->insertBefore(I->getIterator());
  Copy->takeName(I);
  ink_hand_over_uses(I, Copy);
  // The context lists the holders of an ID, and expects them all in one function.
  I->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
  ink_bury_instruction(G, I);
  return Copy;
}
