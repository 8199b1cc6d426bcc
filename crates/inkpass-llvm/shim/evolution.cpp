// Scalar evolution and its expander. A null expression is one that LLVM could not compute.
#include "integers.h"
#include "versions.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using ink::ScevClass;

static const SCEV *computed(const SCEV *S) { return isa<SCEVCouldNotCompute>(S) ? nullptr : S; }

static ScevClass classOf(const SCEV *S) {
  switch (S->getSCEVType()) {
  case scConstant: return ScevClass::Constant;
  case scUnknown: return ScevClass::Unknown;
  case scVScale: return ScevClass::VScale;
  case scTruncate: return ScevClass::Truncate;
  case scZeroExtend: return ScevClass::ZeroExtend;
  case scSignExtend: return ScevClass::SignExtend;
  case scPtrToInt: return ScevClass::PtrToInt;
  case scAddExpr: return ScevClass::Add;
  case scMulExpr: return ScevClass::Mul;
  case scUDivExpr: return ScevClass::UDiv;
  case scSMaxExpr: return ScevClass::SMax;
  case scUMaxExpr: return ScevClass::UMax;
  case scSMinExpr: return ScevClass::SMin;
  case scUMinExpr: return ScevClass::UMin;
  case scSequentialUMinExpr: return ScevClass::SequentialUMin;
  case scAddRecExpr: return ScevClass::Recurrence;
  case scCouldNotCompute: break;
  }
  llvm_unreachable("Rust is never given this");
}

struct ScevNode {
  ScevClass Class;
  unsigned NoWrap;
  // The nodes of the expression as a tree, up to 65535.
  size_t Size;
  Type *Ty;
  // The constant, the unknown value, or the header of the recurrence's loop.
  Value *Named;
  const SCEV *const *Operands;
  size_t Count;
};

