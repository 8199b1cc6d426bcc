// Rust passes inside LLVM's pass managers.
#include "passes.h"
#include "private_members.h"
#include "tuning.h"
#include "versions.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/GlobalsModRef.h"
#include "llvm/Analysis/LazyCallGraph.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/Debugify.h"

using ink::Changed;
using ink::Level;

EXPOSE(OuterManager, ModuleAnalysisManagerFunctionProxy::Result::OuterAM);

namespace {
template <class IR> void addTo(void *Manager, Concept<IR> *Pass) {
  OpenManager<PassManager<IR>>::passesOf(*static_cast<PassManager<IR> *>(Manager)).emplace_back(Pass);
}

// What LLVM knows about who touches which global survives even `none()`, unless it is named.
PreservedAnalyses withoutGlobals(PreservedAnalyses Kept) {
  Kept.abandon<GlobalsAA>();
  return Kept;
}

} // namespace

// LLVM would drop that only when the last function is done, and the passes in between would go by it.
extern "C" void ink_forget_globals(FunctionAnalysisManager *AM, Function *F) {
  auto *Modules = const_cast<ModuleAnalysisManager *>(AM->getResult<ModuleAnalysisManagerFunctionProxy>(*F).*member(OuterManager()));
  if (Modules->getCachedResult<GlobalsAA>(*F->getParent()))
    Modules->invalidate(*F->getParent(), withoutGlobals(PreservedAnalyses::all()));
}

