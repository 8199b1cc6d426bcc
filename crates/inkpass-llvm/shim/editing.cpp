// Edits that the C API cannot make.
#include "shim.h"

#include "llvm-c/Core.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"
#include "llvm/Transforms/Utils/Local.h"

// Holds what a pass erases, so that handles stay readable until the pass ends.
struct Graveyard {
  Function *Owner;
  BasicBlock *Block;
  std::vector<GlobalValue *> Globals;

  // Takes an erased instruction off the use lists of live values, where LLVM's analyses would find it.
  void detach(Instruction &I) {
    for (Use &Operand : I.operands()) {
      if (isa<BasicBlock>(Operand))
        Operand.set(Block);
      else if (!isa<ConstantData, MetadataAsValue, InlineAsm>(Operand))
        Operand.set(PoisonValue::get(Operand->getType()));
    }
  }
};

extern "C" {

Graveyard *ink_graveyard_new(LLVMContext *C) {
  auto *Owner = Function::Create(FunctionType::get(Type::getVoidTy(*C), false), GlobalValue::InternalLinkage, 0, "erased");
  return new Graveyard{Owner, BasicBlock::Create(*C, "erased", Owner), {}};
}

void ink_graveyard_free(Graveyard *G) {
  G->Globals.push_back(G->Owner);
  for (GlobalValue *Dead : G->Globals) {
    if (auto *F = dyn_cast<Function>(Dead))
      F->dropAllReferences();
  }
  for (GlobalValue *Dead : G->Globals) {
    Dead->removeDeadConstantUsers();
    if (!Dead->use_empty())
      Dead->replaceAllUsesWith(PoisonValue::get(Dead->getType()));
    // `deleteValue` does not take constants, which globals are.
    if (auto *F = dyn_cast<Function>(Dead))
      delete F;
    else if (auto *Alias = dyn_cast<GlobalAlias>(Dead))
      delete Alias;
    else if (auto *IFunc = dyn_cast<GlobalIFunc>(Dead))
      delete IFunc;
    else
      delete cast<GlobalVariable>(Dead);
  }
  delete G;
}

void ink_bury_instruction(Graveyard *G, Instruction *I) {
  if (I->isUsedByMetadata()) {
    salvageDebugInfo(*I);
    ink_replace_uses(I, PoisonValue::get(I->getType()));
  }
  I->removeFromParent();
  G->detach(*I);
  // At the front, as a block expects nothing after a terminator.
  I->insertInto(G->Block, G->Block->begin());
}

void ink_bury_block(Graveyard *G, BasicBlock *B) {
  for (Instruction &I : *B) {
    if (!I.getType()->isVoidTy())
      ink_replace_uses(&I, PoisonValue::get(I.getType()));
    I.dropDbgRecords();
    G->detach(I);
  }
  B->removeFromParent();
  B->insertInto(G->Owner);
}

void ink_bury_global(Graveyard *G, GlobalValue *Dead) {
  if (auto *F = dyn_cast<Function>(Dead)) {
    for (BasicBlock &B : *F)
      for (Instruction &I : B)
        G->detach(I);
    F->setPersonalityFn(nullptr);
    F->setPrefixData(nullptr);
    F->setPrologueData(nullptr);
  } else if (auto *Variable = dyn_cast<GlobalVariable>(Dead)) {
    Variable->setInitializer(nullptr);
  } else {
    Dead->setOperand(0, PoisonValue::get(Dead->getType()));
  }
  if (auto *Object = dyn_cast<GlobalObject>(Dead))
    Object->setComdat(nullptr);
  Dead->removeFromParent();
  G->Globals.push_back(Dead);
}

void ink_move_before(Instruction *I, Instruction *Anchor) {
  bool ChangesBlock = I->getParent() != Anchor->getParent();
  I->moveBefore(*Anchor->getParent(), Anchor->getIterator());
  if (ChangesBlock)
    I->dropUBImplyingAttrsAndMetadata();
}

// A `getelementptr` remembers the type that its indices lead to.
void ink_set_operand(Instruction *I, unsigned Index, Value *V) {
  I->setOperand(Index, V);
  if (auto *Address = dyn_cast<GetElementPtrInst>(I))
    Address->setResultElementType(GetElementPtrInst::getIndexedType(Address->getSourceElementType(), SmallVector<Value *>(Address->indices())));
}

// Gives each edge of `New` that `Old` has too its place among the target's predecessors, whose order steers LLVM's passes.
void ink_inherit_edges(Graveyard *G, Instruction *New, Instruction *Old) {
  for (auto [Ours, Theirs] : zip(New->operands(), Old->operands())) {
    if (isa<BasicBlock>(Ours) && Ours.get() == Theirs.get()) {
      Ours.set(G->Block);
      Ours.swap(Theirs);
    }
  }
}

void ink_set_incoming(PHINode *Phi, BasicBlock *From, Value *V) { Phi->setIncomingValueForBlock(From, V); }
CallBase *ink_version_call(CallBase *Call, Value *Callee) { return &versionCallSite(*Call, Callee, nullptr); }
BasicBlock *ink_split_block(Instruction *At, Str Name) { return At->getParent()->splitBasicBlock(At, StringRef(Name)); }

// Drops from the phis of `To` every entry for one of `From`.
void ink_remove_incoming(BasicBlock *To, BasicBlock *const *From, size_t Count) {
  SmallPtrSet<BasicBlock *, 4> Gone(From, From + Count);
  for (PHINode &Phi : To->phis())
    for (unsigned Index = 0; Index < Phi.getNumIncomingValues(); ++Index)
      while (Index < Phi.getNumIncomingValues() && Gone.contains(Phi.getIncomingBlock(Index)))
        Phi.removeIncomingValue(Index, false);
}

// A copy of `Old` before it, with another callee and arguments. `Sources[i]` is the old
// argument whose attributes argument i takes, or -1.
CallBase *ink_recreate_call(CallBase *Old, FunctionType *T, Value *Callee, Value **Args, const int *Sources, size_t Count) {
  SmallVector<OperandBundleDef, 1> Bundles;
  Old->getOperandBundlesAsDefs(Bundles);
  CallBase *New;
  if (auto *Invoke = dyn_cast<InvokeInst>(Old)) {
    New = InvokeInst::Create(T, Callee, Invoke->getNormalDest(), Invoke->getUnwindDest(), {Args, Count}, Bundles, "", Old->getIterator());
  } else {
    auto *Call = CallInst::Create(T, Callee, {Args, Count}, Bundles, "", Old->getIterator());
    Call->setTailCallKind(cast<CallInst>(Old)->getTailCallKind());
    New = Call;
  }
  AttributeList Attrs = Old->getAttributes();
  SmallVector<AttributeSet, 8> Params;
  for (int Source : ArrayRef(Sources, Count))
    Params.push_back(Source < 0 ? AttributeSet() : Attrs.getParamAttrs(Source));
  New->setAttributes(AttributeList::get(Old->getContext(), Attrs.getFnAttrs(), Attrs.getRetAttrs(), Params));
  New->setCallingConv(Old->getCallingConv());
  New->copyIRFlags(Old);
  New->copyMetadata(*Old);
  New->takeName(Old);
  return New;
}

// A copy of `Call` before it, which has the operand bundles of `Source` in place of its own.
CallBase *ink_with_bundles_of(CallBase *Call, CallBase *Source) {
  SmallVector<OperandBundleDef, 1> Bundles;
  Source->getOperandBundlesAsDefs(Bundles);
  CallBase *New = CallBase::Create(Call, Bundles, Call->getIterator());
  New->copyMetadata(*Call);
  New->takeName(Call);
  return New;
}

struct ParameterAttribute {
  size_t Index;
  LLVMAttributeRef Added;
};

// Adds them all to a function or call at once: LLVM copies the whole list at each change, and keeps every copy.
void ink_add_parameter_attributes(Value *Holder, const ParameterAttribute *All, size_t Count) {
  auto AddTo = [&](auto *To) {
    LLVMContext &C = To->getContext();
    AttributeList Attrs = To->getAttributes();
    SmallVector<AttributeSet, 8> Params;
    for (unsigned Index = 0; Index < To->arg_size(); ++Index)
      Params.push_back(Attrs.getParamAttrs(Index));
    for (auto [Index, Added] : ArrayRef(All, Count))
      Params[Index] = AttributeSet::get(C, AttrBuilder(C, Params[Index]).addAttribute(unwrap(Added)));
    To->setAttributes(AttributeList::get(C, Attrs.getFnAttrs(), Attrs.getRetAttrs(), Params));
  };
  if (auto *F = dyn_cast<Function>(Holder))
    AddTo(F);
  else
    AddTo(cast<CallBase>(Holder));
}

void ink_set_attachment(Value *V, unsigned Kind, MDNode *Node) {
  if (auto *I = dyn_cast<Instruction>(V))
    I->setMetadata(Kind, Node);
  else
    cast<GlobalObject>(V)->setMetadata(Kind, Node);
}
}
