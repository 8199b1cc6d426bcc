// Rust passes inside LLVM's loop manager.
#include "loop_run.h"
#include "passes.h"
#include "private_members.h"

#include "llvm/Analysis/MemorySSA.h"

EXPOSE(FunctionManager, FunctionAnalysisManagerLoopProxy::Result::OuterAM);

namespace {
using LoopConcept = FunctionToLoopPassAdaptor::PassConceptT;

struct OpenLoopManager : LoopPassManager {
  static void add(LoopPassManager &To, LoopConcept *Pass) {
    (To.*&OpenLoopManager::IsLoopNestPass).push_back(false);
    (To.*&OpenLoopManager::LoopPasses).emplace_back(Pass);
  }
};

// The updater can only add to its worklist. That is its first member, and a reference, which `EXPOSE` cannot name.
SmallPriorityWorklist<Loop *, 4> &worklistOf(LPMUpdater &Updater) {
  static_assert(sizeof(LPMUpdater) <= 5 * sizeof(void *) && !std::is_polymorphic_v<LPMUpdater>);
  SmallPriorityWorklist<Loop *, 4> *Worklist;
  std::memcpy(&Worklist, static_cast<void *>(&Updater), sizeof Worklist);
  return *Worklist;
}

// The manager must not come to a loop that is gone, nor go on with a nest whose outermost loop is.
void forgetLostLoops(LoopRun &Run, Loop *Outermost) {
  auto All = Run.Held.LI.getLoopsInPreorder();
  SmallPtrSet<Loop *, 16> Live(All.begin(), All.end());
  worklistOf(Run.Updater).erase_if([&](Loop *L) { return !Live.contains(L); });
  if (!Live.contains(Run.Current) || !Live.contains(Outermost))
    Run.Updater.markLoopAsDeleted(*Run.Current, "<deleted loop>");
  Run.Updater.markLoopNestChanged(true);
}

struct RustLoopPass final : RustPassBase<LoopConcept> {
  using RustPassBase::RustPassBase;

  PreservedAnalyses run(Loop &L, LoopAnalysisManager &Loops, LoopStandardAnalysisResults &Held, LPMUpdater &Updater) override {
    Function &F = *L.getHeader()->getParent();
    auto *AM = const_cast<FunctionAnalysisManager *>(Loops.getResult<FunctionAnalysisManagerLoopProxy>(L, Held).*member(FunctionManager()));
    Loop *Outermost = L.getOutermostLoop();
    LoopRun Run{&L, F, *AM, Held, Updater};
    ink::Changed What = H.Run(H.Host, Id, F.getParent(), &F, AM, &Run);
    if (What == ink::Changed::Nothing)
      return PreservedAnalyses::all();
    if (What == ink::Changed::Everything)
      forgetLostLoops(Run, Outermost);
    for (auto [Header, Gone] : Run.Retired)
      Held.LI.destroy(Gone);
    PreservedAnalyses Kept = getLoopPassPreservedAnalyses();
    if (Held.MSSA)
      Kept.preserve<MemorySSAAnalysis>();
    return Kept;
  }
};
} // namespace

void addLoopPass(void *To, Hooks H, size_t Id, StringRef Name, StringRef Text, bool Required) {
  OpenLoopManager::add(*static_cast<LoopPassManager *>(To), new RustLoopPass(H, Id, Name, Text, Required));
}

extern "C" {

BasicBlock *ink_loop_run_header(LoopRun *Run) { return Run->Current->getHeader(); }
MemorySSA *ink_loop_run_memory(LoopRun *Run) { return Run->Held.MSSA; }

// `Header` may have been freed.
void ink_loop_run_visit(LoopRun *Run, BasicBlock *Header) {
  Loop *L = Run->Held.LI.getLoopFor(Header);
  if (L && L->getHeader() == Header)
    worklistOf(Run->Updater).insert(L);
}

// No further pass of this manager runs on this function.
void ink_loop_run_stop(LoopRun *Run) {
  worklistOf(Run->Updater).clear();
  Run->Updater.markLoopAsDeleted(*Run->Current, "<abandoned loop>");
}
}
