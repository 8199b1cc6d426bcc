// Profiles, library functions, alias analyses and plugins, as opt sets them up.
#include "tuning.h"
#include "versions.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"

#include <dlfcn.h>

using ink::ProfileAction;

static_assert(int(ProfileAction::Instrument) == PGOOptions::IRInstr && int(ProfileAction::UseCounts) == PGOOptions::IRUse);
static_assert(int(ProfileAction::UseSamples) == PGOOptions::SampleUse && int(ProfileAction::Instrument) == PGOOptions::CSIRInstr);
static_assert(int(ProfileAction::UseCounts) == PGOOptions::CSIRUse && int(ink::ColdFunctions::OptNone) == int(PGOOptions::ColdFuncOpt::OptNone));

std::optional<PGOOptions> Tuning::profile() const {
  if (Action == ProfileAction::None && LateAction == ProfileAction::None && !DebugInfo && !PseudoProbes && !MemoryFile.Size)
    return std::nullopt;
  auto Text = [](StringRef Path) { return Path.str(); };
  return versions::profileOptions(Text(ProfileFile), Text(LateFile), Text(RemappingFile), Text(MemoryFile), PGOOptions::PGOAction(Action),
                                  PGOOptions::CSPGOAction(LateAction), PGOOptions::ColdFuncOpt(Cold), DebugInfo, PseudoProbes);
}

TargetLibraryInfoImpl Tuning::library(const Triple &For, const TargetMachine *TM) const {
  TargetLibraryInfoImpl Library = versions::library(For, TM);
  if (!KnowsLibrary) {
    Library.disableAllFunctions();
    return Library;
  }
  LibFunc Found;
  for (StringRef Name : split(DisabledBuiltins, ','))
    if (Library.getLibFunc(Name, Found))
      Library.setUnavailable(Found);
  for (StringRef Name : split(EnabledBuiltins, ','))
    if (Library.getLibFunc(Name, Found))
      Library.setAvailable(Found);
  return Library;
}

static std::vector<PassPlugin> Plugins;

void registerPlugins(PassBuilder &PB) {
  for (const PassPlugin &Plugin : Plugins)
    Plugin.registerPassBuilderCallbacks(PB);
}

extern "C" {

bool ink_is_library_function(Str Name) {
  LibFunc Found;
  return TargetLibraryInfoImpl(Triple()).getLibFunc(Name, Found);
}

bool ink_parses_as_alias_analyses(Str Text) {
  PassBuilder PB;
  registerPlugins(PB);
  AAManager Unused;
  return !errorToBool(PB.parseAAPipeline(Unused, Text));
}

bool ink_load_plugin(const char *Path, Sink Errors) {
  // LLVM binds lazily, so that a function which this program lacks would end it in the middle of a pass.
  if (!dlopen(Path, RTLD_NOW | RTLD_GLOBAL)) {
    SinkStream(Errors) << dlerror();
    return false;
  }
  Expected<PassPlugin> Loaded = PassPlugin::Load(Path);
  if (!Loaded)
    return succeeded(Loaded.takeError(), Errors);
  Plugins.push_back(*Loaded);
  return true;
}
}
