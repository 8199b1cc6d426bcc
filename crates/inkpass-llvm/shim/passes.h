// What passes.cpp, loop_passes.cpp and halting.cpp share.
#pragma once

#include "shim.h"

#include "llvm/IR/PassInstrumentation.h"
#include "llvm/IR/PassManager.h"

namespace llvm {
class PassBuilder;
}

struct LoopRun;

// What a pass runs on. `Functions` is empty for a module.
struct Unit {
  ink::Level Kind;
  Module *M;
  Function *const *Functions;
  size_t Count;
};

// `Before` and `After` return what `Halted` would.
struct Hooks {
  void *Host;
  bool (*Parse)(void *, PassBuilder *, ink::Level, void *Manager, Str Element);
  ink::Changed (*Run)(void *, size_t Id, Module *, Function *, FunctionAnalysisManager *, LoopRun *);
  bool (*Halted)(void *);
  bool (*MayStart)(void *, Str Class, const Unit *);
  bool (*Before)(void *, Str Class, const Unit *);
  bool (*After)(void *, const Unit *, bool Changed);
  void (*Skipped)(void *, Str Class, BasicBlock *First);
  void (*Unsettled)(void *, unsigned Rounds);
};

template <class IR> using Concept = detail::PassConcept<IR, AnalysisManager<IR>>;

template <class Base> struct RustPassBase : Base {
  Hooks H;
  size_t Id;
  StringRef Name, Text;
  bool Required;
  RustPassBase(Hooks H, size_t Id, StringRef Name, StringRef Text, bool Required) : H(H), Id(Id), Name(Name), Text(Text), Required(Required) {}

  void printPipeline(raw_ostream &OS, function_ref<StringRef(StringRef)>) override { OS << Text; }
  StringRef name() const override { return Name; }
  bool isRequired() const override { return Required; }
};

// `To` is a `LoopPassManager`.
void addLoopPass(void *To, Hooks H, size_t Id, StringRef Name, StringRef Text, bool Required);

// Reaches the list behind `addPass`, which would name every Rust pass after its C++ type.
template <class Manager> struct OpenManager : Manager {
  static auto &passesOf(Manager &Of) { return Of.*&OpenManager::Passes; }
};

template <class IR> struct Fixpoint final : Concept<IR> {
  // LLVM's instrumentation knows a group by this suffix.
  static constexpr StringLiteral Name = "FixpointPassAdaptor";
  Hooks H;
  unsigned Rounds;
  PassManager<IR> Body;
  Fixpoint(Hooks H, unsigned Rounds) : H(H), Rounds(Rounds) {}

  static uint64_t hash(Module &M) { return ink_structural_hash(&M, nullptr); }
  static uint64_t hash(Function &F) { return ink_structural_hash(nullptr, &F); }

  PreservedAnalyses run(IR &Target, AnalysisManager<IR> &AM) override {
    PreservedAnalyses Kept = PreservedAnalyses::all();
    uint64_t Hash = hash(Target);
    for (unsigned Round = 0; Round < Rounds; ++Round) {
      Kept.intersect(Body.run(Target, AM));
      uint64_t Before = std::exchange(Hash, hash(Target));
      if (Before == Hash || H.Halted(H.Host))
        return Kept;
    }
    H.Unsettled(H.Host, Rounds);
    return Kept;
  }
  void printPipeline(raw_ostream &OS, function_ref<StringRef(StringRef)> Names) override {
    OS << "fixpoint<max=" << Rounds << ">(";
    Body.printPipeline(OS, Names);
    OS << ')';
  }
  StringRef name() const override { return Name; }
  bool isRequired() const override { return true; }
};

// Makes every pass of `Root` that is yet to start do nothing, required or not. Groups may be running.
void haltPasses(ModulePassManager &Root, PassInstrumentationCallbacks &Callbacks);
