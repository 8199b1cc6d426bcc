// Moving chosen definitions between modules, and a module's pointers between address spaces.
#include "versions.h"

#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/Linker/IRMover.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace {
struct SpaceChange final : ValueMapTypeRemapper {
  unsigned From, To;
  DenseMap<Type *, Type *> Known;
  SpaceChange(unsigned From, unsigned To) : From(From), To(To) {}

  Type *remapType(Type *T) override {
    if (Type *Found = Known.lookup(T))
      return Found;
    Type *New = rebuild(T);
    return Known[T] = New;
  }

  Type *rebuild(Type *T) {
    if (T->isPointerTy())
      return T->getPointerAddressSpace() == From ? PointerType::get(T->getContext(), To) : T;
    SmallVector<Type *, 8> Parts;
    for (Type *Part : T->subtypes())
      Parts.push_back(remapType(Part));
    if (equal(Parts, T->subtypes()))
      return T;
    if (auto *Array = dyn_cast<ArrayType>(T))
      return ArrayType::get(Parts[0], Array->getNumElements());
    if (auto *Vector = dyn_cast<VectorType>(T))
      return VectorType::get(Parts[0], Vector->getElementCount());
    if (auto *Signature = dyn_cast<FunctionType>(T))
      return FunctionType::get(Parts[0], ArrayRef(Parts).drop_front(), Signature->isVarArg());
    auto *Struct = dyn_cast<StructType>(T);
    if (!Struct)
      return T;
    return Struct->isLiteral() ? StructType::get(T->getContext(), Parts, Struct->isPacked())
                               : StructType::create(T->getContext(), Parts, Struct->getName(), Struct->isPacked());
  }

  // LLVM cannot change a function's type in place.
  void retype(Function &Old) {
    auto *Signature = cast<FunctionType>(remapType(Old.getFunctionType()));
    if (Signature == Old.getFunctionType())
      return;
    Function *New = Function::Create(Signature, Old.getLinkage(), Old.getAddressSpace());
    Old.getParent()->getFunctionList().insert(Old.getIterator(), New);
    New->copyAttributesFrom(&Old);
    New->copyMetadata(&Old, 0);
    New->setComdat(Old.getComdat());
    New->takeName(&Old);
    New->updateAfterNameChange();
    New->splice(New->begin(), &Old);
    for (auto [Before, After] : zip(Old.args(), New->args())) {
      Before.mutateType(After.getType());
      Before.replaceAllUsesWith(&After);
      After.takeName(&Before);
    }
    Old.replaceAllUsesWith(New);
    Old.eraseFromParent();
  }

  // A variable takes the type of its initializer, so a declaration is lent one.
  void retype(GlobalVariable &Old, ValueMapper &Mapper) {
    Type *Contents = remapType(Old.getValueType());
    if (Old.hasInitializer())
      return versions::replaceInitializer(Old, Mapper.mapConstant(*Old.getInitializer()));
    if (Contents == Old.getValueType())
      return;
    versions::replaceInitializer(Old, PoisonValue::get(Contents));
    Old.setInitializer(nullptr);
  }

  void retypeAttributes(Function &F) {
    for (Argument &A : F.args())
      for (Attribute Typed : F.getAttributes().getParamAttrs(A.getArgNo()))
        if (Typed.isTypeAttribute())
          A.addAttr(Attribute::get(F.getContext(), Typed.getKindAsEnum(), remapType(Typed.getValueAsType())));
  }
};

// A cast of a global from the one space to the other would no longer be a valid one.
struct NeedlessCasts final : ValueMaterializer {
  SpaceChange &Types;
  explicit NeedlessCasts(SpaceChange &Types) : Types(Types) {}
  Value *materialize(Value *V) override {
    auto *Cast = dyn_cast<ConstantExpr>(V);
    bool IsNeedless = Cast && Cast->getOpcode() == Instruction::AddrSpaceCast && isa<GlobalValue>(Cast->getOperand(0)) &&
                      Cast->getOperand(0)->getType() == Types.remapType(Cast->getType());
    return IsNeedless ? Cast->getOperand(0) : nullptr;
  }
};
} // namespace

extern "C" {

bool ink_materialize(GlobalValue *G, Sink Errors) { return succeeded(G->materialize(), Errors); }

// Forgets all that a library says about itself as a module, and makes it one for the target of `Like`.
bool ink_adopt_target(Module *Library, Module *Like, Sink Errors) {
  if (!succeeded(Library->materializeMetadata(), Errors))
    return false;
  StripDebugInfo(*Library);
  for (NamedMDNode &List : make_early_inc_range(Library->named_metadata()))
    Library->eraseNamedMetadata(&List);
  Library->setTargetTriple(Like->getTargetTriple());
  Library->setDataLayout(Like->getDataLayout());
  return true;
}

IRMover *ink_mover_new(Module *Into) { return new IRMover(*Into); }
void ink_mover_free(IRMover *Mover) { delete Mover; }

// Consumes `From`. Its local definitions follow the chosen ones that use them; no others do.
bool ink_move(IRMover *Mover, Module *From, GlobalValue **Chosen, size_t Count, Sink Errors) {
  auto NothingElse = [](GlobalValue &, IRMover::ValueAdder) {};
  return succeeded(Mover->move(std::unique_ptr<Module>(From), {Chosen, Count}, NothingElse, false), Errors);
}

// `From` is not the address space of functions.
void ink_change_address_space(Module *M, unsigned From, unsigned To) {
  SpaceChange Types(From, To);
  NeedlessCasts Casts(Types);
  ValueToValueMapTy Map;
  ValueMapper Mapper(Map, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals, &Types, &Casts);
  for (Function &F : make_early_inc_range(*M))
    Types.retype(F);
  for (GlobalValue &G : M->global_values())
    G.mutateType(Types.remapType(G.getType()));
  for (GlobalVariable &Variable : M->globals())
    Types.retype(Variable, Mapper);
  for (GlobalAlias &Alias : M->aliases())
    Alias.setAliasee(Mapper.mapConstant(*Alias.getAliasee()));
  for (Function &F : *M) {
    Types.retypeAttributes(F);
    for (Instruction &I : instructions(F))
      Mapper.remapInstruction(I);
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      if (isa<AddrSpaceCastInst>(I) && I.getType() == I.getOperand(0)->getType()) {
        I.replaceAllUsesWith(I.getOperand(0));
        I.eraseFromParent();
      }
    }
  }
  for (GlobalValue &G : M->global_values())
    G.removeDeadConstantUsers();
  // An intrinsic's name spells its pointers' address spaces.
  for (Function &F : make_early_inc_range(*M)) {
    if (std::optional<Function *> Renamed = Intrinsic::remangleIntrinsicFunction(&F)) {
      F.replaceAllUsesWith(*Renamed);
      F.eraseFromParent();
    }
  }
}
}
