// Reading, verifying and writing modules, and their context's diagnostics.
#include "shim.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LLVMRemarkStreamer.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Remarks/RemarkStreamer.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TimeProfiler.h"

struct Message {
  int Severity; // as llvm::DiagnosticSeverity
  Str Text, Pass, Function, File;
  unsigned Line, Column;
};

namespace {
struct Forwarder final : DiagnosticHandler {
  void *State;
  void (*Report)(void *, const Message *);
  bool AllRemarks;
  std::unique_ptr<DiagnosticHandler> Previous;

  bool isAnalysisRemarkEnabled(StringRef Pass) const override { return DiagnosticHandler::isAnalysisRemarkEnabled(Pass); }
  bool isMissedOptRemarkEnabled(StringRef Pass) const override { return AllRemarks || DiagnosticHandler::isMissedOptRemarkEnabled(Pass); }
  bool isPassedOptRemarkEnabled(StringRef Pass) const override { return AllRemarks || DiagnosticHandler::isPassedOptRemarkEnabled(Pass); }
  bool isAnyRemarkEnabled() const override { return AllRemarks || DiagnosticHandler::isAnyRemarkEnabled(); }

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    Message Out{Info.getSeverity(), {}, {}, {}, {}, 0, 0};
    std::string Text;
    const DiagnosticInfoWithLocationBase *Located = nullptr;
    if (auto *Remark = dyn_cast<DiagnosticInfoOptimizationBase>(&Info)) {
      if (!Remark->isEnabled() || (Remark->isVerbose() && !Remark->getHotness()))
        return true;
      Text = Remark->getMsg();
      Out.Pass = str(Remark->getPassName());
      Located = Remark;
    } else if (auto *Unsupported = dyn_cast<DiagnosticInfoUnsupported>(&Info)) {
      Text = Unsupported->getMessage().str();
      Located = Unsupported;
    } else {
      raw_string_ostream OS(Text);
      DiagnosticPrinterRawOStream Printer(OS);
      Info.print(Printer);
    }
    if (Located) {
      Out.Function = str(Located->getFunction().getName());
      if (Located->isLocationAvailable()) {
        StringRef File;
        Located->getLocation(File, Out.Line, Out.Column);
        Out.File = str(File);
      }
    }
    Out.Text = str(Text);
    Report(State, &Out);
    return true;
  }
};

struct RemarkFile {
  SinkStream Stream;
  LLVMContext &Context;
};
} // namespace

