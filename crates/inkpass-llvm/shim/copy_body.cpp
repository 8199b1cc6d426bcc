// What `CloneFunctionInto` does within one module, in about two thirds of the time. That keeps every value in a map
// of handles that the context must track, and walks the metadata graph for each location. Here plain maps
// serve values and locations, and LLVM's mapper the rest.
#include "versions.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

// Knows the tuples that lead to nothing but uniqued tuples, strings and constants. Every copy shares those as they
// are, which LLVM's mapper would walk them to find out, for each function again.
class PlainTuples {
  DenseMap<const MDTuple *, bool> Known;

  bool isPlain(const Metadata *MD) const {
    auto *Tuple = dyn_cast_or_null<MDTuple>(MD);
    return Tuple ? Known.lookup(Tuple) : !isa_and_nonnull<MDNode>(MD);
  }

public:
  bool contains(const MDNode *Node) {
    auto *Root = dyn_cast<MDTuple>(Node);
    if (!Root || !Root->isUniqued())
      return false;
    // A tuple counts as not plain until all its operands are known, which also settles cycles.
    SmallVector<std::pair<const MDTuple *, unsigned>, 8> Path;
    if (Known.try_emplace(Root, false).second)
      Path.emplace_back(Root, 0);
    while (!Path.empty()) {
      const MDTuple *Tuple = Path.back().first;
      if (unsigned Next = Path.back().second++; Next < Tuple->getNumOperands()) {
        auto *Inner = dyn_cast_or_null<MDTuple>(Tuple->getOperand(Next).get());
        if (Inner && Inner->isUniqued() && Known.try_emplace(Inner, false).second)
          Path.emplace_back(Inner, 0);
      } else {
        bool IsPlain = all_of(Tuple->operands(), [&](const Metadata *Operand) { return isPlain(Operand); });
        Known[Tuple] = IsPlain;
        Path.pop_back();
      }
    }
    return Known.lookup(Root);
  }
};

namespace {
class BodyCopier {
  PlainTuples &Plain;
  LLVMContext &Context;
  DISubprogram *Own;
  // Most functions are small, and should not pay for an allocation of each of these.
  SmallDenseMap<const Value *, Value *, 32> Locals;
  SmallDenseMap<const MDNode *, MDNode *, 32> Nodes;
  versions::SharingMapper Mapper{[this](const Metadata *MD) {
    if (auto *Variable = dyn_cast<DILocalVariable>(MD))
      MD = Variable->getScope();
    if (auto *Scope = dyn_cast<DILocalScope>(MD))
      return Scope->getSubprogram() != Own;
    return isa<DICompileUnit, DIType>(MD);
  }};

  Value *local(Value *V) {
    Value *Copy = isa<Constant>(V) ? nullptr : Locals.lookup(V);
    return Copy ? Copy : V;
  }

  template <class Node> Node *node(Node *Old) {
    if (!Old)
      return Old;
    MDNode *&New = Nodes[Old];
    if (!New)
      New = Plain.contains(Old) ? Old : Mapper.map(*Old);
    return cast<Node>(New);
  }

  DILocation *location(DILocation *Old) {
    if (!Old || Old->isDistinct())
      return node(Old);
    if (MDNode *Known = Nodes.lookup(Old))
      return cast<DILocation>(Known);
    auto *New = versions::movedLocation(*Old, node(Old->getScope()), node(Old->getInlinedAt()));
    Nodes[Old] = New;
    return New;
  }

  Metadata *operand(Metadata *Old) {
    if (auto *Wrapped = dyn_cast_or_null<LocalAsMetadata>(Old))
      return ValueAsMetadata::get(local(Wrapped->getValue()));
    if (auto *List = dyn_cast_or_null<DIArgList>(Old)) {
      SmallVector<ValueAsMetadata *, 4> Arguments;
      for (ValueAsMetadata *Argument : List->getArgs())
        Arguments.push_back(cast<ValueAsMetadata>(operand(Argument)));
      return DIArgList::get(Context, Arguments);
    }
    auto *Node = dyn_cast_or_null<MDNode>(Old);
    return Node ? node(Node) : Old;
  }

  DbgRecord *record(DbgRecord &Old) {
    DILocation *At = location(Old.getDebugLoc());
    if (auto *Label = dyn_cast<DbgLabelRecord>(&Old))
      return new DbgLabelRecord(node(Label->getLabel()), DebugLoc(At));
    auto &R = cast<DbgVariableRecord>(Old);
    if (!R.isDbgAssign())
      return new DbgVariableRecord(operand(R.getRawLocation()), node(R.getVariable()), R.getExpression(), At, R.getType());
    return new DbgVariableRecord(operand(R.getRawLocation()), node(R.getVariable()), R.getExpression(), node(R.getAssignID()),
                                 operand(R.getRawAddress()), R.getAddressExpression(), At);
  }

  void remap(Instruction &New, Instruction &Old) {
    for (Use &Operand : New.operands()) {
      if (auto *Wrapped = dyn_cast<MetadataAsValue>(Operand))
        Operand = MetadataAsValue::get(Context, operand(Wrapped->getMetadata()));
      else if (Value *Mapped = local(Operand); Mapped != Operand)
        Operand = Mapped;
    }
    if (auto *Phi = dyn_cast<PHINode>(&New))
      for (unsigned Index = 0; Index < Phi->getNumIncomingValues(); ++Index)
        Phi->setIncomingBlock(Index, cast<BasicBlock>(local(Phi->getIncomingBlock(Index))));
    New.setDebugLoc(location(Old.getDebugLoc()));
    SmallVector<std::pair<unsigned, MDNode *>, 4> Attachments;
    Old.getAllMetadataOtherThanDebugLoc(Attachments);
    for (auto [Kind, Node] : Attachments)
      if (MDNode *Mapped = node(Node); Mapped != Node)
        New.setMetadata(Kind, Mapped);
    for (DbgRecord &Record : Old.getDbgRecordRange())
      New.getParent()->insertDbgRecordBefore(record(Record), New.getIterator());
  }

public:
  BodyCopier(Function &Old, PlainTuples &Plain) : Plain(Plain), Context(Old.getContext()), Own(Old.getSubprogram()) {}

  void copy(Function &New, Function &Old) {
    SmallVector<std::pair<unsigned, MDNode *>, 8> Attachments;
    Old.getAllMetadata(Attachments);
    for (auto [Kind, Node] : Attachments)
      New.addMetadata(Kind, *node(Node));
    for (Argument &A : Old.args())
      Locals[&A] = New.getArg(A.getArgNo());
    for (BasicBlock &OldBlock : Old) {
      BasicBlock *Block = BasicBlock::Create(Context, OldBlock.getName(), &New);
      Locals[&OldBlock] = Block;
      for (Instruction &I : OldBlock) {
        Instruction *Copy = I.clone();
        Copy->insertInto(Block, Block->end());
        if (I.hasName())
          Copy->setName(I.getName());
        if (!I.use_empty() || I.isUsedByMetadata())
          Locals[&I] = Copy;
      }
    }
    for (auto [Copy, Original] : zip(instructions(New), instructions(Old)))
      remap(Copy, Original);
  }
};
} // namespace

extern "C" {

PlainTuples *ink_plain_tuples_new() { return new PlainTuples; }
void ink_plain_tuples_free(PlainTuples *Plain) { delete Plain; }

// Copies the body and metadata of `Old`, whose parameters are the first of `New`'s. No `blockaddress` names its blocks.
void ink_clone_into(Function *New, Function *Old, PlainTuples *Plain) { BodyCopier(*Old, *Plain).copy(*New, *Old); }
}
