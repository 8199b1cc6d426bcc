// What instructions say, where the C API cannot tell or set it.
#include "flags.h"
#include "versions.h"

#include "llvm-c/Core.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/Operator.h"

template <class Visitor> static auto withAligned(Instruction *I, Visitor Visit) {
  if (auto *Load = dyn_cast<LoadInst>(I))
    return Visit(Load);
  if (auto *Store = dyn_cast<StoreInst>(I))
    return Visit(Store);
  if (auto *Update = dyn_cast<AtomicRMWInst>(I))
    return Visit(Update);
  if (auto *Exchange = dyn_cast<AtomicCmpXchgInst>(I))
    return Visit(Exchange);
  return Visit(cast<AllocaInst>(I));
}

extern "C" {

// Of an instruction or a constant expression.
unsigned ink_flags(Value *V) {
  if (isa<FPMathOperator>(V))
    return isa<Instruction>(V) ? LLVMGetFastMathFlags(wrap(V)) : 0;
  if (auto *Wrapping = dyn_cast<OverflowingBinaryOperator>(V))
    return Wrapping->hasNoUnsignedWrap() * Nuw | Wrapping->hasNoSignedWrap() * Nsw;
  if (auto *Trunc = dyn_cast<TruncInst>(V))
    return Trunc->hasNoUnsignedWrap() * Nuw | Trunc->hasNoSignedWrap() * Nsw;
  if (auto *Division = dyn_cast<PossiblyExactOperator>(V))
    return Division->isExact() * Exact;
  if (auto *Or = dyn_cast<PossiblyDisjointInst>(V))
    return Or->isDisjoint() * Disjoint;
  if (auto *Cast = dyn_cast<PossiblyNonNegInst>(V))
    return Cast->hasNonNeg() * NonNeg;
  if (auto *Compare = dyn_cast<ICmpInst>(V))
    return versions::hasSameSign(*Compare) * SameSign;
  if (auto *Gep = dyn_cast<GEPOperator>(V))
    return (Gep->isInBounds() ? InBounds : Gep->hasNoUnsignedSignedWrap() * Nusw) | Gep->hasNoUnsignedWrap() * Nuw;
  return 0;
}

// Those that do not fit the instruction are ignored.
void ink_set_flags(Instruction *I, unsigned Flags) {
  if (isa<FPMathOperator>(I)) {
    // The C API can only add them.
    I->copyFastMathFlags(FastMathFlags());
    LLVMSetFastMathFlags(wrap(I), Flags & Fast);
  } else if (isa<OverflowingBinaryOperator, TruncInst>(I)) {
    I->setHasNoUnsignedWrap(Flags & Nuw);
    I->setHasNoSignedWrap(Flags & Nsw);
  } else if (isa<PossiblyExactOperator>(I)) {
    I->setIsExact(Flags & Exact);
  } else if (auto *Or = dyn_cast<PossiblyDisjointInst>(I)) {
    Or->setIsDisjoint(Flags & Disjoint);
  } else if (isa<PossiblyNonNegInst>(I)) {
    I->setNonNeg(Flags & NonNeg);
  } else if (auto *Compare = dyn_cast<ICmpInst>(I)) {
    versions::setSameSign(*Compare, Flags & SameSign);
  } else if (auto *Gep = dyn_cast<GetElementPtrInst>(I)) {
    Gep->setNoWrapFlags(gepFlags(Flags));
  }
}

// The C API's alignments stop one short of LLVM's.
uint64_t ink_alignment(Instruction *I) {
  return withAligned(I, [](auto *Aligned) { return Aligned->getAlign().value(); });
}

void ink_set_alignment(Instruction *I, uint64_t Bytes) {
  withAligned(I, [&](auto *Aligned) { Aligned->setAlignment(Align(Bytes)); });
}

bool ink_may_read(Instruction *I) { return I->mayReadFromMemory(); }
bool ink_may_write(Instruction *I) { return I->mayWriteToMemory(); }
bool ink_may_throw(Instruction *I) { return I->mayThrow(); }
bool ink_will_return(Instruction *I) { return I->willReturn(); }
bool ink_is_commutative(Instruction *I) { return isa<CmpInst>(I) ? cast<CmpInst>(I)->isCommutative() : I->isCommutative(); }
bool ink_comes_before(Instruction *A, Instruction *B) { return A->comesBefore(B); }
unsigned ink_call_memory(CallBase *Call) { return Call->getMemoryEffects().toIntValue(); }
bool ink_catch_switch_unwinds(CatchSwitchInst *Switch) { return Switch->hasUnwindDest(); }
Value *ink_case_value(SwitchInst *Switch, unsigned Index) { return (Switch->case_begin() + Index)->getCaseValue(); }

bool ink_is_atomic(Instruction *I) { return I->isAtomic(); }

// `I` is atomic.
void ink_set_sync_scope(Instruction *I, Str Name) {
  SyncScope::ID Scope = I->getContext().getOrInsertSyncScopeID(Name);
  if (auto *Load = dyn_cast<LoadInst>(I))
    Load->setSyncScopeID(Scope);
  else if (auto *Store = dyn_cast<StoreInst>(I))
    Store->setSyncScopeID(Scope);
  else if (auto *Update = dyn_cast<AtomicRMWInst>(I))
    Update->setSyncScopeID(Scope);
  else if (auto *Exchange = dyn_cast<AtomicCmpXchgInst>(I))
    Exchange->setSyncScopeID(Scope);
  else
    cast<FenceInst>(I)->setSyncScopeID(Scope);
}

bool ink_is_static_alloca(AllocaInst *A) { return A->isStaticAlloca(); }
bool ink_is_in_alloca(AllocaInst *A) { return A->isUsedWithInAlloca(); }
bool ink_is_swift_error(AllocaInst *A) { return A->isSwiftError(); }
void ink_set_in_alloca(AllocaInst *A, bool On) { A->setUsedWithInAlloca(On); }
void ink_set_swift_error(AllocaInst *A, bool On) { A->setSwiftError(On); }

// `Name` begins with `llvm.`, and may have type suffixes. Empty if it is no intrinsic's.
Str ink_intrinsic_named(Str Name) {
  Intrinsic::ID Found = versions::lookupIntrinsicID(Name);
  return str(Found ? Intrinsic::getBaseName(Found) : "");
}

// Empty if `F` is no intrinsic that LLVM knows.
Str ink_intrinsic_name(Function *F) { return str(F->getIntrinsicID() ? Intrinsic::getBaseName(F->getIntrinsicID()) : ""); }
}