namespace {
template <class IR> struct RustPass final : RustPassBase<Concept<IR>> {
  using RustPassBase<Concept<IR>>::RustPassBase;

  PreservedAnalyses run(IR &Target, AnalysisManager<IR> &AM) override {
    const Hooks &H = this->H;
    if constexpr (std::is_same_v<IR, Module>) {
      auto &Inner = AM.template getResult<FunctionAnalysisManagerModuleProxy>(Target).getManager();
      Changed What = H.Run(H.Host, this->Id, &Target, nullptr, &Inner, nullptr);
      return What == Changed::Nothing ? PreservedAnalyses::all() : withoutGlobals(PreservedAnalyses::none());
    } else {
      Changed What = H.Run(H.Host, this->Id, Target.getParent(), &Target, &AM, nullptr);
      if (What == Changed::Nothing)
        return PreservedAnalyses::all();
      if (auto *Assumptions = AM.template getCachedResult<AssumptionAnalysis>(Target))
        Assumptions->clear();
      ink_forget_globals(&AM, &Target);
      return withoutGlobals(What == Changed::Instructions ? PreservedAnalyses::allInSet<CFGAnalyses>() : PreservedAnalyses::none());
    }
  }
};

template <class IR> bool addFixpoint(Hooks H, PassBuilder *PB, void *To, unsigned Rounds, Str Body, Sink Errors) {
  auto Group = std::make_unique<Fixpoint<IR>>(H, Rounds);
  if (!succeeded(PB->parsePassPipeline(Group->Body, Body), Errors))
    return false;
  addTo<IR>(To, Group.release());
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
    return One(Level::Function, *F);
  if (auto *M = any_cast<const Module *>(&IR))
    return Visit(Unit{Level::Module, const_cast<Module *>(*M), nullptr, 0});
  if (auto *L = any_cast<const Loop *>(&IR))
    return One(Level::Loop, (*L)->getHeader()->getParent());
  SmallVector<Function *, 4> Members;
  if (auto *Component = any_cast<const LazyCallGraph::SCC *>(&IR))
    for (LazyCallGraph::Node &Node : **Component)
      Members.push_back(&Node.getFunction());
  Visit(Unit{Level::Cgscc, Members.empty() ? nullptr : Members[0]->getParent(), Members.data(), Members.size()});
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

Session *ink_session_new(Module *M, TargetMachine *TM, ink::Logging Logging, bool DebugifyEach, const Tuning *Tuned) {
  LLVMContext *C = &M->getContext();
  auto *S = new Session;
  PrintPassOptions Print;
  Print.SkipAnalyses = Logging == ink::Logging::Quiet;
  Print.Verbose = Logging == ink::Logging::Verbose;
  S->Standard.emplace(*C, Logging != ink::Logging::Off, false, Print);
  S->Standard->registerCallbacks(S->Callbacks, &S->Modules);
  if (DebugifyEach) {
    S->Debugify.setDIStatsMap(S->DebugifyStats);
    S->Debugify.setDebugifyMode(DebugifyMode::SyntheticDebugInfo);
    S->Debugify.registerCallbacks(S->Callbacks, S->Modules);
  }
  PipelineTuningOptions Options;
  Options.LoopUnrolling = Tuned->UnrollsLoops;
  Options.UnifiedLTO = Tuned->UnifiedLto;
  if (TM) {
    TM->setPGOOption(Tuned->profile());
    versions::addRuntimeLibrary(S->Modules, *M, TM->Options);
  }
  PassBuilder &PB = S->Builder.emplace(TM, Options, Tuned->profile(), &S->Callbacks);
  registerPlugins(PB);
  // The first of a kind to be registered is the one that counts.
  AAManager Aliases;
  consumeError(PB.parseAAPipeline(Aliases, Tuned->AliasAnalyses));
  S->Functions.registerPass([&] { return std::move(Aliases); });
  bool HasOwnLibrary = !Tuned->KnowsLibrary || Tuned->DisabledBuiltins.Size || Tuned->EnabledBuiltins.Size;
  if (HasOwnLibrary || versions::hasVectorLibrary(TM))
    S->Functions.registerPass([&] { return TargetLibraryAnalysis(Tuned->library(tripleOf(*M), TM)); });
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

// False if the builder has no instrumentation to hook into. `Root` is the outermost manager, or null if it is not ours.
bool ink_install_hooks(PassBuilder *PB, Hooks H, ModulePassManager *Root) {
  PassInstrumentationCallbacks *Callbacks = PB->getPassInstrumentationCallbacks();
  if (!Callbacks)
    return false;
  hookParser<ModulePassManager>(PB, H, Level::Module);
  hookParser<CGSCCPassManager>(PB, H, Level::Cgscc);
  hookParser<FunctionPassManager>(PB, H, Level::Function);
  hookParser<LoopPassManager>(PB, H, Level::Loop);
  // A bare manager is no part of the nesting that users wrote.
  auto IsShown = [](StringRef Class) { return !Class.starts_with("PassManager<"); };
  auto HaltIf = [=, IsHalted = std::make_shared<bool>()](bool Wanted) {
    if (!Wanted || !Root || std::exchange(*IsHalted, true))
      return;
    // LLVM allocates for each callback of each pass, so this one waits until it is needed.
    Callbacks->registerShouldRunOptionalPassCallback([](StringRef, Any) { return false; });
    haltPasses(*Root, *Callbacks);
  };
  // In someone else's managers, this is the only chance to stop a pass.
  if (!Root)
    Callbacks->registerShouldRunOptionalPassCallback([=](StringRef Class, Any IR) {
      bool MayStart = true;
      if (IsShown(Class))
        withUnit(IR, [&](Unit On) { MayStart = H.MayStart(H.Host, str(Class), &On); });
      return MayStart;
    });
  auto After = [=](const Unit *On, bool HasChanged) { HaltIf(H.After(H.Host, On, HasChanged)); };
  Callbacks->registerBeforeNonSkippedPassCallback([=](StringRef Class, Any IR) {
    if (IsShown(Class))
      withUnit(IR, [&](Unit On) { HaltIf(H.Before(H.Host, str(Class), &On)); });
  });
  Callbacks->registerBeforeSkippedPassCallback([=](StringRef Class, Any IR) {
    if (auto *F = any_cast<const Function *>(&IR))
      H.Skipped(H.Host, str(Class), const_cast<BasicBlock *>(&(*F)->getEntryBlock()));
    else if (auto *L = any_cast<const Loop *>(&IR))
      H.Skipped(H.Host, str(Class), (*L)->getHeader());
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
  if (Kind == Level::Module)
    addTo<Module>(To, new RustPass<Module>(H, Id, Name, Text, Required));
  else if (Kind == Level::Loop)
    addLoopPass(To, H, Id, Name, Text, Required);
  else
    addTo<Function>(To, new RustPass<Function>(H, Id, Name, Text, Required));
}

bool ink_add_fixpoint(PassBuilder *PB, Hooks H, Level Kind, void *To, unsigned Rounds, Str Body, Sink Errors) {
  return (Kind == Level::Module ? addFixpoint<Module> : addFixpoint<Function>)(H, PB, To, Rounds, Body, Errors);
}

bool ink_add_pipeline(PassBuilder *PB, Level Kind, void *To, Str Text, Sink Errors) {
  auto Parse = [&](auto *Manager) { return succeeded(PB->parsePassPipeline(*Manager, Text), Errors); };
  switch (Kind) {
  case Level::Module:
    return Parse(static_cast<ModulePassManager *>(To));
  case Level::Cgscc:
    return Parse(static_cast<CGSCCPassManager *>(To));
  case Level::Function:
    return Parse(static_cast<FunctionPassManager *>(To));
  case Level::Loop:
    return Parse(static_cast<LoopPassManager *>(To));
  }
  return false;
}

// The caller has checked that `Text` parses.
void ink_extend(PassBuilder *PB, ink::ExtensionPoint Point, Str Text) {
  auto Add = [PB, Pipeline = StringRef(Text).str()](auto &To, auto...) { consumeError(PB->parsePassPipeline(To, Pipeline)); };
  switch (Point) {
  case ink::ExtensionPoint::PipelineStart: return PB->registerPipelineStartEPCallback(Add);
  case ink::ExtensionPoint::PipelineEarlySimplification: return PB->registerPipelineEarlySimplificationEPCallback(Add);
  case ink::ExtensionPoint::OptimizerEarly: return PB->registerOptimizerEarlyEPCallback(Add);
  case ink::ExtensionPoint::OptimizerLast: return PB->registerOptimizerLastEPCallback(Add);
  case ink::ExtensionPoint::FullLinkTimeOptimizationEarly: return PB->registerFullLinkTimeOptimizationEarlyEPCallback(Add);
  case ink::ExtensionPoint::FullLinkTimeOptimizationLast: return PB->registerFullLinkTimeOptimizationLastEPCallback(Add);
  case ink::ExtensionPoint::CgsccOptimizerLate: return PB->registerCGSCCOptimizerLateEPCallback(Add);
  case ink::ExtensionPoint::Peephole: return PB->registerPeepholeEPCallback(Add);
  case ink::ExtensionPoint::ScalarOptimizerLate: return PB->registerScalarOptimizerLateEPCallback(Add);
  case ink::ExtensionPoint::VectorizerStart: return PB->registerVectorizerStartEPCallback(Add);
  case ink::ExtensionPoint::VectorizerEnd: return versions::atVectorizerEnd(*PB, Add);
  case ink::ExtensionPoint::LateLoopOptimizations: return PB->registerLateLoopOptimizationsEPCallback(Add);
  case ink::ExtensionPoint::LoopOptimizerEnd: return PB->registerLoopOptimizerEndEPCallback(Add);
  }
}

// Whether LLVM's parser takes `Text` as a module pipeline.
bool ink_probe(TargetMachine *TM, Str Text, Sink Errors) {
  ModulePassManager Unused;
  PassBuilder PB(TM);
  registerPlugins(PB);
  return succeeded(PB.parsePassPipeline(Unused, Text), Errors);
}

void ink_list_passes(Sink To) {
  SinkStream OS(To);
  PassBuilder().printPassNames(OS);
}
}
