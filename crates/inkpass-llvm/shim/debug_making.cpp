// Making debug information. `DIBuilder` would have to be finalized, and rewrites its compile unit's lists then.
#include "versions.h"

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DebugProgramInstruction.h"

// What a new function, variable or label is called, and where the source has it.
struct Naming {
  Str Name, LinkageName;
  DIScope *Scope;
  DIFile *File;
  DIType *Type;
  unsigned Line;
  bool IsArtificial, IsLocal;

  DINode::DIFlags flags() const { return IsArtificial ? DINode::FlagArtificial : DINode::FlagZero; }
};

struct NewType {
  Str Name;
  DIType *Base;
  MDTuple *Elements;
  uint64_t Bits, Offset;
  unsigned Tag, Encoding;
};

extern "C" {

DIFile *ink_new_file(Module *M, Str Name, Str Directory) { return DIFile::get(M->getContext(), StringRef(Name), StringRef(Directory)); }

DILocation *ink_new_location(DILocalScope *Scope, unsigned Line, unsigned Column, DILocation *InlinedAt) {
  return DILocation::get(Scope->getContext(), Line, Column, Scope, InlinedAt);
}

DILocation *ink_merged_location(DILocation *A, DILocation *B) { return DILocation::getMergedLocation(A, B); }

DILexicalBlock *ink_new_lexical_block(DILocalScope *Scope, DIFile *File, unsigned Line, unsigned Column) {
  return DILexicalBlock::getDistinct(Scope->getContext(), Scope, File, Line, Column);
}

// Null if LLVM does not know the operations.
DIExpression *ink_new_expression(Module *M, const uint64_t *Elements, size_t Count) {
  DIExpression *E = DIExpression::get(M->getContext(), {Elements, Count});
  return E->isValid() ? E : nullptr;
}

// How many values the expression reads.
uint64_t ink_expression_arity(DIExpression *E, bool *TakesList) {
  uint64_t Count = 0;
  *TakesList = false;
  if (E->isValid())
    for (auto Operation : E->expr_ops())
      if (Operation.getOp() == dwarf::DW_OP_LLVM_arg) {
        Count = std::max(Count, SaturatingAdd(Operation.getArg(0), uint64_t(1)));
        *TakesList = true;
      }
  return *TakesList ? Count : 1;
}

DIType *ink_new_basic_type(Module *M, const NewType *T) {
  return DIBasicType::get(M->getContext(), T->Tag, StringRef(T->Name), T->Bits, 0, T->Encoding, DINode::FlagZero);
}

DIType *ink_new_derived_type(Module *M, const NewType *T) {
  return DIDerivedType::get(M->getContext(), T->Tag, StringRef(T->Name), nullptr, 0, nullptr, T->Base, T->Bits, 0, T->Offset, std::nullopt,
                            std::nullopt, DINode::FlagZero);
}

DIType *ink_new_composite_type(Module *M, const NewType *T) {
  return versions::newComposite(M->getContext(), T->Tag, T->Name, T->Base, T->Bits, T->Elements);
}

DIType *ink_new_subroutine_type(Module *M, const NewType *T) { return DISubroutineType::get(M->getContext(), DINode::FlagZero, 0, T->Elements); }
DISubrange *ink_new_subrange(Module *M, int64_t Count) { return DISubrange::get(M->getContext(), Count); }

DIEnumerator *ink_new_enumerator(Module *M, Str Name, int64_t Number, bool IsUnsigned) {
  return DIEnumerator::get(M->getContext(), Number, IsUnsigned, StringRef(Name));
}

// Drops whatever debug information `F` has, and gives it a subprogram.
DISubprogram *ink_describe_function(Function *F, DICompileUnit *Unit, const Naming *N) {
  stripDebugInfo(*F);
  auto Flags = DISubprogram::toSPFlags(N->IsLocal, true, Unit->isOptimized());
  auto *SP = DISubprogram::getDistinct(F->getContext(), N->Scope, StringRef(N->Name), StringRef(N->LinkageName), N->File, N->Line,
                                       cast<DISubroutineType>(N->Type), N->Line, nullptr, 0, 0, N->flags(), Flags, Unit);
  F->setSubprogram(SP);
  return SP;
}

DIGlobalVariableExpression *ink_describe_global(GlobalVariable *G, const Naming *N) {
  LLVMContext &C = G->getContext();
  auto *Variable = DIGlobalVariable::getDistinct(C, N->Scope, StringRef(N->Name), StringRef(N->LinkageName), N->File, N->Line, N->Type,
                                                 N->IsLocal, !G->isDeclaration(), nullptr, nullptr, 0, nullptr);
  auto *Pair = DIGlobalVariableExpression::get(C, Variable, DIExpression::get(C, {}));
  G->addDebugInfo(Pair);
  return Pair;
}

// Gives `Unit` a list of globals that can grow in place, with what its old one holds.
MDTuple *ink_growing_globals(DICompileUnit *Unit) {
  SmallVector<Metadata *, 8> Old;
  if (auto *List = dyn_cast_or_null<MDTuple>(Unit->getRawGlobalVariables()))
    Old.append(List->op_begin(), List->op_end());
  MDTuple *List = MDTuple::getDistinct(Unit->getContext(), Old);
  Unit->replaceGlobalVariables(List);
  return List;
}

void ink_grow_list(MDTuple *List, MDNode *Entry) { List->push_back(Entry); }

DILocalVariable *ink_new_local_variable(const Naming *N, unsigned Argument) {
  // Distinct, or two of one name on one line would be the same variable.
  return DILocalVariable::getDistinct(N->Scope->getContext(), cast<DILocalScope>(N->Scope), StringRef(N->Name), N->File, N->Line, N->Type,
                                      Argument, N->flags(), 0, nullptr);
}

static void insert(DbgRecord *R, Instruction *Before, bool AheadOfRecords) {
  auto At = Before->getIterator();
  At.setHeadBit(AheadOfRecords);
  Before->getParent()->insertDbgRecordBefore(R, At);
}

DILabel *ink_add_label_record(Instruction *Before, bool AheadOfRecords, const Naming *N, DILocation *At) {
  auto *Label = versions::newLabel(*At, N->Name, N->File, N->Line, N->IsArtificial);
  insert(new DbgLabelRecord(Label, DebugLoc(At)), Before, AheadOfRecords);
  return Label;
}

void ink_add_variable_record(Instruction *Before, bool AheadOfRecords, bool IsDeclare, DILocalVariable *Variable, Value *const *Values,
                             size_t Count, bool AsList, DIExpression *Expression, DILocation *At) {
  SmallVector<ValueAsMetadata *, 2> Wrapped;
  for (Value *V : ArrayRef(Values, Count))
    Wrapped.push_back(ValueAsMetadata::get(V));
  Metadata *Where = AsList ? static_cast<Metadata *>(DIArgList::get(At->getContext(), Wrapped)) : Wrapped[0];
  using Kind = DbgVariableRecord::LocationType;
  insert(new DbgVariableRecord(Where, Variable, Expression, At, IsDeclare ? Kind::Declare : Kind::Value), Before, AheadOfRecords);
}

void ink_erase_record(DbgRecord *R) { R->eraseFromParent(); }
}
