// Rust passes inside LLVM's pass managers.
#include "shim.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/GlobalsModRef.h"
#include "llvm/Analysis/LazyCallGraph.h"
#include "llvm/IR/StructuralHash.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/Debugify.h"

enum Level : int { ModuleLevel, CgsccLevel, FunctionLevel, LoopLevel };
enum Changed : int { Nothing, Instructions, Everything };

// What a pass runs on. `Functions` is empty for a module.
struct Unit {
  Level Kind;
  Module *M;
  Function *const *Functions;
  size_t Count;
};

struct Hooks {
  void *Host;
  bool (*Parse)(void *, PassBuilder *, Level, void *Manager, Str Element);
  Changed (*Run)(void *, size_t Id, Module *, Function *, FunctionAnalysisManager *);
  bool (*Halted)(void *);
  void (*Before)(void *, Str Class, const Unit *);
  bool (*After)(void *, const Unit *, bool Changed); // returns what Halted would
  void (*Unsettled)(void *, unsigned Rounds);
};

namespace {
template <class IR> using Concept = detail::PassConcept<IR, AnalysisManager<IR>>;

// `addPass` would name every Rust pass after its C++ type; this reaches the list behind it.
template <class IR> struct OpenManager : PassManager<IR> {
  static void add(void *To, Concept<IR> *Pass) { (static_cast<PassManager<IR> *>(To)->*&OpenManager::Passes).emplace_back(Pass); }
};

// What LLVM knows about who touches which global survives even `none()`, unless it is named.
PreservedAnalyses withoutGlobals(PreservedAnalyses Kept) {
  Kept.abandon<GlobalsAA>();
  return Kept;
}

template <class IR> struct RustPass final : Concept<IR> {
  Hooks H;
  size_t Id;
  StringRef Name, Text;
  bool Required;
  RustPass(Hooks H, size_t Id, StringRef Name, StringRef Text, bool Required) : H(H), Id(Id), Name(Name), Text(Text), Required(Required) {}

  PreservedAnalyses run(IR &Target, AnalysisManager<IR> &AM) override {
    if constexpr (std::is_same_v<IR, Module>) {
      auto &Inner = AM.template getResult<FunctionAnalysisManagerModuleProxy>(Target).getManager();
      return H.Run(H.Host, Id, &Target, nullptr, &Inner) == Nothing ? PreservedAnalyses::all() : withoutGlobals(PreservedAnalyses::none());
    } else {
      Changed What = H.Run(H.Host, Id, Target.getParent(), &Target, &AM);
      if (What == Nothing)
        return PreservedAnalyses::all();
      if (auto *Assumptions = AM.template getCachedResult<AssumptionAnalysis>(Target))
        Assumptions->clear();
      return withoutGlobals(What == Instructions ? PreservedAnalyses::allInSet<CFGAnalyses>() : PreservedAnalyses::none());
    }
  }
  void printPipeline(raw_ostream &OS, function_ref<StringRef(StringRef)>) override { OS << Text; }
  StringRef name() const override { return Name; }
  bool isRequired() const override { return Required; }
};

template <class IR> struct Fixpoint final : Concept<IR> {
  Hooks H;
  unsigned Rounds;
  PassManager<IR> Body;
  Fixpoint(Hooks H, unsigned Rounds) : H(H), Rounds(Rounds) {}

  PreservedAnalyses run(IR &Target, AnalysisManager<IR> &AM) override {
    PreservedAnalyses Kept = PreservedAnalyses::all();
    stable_hash Hash = StructuralHash(Target, true);
    for (unsigned Round = 0; Round < Rounds; ++Round) {
      Kept.intersect(Body.run(Target, AM));
      stable_hash Before = std::exchange(Hash, StructuralHash(Target, true));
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
  // LLVM's instrumentation knows a group by this suffix.
  StringRef name() const override { return "FixpointPassAdaptor"; }
  bool isRequired() const override { return true; }
};

template <class IR> bool addFixpoint(Hooks H, PassBuilder *PB, void *To, unsigned Rounds, Str Body, Sink Errors) {
  auto Group = std::make_unique<Fixpoint<IR>>(H, Rounds);
  if (!succeeded(PB->parsePassPipeline(Group->Body, Body), Errors))
    return false;
  OpenManager<IR>::add(To, Group.release());
  return true;
}

void printElement(std::string &Out, StringRef Name, ArrayRef<PassBuilder::PipelineElement> Inner) {
  Out += Name;
  for (const auto &Element : Inner) {
    Out += &Element == Inner.begin() ? '(' : ',';
    printElement(Out, Element.Name, Element.InnerPipeline);
  }
  if (!Inner.empty())
    Out += ')';
}

template <class Manager> void hookParser(PassBuilder *PB, Hooks H, Level Kind) {
  PB->registerPipelineParsingCallback([=](StringRef Name, Manager &To, ArrayRef<PassBuilder::PipelineElement> Inner) {
    std::string Element;
    printElement(Element, Name, Inner);
    return H.Parse(H.Host, PB, Kind, &To, str(Element));
  });
}

template <class Visitor> void withUnit(const Any &IR, Visitor Visit) {
  auto One = [&](Level Kind, const Function *Only) {
    auto *F = const_cast<Function *>(Only);
    Visit(Unit{Kind, F->getParent(), &F, 1});
  };
  if (auto *F = any_cast<const Function *>(&IR))
    return One(FunctionLevel, *F);
  if (auto *M = any_cast<const Module *>(&IR))
    return Visit(Unit{ModuleLevel, const_cast<Module *>(*M), nullptr, 0});
  if (auto *L = any_cast<const Loop *>(&IR))
    return One(LoopLevel, (*L)->getHeader()->getParent());
  SmallVector<Function *, 4> Members;
  if (auto *Component = any_cast<const LazyCallGraph::SCC *>(&IR))
    for (LazyCallGraph::Node &Node : **Component)
      Members.push_back(&Node.getFunction());
  Visit(Unit{CgsccLevel, Members.empty() ? nullptr : Members[0]->getParent(), Members.data(), Members.size()});
}

// Members are destroyed last to first, and each refers to those above it.
struct Session {
  PassInstrumentationCallbacks Callbacks;
  std::optional<StandardInstrumentations> Standard;
  DebugifyEachInstrumentation Debugify;
  DebugifyStatsMap DebugifyStats;
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  std::optional<PassBuilder> Builder;
  ModulePassManager Passes;
};
} // namespace

extern "C" {

// `Logging` is 0 for none, then 1, 2 and 3 for opt's normal, quiet and verbose `-debug-pass-manager`.
Session *ink_session_new(LLVMContext *C, TargetMachine *TM, int Logging, bool DebugifyEach) {
  auto *S = new Session;
  PrintPassOptions Print;
  Print.SkipAnalyses = Logging == 2;
  Print.Verbose = Logging == 3;
  S->Standard.emplace(*C, Logging != 0, false, Print);
  S->Standard->registerCallbacks(S->Callbacks, &S->Modules);
  if (DebugifyEach) {
    S->Debugify.setDIStatsMap(S->DebugifyStats);
    S->Debugify.setDebugifyMode(DebugifyMode::SyntheticDebugInfo);
    S->Debugify.registerCallbacks(S->Callbacks, S->Modules);
  }
  PassBuilder &PB = S->Builder.emplace(TM, PipelineTuningOptions(), std::nullopt, &S->Callbacks);
  PB.registerModuleAnalyses(S->Modules);
  PB.registerCGSCCAnalyses(S->Components);
  PB.registerFunctionAnalyses(S->Functions);
  PB.registerLoopAnalyses(S->Loops);
  PB.crossRegisterProxies(S->Loops, S->Functions, S->Components, S->Modules);
  return S;
}

PassBuilder *ink_session_builder(Session *S) { return &*S->Builder; }
void *ink_session_passes(Session *S) { return &S->Passes; }
void ink_session_run(Session *S, Module *M) { S->Passes.run(*M, S->Modules); }
void ink_session_free(Session *S) { delete S; }

// Empty if the class has no name in pipelines.
Str ink_pass_name(PassInstrumentationCallbacks *Callbacks, Str Class) { return str(Callbacks->getPassNameForClassName(Class)); }
PassInstrumentationCallbacks *ink_callbacks(PassBuilder *PB) { return PB->getPassInstrumentationCallbacks(); }

void ink_session_print(Session *S, Sink To) {
  SinkStream OS(To);
  S->Passes.printPipeline(OS, [&](StringRef Class) {
    StringRef Name = S->Callbacks.getPassNameForClassName(Class);
    return Name.empty() ? Class : Name;
  });
}

// False if the builder has no instrumentation to hook into.
bool ink_install_hooks(PassBuilder *PB, Hooks H) {
  PassInstrumentationCallbacks *Callbacks = PB->getPassInstrumentationCallbacks();
  if (!Callbacks)
    return false;
  hookParser<ModulePassManager>(PB, H, ModuleLevel);
  hookParser<CGSCCPassManager>(PB, H, CgsccLevel);
  hookParser<FunctionPassManager>(PB, H, FunctionLevel);
  // A bare manager is no part of the nesting that users wrote.
  auto IsShown = [](StringRef Class) { return !Class.starts_with("PassManager<"); };
  auto After = [=, Skipping = std::make_shared<bool>()](const Unit *On, bool Changed) {
    // LLVM allocates for each callback of each pass, so this one waits until it is needed.
    if (H.After(H.Host, On, Changed) && !std::exchange(*Skipping, true))
      Callbacks->registerShouldRunOptionalPassCallback([](StringRef, Any) { return false; });
  };
  Callbacks->registerBeforeNonSkippedPassCallback([=](StringRef Class, Any IR) {
    if (IsShown(Class))
      withUnit(IR, [&](Unit On) { H.Before(H.Host, str(Class), &On); });
  });
  Callbacks->registerAfterPassCallback([=](StringRef Class, Any IR, const PreservedAnalyses &Kept) {
    if (IsShown(Class))
      withUnit(IR, [&](Unit On) { After(&On, !Kept.areAllPreserved()); });
  });
  Callbacks->registerAfterPassInvalidatedCallback([=](StringRef Class, const PreservedAnalyses &) {
    if (IsShown(Class))
      After(nullptr, true);
  });
  return true;
}

// `Name` and `Text` must outlive the builder's instrumentation and `To`.
void ink_add_pass(PassBuilder *PB, Hooks H, Level Kind, void *To, size_t Id, Str Name, Str Text, bool Required) {
  PB->getPassInstrumentationCallbacks()->addClassToPassName(Name, Name);
  if (Kind == ModuleLevel)
    OpenManager<Module>::add(To, new RustPass<Module>(H, Id, Name, Text, Required));
  else
    OpenManager<Function>::add(To, new RustPass<Function>(H, Id, Name, Text, Required));
}

bool ink_add_fixpoint(PassBuilder *PB, Hooks H, Level Kind, void *To, unsigned Rounds, Str Body, Sink Errors) {
  return (Kind == ModuleLevel ? addFixpoint<Module> : addFixpoint<Function>)(H, PB, To, Rounds, Body, Errors);
}

bool ink_add_pipeline(PassBuilder *PB, Level Kind, void *To, Str Text, Sink Errors) {
  auto Parse = [&](auto *Manager) { return succeeded(PB->parsePassPipeline(*Manager, Text), Errors); };
  switch (Kind) {
  case ModuleLevel:
    return Parse(static_cast<ModulePassManager *>(To));
  case CgsccLevel:
    return Parse(static_cast<CGSCCPassManager *>(To));
  case FunctionLevel:
    return Parse(static_cast<FunctionPassManager *>(To));
  default:
    return Parse(static_cast<LoopPassManager *>(To));
  }
}

// `Point` counts as src/bridge/mod.rs's `ExtensionPoint` does. The caller has checked that `Text` parses.
void ink_extend(PassBuilder *PB, int Point, Str Text) {
  auto Add = [PB, Pipeline = StringRef(Text).str()](auto &To, auto...) { consumeError(PB->parsePassPipeline(To, Pipeline)); };
  switch (Point) {
  case 0: return PB->registerPipelineStartEPCallback(Add);
  case 1: return PB->registerPipelineEarlySimplificationEPCallback(Add);
  case 2: return PB->registerOptimizerEarlyEPCallback(Add);
  case 3: return PB->registerOptimizerLastEPCallback(Add);
  case 4: return PB->registerFullLinkTimeOptimizationEarlyEPCallback(Add);
  case 5: return PB->registerFullLinkTimeOptimizationLastEPCallback(Add);
  case 6: return PB->registerCGSCCOptimizerLateEPCallback(Add);
  case 7: return PB->registerPeepholeEPCallback(Add);
  case 8: return PB->registerScalarOptimizerLateEPCallback(Add);
  case 9: return PB->registerVectorizerStartEPCallback(Add);
  case 10: return PB->registerVectorizerEndEPCallback(Add);
  case 11: return PB->registerLateLoopOptimizationsEPCallback(Add);
  case 12: return PB->registerLoopOptimizerEndEPCallback(Add);
  }
}

// Whether LLVM's parser takes `Text` as a module pipeline.
bool ink_probe(TargetMachine *TM, Str Text, Sink Errors) {
  ModulePassManager Unused;
  return succeeded(PassBuilder(TM).parsePassPipeline(Unused, Text), Errors);
}

void ink_list_passes(Sink To) {
  SinkStream OS(To);
  PassBuilder().printPassNames(OS);
}
}
