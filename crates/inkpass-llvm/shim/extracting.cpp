// Writing some of a module's globals as a module of their own, in time that does not depend on the rest.
#include "shim.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace {
// Gives what the part mentions, and does not hold, a declaration.
struct Declarations final : ValueMaterializer {
  Module &Part;
  explicit Declarations(Module &Part) : Part(Part) {}
  Value *materialize(Value *V) override {
    auto *G = dyn_cast<GlobalValue>(V);
    if (!G)
      return nullptr;
    if (auto *Signature = dyn_cast<FunctionType>(G->getValueType()))
      return Function::Create(Signature, GlobalValue::ExternalLinkage, G->getAddressSpace(), G->getName(), &Part);
    return new GlobalVariable(Part, G->getValueType(), false, GlobalValue::ExternalLinkage, nullptr, G->getName(), nullptr,
                              G->getThreadLocalMode(), G->getAddressSpace());
  }
};

GlobalValue *createLike(GlobalValue &Old, StringRef Name, Module &Part) {
  if (auto *F = dyn_cast<Function>(&Old)) {
    Function *New = Function::Create(F->getFunctionType(), F->getLinkage(), F->getAddressSpace(), Name, &Part);
    // Cloning a body copies the rest.
    if (F->isDeclaration())
      New->copyAttributesFrom(F);
    return New;
  }
  if (auto *V = dyn_cast<GlobalVariable>(&Old)) {
    auto *New = new GlobalVariable(Part, V->getValueType(), V->isConstant(), V->getLinkage(), nullptr, Name, nullptr,
                                   V->getThreadLocalMode(), V->getAddressSpace());
    New->copyAttributesFrom(V);
    return New;
  }
  if (auto *A = dyn_cast<GlobalAlias>(&Old)) {
    auto *New = GlobalAlias::create(A->getValueType(), A->getAddressSpace(), A->getLinkage(), Name, &Part);
    New->copyAttributesFrom(A);
    return New;
  }
  auto *New = GlobalIFunc::create(Old.getValueType(), Old.getAddressSpace(), Old.getLinkage(), Name, nullptr, &Part);
  New->setVisibility(Old.getVisibility());
  return New;
}

// The first global that a node names as an operand of its own.
GlobalValue *subjectOf(MDNode &Entry) {
  for (Metadata *Operand : Entry.operands())
    if (auto *G = mdconst::dyn_extract_or_null<GlobalValue>(Operand))
      return G;
  return nullptr;
}

// An entry of a list, and where it stands.
template <class T> using Numbered = std::pair<size_t, T>;

struct Extractor {
  Module &Whole;
  LLVMContext &Context;
  // Each compile unit has a copy, whose lists hold only what the part in hand needs.
  MapVector<DICompileUnit *, DICompileUnit *> Units;
  DenseMap<DIFile *, DIFile *> Files;
  // Described variables by the variable or subprogram that they belong to, or by null.
  DenseMap<const void *, SmallVector<Numbered<std::pair<DICompileUnit *, DIGlobalVariableExpression *>>, 1>> Described;
  // Entries of named metadata by the global that they are about, or by null.
  DenseMap<GlobalValue *, SmallVector<Numbered<std::pair<NamedMDNode *, MDNode *>>, 1>> Entries;
  DenseMap<GlobalValue *, SmallVector<GlobalVariable *, 1>> Listed;
  std::vector<std::pair<StructType *, std::string>> TypeNames;

  explicit Extractor(Module &M) : Whole(M), Context(M.getContext()) {
    // A type's name is numbered across the whole context, and means nothing.
    for (StructType *T : M.getIdentifiedStructTypes()) {
      TypeNames.emplace_back(T, T->getName());
      T->setName("");
    }
    indexLists();
    if (!M.debug_compile_units().empty()) {
      findFiles();
      indexDebugInfo();
    }
  }

  ~Extractor() {
    for (auto &[T, Name] : TypeNames)
      T->setName(Name);
  }

  void indexLists() {
    size_t Count = 0;
    for (NamedMDNode &List : Whole.named_metadata()) {
      SmallPtrSet<MDNode *, 8> Seen;
      for (MDNode *Entry : List.operands())
        if (List.getName() != "llvm.dbg.cu" && Seen.insert(Entry).second)
          Entries[subjectOf(*Entry)].push_back({Count++, {&List, Entry}});
    }
    for (bool ForCompiler : {false, true}) {
      SmallVector<GlobalValue *> Members;
      GlobalVariable *List = collectUsedGlobalVariables(Whole, Members, ForCompiler);
      for (GlobalValue *Member : Members)
        Listed[Member].push_back(List);
    }
  }

