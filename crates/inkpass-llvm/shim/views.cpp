// Questions about IR.
#include "shim.h"

#include "llvm-c/Core.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/StructuralHash.h"
#include "llvm/Support/ModRef.h"

// src/attribute.rs reads and writes `memory(...)` in this encoding.
static_assert(unsigned(IRMemLocation::ArgMem) == 0 && unsigned(IRMemLocation::Other) == 3);
static_assert(unsigned(ModRefInfo::Ref) == 1 && unsigned(ModRefInfo::Mod) == 2);

extern "C" {

Value *ink_strip_casts(Value *V) { return V->stripPointerCasts(); }
bool ink_constant_is_used(Constant *C) { return C->isConstantUsed(); }
unsigned ink_operand_number(Use *U) { return U->getOperandNo(); }
bool ink_has_side_effects(Instruction *I) { return I->mayHaveSideEffects(); }
bool ink_block_address_taken(BasicBlock *B) { return B->hasAddressTaken(); }
bool ink_is_interposable(GlobalValue *G) { return G->isInterposable(); }

Instruction *ink_first_insertion_point(BasicBlock *B) {
  auto It = B->getFirstInsertionPt();
  return It == B->end() ? nullptr : &*It;
}

void ink_print_operand(Value *V, Sink To) {
  SinkStream OS(To);
  V->printAsOperand(OS, true);
}

uint64_t ink_structural_hash(Module *M, Function *F) {
  return F ? StructuralHash(*F, true) : StructuralHash(*M, true);
}

// 1 for an attribute with no value, 2 with an integer, 3 with a type, otherwise 0.
int ink_attribute_class(unsigned Kind) {
  auto K = Attribute::AttrKind(Kind);
  return Attribute::isEnumAttrKind(K) ? 1 : Attribute::isIntAttrKind(K) ? 2 : Attribute::isTypeAttrKind(K) ? 3 : 0;
}

void ink_print_attribute(LLVMAttributeRef A, Sink To) { SinkStream(To) << unwrap(A).getAsString(); }

bool ink_cast_is_valid(LLVMOpcode Op, Type *From, Type *To) {
  static const std::pair<LLVMOpcode, Instruction::CastOps> Casts[] = {
#define HANDLE_CAST_INST(N, NAME, CLASS) {LLVM##NAME, Instruction::NAME},
#include "llvm/IR/Instruction.def"
  };
  for (auto [Known, Cast] : Casts)
    if (Known == Op)
      return CastInst::castIsValid(Cast, From, To);
  return false;
}

bool ink_gep_is_valid(Type *Element, Value **Indices, size_t Count) {
  return GetElementPtrInst::getIndexedType(Element, ArrayRef(Indices, Count));
}

// Declares the intrinsic `Id` with the overloads that the type `T` implies, or returns null if it has no such form.
Function *ink_declare_intrinsic(Module *M, unsigned Id, FunctionType *T) {
  SmallVector<Type *, 4> Overloads;
  if (!Intrinsic::getIntrinsicSignature(Id, T, Overloads))
    return nullptr;
  return Intrinsic::getOrInsertDeclaration(M, Id, Overloads);
}

// 0 for a node, 1 for a string, 2 for a value, otherwise 3.
int ink_metadata_class(Metadata *M) {
  return isa<MDNode>(M) ? 0 : isa<MDString>(M) ? 1 : isa<ValueAsMetadata>(M) ? 2 : 3;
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
