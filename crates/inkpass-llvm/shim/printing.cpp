// Printing one function after another, without numbering the whole module for each.
#include "shim.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/Support/xxhash.h"

namespace {
// While it lives, structures with no name are called after their fields. LLVM would search the module to number them.
class LentNames {
  SmallPtrSet<Type *, 32> Seen;
  SmallVector<StructType *> Named;

  void lend(StructType &T) {
    std::string Fields;
    raw_string_ostream OS(Fields);
    for (Type *Field : T.elements())
      Field->print(OS << ',', false, true);
    std::string Name = "type." + utohexstr(xxh3_64bits(Fields) & 0xffffff, true);
    // LLVM would part namesakes by a counter, which later names depend on.
    while (StructType::getTypeByName(T.getContext(), Name))
      Name += '_';
    T.setName(Name);
    Named.push_back(&T);
  }

public:
  void add(Type *Outer) {
    if (!Outer || !Outer->getNumContainedTypes())
      return;
    for (SmallVector<std::pair<Type *, bool>, 8> Pending{{Outer, false}}; !Pending.empty();) {
      auto [T, HasNamedParts] = Pending.pop_back_val();
      if (auto *Struct = dyn_cast<StructType>(T); HasNamedParts && Struct && !Struct->isLiteral() && !Struct->hasName())
        lend(*Struct);
      if (HasNamedParts || !Seen.insert(T).second)
        continue;
      Pending.emplace_back(T, true);
      for (Type *Part : T->subtypes())
        Pending.emplace_back(Part, false);
    }
  }

  void add(AttributeList All) {
    for (AttributeSet Set : All)
      for (Attribute Each : Set)
        if (Each.isTypeAttribute())
          add(Each.getValueAsType());
  }

  ~LentNames() {
    for (StructType *T : Named)
      T->setName("");
  }
};
} // namespace

extern "C" {

// The result holds addresses only as keys, and may outlive the module.
ModuleSlotTracker *ink_printer_new(Module *M) {
  auto *Numbers = new ModuleSlotTracker(M, false);
  // It reads the module when it is first asked for a number.
  MDTuple::get(M->getContext(), {})->printAsOperand(nulls(), *Numbers);
  return Numbers;
}

void ink_printer_free(ModuleSlotTracker *Numbers) { delete Numbers; }

// Without debug records.
void ink_print_function(ModuleSlotTracker *Numbers, Function *F, Sink To) {
  LentNames Names;
  Names.add(F->getFunctionType());
  Names.add(F->getAttributes());
  SmallVector<std::pair<Instruction *, DbgMarker *>, 32> Records;
  for (Instruction &I : instructions(*F)) {
    if (I.DebugMarker)
      Records.emplace_back(&I, std::exchange(I.DebugMarker, nullptr));
    Names.add(I.getType());
    if (auto *Address = dyn_cast<GetElementPtrInst>(&I))
      Names.add(Address->getSourceElementType());
    else if (auto *Slot = dyn_cast<AllocaInst>(&I))
      Names.add(Slot->getAllocatedType());
    else if (auto *Call = dyn_cast<CallBase>(&I))
      Names.add(Call->getAttributes());
  }
  SinkStream OS(To);
  F->Value::print(OS, *Numbers);
  for (auto [I, Marker] : Records)
    I->DebugMarker = Marker;
}
}
