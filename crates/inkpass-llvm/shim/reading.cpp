// Reading modules with their debug information as it is written.
//
// `parseIR` ends with `UpgradeDebugInfo`, which verifies the module, aborts if it is invalid, and strips debug
// information that is broken or outdated. The only switch for that is an option of the whole process.
#include "tool_flags.h"
#include "versions.h"

#include "llvm/AsmParser/LLParser.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/AutoUpgrade.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

namespace {
// Takes out of a module, for a while, all that can lead to debug information.
class SetAside {
  Module &Home;
  Module Shelf;
  SmallVector<NamedMDNode *, 8> Lists;
  SmallVector<TrackingMDNodeRef, 8> Flags;

  // Puts the functions and variables of `From` before those of `To`.
  static void moveGlobals(Module &From, Module &To) {
    To.getFunctionList().splice(To.begin(), From.getFunctionList());
    auto First = To.global_begin();
    for (GlobalVariable &Variable : make_early_inc_range(From.globals())) {
      From.removeGlobalVariable(&Variable);
      To.insertGlobalVariable(First, &Variable);
    }
  }

public:
  explicit SetAside(Module &M) : Home(M), Shelf("", M.getContext()) {
    moveGlobals(Home, Shelf);
    // The module keeps a pointer of its own to this list.
    if (NamedMDNode *List = Home.getModuleFlagsMetadata()) {
      for (MDNode *Flag : List->operands())
        Flags.emplace_back(Flag);
      List->clearOperands();
    }
    for (NamedMDNode &List : make_early_inc_range(Home.named_metadata())) {
      Lists.push_back(&List);
      Home.removeNamedMDNode(&List);
    }
  }

  ~SetAside() {
    moveGlobals(Shelf, Home);
    for (NamedMDNode *List : Lists)
      Home.insertNamedMDNode(List);
    for (MDNode *Flag : Flags)
      Home.getModuleFlagsMetadata()->addOperand(Flag);
  }
};

Error materialize(Module &M) {
  if (Error Failure = M.materializeMetadata())
    return Failure;
  for (Function &F : M)
    if (Error Failure = F.materialize())
      return Failure;
  // The reader's other last steps, which will find the module empty.
  UpgradeModuleFlags(M);
  versions::upgradeAnnotations(M);
  UpgradeARCRuntime(M);
  versions::upgradeModuleAttributes(M);
  SetAside Hidden(M);
  return M.materializeAll();
}

std::unique_ptr<Module> readBitcode(MemoryBufferRef Source, LLVMContext &C, DataLayoutCallbackTy Layout, SMDiagnostic &Problem) {
  Expected<std::unique_ptr<Module>> M = getLazyBitcodeModule(Source, C, false, false, ParserCallbacks(Layout));
  if (Error Failure = M ? materialize(**M) : M.takeError()) {
    Problem = SMDiagnostic(Source.getBufferIdentifier(), SourceMgr::DK_Error, toString(std::move(Failure)));
    return nullptr;
  }
  return std::move(*M);
}

std::unique_ptr<Module> readText(MemoryBufferRef Source, LLVMContext &C, DataLayoutCallbackTy Layout, SMDiagnostic &Problem) {
  SourceMgr Sources;
  Sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(Source), SMLoc());
  auto M = std::make_unique<Module>(Source.getBufferIdentifier(), C);
  if (LLParser(Source.getBuffer(), Sources, Problem, M.get(), nullptr, C).Run(/*UpgradeDebugInfo=*/false, Layout))
    return nullptr;
  return M;
}
} // namespace

extern "C" {

ink::Format ink_identify(Str Bytes) {
  switch (identify_magic(StringRef(Bytes))) {
  case file_magic::bitcode:
    return ink::Format::Bitcode;
  case file_magic::spirv_object:
    return ink::Format::SpirV;
  case file_magic::cuda_fatbinary:
  case file_magic::offload_binary:
  case file_magic::offload_bundle:
  case file_magic::offload_bundle_compressed:
  case file_magic::macho_universal_binary:
    return ink::Format::FatBinary;
  case file_magic::archive:
    return ink::Format::Archive;
  case file_magic::unknown:
    return ink::Format::Unknown;
  default:
    return ink::Format::MachineCode;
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
  applyToolFlags(*C);
  auto ChooseLayout = [&](StringRef Stated, StringRef StatedLayout) -> std::optional<std::string> {
    if (Layout.Size)
      return StringRef(Layout).str();
    Triple T(TripleName.Size ? Triple::normalize(TripleName) : Stated.str());
    if (!StatedLayout.empty() || T.getArch() == Triple::UnknownArch)
      return std::nullopt;
    return versions::dataLayoutOf(T);
  };
  SMDiagnostic Problem;
  auto Read = ink_identify(Bytes) == ink::Format::Bitcode ? readBitcode : readText;
  std::unique_ptr<Module> M = Read({Bytes, Name}, *C, ChooseLayout, Problem);
  if (!M) {
    SinkStream(Failure->Text) << Problem.getMessage();
    SinkStream(Failure->SourceLine) << Problem.getLineContents();
    Failure->Line = Problem.getLineNo();
    Failure->Column = Problem.getColumnNo();
    return nullptr;
  }
  versions::dropDebugIntrinsics(*M);
  if (TripleName.Size)
    M->setTargetTriple(versions::spelled(Triple(Triple::normalize(TripleName))));
  return M.release();
}
}
