// Alias analysis, MemorySSA, and what may run earlier than it does.
#include "shim.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/Analysis/MemorySSAUpdater.h"
#include "llvm/Analysis/MustExecute.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using Manager = FunctionAnalysisManager;
using ink::AccessKind;
using ink::Reach;

struct Location {
  const Value *Pointer;
  Reach Kind;
  uint64_t Bytes;
  // The instruction whose alias metadata holds for it, or null.
  const Instruction *Source;

  static Location of(MemoryLocation Found, const Instruction *Source) {
    LocationSize Size = Found.Size;
    if (!Size.hasValue() || Size.isScalable())
      return {Found.Ptr, Size.mayBeBeforePointer() ? Reach::Anywhere : Reach::Onwards, 0, Source};
    return {Found.Ptr, Size.isPrecise() ? Reach::Exactly : Reach::AtMost, Size.getValue().getFixedValue(), Source};
  }

  LocationSize size() const {
    switch (Kind) {
    case Reach::Exactly: return LocationSize::precise(Bytes);
    case Reach::AtMost: return LocationSize::upperBound(Bytes);
    case Reach::Onwards: return LocationSize::afterPointer();
    case Reach::Anywhere: break;
    }
    return LocationSize::beforeOrAfterPointer();
  }

  operator MemoryLocation() const { return MemoryLocation(Pointer, size(), Source ? Source->getAAMetadata() : AAMDNodes()); }
};

struct Effect {
  bool Reads, Writes;
};

// The instruction of a definition or use, or the block of a phi.
struct Access {
  AccessKind Kind;
  Value *At;
};

static Effect effectOf(ModRefInfo Info) { return {isRefSet(Info), isModSet(Info)}; }
static MemorySSA &memoryOf(Manager *AM, Function *F) { return AM->getResult<MemorySSAAnalysis>(*F).getMSSA(); }

static Access describe(MemoryAccess *Found) {
  if (!Found)
    return {AccessKind::None, nullptr};
  if (isa<MemoryPhi>(Found))
    return {AccessKind::Phi, Found->getBlock()};
  Instruction *I = cast<MemoryUseOrDef>(Found)->getMemoryInst();
  return {!I ? AccessKind::LiveOnEntry : isa<MemoryDef>(Found) ? AccessKind::Def : AccessKind::Use, I};
}

