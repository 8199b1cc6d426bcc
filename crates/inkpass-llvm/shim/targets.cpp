// Back ends, target machines and what belongs to the whole process: LLVM's options and fatal errors.
#include "tool_flags.h"
#include "tuning.h"
#include "versions.h"

#include "llvm-c/Disassembler.h"
#include "llvm-c/ErrorHandling.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

#include <mutex>

#define INITIALIZE(NAME)                                                                                               \
  LLVMInitialize##NAME##TargetInfo();                                                                                  \
  LLVMInitialize##NAME##Target();                                                                                      \
  LLVMInitialize##NAME##TargetMC();                                                                                    \
  LLVMInitialize##NAME##AsmPrinter();

// LLVM's registry of targets is not thread-safe.
static std::mutex RegistryLock;

static const Target *findTarget(const Triple &T) {
  ink_initialize_target(str(T.str()));
  std::lock_guard<std::mutex> Hold(RegistryLock);
  std::string Unused;
  return TargetRegistry::lookupTarget(versions::spelled(T), Unused);
}

extern "C" {

// Registering a back end takes time, so each waits until a module asks for it.
void ink_initialize_target(Str TripleName) {
  Triple T{StringRef(TripleName)};
  std::lock_guard<std::mutex> Hold(RegistryLock);
  std::string Unused;
  if (TargetRegistry::lookupTarget(versions::spelled(T), Unused))
    return;
  if (T.isNVPTX()) {
    INITIALIZE(NVPTX)
  } else if (T.isAMDGPU()) {
    INITIALIZE(AMDGPU)
    LLVMInitializeAMDGPUAsmParser();
  } else {
#ifdef INKPASS_ALL_TARGETS
    InitializeAllTargets();
    InitializeAllTargetMCs();
    InitializeAllAsmPrinters();
    InitializeAllAsmParsers();
#else
    InitializeNativeTarget();
    InitializeNativeTargetAsmPrinter();
    InitializeNativeTargetAsmParser();
#endif
  }
}

void ink_register_codegen_flags() { static codegen::RegisterCodeGenFlags Flags; }

// Empty if LLVM does not know the architecture.
Str ink_architecture(Str TripleName) {
  Triple::ArchType Arch = Triple(StringRef(TripleName)).getArch();
  return str(Arch == Triple::UnknownArch ? "" : Triple::getArchTypeName(Arch));
}

void ink_host_triple(Sink To) { SinkStream(To) << sys::getProcessTriple(); }
bool ink_has_target(Str TripleName) { return findTarget(Triple(StringRef(TripleName))); }

// One name a line.
void ink_list_cpus(Str TripleName, Sink To) {
  Triple T{StringRef(TripleName)};
  SinkStream OS(To);
  if (const Target *Found = findTarget(T)) {
    std::unique_ptr<MCSubtargetInfo> Info(Found->createMCSubtargetInfo(versions::spelledForMC(T), "", ""));
    for (const SubtargetSubTypeKV &Cpu : Info->getAllProcessorDescriptions())
      OS << Cpu.Key << '\n';
  }
}

TargetMachine *ink_target_machine(Str TripleName, Str Cpu, Str Features, unsigned Level) {
  Triple T{StringRef(TripleName)};
  const Target *Found = findTarget(T);
  if (!Found)
    return nullptr;
  ink_register_codegen_flags();
  TargetOptions Options = codegen::InitTargetOptionsFromCodeGenFlags(T);
  applyToolFlags(Options.MCOptions);
  Options.MCOptions.MCUseDwarfDirectory = MCTargetOptions::DefaultDwarfDirectory;
  return Found->createTargetMachine(versions::spelled(T), Cpu, Features, Options, codegen::getExplicitRelocModel(), codegen::getExplicitCodeModel(), CodeGenOptLevel(Level));
}

// As llc does it. False if the back end cannot write that type of file.
bool ink_emit(TargetMachine *TM, Module *M, bool Object, const Tuning *Tuned, Sink To) {
  M->setDataLayout(TM->createDataLayout());
  if (std::optional<CodeModel::Model> Own = M->getCodeModel(); Own && !codegen::getExplicitCodeModel())
    TM->setCodeModel(*Own);
  if (std::optional<uint64_t> Threshold = codegen::getExplicitLargeDataThreshold())
    TM->setLargeDataThreshold(*Threshold);
  SmallVector<char, 0> Bytes;
  raw_svector_ostream OS(Bytes);
  legacy::PassManager Passes;
  Passes.add(new TargetLibraryInfoWrapperPass(Tuned->library(tripleOf(*M), TM)));
  versions::addRuntimeLibrary(Passes, *M, TM->Options);
  if (TM->addPassesToEmitFile(Passes, OS, nullptr, Object ? CodeGenFileType::ObjectFile : CodeGenFileType::AssemblyFile))
    return false;
  Passes.run(*M);
  To.Write(To.State, {Bytes.data(), Bytes.size()});
  return true;
}

// A line for each instruction: its offset and its text. False if this build has no disassembler for the target.
bool ink_disassemble(TargetMachine *TM, Str Code, Sink To) {
  const Triple &T = TM->getTargetTriple();
  if (T.isAMDGPU()) {
    std::lock_guard<std::mutex> Hold(RegistryLock);
    LLVMInitializeAMDGPUDisassembler();
  }
  LLVMDisasmContextRef Reader = LLVMCreateDisasmCPUFeatures(T.str().c_str(), TM->getTargetCPU().str().c_str(), TM->getTargetFeatureString().str().c_str(),
                                                            nullptr, 0, nullptr, nullptr);
  if (!Reader)
    return false;
  SinkStream OS(To);
  for (size_t Offset = 0; Offset < Code.Size;) {
    char Text[256];
    auto *Bytes = reinterpret_cast<uint8_t *>(const_cast<char *>(Code.Data));
    size_t Size = LLVMDisasmInstruction(Reader, Bytes + Offset, Code.Size - Offset, Offset, Text, sizeof Text);
    OS << format_hex_no_prefix(Offset, 5) << "  " << (Size ? StringRef(Text).ltrim() : "?") << '\n';
    Offset += Size ? Size : TM->getMCAsmInfo()->getMinInstAlignment();
  }
  LLVMDisasmDispose(Reader);
  return true;
}

void ink_set_function_attributes(Module *M, Str Cpu, Str Features) {
  ink_register_codegen_flags();
  codegen::setFunctionAttributes(Cpu, Features, *M);
}

void ink_on_fatal_errors(void (*Report)(const char *), void (*OutOfMemory)()) {
  LLVMInstallFatalErrorHandler(Report);
  std::set_new_handler(OutOfMemory);
  install_bad_alloc_error_handler([](void *, const char *, bool) { std::get_new_handler()(); });
}

// What LLVM says that this thread is doing, such as the back end's pass and function.
void ink_print_activity(Sink To) {
  SinkStream OS(To);
  if (auto *Innermost = static_cast<const PrettyStackTraceEntry *>(SavePrettyStackState()))
    Innermost->print(OS);
}

bool ink_has_option(Str Name, bool &NeedsValue) {
  ink_register_codegen_flags();
  registerToolFlags();
  cl::Option *Found = cl::getRegisteredOptions().lookup(Name);
  NeedsValue = Found && Found->getValueExpectedFlag() == cl::ValueRequired;
  return Found;
}

bool ink_parse_options(int Count, const char *const *Arguments, Sink Errors) {
  ink_register_codegen_flags();
  registerToolFlags();
  SinkStream OS(Errors);
  return cl::ParseCommandLineOptions(Count, Arguments, "", &OS);
}
}
