// Our routines for NVIDIA.
#include "../common.h"

// By name, as clang's builtins for these would tie the routines to a version of PTX.
u32 lane() __asm("llvm.nvvm.read.ptx.sreg.laneid");
u32 active_word() __asm("llvm.nvvm.activemask");
u32 vote(u32 mask, bool holds) __asm("llvm.nvvm.vote.ballot.sync");
u32 read_lane(u32 mask, u32 word, u32 from, u32 last_lane) __asm("llvm.nvvm.shfl.sync.idx.i32");

HELPER u64 active_lanes() { return active_word(); }
HELPER u64 ballot(u64 mask, bool holds) { return vote(mask, holds); }
HELPER u32 shuffle_word(u64 mask, u32 word, u32 from) { return read_lane(mask, word, from, 31); }

#include "../copies.h"
#include "../half.h"
#include "../votes.h"

extern "C" void __assertfail(const char *claim, const char *file, u32 line, const char *function, u64 character_size);

// glibc's `assert` calls this.
extern "C" [[noreturn]] void __assert_fail(const char *claim, const char *file, u32 line, const char *function) {
  __assertfail(claim, file, line, function, 1);
  __builtin_trap();
}
