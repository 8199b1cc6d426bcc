// Options that opt and llc declare for themselves, and that only set a field of LLVM's.
#include "tool_flags.h"
#include "versions.h"

#include "llvm/Support/CommandLine.h"

namespace {
struct ToolFlags {
  cl::opt<bool> AsmVerbose{"asm-verbose", cl::init(true)};
  cl::opt<unsigned> AsmVariant{"output-asm-variant"};
  cl::list<std::string> PrinterOptions{"M"}, IncludeFolders{"I"};
  cl::opt<std::string> SplitDwarfFile{"split-dwarf-file"};
  cl::opt<bool> DiscardValueNames{"discard-value-names"}, DisableTypeMap{"disable-debug-info-type-map"};

  ToolFlags() {
    if (!versions::HasAsmVariants)
      AsmVariant.removeArgument();
    if (!versions::HasPrinterOptions)
      PrinterOptions.removeArgument();
  }
};

std::atomic<ToolFlags *> OurFlags;
} // namespace

void registerToolFlags() {
  // As a plugin of opt or llc, we find them taken.
  static ToolFlags *Once = cl::getRegisteredOptions().count("discard-value-names") ? nullptr : new ToolFlags;
  OurFlags = Once;
}

void applyToolFlags(MCTargetOptions &To) {
  ToolFlags *Given = OurFlags;
  To.AsmVerbose = !Given || Given->AsmVerbose;
  if (!Given)
    return;
  To.IASSearchPaths = Given->IncludeFolders;
  To.SplitDwarfFile = Given->SplitDwarfFile;
  if (Given->AsmVariant.getNumOccurrences())
    versions::setAsmVariant(To, Given->AsmVariant);
  versions::setPrinterOptions(To, Given->PrinterOptions);
}

void applyToolFlags(LLVMContext &To) {
  ToolFlags *Given = OurFlags;
  if (!Given || !Given->DisableTypeMap)
    To.enableDebugTypeODRUniquing();
  if (Given && Given->DiscardValueNames)
    To.setDiscardValueNames(true);
}
