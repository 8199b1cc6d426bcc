// Brings the results that the loop manager holds up to date, each at its old address.
#include "loop_run.h"
#include "private_members.h"
#include "versions.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/GlobalsModRef.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

EXPOSE(Registered, FunctionAnalysisManager::AnalysisPasses);
EXPOSE(AliasParts, AAResults::AADeps);

template <class Analysis, class Result> static void renew(LoopRun &Run, Result &Held) {
  using Model = detail::AnalysisResultModel<Function, Analysis, Result, FunctionAnalysisManager::Invalidator>;
  auto Fresh = (Run.AM.*member(Registered()))[Analysis::ID()]->run(Run.F, Run.AM);
  Held.~Result();
  new (&Held) Result(std::move(static_cast<Model &>(*Fresh).Result));
}

// Empties the forest. Its blocks may have been freed.
static void retireLoops(LoopRun &Run) {
  LoopInfo &LI = Run.Held.LI;
  for (Loop *L : LI.getLoopsInPreorder()) {
    if (Loop *Earlier = std::exchange(Run.Retired[L->getHeader()], L))
      LI.destroy(Earlier);
    for (BasicBlock *B : L->blocks())
      LI.changeLoopFor(B, nullptr);
    L->getBlocksVector().clear();
    L->getBlocksSet().clear();
    L->getSubLoopsVector().clear();
    L->setParentLoop(nullptr);
  }
  LI.getTopLevelLoopsVector().clear();
}

extern "C" {

// Drops the function's other results, and all results about loops.
void ink_held_drop_others(LoopRun *Run, bool ControlFlowChanged) {
  PreservedAnalyses Kept = getLoopPassPreservedAnalyses();
  if (!ControlFlowChanged)
    Kept.preserveSet<CFGAnalyses>();
  if (Run->Held.MSSA)
    Kept.preserve<MemorySSAAnalysis>();
  Kept.preserve<AAManager>();
  for (AnalysisKey *Part : Run->Held.AA.*member(AliasParts()))
    Kept.preserve(Part);
  // The proxy empties the loops' manager as it goes. Left in, it would walk every loop.
  versions::clearAnalysis<LoopAnalysisManagerFunctionProxy>(Run->AM, Run->F);
  Run->AM.invalidate(Run->F, Kept);
  auto &Proxy = Run->AM.getResult<LoopAnalysisManagerFunctionProxy>(Run->F);
  if (Run->Held.MSSA)
    Proxy.markMSSAUsed();
}

void ink_held_renew_assumptions(LoopRun *Run) { Run->Held.AC.clear(); }
void ink_held_renew_evolution(LoopRun *Run) { renew<ScalarEvolutionAnalysis>(*Run, Run->Held.SE); }

// A loop whose header is still one keeps its object, which the manager's worklist points to.
void ink_held_renew_control_flow(LoopRun *Run) {
  retireLoops(*Run);
  Run->Held.DT.recalculate(Run->F);
  LoopInfo &LI = Run->Held.LI, Fresh(Run->Held.DT);
  DenseMap<Loop *, Loop *> Copies;
  // Outer loops come first, so each block ends up with its innermost.
  for (Loop *Found : Fresh.getLoopsInPreorder()) {
    Loop *Old = Run->Retired.lookup(Found->getHeader());
    Loop *Copy = Copies[Found] = Old ? Old : LI.AllocateLoop();
    Run->Retired.erase(Found->getHeader());
    for (BasicBlock *B : Found->blocks()) {
      Copy->addBlockEntry(B);
      LI.changeLoopFor(B, Copy);
    }
    if (Loop *Parent = Found->getParentLoop())
      Copies[Parent]->addChildLoop(Copy);
  }
  for (Loop *Found : Fresh)
    LI.addTopLevelLoop(Copies[Found]);
}

void ink_held_renew_target(LoopRun *Run) {
  renew<TargetLibraryAnalysis>(*Run, Run->Held.TLI);
  renew<TargetIRAnalysis>(*Run, Run->Held.TTI);
}

void ink_held_renew_memory(LoopRun *Run) {
  if (MemorySSA *Memory = Run->Held.MSSA) {
    Memory->~MemorySSA();
    new (Memory) MemorySSA(Run->F, &Run->Held.AA, &Run->Held.DT);
  }
}

// `ink_forget_globals` alone would take the function's alias analysis with it.
void ink_held_forget_globals(LoopRun *Run) {
  const auto &Dependents = Run->AM.getResult<ModuleAnalysisManagerFunctionProxy>(Run->F).getOuterInvalidations();
  bool WasUsed = const_cast<std::decay_t<decltype(Dependents)> &>(Dependents).erase(GlobalsAA::ID());
  ink_forget_globals(&Run->AM, &Run->F);
  if (WasUsed)
    renew<AAManager>(*Run, Run->Held.AA);
}

// These two are asked only while the control flow is as the pass found it.
bool ink_loop_run_is_closed(LoopRun *Run) { return Run->Current->isRecursivelyLCSSAForm(Run->Held.DT, Run->Held.LI); }
bool ink_loop_run_is_simplified(LoopRun *Run) { return Run->Current->isLoopSimplifyForm(); }

// These two keep only the dominators and the loops right, and say whether they changed anything.
bool ink_simplify_held_loops(LoopRun *Run) {
  bool Changed = false;
  for (Loop *L : to_vector(Run->Held.LI))
    Changed |= simplifyLoop(L, &Run->Held.DT, &Run->Held.LI, nullptr, &Run->Held.AC, nullptr, false);
  return Changed;
}

bool ink_close_held_loops(LoopRun *Run) {
  bool Changed = false;
  for (Loop *L : Run->Held.LI)
    Changed |= formLCSSARecursively(*L, Run->Held.DT, &Run->Held.LI, nullptr);
  return Changed;
}
}
