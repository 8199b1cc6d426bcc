// Questions about IR.
#include "opcodes.h"
#include "versions.h"

#include "llvm-c/Core.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Intrinsics.h"

static bool matchOverloads(Intrinsic::ID Id, FunctionType *T, SmallVectorImpl<Type *> &Overloads) {
  // LLVM has no spelling for these in an intrinsic's name.
  auto HasNoSuffix = [](Type *Overload) { return Overload->isTokenTy() || Overload->isLabelTy(); };
  return Intrinsic::getIntrinsicSignature(Id, T, Overloads) && none_of(Overloads, HasNoSuffix);
}

extern "C" {

Value *ink_strip_casts(Value *V) { return V->stripPointerCasts(); }
GlobalValue *ink_named_global(Module *M, Str Name) { return M->getNamedValue(Name); }
bool ink_is_constant_data(Value *V) { return isa<ConstantData>(V); }
bool ink_constant_is_used(Constant *C) { return C->isConstantUsed(); }
unsigned ink_operand_number(Use *U) { return U->getOperandNo(); }
bool ink_has_side_effects(Instruction *I) { return I->mayHaveSideEffects(); }
bool ink_block_address_taken(BasicBlock *B) { return B->hasAddressTaken(); }
bool ink_is_interposable(GlobalValue *G) { return G->isInterposable(); }

bool ink_block_is_pad(BasicBlock *B) { return B->isEHPad(); }

Value *ink_incoming_value(PHINode *Phi, BasicBlock *From) {
  int Index = Phi->getBasicBlockIndex(From);
  return Index < 0 ? nullptr : Phi->getIncomingValue(Index);
}

// The `musttail` or `deoptimize` call that only the block's `ret` may follow.
CallInst *ink_final_call(BasicBlock *B) {
  CallInst *MustTail = B->getTerminatingMustTailCall();
  return MustTail ? MustTail : B->getTerminatingDeoptimizeCall();
}

// Whether `V` is an instruction or global of `M`, or a constant that one of those holds.
bool ink_is_part_of(Value *V, Module *M) {
  SmallSetVector<Value *, 8> Holders;
  Holders.insert(V);
  for (size_t Next = 0; Next < Holders.size(); ++Next) {
    Value *Holder = Holders[Next];
    if (auto *I = dyn_cast<Instruction>(Holder))
      Holder = I->getParent() ? I->getFunction() : nullptr;
    if (!Holder)
      continue;
    if (!isa<GlobalValue>(Holder))
      Holders.insert(Holder->user_begin(), Holder->user_end());
    else if (cast<GlobalValue>(Holder)->getParent() == M)
      return true;
  }
  return false;
}

Instruction *ink_first_insertion_point(BasicBlock *B) {
  auto It = B->getFirstInsertionPt();
  return It == B->end() ? nullptr : &*It;
}

void ink_print_operand(Value *V, Sink To) {
  SinkStream OS(To);
  V->printAsOperand(OS, true);
}

ink::AttributeClass ink_attribute_class(unsigned Kind) {
  auto K = Attribute::AttrKind(Kind);
  if (Attribute::isEnumAttrKind(K))
    return ink::AttributeClass::Plain;
  if (Attribute::isIntAttrKind(K))
    return ink::AttributeClass::Integer;
  return Attribute::isTypeAttrKind(K) ? ink::AttributeClass::Type : ink::AttributeClass::Other;
}

// The width of the integers that a `range` attribute is about, and 0 for any other.
unsigned ink_range_bits(LLVMAttributeRef A) { return unwrap(A).hasAttribute(Attribute::Range) ? unwrap(A).getRange().getBitWidth() : 0; }

void ink_print_attribute(LLVMAttributeRef A, Sink To) { SinkStream(To) << unwrap(A).getAsString(); }

bool ink_cast_is_valid(LLVMOpcode Op, Type *From, Type *To) {
  return Instruction::isCast(opcodeOf(Op)) && CastInst::castIsValid(Instruction::CastOps(opcodeOf(Op)), From, To);
}

bool ink_gep_is_valid(Type *Element, Value **Indices, size_t Count) {
  return GetElementPtrInst::getIndexedType(Element, ArrayRef(Indices, Count));
}

// Declares the intrinsic `Id` with the overloads that the type `T` implies. Null if it has no such form, or if
// something else has its name.
Function *ink_declare_intrinsic(Module *M, unsigned Id, FunctionType *T) {
  SmallVector<Type *, 4> Overloads;
  if (!matchOverloads(Id, T, Overloads))
    return nullptr;
  GlobalValue *Existing = M->getNamedValue(Intrinsic::getName(Id, Overloads, M, T));
  if (!Existing)
    return versions::getOrInsertDeclaration(M, Id, Overloads);
  return Existing->getValueType() == T ? dyn_cast<Function>(Existing) : nullptr;
}

// Whether the intrinsic `Id` has the form `T`. If so, `IsImmediate[i]` says whether parameter i is an `immarg`.
bool ink_intrinsic_form(unsigned Id, FunctionType *T, bool *IsImmediate) {
  SmallVector<Type *, 4> Overloads;
  if (!matchOverloads(Id, T, Overloads))
    return false;
  AttributeList Attrs = versions::intrinsicAttributes(Id, T);
  for (unsigned Index = 0; Index < T->getNumParams(); ++Index)
    IsImmediate[Index] = Attrs.hasParamAttr(Index, Attribute::ImmArg);
  return true;
}

bool ink_is_built_in_metadata(unsigned Kind) {
  static const unsigned Kinds[] = {
#define LLVM_FIXED_MD_KIND(ID, NAME, NUMBER) NUMBER,
#include "llvm/IR/FixedMetadataKinds.def"
  };
  return is_contained(Kinds, Kind);
}

ink::MetadataClass ink_metadata_class(Metadata *M) {
  if (isa<MDTuple>(M))
    return ink::MetadataClass::Tuple;
  if (isa<DIAssignID>(M))
    return ink::MetadataClass::Assignment;
  if (isa<MDNode>(M))
    return isa<DISubprogram>(M) ? ink::MetadataClass::Subprogram : ink::MetadataClass::OtherNode;
  if (isa<MDString>(M))
    return ink::MetadataClass::String;
  return isa<ValueAsMetadata>(M) ? ink::MetadataClass::Value : ink::MetadataClass::Other;
}

Str ink_metadata_string(MDString *S) { return str(S->getString()); }
Value *ink_metadata_value(ValueAsMetadata *V) { return V->getValue(); }
unsigned ink_node_size(MDNode *N) { return N->getNumOperands(); }
Metadata *ink_node_operand(MDNode *N, unsigned Index) { return N->getOperand(Index); }

MDNode *ink_attachment(Value *V, unsigned Kind) {
  if (auto *I = dyn_cast<Instruction>(V))
    return I->getMetadata(Kind);
  auto *G = dyn_cast<GlobalObject>(V);
  return G ? G->getMetadata(Kind) : nullptr;
}

Str ink_scope_file(DIScope *Scope) { return str(Scope->getFilename()); }
}

// Lists the instructions that follow `After`, or with null the first ones, and returns how many fitted.
extern "C" size_t ink_list_instructions(Function *F, Instruction *After, Instruction **To, size_t Room) {
  // Each link of the list is a cache miss, but readers and builders allocate instructions one after another.
  constexpr uintptr_t Ahead = 2048, Line = 64;
  size_t Count = 0;
  for (auto Block = After ? After->getParent()->getIterator() : F->begin(); Block != F->end(); ++Block, After = nullptr)
    for (Instruction &I : make_range(After ? std::next(After->getIterator()) : Block->begin(), Block->end())) {
      if (Count == Room)
        return Count;
      for (uintptr_t Offset : {Ahead, Ahead + Line, Ahead + 2 * Line})
        __builtin_prefetch(reinterpret_cast<void *>(reinterpret_cast<uintptr_t>(&I) + Offset));
      To[Count++] = &I;
    }
  return Count;
}
