// Reading and making numbers, constant expressions, types, attributes and metadata.
#include "flags.h"
#include "opcodes.h"
#include "versions.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Constants.h"

extern "C" {

// Writes the bits of an integer or floating-point constant, lowest word first.
void ink_number_words(Constant *Number, uint64_t *Words) {
  auto *Integer = dyn_cast<ConstantInt>(Number);
  APInt Bits = Integer ? Integer->getValue() : cast<ConstantFP>(Number)->getValueAPF().bitcastToAPInt();
  std::copy_n(Bits.getRawData(), Bits.getNumWords(), Words);
}

// `Words` has two, lowest first.
Constant *ink_float_from_bits(Type *T, const uint64_t *Words) {
  return ConstantFP::get(T, APFloat(T->getFltSemantics(), APInt(T->getScalarSizeInBits(), ArrayRef(Words, 2))));
}

Constant *ink_splat_value(Constant *Vector) { return Vector->getSplatValue(); }
Constant *ink_splat(VectorType *T, Constant *Lane) { return ConstantVector::getSplat(T->getElementCount(), Lane); }
unsigned ink_parameter_index(Argument *A) { return A->getArgNo(); }

ink::RareValue ink_rare_value(Value *V) {
  if (isa<DSOLocalEquivalent>(V))
    return ink::RareValue::LocalEquivalent;
  return isa<NoCFIValue>(V) ? ink::RareValue::NoCfi : ink::RareValue::Other;
}

// These two are null if the result is no constant.
Constant *ink_constant_cast(Module *M, LLVMOpcode Op, Constant *C, Type *To) { return ConstantFoldCastOperand(opcodeOf(Op), C, To, M->getDataLayout()); }
Constant *ink_constant_binary(Module *M, LLVMOpcode Op, Constant *A, Constant *B) { return ConstantFoldBinaryOpOperands(opcodeOf(Op), A, B, M->getDataLayout()); }

Constant *ink_constant_gep(Type *Source, Constant *Pointer, Constant *const *Indices, size_t Count, unsigned Flags) {
  return ConstantExpr::getGetElementPtr(Source, Pointer, ArrayRef(Indices, Count), gepFlags(Flags));
}

Type *ink_target_type(Module *M, Str Name, Type *const *Types, size_t TypeCount, const unsigned *Integers, size_t IntegerCount, Sink Cause) {
  auto Made = versions::targetType(M->getContext(), Name, {Types, TypeCount}, {Integers, IntegerCount});
  return succeeded(Made.takeError(), Cause) ? *Made : nullptr;
}

unsigned ink_index_bits(Module *M, unsigned Space) { return M->getDataLayout().getIndexSizeInBits(Space); }
unsigned ink_alloca_address_space(Module *M) { return M->getDataLayout().getAllocaAddrSpace(); }
bool ink_is_legal_integer(Module *M, unsigned Bits) { return M->getDataLayout().isLegalInteger(Bits); }

Str ink_attribute_name(LLVMAttributeRef Raw) {
  Attribute A = unwrap(Raw);
  return str(A.isStringAttribute() ? A.getKindAsString() : Attribute::getNameFromAttrKind(A.getKindAsEnum()));
}

LLVMAttributeRef ink_range_attribute(ConstantInt *Start, ConstantInt *End) {
  return wrap(Attribute::get(Start->getContext(), Attribute::Range, ConstantRange(Start->getValue(), End->getValue())));
}

// Writes a line with the start and the end of each range, in decimal.
void ink_attribute_ranges(LLVMAttributeRef Raw, Sink To) {
  Attribute A = unwrap(Raw);
  ArrayRef<ConstantRange> Ranges;
  if (A.isConstantRangeAttribute())
    Ranges = A.getValueAsConstantRange();
  else if (A.isConstantRangeListAttribute())
    Ranges = A.getValueAsConstantRangeList();
  SinkStream OS(To);
  for (const ConstantRange &Range : Ranges) {
    Range.getLower().print(OS, false);
    Range.getUpper().print(OS << ' ', false);
    OS << '\n';
  }
}

bool ink_node_is_distinct(MDNode *N) { return N->isDistinct(); }

MDNode *ink_distinct_node(Module *M, Metadata *const *Operands, size_t Count, bool HoldsItself) {
  MDNode *N = MDNode::getDistinct(M->getContext(), {Operands, Count});
  if (HoldsItself)
    N->replaceOperandWith(0, N);
  return N;
}

// All but `!dbg`.
void ink_visit_attachments(Value *V, void *State, void (*Visit)(void *, Str Kind, MDNode *)) {
  SmallVector<std::pair<unsigned, MDNode *>, 4> All;
  if (auto *I = dyn_cast<Instruction>(V))
    I->getAllMetadataOtherThanDebugLoc(All);
  else if (auto *G = dyn_cast<GlobalObject>(V))
    G->getAllMetadata(All);
  SmallVector<StringRef, 64> Names;
  if (!All.empty())
    V->getContext().getMDKindNames(Names);
  for (auto [Kind, Node] : All)
    if (Kind != LLVMContext::MD_dbg)
      Visit(State, str(Names[Kind]), Node);
}
}