  // A file's checksum changes with every function in it.
  void findFiles() {
    SmallVector<MDNode *> Pending;
    DenseSet<MDNode *> Seen;
    auto Visit = [&](Metadata *MD) {
      if (auto *Node = dyn_cast_or_null<MDNode>(MD); Node && Seen.insert(Node).second)
        Pending.push_back(Node);
    };
    for (DICompileUnit *Unit : Whole.debug_compile_units())
      Visit(Unit);
    for (Function &F : Whole) {
      Visit(F.getSubprogram());
      for (Instruction &I : instructions(F)) {
        Visit(I.getDebugLoc().getAsMDNode());
        for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange()))
          Visit(Record.getRawVariable());
      }
    }
    while (!Pending.empty()) {
      MDNode *Node = Pending.pop_back_val();
      if (auto *File = dyn_cast<DIFile>(Node); File && File->getChecksum())
        Files[File] = DIFile::get(Context, File->getFilename(), File->getDirectory(), std::nullopt, File->getSource());
      for (Metadata *Operand : Node->operands())
        Visit(Operand);
    }
  }

  void indexDebugInfo() {
    DenseMap<DIGlobalVariableExpression *, const void *> Owners;
    for (GlobalVariable &Variable : Whole.globals()) {
      SmallVector<DIGlobalVariableExpression *, 1> Attached;
      Variable.getDebugInfo(Attached);
      for (DIGlobalVariableExpression *Description : Attached)
        Owners[Description] = &Variable;
    }
    size_t Count = 0;
    for (MDNode *Node : Whole.getNamedMetadata("llvm.dbg.cu")->operands()) {
      auto *Unit = cast<DICompileUnit>(Node);
      DICompileUnit *Copy = Units[Unit] = MDNode::replaceWithDistinct(Unit->clone());
      if (DIFile *Plain = Files.lookup(Unit->getFile()))
        Copy->replaceOperandWith(0, Plain);
      for (DIGlobalVariableExpression *Description : Unit->getGlobalVariables()) {
        const void *Owner = Owners.lookup(Description);
        if (auto *Scope = dyn_cast_or_null<DILocalScope>(Description->getVariable()->getScope()); Scope && !Owner)
          Owner = Scope->getSubprogram();
        Described[Owner].push_back({Count++, {Unit, Description}});
      }
    }
  }
};

struct Part {
  Extractor &From;
  Module M;
  ValueToValueMapTy Map;
  Declarations Missing;
  ValueMapper Mapper;

  explicit Part(Extractor &From) : From(From), M("", From.Context), Missing(M), Mapper(Map, RF_None, nullptr, &Missing) {
    M.setSourceFileName(From.Whole.getSourceFileName());
    M.setDataLayout(From.Whole.getDataLayout());
    M.setTargetTriple(From.Whole.getTargetTriple());
    for (auto [Old, New] : From.Files)
      Map.MD()[Old].reset(New);
    for (auto [Old, New] : From.Units)
      Map.MD()[Old].reset(New);
  }

  void fill(GlobalValue &Old) {
    Value *New = Map[&Old];
    if (auto *F = dyn_cast<Function>(&Old); F && !F->isDeclaration()) {
      for (auto [Before, After] : zip(F->args(), cast<Function>(New)->args())) {
        After.setName(Before.getName());
        Map[&Before] = &After;
      }
      SmallVector<ReturnInst *, 8> Returns;
      return CloneFunctionInto(cast<Function>(New), F, Map, CloneFunctionChangeType::ClonedModule, Returns, "", nullptr, nullptr, &Missing);
    }
    if (auto *V = dyn_cast<GlobalVariable>(&Old); V && V->hasInitializer())
      cast<GlobalVariable>(New)->setInitializer(Mapper.mapConstant(*V->getInitializer()));
    if (auto *A = dyn_cast<GlobalAlias>(&Old))
      return cast<GlobalAlias>(New)->setAliasee(Mapper.mapConstant(*A->getAliasee()));
    if (auto *I = dyn_cast<GlobalIFunc>(&Old))
      cast<GlobalIFunc>(New)->setResolver(Mapper.mapConstant(*I->getResolver()));
    SmallVector<std::pair<unsigned, MDNode *>, 1> Attached;
    cast<GlobalObject>(Old).getAllMetadata(Attached);
    for (auto [Kind, Node] : Attached)
      cast<GlobalObject>(New)->addMetadata(Kind, *Mapper.mapMDNode(*Node));
  }

