// What LLVM's value tracking knows about one value, and about the object behind a pointer.
#include "integers.h"
#include "versions.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/DomConditionCache.h"
#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Support/KnownBits.h"

using Manager = FunctionAnalysisManager;

// Where a question is asked, and how many of the dominators of that place have their branches looked at.
struct FactPlace {
  Manager *AM;
  Instruction *At;
  unsigned Dominators;
};

template <class Question> static auto ask(FactPlace Place, Question Ask) {
  Function &F = *Place.At->getFunction();
  DominatorTree &Tree = Place.AM->getResult<DominatorTreeAnalysis>(F);
  DomConditionCache Conditions;
  DomTreeNode *Node = Tree.getNode(Place.At->getParent())->getIDom();
  for (unsigned Seen = 0; Node && Seen < Place.Dominators; ++Seen, Node = Node->getIDom())
    if (auto *Branch = dyn_cast<BranchInst>(Node->getBlock()->getTerminator()); Branch && Branch->isConditional())
      Conditions.registerBranch(Branch);
  return Ask(SimplifyQuery(F.getDataLayout(), &Place.AM->getResult<TargetLibraryAnalysis>(F), &Tree,
                           &Place.AM->getResult<AssumptionAnalysis>(F), Place.At, true, true, &Conditions));
}

static ObjectSizeOpts sizeOptions(ObjectSizeOpts::Mode Mode) {
  ObjectSizeOpts Options;
  Options.EvalMode = Mode;
  Options.NullIsUnknownSize = true;
  return Options;
}

extern "C" {

// Writes the zeros and the ones, and returns their width.
unsigned ink_known_bits(FactPlace Place, Value *V, Sink To) {
  KnownBits Known = ask(Place, [&](const SimplifyQuery &Q) { return versions::knownBits(V, Q); });
  if (Known.hasConflict())
    Known.resetAll();
  writePair(To, Known.Zero, Known.One);
  return Known.getBitWidth();
}

unsigned ink_sign_bits(FactPlace Place, Value *V) {
  return ask(Place, [&](const SimplifyQuery &Q) {
    return std::max(versions::signBits(V, Q), versions::knownBits(V, Q).countMinSignBits());
  });
}

bool ink_has_property(FactPlace Place, Value *V, ink::ValueProperty Property) {
  return ask(Place, [&](const SimplifyQuery &Q) {
    switch (Property) {
    case ink::ValueProperty::NonZero: return isKnownNonZero(V, Q);
    case ink::ValueProperty::NonNegative: return isKnownNonNegative(V, Q);
    case ink::ValueProperty::PowerOfTwo: return versions::isPowerOfTwo(V, Q);
    case ink::ValueProperty::NotPoison: return isGuaranteedNotToBePoison(V, Q.AC, Q.CxtI, Q.DT);
    case ink::ValueProperty::NotUndefOrPoison: return isGuaranteedNotToBeUndefOrPoison(V, Q.AC, Q.CxtI, Q.DT);
    }
    return false;
  });
}

const Value *ink_object_behind(Value *Pointer) { return getUnderlyingObjectAggressive(Pointer); }

// Returns how many there are, and stores the first `Room`.
size_t ink_objects_behind(Value *Pointer, const Value **To, size_t Room) {
  SmallVector<const Value *, 4> Objects;
  getUnderlyingObjects(Pointer, Objects);
  std::copy_n(Objects.begin(), std::min(Room, Objects.size()), To);
  return Objects.size();
}

bool ink_object_extent(Manager *AM, Function *F, Value *Pointer, uint64_t &Size, int64_t &Offset) {
  ObjectSizeOffsetVisitor Visitor(F->getDataLayout(), &AM->getResult<TargetLibraryAnalysis>(*F), F->getContext(),
                                  sizeOptions(ObjectSizeOpts::Mode::ExactUnderlyingSizeAndOffset));
  SizeOffsetAPInt Found = Visitor.compute(Pointer);
  if (!Found.bothKnown() || !Found.Size.isIntN(64) || !Found.Offset.isSignedIntN(64))
    return false;
  Size = Found.Size.getZExtValue();
  Offset = Found.Offset.getSExtValue();
  return true;
}

bool ink_bytes_left(Manager *AM, Function *F, Value *Pointer, bool AtMost, uint64_t &Bytes) {
  auto Options = sizeOptions(AtMost ? ObjectSizeOpts::Mode::Max : ObjectSizeOpts::Mode::Min);
  return getObjectSize(Pointer, Bytes, F->getDataLayout(), &AM->getResult<TargetLibraryAnalysis>(*F), Options);
}

// Sets the first of `To`, or both, to the arguments that `allocsize` names.
void ink_size_arguments(CallBase *Call, Value **To) {
  Attribute Size = Call->getFnAttr(Attribute::AllocSize);
  if (!Size.isValid())
    return;
  auto [First, Second] = Size.getAllocSizeArgs();
  // A callee's attribute may not have been verified since it was added.
  if (std::max(First, Second.value_or(0)) >= Call->arg_size())
    return;
  To[0] = Call->getArgOperand(First);
  To[1] = Second ? Call->getArgOperand(*Second) : nullptr;
}

// The name that C's standard gives `Callee`, or the callee of `Call` if that is not null. Empty if `F` may not assume one.
Str ink_library_function(Manager *AM, Function *F, Function *Callee, CallBase *Call) {
  auto &Library = AM->getResult<TargetLibraryAnalysis>(*F);
  LibFunc Found;
  bool IsKnown = Call ? Library.getLibFunc(*Call, Found) : Library.getLibFunc(*Callee, Found);
  return str(IsKnown && Library.has(Found) ? versions::standardName(Found) : "");
}

// Writes nothing if the target lacks it.
void ink_library_symbol(Manager *AM, Function *F, Str Name, Sink To) {
  auto &Library = AM->getResult<TargetLibraryAnalysis>(*F);
  if (LibFunc Found; Library.getLibFunc(Name, Found))
    SinkStream(To) << Library.getName(Found);
}

bool ink_is_allocation(Manager *AM, CallBase *Call) { return isAllocationFn(Call, &AM->getResult<TargetLibraryAnalysis>(*Call->getFunction())); }
Value *ink_freed_pointer(Manager *AM, CallBase *Call) { return getFreedOperand(Call, &AM->getResult<TargetLibraryAnalysis>(*Call->getFunction())); }
}
