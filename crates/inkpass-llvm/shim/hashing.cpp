// A hash of code: LLVM's `StructuralHash`, and the parts of an instruction that it leaves out.
#include "versions.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/StructuralHash.h"

namespace {
class Details {
  SmallVector<stable_hash, 256> Words;
  // Types, blocks and instructions are numbered as they come up, which is the same in any context.
  DenseMap<const void *, unsigned> Numbers;

  template <class... Parts> void add(Parts... Each) { (Words.push_back(stable_hash(Each)), ...); }

  template <class Part> void addAll(ArrayRef<Part> Parts) { Words.append(Parts.begin(), Parts.end()); }

  bool addNumber(const void *Of) {
    auto [Entry, IsNew] = Numbers.try_emplace(Of, Numbers.size());
    add(Entry->second);
    return IsNew;
  }

  void addType(Type *Outer) {
    for (SmallVector<Type *, 8> Pending{Outer}; !Pending.empty();) {
      Type *T = Pending.pop_back_val();
      if (!addNumber(T))
        continue;
      add(T->getTypeID(), T->getPrimitiveSizeInBits().getKnownMinValue(), T->isArrayTy() ? T->getArrayNumElements() : 0,
          T->isPointerTy() ? T->getPointerAddressSpace() : 0, T->getNumContainedTypes());
      Pending.append(T->subtype_begin(), T->subtype_end());
    }
  }

  template <class Access> void addAccess(const Access &A) { add(A.isVolatile(), A.getAlign().value(), A.getSyncScopeID()); }

  void addInstruction(const Instruction &I) {
    add(I.getRawSubclassOptionalData());
    addType(I.getType());
    // LLVM's hash does not always tell which value is which operand.
    addNumber(&I);
    for (const Value *Operand : I.operands())
      if (auto *Parameter = dyn_cast<Argument>(Operand))
        add(~uint64_t(Parameter->getArgNo()));
      else if (isa<Instruction, BasicBlock>(Operand))
        addNumber(Operand);
      else
        add(Operand->getValueID());
    if (auto *Load = dyn_cast<LoadInst>(&I)) {
      addAccess(*Load);
      add(Load->getOrdering());
    } else if (auto *Store = dyn_cast<StoreInst>(&I)) {
      addAccess(*Store);
      add(Store->getOrdering());
    } else if (auto *Update = dyn_cast<AtomicRMWInst>(&I)) {
      addAccess(*Update);
      add(Update->getOrdering(), Update->getOperation());
    } else if (auto *Exchange = dyn_cast<AtomicCmpXchgInst>(&I)) {
      addAccess(*Exchange);
      add(Exchange->getSuccessOrdering(), Exchange->getFailureOrdering(), Exchange->isWeak());
    } else if (auto *Fence = dyn_cast<FenceInst>(&I)) {
      add(Fence->getOrdering(), Fence->getSyncScopeID());
    } else if (auto *Slot = dyn_cast<AllocaInst>(&I)) {
      add(Slot->getAlign().value());
      addType(Slot->getAllocatedType());
    } else if (auto *Address = dyn_cast<GetElementPtrInst>(&I)) {
      addType(Address->getSourceElementType());
    } else if (auto *Call = dyn_cast<CallBase>(&I)) {
      add(Call->getCallingConv(), isa<CallInst>(Call) ? cast<CallInst>(Call)->getTailCallKind() : CallInst::TCK_None);
    } else if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I)) {
      addAll(Shuffle->getShuffleMask());
    } else if (auto *Extract = dyn_cast<ExtractValueInst>(&I)) {
      addAll(Extract->getIndices());
    } else if (auto *Insert = dyn_cast<InsertValueInst>(&I)) {
      addAll(Insert->getIndices());
    } else if (auto *Switch = dyn_cast<SwitchInst>(&I)) {
      for (auto Case : Switch->cases())
        addAll(ArrayRef(Case.getCaseValue()->getValue().getRawData(), Case.getCaseValue()->getValue().getNumWords()));
    } else if (auto *Phi = dyn_cast<PHINode>(&I)) {
      for (BasicBlock *From : Phi->blocks())
        addNumber(From);
    }
  }

public:
  static stable_hash of(const Function &F) {
    Details All;
    for (const BasicBlock &B : F)
      All.addNumber(&B);
    for (const Instruction &I : instructions(F))
      All.addInstruction(I);
    return versions::hashWords(All.Words);
  }
};
} // namespace

// Hashes `F`, or all of `M` if it is null.
extern "C" uint64_t ink_structural_hash(Module *M, Function *F) {
  if (F)
    return stable_hash_combine(StructuralHash(*F, true), Details::of(*F));
  stable_hash Hash = StructuralHash(*M, true);
  for (Function &Each : *M)
    if (!Each.isDeclaration())
      Hash = stable_hash_combine(Hash, Details::of(Each));
  return Hash;
}