  void copyLists(ArrayRef<GlobalValue *> Globals, function_ref<bool(NamedMDNode &)> IsWanted) {
    auto Entries = From.Entries.lookup(nullptr);
    MapVector<GlobalVariable *, SmallVector<Constant *>> Used;
    for (GlobalValue *G : Globals) {
      append_range(Entries, From.Entries.lookup(G));
      for (GlobalVariable *List : From.Listed.lookup(G)) {
        Type *Pointer = List->getValueType()->getArrayElementType();
        Used[List].push_back(ConstantExpr::getPointerBitCastOrAddrSpaceCast(Mapper.mapConstant(*G), Pointer));
      }
    }
    sort(Entries, less_first());
    for (auto [Place, Entry] : Entries)
      if (IsWanted(*Entry.first))
        M.getOrInsertNamedMetadata(Entry.first->getName())->addOperand(Mapper.mapMDNode(*Entry.second));
    for (auto &[List, Members] : Used) {
      auto *T = ArrayType::get(Members[0]->getType(), Members.size());
      auto *New = new GlobalVariable(M, T, false, List->getLinkage(), ConstantArray::get(T, Members), List->getName());
      New->setSection(List->getSection());
    }
  }

  MDTuple *map(MDTuple *List) { return List ? cast<MDTuple>(Mapper.mapMDNode(*List)) : nullptr; }

  void listCompileUnits(ArrayRef<GlobalValue *> Globals, bool TakesRest) {
    auto Described = TakesRest ? From.Described.lookup(nullptr) : decltype(From.Described)::mapped_type();
    for (GlobalValue *G : Globals)
      append_range(Described, From.Described.lookup(G));
    for (auto &[Old, New] : Map.MD())
      if (isa<DISubprogram>(Old))
        append_range(Described, From.Described.lookup(Old));
    sort(Described, less_first());
    DenseMap<DICompileUnit *, SmallVector<Metadata *>> Needed;
    for (auto [Place, Entry] : Described)
      Needed[Entry.first].push_back(map(Entry.second));
    for (auto [Old, New] : From.Units) {
      New->replaceEnumTypes(TakesRest ? map(Old->getEnumTypes().get()) : nullptr);
      New->replaceRetainedTypes(TakesRest ? map(Old->getRetainedTypes().get()) : nullptr);
      New->replaceImportedEntities(TakesRest ? map(Old->getImportedEntities().get()) : nullptr);
      New->replaceMacros(TakesRest ? map(Old->getMacros().get()) : nullptr);
    }
    for (auto &[Old, New] : Map.MD())
      if (auto *Subprogram = dyn_cast<DISubprogram>(Old))
        Needed[Subprogram->getUnit()];
    for (auto [Old, New] : From.Units) {
      if (!TakesRest && !Needed.contains(Old))
        continue;
      New->replaceGlobalVariables(Needed[Old].empty() ? nullptr : MDTuple::get(From.Context, Needed[Old]));
      M.getOrInsertNamedMetadata("llvm.dbg.cu")->addOperand(New);
    }
  }

  MDNode *map(DIGlobalVariableExpression *Description) { return Mapper.mapMDNode(*Description); }
};
} // namespace

extern "C" {

void *ink_extractor_new(Module *M) { return new Extractor(*M); }
void ink_extractor_free(void *From) { delete static_cast<Extractor *>(From); }

// The globals are distinct, and the module has no `blockaddress`. `LeftOut` names lists of metadata.
void ink_extract_part(void *From, GlobalValue **Chosen, const Str *Names, size_t Count, const Str *LeftOut, size_t LeftOutCount,
                 bool TakesRest, Sink To) {
  Part Made(*static_cast<Extractor *>(From));
  ArrayRef<GlobalValue *> Globals(Chosen, Count);
  for (auto [G, Name] : zip(Globals, ArrayRef(Names, Count)))
    Made.Map[G] = createLike(*G, Name, Made.M);
  for (GlobalValue *G : Globals)
    Made.fill(*G);
  Made.copyLists(Globals, [&](NamedMDNode &List) {
    return none_of(ArrayRef(LeftOut, LeftOutCount), [&](StringRef Name) { return Name == List.getName(); });
  });
  Made.listCompileUnits(Globals, TakesRest);
  // With no symbol table, which only a linker reads.
  SmallVector<char, 0> Bytes;
  BitcodeWriter Writer(Bytes);
  Writer.writeModule(Made.M);
  Writer.writeStrtab();
  To.Write(To.State, {Bytes.data(), Bytes.size()});
}
}