extern "C" {

ScalarEvolution *ink_evolution(FunctionAnalysisManager *AM, Function *F) { return &AM->getResult<ScalarEvolutionAnalysis>(*F); }
Type *ink_scev_integer_type(ScalarEvolution *SE, Type *Ty) { return SE->getEffectiveSCEVType(Ty); }
const SCEV *ink_scev_of(ScalarEvolution *SE, Value *V) { return SE->getSCEV(V); }
const SCEV *ink_scev_unknown(ScalarEvolution *SE, Value *V) { return SE->getUnknown(V); }

// Null unless `Header` is that of a loop.
Loop *ink_scev_loop(FunctionAnalysisManager *AM, BasicBlock *Header) {
  Loop *L = AM->getResult<LoopAnalysis>(*Header->getParent()).getLoopFor(Header);
  return L && L->getHeader() == Header ? L : nullptr;
}

BasicBlock *ink_scev_enclosing_header(FunctionAnalysisManager *AM, BasicBlock *B) {
  Loop *L = AM->getResult<LoopAnalysis>(*B->getParent()).getLoopFor(B);
  if (L && L->getHeader() == B)
    L = L->getParentLoop();
  return L ? L->getHeader() : nullptr;
}

ScevNode ink_scev_read(const SCEV *S) {
  Value *Named = nullptr;
  if (auto *Constant = dyn_cast<SCEVConstant>(S))
    Named = Constant->getValue();
  else if (auto *Unknown = dyn_cast<SCEVUnknown>(S))
    Named = Unknown->getValue();
  else if (auto *Recurrence = dyn_cast<SCEVAddRecExpr>(S))
    Named = Recurrence->getLoop()->getHeader();
  unsigned NoWrap = isa<SCEVAddExpr, SCEVMulExpr, SCEVAddRecExpr>(S) ? cast<SCEVNAryExpr>(S)->getNoWrapFlags() : 0;
  return {classOf(S), NoWrap, S->getExpressionSize(), S->getType(), Named, S->operands().data(), S->operands().size()};
}

// `Ty` is for a cast or `vscale`, and `L` for a recurrence, whose operands are its start and its step.
const SCEV *ink_scev_make(ScalarEvolution *SE, ScevClass Class, const SCEV *const *Operands, size_t Count, Type *Ty, Loop *L) {
  SmallVector<const SCEV *, 4> All(Operands, Operands + Count);
  switch (Class) {
  case ScevClass::Constant:
  case ScevClass::Unknown: break;
  case ScevClass::VScale: return SE->getVScale(Ty);
  case ScevClass::Truncate: return SE->getTruncateExpr(All[0], Ty);
  case ScevClass::ZeroExtend: return SE->getZeroExtendExpr(All[0], Ty);
  case ScevClass::SignExtend: return SE->getSignExtendExpr(All[0], Ty);
  case ScevClass::PtrToInt: return computed(SE->getPtrToIntExpr(All[0], Ty));
  case ScevClass::Add: return SE->getAddExpr(All);
  case ScevClass::Mul: return SE->getMulExpr(All);
  case ScevClass::UDiv: return SE->getUDivExpr(All[0], All[1]);
  case ScevClass::SMax: return SE->getSMaxExpr(All);
  case ScevClass::UMax: return SE->getUMaxExpr(All);
  case ScevClass::SMin: return SE->getSMinExpr(All);
  case ScevClass::UMin: return SE->getUMinExpr(All);
  case ScevClass::SequentialUMin: return SE->getUMinExpr(All, true);
  case ScevClass::Recurrence: return SE->getAddRecExpr(All[0], All[1], L, SCEV::FlagAnyWrap);
  case ScevClass::Sub: return computed(SE->getMinusSCEV(All[0], All[1]));
  case ScevClass::URem: return SE->getURemExpr(All[0], All[1]);
  }
  return nullptr;
}

const SCEV *ink_scev_pointer_base(ScalarEvolution *SE, const SCEV *S) { return SE->getPointerBase(S); }
const SCEV *ink_scev_pointer_offset(ScalarEvolution *SE, const SCEV *S) { return SE->removePointerBase(S); }
bool ink_scev_is_invariant(ScalarEvolution *SE, const SCEV *S, Loop *L) { return SE->isLoopInvariant(S, L); }
bool ink_scev_is_available_at_entry(ScalarEvolution *SE, const SCEV *S, Loop *L) { return SE->isAvailableAtLoopEntry(S, L); }
const SCEV *ink_scev_at_scope(ScalarEvolution *SE, const SCEV *S, Loop *L) { return computed(SE->getSCEVAtScope(S, L)); }
const SCEV *ink_scev_with_guards(ScalarEvolution *SE, const SCEV *S, Loop *L) { return computed(SE->applyLoopGuards(S, L)); }

const SCEV *ink_scev_at_iteration(ScalarEvolution *SE, const SCEV *S, const SCEV *Iteration) {
  auto *Recurrence = dyn_cast<SCEVAddRecExpr>(S);
  return Recurrence ? computed(Recurrence->evaluateAtIteration(Iteration, *SE)) : nullptr;
}

// Writes the least and the greatest value.
void ink_scev_range(ScalarEvolution *SE, const SCEV *S, bool Signed, Sink To) {
  ConstantRange Range = Signed ? SE->getSignedRange(S) : SE->getUnsignedRange(S);
  if (Range.isEmptySet())
    Range = Range.inverse();
  writePair(To, Signed ? Range.getSignedMin() : Range.getUnsignedMin(), Signed ? Range.getSignedMax() : Range.getUnsignedMax());
}

// `At` may be null.
bool ink_scev_proves(ScalarEvolution *SE, CmpInst::Predicate Predicate, const SCEV *Left, const SCEV *Right, Instruction *At) {
  return At ? SE->isKnownPredicateAt(Predicate, Left, Right, At) : SE->isKnownPredicate(Predicate, Left, Right);
}

// Of the whole loop, or up to the exit from `Exiting` if that is not null.
const SCEV *ink_scev_backedges(ScalarEvolution *SE, Loop *L, BasicBlock *Exiting, ink::CountClass Class) {
  auto Kind = Class == ink::CountClass::Exact             ? ScalarEvolution::Exact
              : Class == ink::CountClass::ConstantMaximum ? ScalarEvolution::ConstantMaximum
                                                          : ScalarEvolution::SymbolicMaximum;
  return computed(Exiting ? SE->getExitCount(L, Exiting, Kind) : SE->getBackedgeTakenCount(L, Kind));
}

unsigned ink_scev_trip_multiple(ScalarEvolution *SE, Loop *L) { return SE->getSmallConstantTripMultiple(L); }

bool ink_scev_has_preheader(Loop *L) { return L->getLoopPreheader(); }

// Sets `Values[i]` to `Expressions[i]`, computed before `Places[i]`.
// Calls `Note` with each new instruction.
void ink_scev_expand(ScalarEvolution *SE, const SCEV *const *Expressions, Instruction *const *Places, Value **Values, size_t Count,
                     bool AheadOfRecords, void *State, void (*Note)(void *, Instruction *)) {
  // Without LCSSA to keep, it erases nothing and rewrites no use.
  SCEVExpander Expander = versions::expander(*SE, "expanded", false);
  versions::guardDivisions(Expander);
  for (size_t Index = 0; Index < Count; ++Index) {
    BasicBlock::iterator Place = Places[Index]->getIterator();
    Place.setHeadBit(AheadOfRecords);
    Values[Index] = Expander.expandCodeFor(Expressions[Index], nullptr, Place);
  }
  for (Instruction *Each : versions::expanded(Expander))
    Note(State, Each);
}
}