extern "C" {

void ink_push_handler(LLVMContext *C, void *State, void (*Report)(void *, const Message *), bool AllRemarks) {
  auto Handler = std::make_unique<Forwarder>();
  Handler->State = State;
  Handler->Report = Report;
  Handler->AllRemarks = AllRemarks;
  Handler->Previous = C->getDiagnosticHandler();
  C->setDiagnosticHandler(std::move(Handler));
}

void ink_pop_handler(LLVMContext *C) {
  std::unique_ptr<DiagnosticHandler> Ours = C->getDiagnosticHandler();
  C->setDiagnosticHandler(std::move(static_cast<Forwarder &>(*Ours).Previous));
}

void ink_diagnose(LLVMContext *C, int Severity, Str Text) {
  C->diagnose(DiagnosticInfoGeneric(StringRef(Text), DiagnosticSeverity(Severity)));
}

bool ink_remarks_enabled(LLVMContext *C, Str Pass) {
  return C->getLLVMRemarkStreamer() || C->getDiagHandlerPtr()->isAnyRemarkEnabled(Pass);
}

// `Kind` is 0 for something done, 1 for something missed, 2 for an analysis.
void ink_remark(int Kind, const char *Pass, Str Name, Instruction *At, Str Text) {
  auto Emit = [&](auto Remark) { At->getContext().diagnose(Remark << StringRef(Text)); };
  if (Kind == 0)
    Emit(OptimizationRemark(Pass, Name, At));
  else if (Kind == 1)
    Emit(OptimizationRemarkMissed(Pass, Name, At));
  else
    Emit(OptimizationRemarkAnalysis(Pass, Name, At));
}

void ink_remark_file_close(RemarkFile *File) {
  finalizeLLVMOptimizationRemarks(File->Context);
  File->Context.setLLVMRemarkStreamer(nullptr);
  File->Context.setMainRemarkStreamer(nullptr);
  delete File;
}

RemarkFile *ink_remark_file_open(LLVMContext *C, Str Filter, Str Format, bool Hotness, Sink To, Sink Errors) {
  auto *File = new RemarkFile{SinkStream(To), *C};
  if (succeeded(setupLLVMOptimizationRemarks(*C, File->Stream, Filter, Format, Hotness), Errors))
    return File;
  ink_remark_file_close(File);
  return nullptr;
}

void ink_time_trace_start(unsigned Microseconds) { timeTraceProfilerInitialize(Microseconds, "inkpass"); }

void ink_time_trace_finish(Sink To) {
  SmallString<0> Json;
  raw_svector_ostream OS(Json);
  timeTraceProfilerWrite(OS);
  timeTraceProfilerCleanup();
  To.Write(To.State, str(Json));
}

// 0 for text or something unknown, 1 for bitcode, 2 for SPIR-V, 3 for a fat binary, 4 for an archive, 5 for machine code.
int ink_identify(Str Bytes) {
  switch (identify_magic(StringRef(Bytes))) {
  case file_magic::bitcode:
    return 1;
  case file_magic::spirv_object:
    return 2;
  case file_magic::cuda_fatbinary:
  case file_magic::offload_binary:
  case file_magic::offload_bundle:
  case file_magic::offload_bundle_compressed:
  case file_magic::macho_universal_binary:
    return 3;
  case file_magic::archive:
    return 4;
  case file_magic::unknown:
    return 0;
  default:
    return 5;
  }
}

void ink_bitcode_producer(Str Bytes, Sink To) {
  if (auto Producer = expectedToOptional(getBitcodeProducerString({Bytes, ""})))
    SinkStream(To) << *Producer;
}

struct ParseFailure {
  Sink Text, SourceLine;
  int Line, Column;
};

// Text must have a NUL after its end. An empty `TripleName` or `Layout` keeps the module's.
Module *ink_parse(LLVMContext *C, Str Bytes, Str Name, Str TripleName, Str Layout, ParseFailure *Failure) {
  // Left on, the reader strips broken debug information with a warning, or aborts.
  [[maybe_unused]] static bool KeepDebugInfo = [] {
    static_cast<cl::opt<bool> *>(cl::getRegisteredOptions().lookup("disable-auto-upgrade-debug-info"))->setValue(true);
    return true;
  }();
  C->enableDebugTypeODRUniquing();
  auto ChooseLayout = [&](StringRef Stated, StringRef StatedLayout) -> std::optional<std::string> {
    if (Layout.Size)
      return StringRef(Layout).str();
    Triple T(TripleName.Size ? Triple::normalize(TripleName) : Stated.str());
    if (!StatedLayout.empty() || T.getArch() == Triple::UnknownArch)
      return std::nullopt;
    return T.computeDataLayout();
  };
  SMDiagnostic Problem;
  std::unique_ptr<Module> M = parseIR({Bytes, Name}, Problem, *C, ParserCallbacks(ChooseLayout));
  if (!M) {
    SinkStream(Failure->Text) << Problem.getMessage();
    SinkStream(Failure->SourceLine) << Problem.getLineContents();
    Failure->Line = Problem.getLineNo();
    Failure->Column = Problem.getColumnNo();
  } else if (TripleName.Size) {
    M->setTargetTriple(Triple(Triple::normalize(TripleName)));
  }
  return M.release();
}

// Checks `F`, or all of `M` if it is null. 0 if valid, 1 if broken, 2 if only the debug information is.
int ink_verify(Module *M, Function *F, Sink To) {
  SinkStream OS(To);
  if (F)
    return verifyFunction(*F, &OS);
  bool BrokenDebugInfo = false;
  return verifyModule(*M, &OS, &BrokenDebugInfo) ? 1 : BrokenDebugInfo ? 2 : 0;
}

void ink_write_text(Module *M, Sink To) {
  SinkStream OS(To);
  OS.SetBufferSize(1 << 16);
  M->print(OS, nullptr);
}

void ink_write_bitcode(Module *M, Sink To) {
  // The symbol table lists what inline assembly defines only if the back end is there to parse it.
  if (!M->getModuleInlineAsm().empty())
    ink_initialize_target(str(M->getTargetTriple().str()));
  SinkStream OS(To);
  WriteBitcodeToFile(*M, OS);
}
}
