// The properties of a global that the C API lacks.
#include "shim.h"

#include "llvm/IR/Constants.h"

static_assert(int(ink::ThreadLocal::GeneralDynamic) + 1 == GlobalValue::GeneralDynamicTLSModel);
static_assert(int(ink::ThreadLocal::LocalExec) + 1 == GlobalValue::LocalExecTLSModel);
static_assert(int(ink::ComdatKind::Any) == Comdat::Any && int(ink::ComdatKind::Largest) == Comdat::Largest);
static_assert(int(ink::ComdatKind::SameSize) == Comdat::SameSize);

extern "C" {

bool ink_is_dso_local(GlobalValue *G) { return G->isDSOLocal(); }
bool ink_must_be_dso_local(GlobalValue *G) { return G->isImplicitDSOLocal(); }
void ink_set_dso_local(GlobalValue *G, bool IsLocal) { G->setDSOLocal(IsLocal); }
bool ink_has_exact_definition(GlobalValue *G) { return G->hasExactDefinition(); }
bool ink_is_discardable(GlobalValue *G) { return G->isDiscardableIfUnused(); }
Str ink_section(GlobalValue *G) { return str(G->getSection()); }
const GlobalObject *ink_aliasee_object(GlobalValue *G) { return G->getAliaseeObject(); }

bool ink_thread_local(GlobalValue *G, ink::ThreadLocal *Mode) {
  if (G->isThreadLocal())
    *Mode = ink::ThreadLocal(G->getThreadLocalMode() - 1);
  return G->isThreadLocal();
}

void ink_set_thread_local(GlobalValue *G, const ink::ThreadLocal *Mode) {
  G->setThreadLocalMode(Mode ? GlobalValue::ThreadLocalMode(int(*Mode) + 1) : GlobalValue::NotThreadLocal);
}

bool ink_comdat(GlobalValue *G, Str *Name, ink::ComdatKind *Kind) {
  const Comdat *Group = G->getComdat();
  if (Group) {
    *Name = str(Group->getName());
    *Kind = ink::ComdatKind(Group->getSelectionKind());
  }
  return Group;
}

bool ink_supports_comdats(Module *M) { return tripleOf(*M).supportsCOMDAT(); }

// A member other than `Except` of the comdat called `Name`.
GlobalObject *ink_other_comdat_member(Module *M, Str Name, GlobalValue *Except) {
  auto Found = M->getComdatSymbolTable().find(Name);
  if (Found != M->getComdatSymbolTable().end())
    for (GlobalObject *Member : Found->second.getUsers())
      if (Member != Except)
        return Member;
  return nullptr;
}

void ink_set_comdat(GlobalObject *G, Str Name, ink::ComdatKind Kind) {
  Comdat *Group = G->getParent()->getOrInsertComdat(Name);
  Group->setSelectionKind(Comdat::SelectionKind(Kind));
  G->setComdat(Group);
}

// The number after `Key` in an entry of the named metadata `List` that begins with `F`.
bool ink_annotation(Function *F, Str List, Str Key, uint64_t &Number) {
  Metadata *Subject = ValueAsMetadata::getIfExists(F);
  NamedMDNode *Entries = Subject && F->getParent() ? F->getParent()->getNamedMetadata(StringRef(List)) : nullptr;
  if (!Entries)
    return false;
  for (MDNode *Entry : Entries->operands())
    for (unsigned Index = 1; Index + 1 < Entry->getNumOperands() && Entry->getOperand(0) == Subject; Index += 2) {
      auto *Name = dyn_cast_or_null<MDString>(Entry->getOperand(Index));
      auto *Found = mdconst::dyn_extract_or_null<ConstantInt>(Entry->getOperand(Index + 1));
      if (Name && Found && Name->getString() == StringRef(Key)) {
        Number = Found->getLimitedValue();
        return true;
      }
    }
  return false;
}

// The C API puts a function in address space 0, whatever the data layout says.
Function *ink_add_function(Module *M, FunctionType *T, Str Name) {
  return Function::Create(T, GlobalValue::ExternalLinkage, M->getDataLayout().getProgramAddressSpace(), StringRef(Name), M);
}
}
