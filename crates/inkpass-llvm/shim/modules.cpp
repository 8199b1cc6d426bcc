// Writing modules, and their context's diagnostics.
#include "versions.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LLVMRemarkStreamer.h"
#include "llvm/Remarks/RemarkStreamer.h"
#include "llvm/Support/TimeProfiler.h"

static_assert(int(ink::Severity::Error) == DS_Error && int(ink::Severity::Warning) == DS_Warning);
static_assert(int(ink::Severity::Remark) == DS_Remark && int(ink::Severity::Note) == DS_Note);

struct Message {
  ink::Severity Severity;
  Str Text, Pass, Function, File;
  unsigned Line, Column;
  ink::RemarkKind Kind;
};

namespace {
struct Forwarder final : DiagnosticHandler {
  void *State;
  void (*Report)(void *, const Message *);
  bool AllRemarks, AllAnalyses;
  std::unique_ptr<DiagnosticHandler> Previous;

  bool isAnalysisRemarkEnabled(StringRef Pass) const override {
    // That one has passes count the module's instructions.
    return (AllAnalyses && Pass != "size-info") || DiagnosticHandler::isAnalysisRemarkEnabled(Pass);
  }
  bool isMissedOptRemarkEnabled(StringRef Pass) const override { return AllRemarks || DiagnosticHandler::isMissedOptRemarkEnabled(Pass); }
  bool isPassedOptRemarkEnabled(StringRef Pass) const override { return AllRemarks || DiagnosticHandler::isPassedOptRemarkEnabled(Pass); }
  bool isAnyRemarkEnabled() const override { return AllRemarks || AllAnalyses || DiagnosticHandler::isAnyRemarkEnabled(); }

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    Message Out{ink::Severity(Info.getSeverity()), {}, {}, {}, {}, 0, 0, ink::RemarkKind::Analysis};
    std::string Text;
    const DiagnosticInfoWithLocationBase *Located = nullptr;
    if (auto *Remark = dyn_cast<DiagnosticInfoOptimizationBase>(&Info)) {
      if (!Remark->isEnabled() || (Remark->isVerbose() && !Remark->getHotness()))
        return true;
      Text = Remark->getMsg();
      Out.Pass = str(Remark->getPassName());
      if (Remark->isPassed() || Remark->isMissed())
        Out.Kind = Remark->isPassed() ? ink::RemarkKind::Passed : ink::RemarkKind::Missed;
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

void ink_push_handler(LLVMContext *C, void *State, void (*Report)(void *, const Message *), bool AllRemarks, bool AllAnalyses) {
  auto Handler = std::make_unique<Forwarder>();
  Handler->State = State;
  Handler->Report = Report;
  Handler->AllRemarks = AllRemarks;
  Handler->AllAnalyses = AllAnalyses;
  Handler->Previous = C->getDiagnosticHandler();
  C->setDiagnosticHandler(std::move(Handler));
}

void ink_pop_handler(LLVMContext *C) {
  std::unique_ptr<DiagnosticHandler> Ours = C->getDiagnosticHandler();
  C->setDiagnosticHandler(std::move(static_cast<Forwarder &>(*Ours).Previous));
}

void ink_diagnose(LLVMContext *C, ink::Severity Severity, Str Text) {
  C->diagnose(versions::PlainDiagnostic(StringRef(Text), DiagnosticSeverity(Severity)));
}

bool ink_remarks_enabled(LLVMContext *C, Str Pass) {
  return C->getLLVMRemarkStreamer() || C->getDiagHandlerPtr()->isAnyRemarkEnabled(Pass);
}

void ink_remark(ink::RemarkKind Kind, const char *Pass, Str Name, Instruction *At, Str Text) {
  auto Emit = [&](auto Remark) { At->getContext().diagnose(Remark << StringRef(Text)); };
  switch (Kind) {
  case ink::RemarkKind::Passed: return Emit(OptimizationRemark(Pass, Name, At));
  case ink::RemarkKind::Missed: return Emit(OptimizationRemarkMissed(Pass, Name, At));
  case ink::RemarkKind::Analysis: return Emit(OptimizationRemarkAnalysis(Pass, Name, At));
  }
}

void ink_remark_file_close(RemarkFile *File) {
  versions::finishRemarks(File->Context);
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

void ink_write_text(Module *M, Sink To) {
  SinkStream OS(To);
  OS.SetBufferSize(1 << 16);
  M->print(OS, nullptr);
}

void ink_write_bitcode(Module *M, Sink To) {
  // The symbol table lists what inline assembly defines only if the back end is there to parse it.
  if (!M->getModuleInlineAsm().empty())
    ink_initialize_target(str(tripleOf(*M).str()));
  SinkStream OS(To);
  WriteBitcodeToFile(*M, OS);
}
}
