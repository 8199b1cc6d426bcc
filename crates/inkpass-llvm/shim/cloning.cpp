// Making a function like another, and the subprogram accessors that src/cloning/debug_info.rs needs.
#include "versions.h"

#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/InstIterator.h"

// What is left of a parameter's attributes once it has the type `T`.
static AttributeSet fitted(AttributeSet Attrs, Type *T) {
  AttributeMask Unfit = versions::unfitAttributes(T, Attrs);
  Unfit.addAttribute(Attribute::Returned);
  // LLVM's list of what only fits a pointer lacks these.
  if (!T->isPtrOrPtrVectorTy())
    Unfit.addAttribute(Attribute::WriteOnly).addAttribute(Attribute::NoFree);
  return Attrs.removeAttributes(T->getContext(), Unfit);
}

extern "C" {

// An empty function after `Old` that is like it in all but name, type and comdat.
// `Sources[i]` is the old parameter whose attributes parameter i takes, or -1.
Function *ink_create_like(Function *Old, FunctionType *T, Str Name, const int *Sources) {
  Function *New = Function::Create(T, Old->getLinkage(), Old->getAddressSpace(), StringRef(Name));
  Old->getParent()->getFunctionList().insertAfter(Old->getIterator(), New);
  New->copyAttributesFrom(Old);
  AttributeList Attrs = Old->getAttributes();
  SmallVector<AttributeSet, 8> Params;
  for (auto [Source, ParamType] : zip(ArrayRef(Sources, T->getNumParams()), T->params())) {
    AttributeSet Taken = Source < 0 ? AttributeSet() : Attrs.getParamAttrs(Source);
    bool IsRetyped = Source >= 0 && Old->getFunctionType()->getParamType(Source) != ParamType;
    Params.push_back(IsRetyped ? fitted(Taken, ParamType) : Taken);
  }
  New->setAttributes(AttributeList::get(Old->getContext(), Attrs.getFnAttrs(), Attrs.getRetAttrs(), Params));
  return New;
}

void ink_take_body(Function *New, Function *Old) {
  New->splice(New->begin(), Old);
  New->copyMetadata(Old, 0);
  Old->clearMetadata();
  New->setComdat(Old->getComdat());
  New->takeName(Old);
}

void ink_give_own_comdat(Function *F, Comdat *Like) {
  Comdat *Own = F->getParent()->getOrInsertComdat(F->getName());
  Own->setSelectionKind(Like->getSelectionKind());
  F->setComdat(Own);
}

struct SubprogramParts {
  MDString *LinkageName;
  DISubroutineType *Type;
  DISubprogram *Declaration;
  MDTuple *RetainedNodes;
};

SubprogramParts ink_subprogram_parts(DISubprogram *SP) {
  return {SP->getRawLinkageName(), SP->getType(), SP->getDeclaration(), SP->getRetainedNodes().get()};
}

// Changes a distinct subprogram in place. For a uniqued one, returns the changed copy.
DISubprogram *ink_subprogram_with(DISubprogram *SP, SubprogramParts Parts) {
  TempDISubprogram Copy = SP->isDistinct() ? nullptr : SP->clone();
  DISubprogram *Changed = Copy ? Copy.get() : SP;
  Changed->replaceLinkageName(Parts.LinkageName);
  Changed->replaceType(Parts.Type);
  Changed->replaceDeclaration(Parts.Declaration);
  Changed->replaceRetainedNodes(Parts.RetainedNodes);
  return Copy ? MDNode::replaceWithUniqued(std::move(Copy)) : SP;
}

MDTuple *ink_subroutine_types(DISubroutineType *T) { return T->getTypeArray().get(); }

DISubroutineType *ink_subroutine_with(DISubroutineType *T, MDTuple *Types) {
  return DISubroutineType::get(T->getContext(), T->getFlags(), T->getCC(), Types);
}

// Writes the name of the variable of each debug record in `F`, one a line.
void ink_list_variables(Function *F, Sink To) {
  SinkStream OS(To);
  for (Instruction &I : instructions(F))
    for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange()))
      OS << Record.getVariable()->getName() << '\n';
}

// The C API cannot leave the DWARF address space out, which a negative `Space` does here.
DIType *ink_pointer_type(DIBuilder *Builder, DIType *Target, uint64_t Bits, int64_t Space) {
  return Builder->createPointerType(Target, Bits, 0, Space < 0 ? std::nullopt : std::optional<unsigned>(Space));
}

// Calls `Visit` for each variable that `F` retains or has a record of, with its subprogram and `arg:`.
void ink_visit_variables(Function *F, void *State, void (*Visit)(void *, DISubprogram *, unsigned)) {
  auto Report = [&](DILocalVariable *V) { Visit(State, V->getScope()->getSubprogram(), V->getArg()); };
  for (DINode *Node : F->getSubprogram()->getRetainedNodes())
    if (auto *Variable = dyn_cast<DILocalVariable>(Node))
      Report(Variable);
  for (Instruction &I : instructions(F))
    for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange()))
      Report(Record.getVariable());
}
}
