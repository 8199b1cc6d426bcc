// Types shared with src/ffi.rs. The shim exposes what LLVM's C API lacks and decides nothing.
#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/TargetParser/Triple.h"

namespace llvm {
class TargetMachine;
}

using namespace llvm;

// The enums of src/enums, from the build script.
namespace ink {
INKPASS_ENUMS
}

struct Str {
  const char *Data;
  size_t Size;
  operator StringRef() const { return {Data, Size}; }
};

inline Str str(StringRef Text) { return {Text.data(), Text.size()}; }

inline Triple tripleOf(const Module &M) { return Triple(M.getTargetTriple()); }

// A Rust writer.
struct Sink {
  void *State;
  void (*Write)(void *, Str);
};

class SinkStream final : public raw_ostream {
  Sink To;
  uint64_t Written = 0;
  void write_impl(const char *Data, size_t Size) override {
    To.Write(To.State, {Data, Size});
    Written += Size;
  }
  uint64_t current_pos() const override { return Written; }

public:
  explicit SinkStream(Sink To) : To(To) {}
  ~SinkStream() override { flush(); }
};

// Writes a failure to `To`. True on success.
inline bool succeeded(Error Result, Sink To) {
  if (!Result)
    return true;
  SinkStream(To) << toString(std::move(Result));
  return false;
}

extern "C" void ink_register_codegen_flags();
extern "C" void ink_initialize_target(Str TripleName);
extern "C" TargetMachine *ink_target_machine(Str TripleName, Str Cpu, Str Features, unsigned Level);
extern "C" void ink_replace_uses(Value *Old, Value *New);
extern "C" uint64_t ink_structural_hash(Module *M, Function *F);
