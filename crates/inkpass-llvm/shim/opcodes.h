// The C API numbers opcodes in its own way, and keeps the translation to itself.
#pragma once

#include "llvm-c/Core.h"
#include "llvm/IR/Instruction.h"

// `Op` is a binary operation or a cast. For any other it is 0.
inline unsigned opcodeOf(LLVMOpcode Op) {
  switch (int(Op)) {
#define HANDLE_BINARY_INST(N, NAME, CLASS) case LLVM##NAME: return llvm::Instruction::NAME;
#define HANDLE_CAST_INST(N, NAME, CLASS) case LLVM##NAME: return llvm::Instruction::NAME;
#include "llvm/IR/Instruction.def"
  }
  return 0;
}
