// The tarball's `ld.lld`: LLVM's linker for ELF alone, in one file that needs no LLVM.
#include "lld/Common/Driver.h"
#include "llvm/Support/raw_ostream.h"

LLD_HAS_DRIVER(elf)

// It links only objects. These take the place of the back ends, which it would carry for link-time optimization.
#define LLVM_TARGET(NAME)                                                                                              \
  extern "C" void LLVMInitialize##NAME##TargetInfo() {}                                                                \
  extern "C" void LLVMInitialize##NAME##Target() {}                                                                    \
  extern "C" void LLVMInitialize##NAME##TargetMC() {}                                                                  \
  extern "C" void LLVMInitialize##NAME##AsmPrinter() {}                                                                \
  extern "C" void LLVMInitialize##NAME##AsmParser() {}
#include "llvm/Config/Targets.def"

int main(int Count, const char **Arguments) {
  return lld::lldMain({Arguments, size_t(Count)}, llvm::outs(), llvm::errs(), {{lld::Gnu, &lld::elf::link}}).retCode;
}
