// Integers of any width, for src/analysis/subject.rs.
#pragma once

#include "shim.h"

#include "llvm/ADT/APInt.h"

// Writes the words of two integers of one width, lowest first.
inline void writePair(Sink To, const APInt &First, const APInt &Second) {
  for (const APInt *Each : {&First, &Second})
    To.Write(To.State, {reinterpret_cast<const char *>(Each->getRawData()), Each->getNumWords() * sizeof(uint64_t)});
}
