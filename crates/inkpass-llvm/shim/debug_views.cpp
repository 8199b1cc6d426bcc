// Reading debug information. Each operand is read raw, as LLVM's own getters trust what the verifier may not have seen.
#include "shim.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DebugProgramInstruction.h"

// What a node of any class says. What its class lacks is zero.
struct DebugFields {
  Str Name, LinkageName, Directory;
  MDNode *Scope, *File, *Type, *List, *Unit, *Declaration, *InlinedAt, *Variable, *Expression;
  uint64_t Bits, Offset;
  uint32_t Tag, Line, Column, Alignment, Flags, Code;
  bool IsDefinition, IsLocal, IsOptimized, HasVariables, IsUnsigned;
};

struct RecordFields {
  ink::RecordClass Class;
  MDNode *Subject, *Expression, *Location, *AddressExpression, *AssignId;
  Value *Address;
  unsigned Values;
};

static MDNode *node(Metadata *M) { return dyn_cast_or_null<MDNode>(M); }

static Value *value(Metadata *M) {
  auto *Wrapped = dyn_cast_or_null<ValueAsMetadata>(M);
  return Wrapped ? Wrapped->getValue() : nullptr;
}

static void readType(DIType *T, DebugFields &F) {
  F.Name = str(T->getName());
  F.Scope = node(T->getRawScope());
  F.Line = T->getLine();
  F.Flags = T->getFlags();
  F.Alignment = T->getAlignInBits();
  F.Bits = T->getSizeInBits();
  F.Offset = T->getOffsetInBits();
  if (auto *Basic = dyn_cast<DIBasicType>(T)) {
    F.Code = Basic->getEncoding();
  } else if (auto *Derived = dyn_cast<DIDerivedType>(T)) {
    F.Type = node(Derived->getRawBaseType());
  } else if (auto *Composite = dyn_cast<DICompositeType>(T)) {
    F.Type = node(Composite->getRawBaseType());
    F.List = node(Composite->getRawElements());
  } else if (auto *Subroutine = dyn_cast<DISubroutineType>(T)) {
    F.List = node(Subroutine->getRawTypeArray());
  }
}

static void readScope(DIScope *S, DebugFields &F) {
  F.File = node(S->getRawFile());
  if (auto *T = dyn_cast<DIType>(S)) {
    readType(T, F);
  } else if (auto *File = dyn_cast<DIFile>(S)) {
    F.Name = str(File->getFilename());
    F.Directory = str(File->getDirectory());
  } else if (auto *Unit = dyn_cast<DICompileUnit>(S)) {
    F.LinkageName = str(Unit->getProducer());
    F.List = node(Unit->getRawGlobalVariables());
    F.IsOptimized = Unit->isOptimized();
    F.HasVariables = Unit->getEmissionKind() == DICompileUnit::FullDebug;
    F.Code = Unit->getEmissionKind();
  } else if (auto *Function = dyn_cast<DISubprogram>(S)) {
    F.Name = str(Function->getName());
    F.LinkageName = str(Function->getLinkageName());
    F.Scope = node(Function->getRawScope());
    F.Type = node(Function->getRawType());
    F.List = node(Function->getRawRetainedNodes());
    F.Unit = node(Function->getRawUnit());
    F.Declaration = node(Function->getRawDeclaration());
    F.Line = Function->getLine();
    F.Flags = Function->getFlags();
    F.IsDefinition = Function->isDefinition();
    F.IsLocal = Function->isLocalToUnit();
    F.IsOptimized = Function->isOptimized();
  } else if (auto *AnyBlock = dyn_cast<DILexicalBlockBase>(S)) {
    F.Scope = node(AnyBlock->getRawScope());
    if (auto *Block = dyn_cast<DILexicalBlock>(S)) {
      F.Line = Block->getLine();
      F.Column = Block->getColumn();
    }
  } else if (auto *Namespace = dyn_cast<DINamespace>(S)) {
    F.Name = str(Namespace->getName());
    F.Scope = node(Namespace->getRawScope());
  } else if (auto *Module = dyn_cast<DIModule>(S)) {
    F.Name = str(Module->getName());
    F.Scope = node(Module->getRawScope());
  }
}

static void readVariable(DIVariable *V, DebugFields &F) {
  F.Name = str(V->getName());
  F.Scope = node(V->getRawScope());
  F.File = node(V->getRawFile());
  F.Type = node(V->getRawType());
  F.Line = V->getLine();
  if (auto *Local = dyn_cast<DILocalVariable>(V)) {
    F.Code = Local->getArg();
    F.Flags = Local->getFlags();
  } else if (auto *Global = dyn_cast<DIGlobalVariable>(V)) {
    F.LinkageName = str(Global->getLinkageName());
    F.IsDefinition = Global->isDefinition();
    F.IsLocal = Global->isLocalToUnit();
  }
}

