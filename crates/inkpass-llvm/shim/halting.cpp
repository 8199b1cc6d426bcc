// Stopping a pipeline. LLVM's managers cannot be told to, and they run a required pass whatever has happened.
//
// They do look each pass up just before it runs, so one that is swapped for a stand-in never starts.
#include "passes.h"
#include "private_members.h"

#include "llvm/Analysis/CGSCCPassManager.h"
#include "llvm/Transforms/IPO/Inliner.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"

EXPOSE(FunctionBody, ModuleToFunctionPassAdaptor::Pass);
EXPOSE(ComponentBody, ModuleToPostOrderCGSCCPassAdaptor::Pass);
EXPOSE(ComponentFunctionBody, CGSCCToFunctionPassAdaptor::Pass);
EXPOSE(RepeatedBody, DevirtSCCRepeatedPass::Pass);
EXPOSE(LoopBody, FunctionToLoopPassAdaptor::Pass);
EXPOSE(LoopPasses, LoopPassManager::LoopPasses);
EXPOSE(NestPasses, LoopPassManager::LoopNestPasses);
EXPOSE(InlinerBody, ModuleInlinerWrapperPass::MPM);

namespace {
// Takes the place of a pass, and keeps it alive: it may be running.
template <class IR, class AM, class... Extra> struct StandIn final : detail::PassConcept<IR, AM, Extra...> {
  std::unique_ptr<detail::PassConcept<IR, AM, Extra...>> Pass;
  explicit StandIn(decltype(Pass) Pass) : Pass(std::move(Pass)) {}

  PreservedAnalyses run(IR &, AM &, Extra...) override { return PreservedAnalyses::all(); }
  void printPipeline(raw_ostream &OS, function_ref<StringRef(StringRef)> Names) override { Pass->printPipeline(OS, Names); }
  StringRef name() const override { return Pass->name(); }
  bool isRequired() const override { return false; }
};

struct Halter {
  PassInstrumentationCallbacks &Callbacks;

  template <class Group, class IR, class AM, class... Extra> static Group &unwrap(detail::PassConcept<IR, AM, Extra...> &Pass) {
    return static_cast<detail::PassModel<IR, Group, AM, Extra...> &>(Pass).Pass;
  }

  template <class Group, class Pass, class Tag> void haltBody(Pass &Candidate, Tag Body) {
    if (Candidate.name() == Group::name())
      halt(unwrap<Group>(Candidate).*member(Body));
  }

  template <class IR> void haltFixpoint(Concept<IR> &Candidate) {
    if (Candidate.name() == Fixpoint<IR>::Name)
      halt(static_cast<Fixpoint<IR> &>(Candidate).Body);
  }

  // Only the groups that can hold a Rust pass are entered. Any other is stopped before it starts.
  void haltInside(Concept<Module> &Pass) {
    haltFixpoint<Module>(Pass);
    haltBody<ModuleToFunctionPassAdaptor>(Pass, FunctionBody());
    haltBody<ModuleToPostOrderCGSCCPassAdaptor>(Pass, ComponentBody());
    haltBody<ModuleInlinerWrapperPass>(Pass, InlinerBody());
  }

  void haltInside(DevirtSCCRepeatedPass::PassConceptT &Pass) {
    haltBody<CGSCCToFunctionPassAdaptor>(Pass, ComponentFunctionBody());
    haltBody<DevirtSCCRepeatedPass>(Pass, RepeatedBody());
  }

  void haltInside(Concept<Function> &Pass) {
    haltFixpoint<Function>(Pass);
    haltBody<FunctionToLoopPassAdaptor>(Pass, LoopBody());
  }

  void haltInside(FunctionToLoopPassAdaptor::PassConceptT &) {}

  void halt(LoopPassManager &Manager) {
    for (auto &Pass : Manager.*member(LoopPasses()))
      halt(Pass);
    for (auto &Pass : Manager.*member(NestPasses()))
      replace(Pass);
  }

  template <class... Parameters> static void replace(std::unique_ptr<detail::PassConcept<Parameters...>> &Pass) {
    Pass = std::make_unique<StandIn<Parameters...>>(std::move(Pass));
  }

  template <class... Parameters> void halt(PassManager<Parameters...> &Manager) {
    for (auto &Pass : OpenManager<PassManager<Parameters...>>::passesOf(Manager))
      halt(Pass);
  }

  template <class... Parameters> void halt(std::unique_ptr<detail::PassConcept<Parameters...>> &Pass) {
    // A Rust pass goes by its own name, which may be that of any class.
    bool IsRust = Callbacks.getPassNameForClassName(Pass->name()) == Pass->name();
    if (Pass->name().starts_with("PassManager<"))
      halt(unwrap<PassManager<Parameters...>>(*Pass));
    else if (!IsRust)
      haltInside(*Pass);
    replace(Pass);
  }
};
} // namespace

void haltPasses(ModulePassManager &Root, PassInstrumentationCallbacks &Callbacks) { Halter{Callbacks}.halt(Root); }