extern "C" {

// These two give a null pointer if there is no such location.
Location ink_location_of(Instruction *I) { return Location::of(MemoryLocation::getOrNone(I).value_or(MemoryLocation()), I); }

Location ink_argument_location(Manager *AM, CallBase *Call, unsigned Index) {
  auto &Library = AM->getResult<TargetLibraryAnalysis>(*Call->getFunction());
  return Location::of(MemoryLocation::getForArgument(Call, Index, &Library), Call);
}

ink::AliasResult ink_alias(Manager *AM, Function *F, const Location *A, const Location *B) {
  switch (AM->getResult<AAManager>(*F).alias(*A, *B)) {
  case AliasResult::NoAlias: return ink::AliasResult::No;
  case AliasResult::PartialAlias: return ink::AliasResult::Partial;
  case AliasResult::MustAlias: return ink::AliasResult::Must;
  case AliasResult::MayAlias: break;
  }
  return ink::AliasResult::May;
}

Effect ink_effect_on_location(Manager *AM, Instruction *I, const Location *On) {
  return effectOf(AM->getResult<AAManager>(*I->getFunction()).getModRefInfo(I, MemoryLocation(*On)));
}

Effect ink_effect_on_call(Manager *AM, Instruction *I, CallBase *On) {
  return effectOf(AM->getResult<AAManager>(*I->getFunction()).getModRefInfo(I, On));
}

bool ink_is_constant_memory(Manager *AM, Function *F, const Location *At) {
  return !isModSet(AM->getResult<AAManager>(*F).getModRefInfoMask(*At));
}

bool ink_may_write_anything(Instruction *I) { return I->mayWriteToMemory(); }

// The alias scope that `I` begins anew each time that it runs, or null.
MDNode *ink_declared_scope(Instruction *I) {
  auto *Declaration = dyn_cast<NoAliasScopeDeclInst>(I);
  return Declaration ? cast<MDNode>(Declaration->getScopeList()->getOperand(0)) : nullptr;
}

// Stores in `Found` the first `Room` candidates that may write `At`, or else read it, and returns how many it stored.
size_t ink_find_accesses(Manager *AM, Function *F, Instruction *const *Candidates, size_t Count, const Location *At, bool Writes,
                         bool AcrossIterations, bool TrustScopes, Instruction **Found, size_t Room) {
  BatchAAResults Batch(AM->getResult<AAManager>(*F));
  if (AcrossIterations)
    Batch.enableCrossIterationMode();
  MemoryLocation Wanted = *At;
  if (!TrustScopes)
    Wanted.AATags.Scope = Wanted.AATags.NoAlias = nullptr;
  size_t Stored = 0;
  for (size_t Index = 0; Index < Count && Stored < Room; ++Index)
    if (ModRefInfo Info = Batch.getModRefInfo(Candidates[Index], Wanted); Writes ? isModSet(Info) : isRefSet(Info))
      Found[Stored++] = Candidates[Index];
  return Stored;
}

Access ink_memory_access(Manager *AM, Instruction *I) { return describe(memoryOf(AM, I->getFunction()).getMemoryAccess(I)); }
Access ink_memory_phi(Manager *AM, BasicBlock *B) { return describe(memoryOf(AM, B->getParent()).getMemoryAccess(B)); }

Access ink_defining_access(Manager *AM, Instruction *I) {
  MemoryUseOrDef *Own = memoryOf(AM, I->getFunction()).getMemoryAccess(I);
  return describe(Own ? Own->getDefiningAccess() : nullptr);
}

// Of `At`, or if that is null of what `I` itself touches.
Access ink_clobbering_access(Manager *AM, Instruction *I, const Location *At) {
  MemorySSA &Memory = memoryOf(AM, I->getFunction());
  MemoryUseOrDef *Own = Memory.getMemoryAccess(I);
  if (!Own)
    return describe(nullptr);
  if (!At)
    return describe(Memory.getWalker()->getClobberingMemoryAccess(Own));
  // A use may already have been linked past the definitions that leave its own location alone.
  MemoryAccess *Start = nullptr;
  auto &Tree = Memory.getDomTree();
  for (auto Earlier = std::next(Own->getReverseIterator()); !Start && Earlier != Memory.getBlockAccesses(I->getParent())->rend(); ++Earlier)
    if (!isa<MemoryUse>(*Earlier))
      Start = &*Earlier;
  for (auto *Node = Tree.getNode(I->getParent()); !Start && Node && (Node = Node->getIDom());)
    if (auto *Defs = Memory.getBlockDefs(Node->getBlock()))
      Start = const_cast<MemoryAccess *>(&Defs->back());
  return describe(Start ? Memory.getWalker()->getClobberingMemoryAccess(Start, *At) : Memory.getLiveOnEntryDef());
}

// Entry `Index` of the phi of `B`, and in `From` its block. None past the last.
Access ink_memory_incoming(Manager *AM, BasicBlock *B, unsigned Index, BasicBlock **From) {
  MemoryPhi *Phi = memoryOf(AM, B->getParent()).getMemoryAccess(B);
  if (!Phi || Index >= Phi->getNumIncomingValues())
    return describe(nullptr);
  *From = Phi->getIncomingBlock(Index);
  return describe(Phi->getIncomingValue(Index));
}

void ink_memory_users(Manager *AM, Function *F, Access Of, void *State, void (*Add)(void *, Access)) {
  MemorySSA &Memory = memoryOf(AM, F);
  MemoryAccess *Found = Memory.getLiveOnEntryDef();
  if (Of.Kind == AccessKind::Phi)
    Found = Memory.getMemoryAccess(cast<BasicBlock>(Of.At));
  else if (Of.At)
    Found = Memory.getMemoryAccess(cast<Instruction>(Of.At));
  if (!Found)
    return;
  for (Use &At : Found->uses())
    // A definition's second operand only remembers its clobber.
    if (!isa<MemoryDef>(At.getUser()) || At.getOperandNo() == 0)
      Add(State, describe(cast<MemoryAccess>(At.getUser())));
}

bool ink_is_safe_to_speculate(Manager *AM, Instruction *I, Instruction *At) {
  Function &F = *I->getFunction();
  return isSafeToSpeculativelyExecute(I, At, &AM->getResult<AssumptionAnalysis>(F), &AM->getResult<DominatorTreeAnalysis>(F),
                                      &AM->getResult<TargetLibraryAnalysis>(F));
}

// How many instructions, from the top of `B`, run whenever the loop of `Header` is entered.
size_t ink_guaranteed_prefix(Manager *AM, BasicBlock *Header, BasicBlock *B) {
  Function &F = *B->getParent();
  Loop *L = AM->getResult<LoopAnalysis>(F).getLoopFor(Header);
  // It looks at each block when it is first asked about it.
  ICFLoopSafetyInfo Safety;
  if (!L || L->getHeader() != Header || !L->contains(B) || !Safety.allLoopPathsLeadToBlock(L, B, &AM->getResult<DominatorTreeAnalysis>(F)))
    return 0;
  size_t Count = 0;
  for (Instruction &I : *B)
    if (++Count; !isGuaranteedToTransferExecutionToSuccessor(&I))
      break;
  return Count;
}

// `Memory` is null, or current and then kept so.
void ink_hoist(Instruction *I, Instruction *Anchor, bool IsSpeculated, MemorySSA *Memory) {
  if (IsSpeculated)
    I->dropUBImplyingAttrsAndMetadata();
  I->moveBefore(*Anchor->getParent(), Anchor->getIterator());
  if (MemoryUseOrDef *Own = Memory ? Memory->getMemoryAccess(I) : nullptr)
    MemorySSAUpdater(Memory).moveToPlace(Own, Anchor->getParent(), MemorySSA::BeforeTerminator);
}
}
