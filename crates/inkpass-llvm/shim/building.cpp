// Building what the C API always folds, or cannot build.
#include "flags.h"
#include "opcodes.h"
#include "shim.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/NoFolder.h"

// A builder of the C API, and whether it is to fold constants.
struct Folding {
  IRBuilder<> *Builder;
  bool Folds;

  Value *operator()(function_ref<Value *(IRBuilderBase &)> Make) const {
    if (Folds)
      return Make(*Builder);
    IRBuilder<NoFolder> Literal(Builder->getContext());
    Literal.SetInsertPoint(Builder->GetInsertBlock(), Builder->GetInsertPoint());
    Literal.SetCurrentDebugLocation(Builder->getCurrentDebugLocation());
    return Make(Literal);
  }
};

using B = IRBuilderBase;

extern "C" {

Value *ink_build_binary(Folding With, LLVMOpcode Op, Value *Left, Value *Right) {
  return With([&](B &At) { return At.CreateBinOp(Instruction::BinaryOps(opcodeOf(Op)), Left, Right); });
}

Value *ink_build_negate(Folding With, Value *V) {
  return With([&](B &At) { return At.CreateFNeg(V); });
}

// The C API's predicates have LLVM's numbers.
Value *ink_build_compare(Folding With, unsigned Predicate, Value *Left, Value *Right) {
  return With([&](B &At) { return At.CreateCmp(CmpInst::Predicate(Predicate), Left, Right); });
}

Value *ink_build_select(Folding With, Value *Condition, Value *Then, Value *Otherwise) {
  return With([&](B &At) { return At.CreateSelect(Condition, Then, Otherwise); });
}

Value *ink_build_cast(Folding With, LLVMOpcode Op, Value *V, Type *To) {
  auto Cast = Instruction::CastOps(opcodeOf(Op));
  return With([&](B &At) { return V->getType() == To ? At.Insert(CastInst::Create(Cast, V, To)) : At.CreateCast(Cast, V, To); });
}

Value *ink_build_gep(Folding With, unsigned Flags, Type *Source, Value *Pointer, Value *const *Indices, size_t Count) {
  return With([&](B &At) { return At.CreateGEP(Source, Pointer, {Indices, Count}, "", gepFlags(Flags)); });
}

Value *ink_build_extract_element(Folding With, Value *Vector, Value *Index) {
  return With([&](B &At) { return At.CreateExtractElement(Vector, Index); });
}

Value *ink_build_insert_element(Folding With, Value *Vector, Value *Element, Value *Index) {
  return With([&](B &At) { return At.CreateInsertElement(Vector, Element, Index); });
}

bool ink_shuffle_is_valid(Value *Left, Value *Right, const int *Mask, size_t Count) {
  return ShuffleVectorInst::isValidOperands(Left, Right, ArrayRef(Mask, Count));
}

Value *ink_build_shuffle(Folding With, Value *Left, Value *Right, const int *Mask, size_t Count) {
  return With([&](B &At) { return At.CreateShuffleVector(Left, Right, ArrayRef(Mask, Count)); });
}

Value *ink_build_extract_value(Folding With, Value *Aggregate, const unsigned *Path, size_t Count) {
  return With([&](B &At) { return At.CreateExtractValue(Aggregate, {Path, Count}); });
}

Value *ink_build_insert_value(Folding With, Value *Aggregate, Value *Part, const unsigned *Path, size_t Count) {
  return With([&](B &At) { return At.CreateInsertValue(Aggregate, Part, {Path, Count}); });
}

AllocaInst *ink_build_alloca(IRBuilder<> *Builder, Type *T, unsigned Space, Value *Count) { return Builder->CreateAlloca(T, Space, Count); }

bool ink_assembly_is_valid(FunctionType *T, Str Constraints, Sink Cause) { return succeeded(InlineAsm::verify(T, Constraints), Cause); }
}