extern "C" {

ink::DebugClass ink_debug_class(MDNode *N) {
  using Class = ink::DebugClass;
  switch (N->getMetadataID()) {
  case Metadata::DILocationKind: return Class::Location;
  case Metadata::DIFileKind: return Class::File;
  case Metadata::DICompileUnitKind: return Class::CompileUnit;
  case Metadata::DISubprogramKind: return Class::Subprogram;
  case Metadata::DILexicalBlockKind:
  case Metadata::DILexicalBlockFileKind: return Class::LexicalBlock;
  case Metadata::DINamespaceKind: return Class::Namespace;
  case Metadata::DILocalVariableKind: return Class::LocalVariable;
  case Metadata::DIGlobalVariableKind: return Class::GlobalVariable;
  case Metadata::DIGlobalVariableExpressionKind: return Class::GlobalExpression;
  case Metadata::DILabelKind: return Class::Label;
  case Metadata::DIExpressionKind: return Class::Expression;
  case Metadata::DIEnumeratorKind: return Class::Enumerator;
  case Metadata::DISubrangeKind: return Class::Subrange;
  default: return isa<DIType>(N) ? Class::Type : isa<DIScope>(N) ? Class::OtherScope : Class::Other;
  }
}

DebugFields ink_debug_fields(MDNode *N) {
  DebugFields F{};
  if (auto *Tagged = dyn_cast<DINode>(N))
    F.Tag = Tagged->getTag();
  if (auto *Location = dyn_cast<DILocation>(N)) {
    F.Line = Location->getLine();
    F.Column = Location->getColumn();
    F.Scope = node(Location->getRawScope());
    F.InlinedAt = node(Location->getRawInlinedAt());
  } else if (auto *Scope = dyn_cast<DIScope>(N)) {
    readScope(Scope, F);
  } else if (auto *Variable = dyn_cast<DIVariable>(N)) {
    readVariable(Variable, F);
  } else if (auto *Label = dyn_cast<DILabel>(N)) {
    F.Name = str(Label->getName());
    F.Scope = node(Label->getRawScope());
    F.File = node(Label->getRawFile());
    F.Line = Label->getLine();
  } else if (auto *Pair = dyn_cast<DIGlobalVariableExpression>(N)) {
    F.Variable = node(Pair->getRawVariable());
    F.Expression = node(Pair->getRawExpression());
  } else if (auto *Enumerator = dyn_cast<DIEnumerator>(N)) {
    F.Name = str(Enumerator->getName());
    F.Bits = Enumerator->getValue().getBitWidth();
    F.IsUnsigned = Enumerator->isUnsigned();
  }
  return F;
}

const uint64_t *ink_enumerator_words(DIEnumerator *E) { return E->getValue().getRawData(); }
Value *ink_subrange_count(DISubrange *R) { return value(R->getRawCountNode()); }

const uint64_t *ink_expression_elements(DIExpression *E, size_t *Count) {
  *Count = E->getNumElements();
  return E->getElements().data();
}

bool ink_expression_fragment(DIExpression *E, uint64_t *Offset, uint64_t *Bits) {
  auto Fragment = E->isValid() ? E->getFragmentInfo() : std::nullopt;
  if (Fragment) {
    *Offset = Fragment->OffsetInBits;
    *Bits = Fragment->SizeInBits;
  }
  return Fragment.has_value();
}

// The `Index`th `!dbg` of a global, which may have several.
MDNode *ink_debug_attachment(GlobalObject *G, size_t Index) {
  SmallVector<MDNode *, 2> All;
  G->getMetadata(LLVMContext::MD_dbg, All);
  return Index < All.size() ? All[Index] : nullptr;
}

// The record of `I` after `Previous`, or its first.
DbgRecord *ink_next_record(Instruction *I, DbgRecord *Previous) {
  auto All = I->getDbgRecordRange();
  auto Next = Previous ? std::next(Previous->getIterator()) : All.begin();
  return Next == All.end() ? nullptr : &*Next;
}

RecordFields ink_record_fields(DbgRecord *R) {
  using Class = ink::RecordClass;
  RecordFields F{};
  F.Location = R->getDebugLoc().getAsMDNode();
  if (auto *Label = dyn_cast<DbgLabelRecord>(R)) {
    F.Class = Class::Label;
    F.Subject = Label->getRawLabel();
    return F;
  }
  auto *V = cast<DbgVariableRecord>(R);
  F.Class = V->isDbgValue() ? Class::Value : V->isDbgDeclare() ? Class::Declare : V->isDbgAssign() ? Class::Assign : Class::DeclareValue;
  F.Subject = V->getRawVariable();
  F.Expression = V->getRawExpression();
  auto *List = dyn_cast_or_null<DIArgList>(V->getRawLocation());
  F.Values = List ? List->getArgs().size() : value(V->getRawLocation()) != nullptr;
  if (V->isDbgAssign()) {
    F.Address = value(V->getRawAddress());
    F.AddressExpression = V->getRawAddressExpression();
    F.AssignId = node(V->getRawAssignID());
  }
  return F;
}

Value *ink_record_value(DbgVariableRecord *R, unsigned Index) { return R->getVariableLocationOp(Index); }
}
