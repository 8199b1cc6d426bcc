// LLVM's verifier.
//
// It walks all the metadata that a function leads to. Much of that is shared and grows with the module, so verifying
// one function after another takes quadratic time, unless that part is out of sight.
#include "shim.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Verifier.h"

// Verifies `F` without the lists of its compile unit.
static bool isValidWithMetadata(Function &F) {
  auto *Subprogram = dyn_cast_or_null<DISubprogram>(F.getMetadata(LLVMContext::MD_dbg));
  auto *Unit = Subprogram ? dyn_cast_or_null<DICompileUnit>(Subprogram->getRawUnit()) : nullptr;
  SmallVector<std::pair<unsigned, MDTuple *>, 5> Lists;
  for (unsigned Index = 0; Unit && Index < Unit->getNumOperands(); ++Index)
    if (auto *List = dyn_cast_or_null<MDTuple>(Unit->getOperand(Index).get()))
      Lists.emplace_back(Index, List);
  for (auto [Index, List] : Lists)
    Unit->replaceOperandWith(Index, nullptr);
  bool IsBroken = verifyFunction(F);
  for (auto [Index, List] : Lists)
    Unit->replaceOperandWith(Index, List);
  return !IsBroken;
}

namespace {
// The metadata of one instruction, while it is taken off.
struct Detached {
  Instruction *From;
  DebugLoc Location;
  DbgMarker *Records;
  SmallVector<std::pair<unsigned, MDNode *>, 2> Attachments;

  explicit Detached(Instruction &I) : From(&I), Location(I.getDebugLoc()), Records(std::exchange(I.DebugMarker, nullptr)) {
    I.setDebugLoc({});
    I.getAllMetadataOtherThanDebugLoc(Attachments);
    // This leads nowhere, and the context keeps its holders in order.
    erase_if(Attachments, [](auto Attachment) { return Attachment.first == LLVMContext::MD_DIAssignID; });
    for (auto [Kind, Node] : Attachments)
      I.setMetadata(Kind, nullptr);
  }

  void putBack() {
    From->setDebugLoc(Location);
    From->DebugMarker = Records;
    for (auto [Kind, Node] : Attachments)
      From->setMetadata(Kind, Node);
  }
};
} // namespace

static bool isValidWithoutMetadata(Function &F) {
  MDNode *Subprogram = F.getMetadata(LLVMContext::MD_dbg);
  F.setMetadata(LLVMContext::MD_dbg, nullptr);
  SmallVector<Detached, 16> All;
  for (Instruction &I : instructions(F))
    if (I.hasMetadata() || I.DebugMarker)
      All.emplace_back(I);
  bool IsBroken = verifyFunction(F);
  for (Detached &Each : All)
    Each.putBack();
  F.setMetadata(LLVMContext::MD_dbg, Subprogram);
  return !IsBroken;
}

extern "C" {

// Checks `F`, or all of `M` if it is null.
ink::Verdict ink_verify(Module *M, Function *F, Sink To) {
  SinkStream OS(To);
  if (F)
    return verifyFunction(*F, &OS) ? ink::Verdict::Broken : ink::Verdict::Valid;
  bool BrokenDebugInfo = false;
  if (verifyModule(*M, &OS, &BrokenDebugInfo))
    return ink::Verdict::Broken;
  return BrokenDebugInfo ? ink::Verdict::BrokenDebugInfo : ink::Verdict::Valid;
}

bool ink_function_is_valid(Function *F, bool WithMetadata) { return WithMetadata ? isValidWithMetadata(*F) : isValidWithoutMetadata(*F); }
}
