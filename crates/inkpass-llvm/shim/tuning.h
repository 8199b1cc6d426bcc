// What opt's own flags tell LLVM's passes. The layout is that of src/tuning.rs.
#pragma once

#include "shim.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Support/PGOOptions.h"

namespace llvm {
class PassBuilder;
}

struct Tuning {
  Str AliasAnalyses, DisabledBuiltins, EnabledBuiltins;
  Str ProfileFile, LateFile, RemappingFile, MemoryFile;
  ink::ProfileAction Action, LateAction;
  ink::ColdFunctions Cold;
  bool DebugInfo, PseudoProbes, UnrollsLoops, UnifiedLto, KnowsLibrary;

  std::optional<PGOOptions> profile() const;
  TargetLibraryInfoImpl library(const Triple &For, const TargetMachine *TM) const;
};

// Gives `PB` the passes of every plugin that has been loaded.
void registerPlugins(PassBuilder &PB);
