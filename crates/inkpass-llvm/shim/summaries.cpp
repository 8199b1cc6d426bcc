// Writing a module for link-time optimization.
#include "shim.h"

#include "llvm/Bitcode/BitcodeWriterPass.h"
#include "llvm/IRPrinter/IRPrintingPasses.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/IPO/ThinLTOBitcodeWriter.h"

template <class Writer> static void runWriter(Module &M, Writer Pass) {
  ink_initialize_target(str(tripleOf(M).str()));
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  PassBuilder PB;
  PB.registerModuleAnalyses(Modules);
  PB.registerCGSCCAnalyses(Components);
  PB.registerFunctionAnalyses(Functions);
  PB.registerLoopAnalyses(Loops);
  PB.crossRegisterProxies(Loops, Functions, Components, Modules);
  Pass.run(M, Modules);
}

extern "C" {

void ink_write_summarized(Module *M, bool AsText, bool Summary, bool Hash, Sink To) {
  SinkStream OS(To);
  if (AsText)
    runWriter(*M, PrintModulePass(OS, "", false, Summary));
  else
    runWriter(*M, BitcodeWriterPass(OS, false, Summary, Hash));
}

void ink_write_thin_lto(Module *M, bool Splits, bool IsUnified, Sink To, Sink ForThinLink) {
  auto *Int32 = Type::getInt32Ty(M->getContext());
  M->setModuleFlag(Module::Error, "EnableSplitLTOUnit", ConstantInt::get(Int32, Splits));
  if (IsUnified)
    M->setModuleFlag(Module::Error, "UnifiedLTO", ConstantInt::get(Int32, 1));
  SinkStream OS(To), LinkOS(ForThinLink);
  runWriter(*M, ThinLTOBitcodeWriterPass(OS, &LinkOS));
}

void ink_strip_named_metadata(Module *M) {
  while (!M->named_metadata_empty())
    M->eraseNamedMetadata(&*M->named_metadata_begin());
}
}
