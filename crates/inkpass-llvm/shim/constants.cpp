// Questions about constants, symbols, scopes and source variables.
#include "versions.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Instructions.h"

extern "C" {

// `V` is a pointer.
Value *ink_strip_constant_offsets(Module *M, Value *V, int64_t *Bytes) {
  return GetPointerBaseWithConstantOffset(V, *Bytes, M->getDataLayout());
}

// `V` is a pointer.
bool ink_constant_string(Value *V, Sink To) {
  StringRef Text;
  if (!getConstantStringInfo(V, Text))
    return false;
  To.Write(To.State, str(Text));
  return true;
}

// `I` is atomic.
Str ink_sync_scope(Instruction *I) { return str(versions::syncScopeName(I->getContext(), *getAtomicSyncScopeID(I))); }

bool ink_is_library_name(Str Name) {
  static const TargetLibraryInfoImpl Library{Triple()};
  LibFunc Found;
  return Library.getLibFunc(Name, Found);
}

void ink_demangle(Str Name, Sink To) { SinkStream(To) << demangle(StringRef(Name)); }

// The parameter of its own function's source that `V` is the value or the address of.
DILocalVariable *ink_source_parameter(Value *V) {
  SmallVector<DbgVariableRecord *, 2> Records;
  versions::findRecords(V, Records);
  for (DbgVariableRecord *Record : Records)
    if (Record->getVariable()->isParameter() && !Record->getDebugLoc().getInlinedAt() && !Record->getFragment())
      return Record->getVariable();
  return nullptr;
}

Str ink_variable_name(DILocalVariable *V) { return str(V->getName()); }
DIType *ink_variable_type(DILocalVariable *V) { return V->getType(); }
Str ink_type_name(DIType *T) { return str(T->getName()); }
unsigned ink_type_tag(DIType *T) { return T->getTag(); }

DIType *ink_base_type(DIType *T) {
  if (auto *Derived = dyn_cast<DIDerivedType>(T))
    return Derived->getBaseType();
  auto *Composite = dyn_cast<DICompositeType>(T);
  return Composite ? Composite->getBaseType() : nullptr;
}
}
