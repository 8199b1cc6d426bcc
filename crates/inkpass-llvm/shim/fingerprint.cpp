// A hash that almost any edit changes. It holds addresses, so it compares only one module at two times.
#include "shim.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

template <class Holder> static hash_code common(const Holder &V) {
  SmallVector<std::pair<unsigned, MDNode *>, 4> Attachments;
  V.getAllMetadata(Attachments);
  return hash_combine(&V, V.getName(), hash_combine_range(V.value_op_begin(), V.value_op_end()), hash_value(ArrayRef(Attachments)));
}

static hash_code ofGlobal(const GlobalValue &G) {
  hash_code Hash = hash_combine(&G, G.getName(), G.getLinkage(), G.getVisibility(), G.getDLLStorageClass(), G.getUnnamedAddr(), G.getThreadLocalMode());
  if (auto *Object = dyn_cast<GlobalObject>(&G))
    Hash = hash_combine(Hash, common(*Object), Object->getSection(), Object->getComdat());
  if (auto *V = dyn_cast<GlobalVariable>(&G))
    Hash = hash_combine(Hash, V->isConstant(), V->isExternallyInitialized(), encode(V->getAlign()));
  if (auto *F = dyn_cast<Function>(&G))
    Hash = hash_combine(Hash, F->getAttributes().getRawPointer(), F->getCallingConv(), F->hasGC(), F->isDeclaration(), encode(F->getAlign()));
  return Hash;
}

static hash_code ofBody(Function &F) {
  hash_code Hash = ink_structural_hash(nullptr, &F);
  for (Argument &Parameter : F.args())
    Hash = hash_combine(Hash, Parameter.getName());
  for (BasicBlock &B : F)
    Hash = hash_combine(Hash, &B, B.getName());
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    Hash = hash_combine(Hash, common(I), Call ? Call->getAttributes().getRawPointer() : nullptr);
    for (DbgRecord &Record : I.getDbgRecordRange())
      Hash = hash_combine(Hash, &Record);
  }
  return Hash;
}

static bool isWhole(Function &F) {
  return all_of(F, [](BasicBlock &B) { return B.getTerminator(); });
}

// LLVM's own hash follows the terminators.
static hash_code ofAnyBody(Function &F) { return isWhole(F) ? ofBody(F) : hash_combine(F.size(), F.getInstructionCount()); }

extern "C" uint64_t ink_function_fingerprint(Function *F) { return hash_combine(ofGlobal(*F), ofAnyBody(*F)); }

// Covers the body of `Only`, or of every function if it is null.
extern "C" uint64_t ink_fingerprint(Module *M, Function *Only) {
  hash_code Hash = hash_combine(tripleOf(*M).str(), M->getDataLayoutStr(), M->getSourceFileName(), M->getModuleInlineAsm());
  for (NamedMDNode &List : M->named_metadata())
    Hash = hash_combine(Hash, &List, List.getNumOperands());
  for (GlobalValue &G : M->global_values()) {
    Hash = hash_combine(Hash, ofGlobal(G));
    if (auto *F = dyn_cast<Function>(&G); F && (!Only || F == Only))
      Hash = hash_combine(Hash, ofAnyBody(*F));
  }
  return Hash;
}
