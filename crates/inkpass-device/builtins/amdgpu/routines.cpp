// Our routines for AMD, for waves of 32 and of 64 lanes.
#include "../common.h"

// By name, as clang's builtins for these would tie the routines to a size of wave.
u64 vote(bool holds) __asm("llvm.amdgcn.ballot.i64");
#if __clang_major__ >= 22
u32 read_lane(u32 word, u32 from) __asm("llvm.amdgcn.wave.shuffle.i32");
#else
// From gfx10 on this reaches only 32 lanes, so waves of 64 are refused there.
HELPER u32 read_lane(u32 word, u32 from) { return __builtin_amdgcn_ds_bpermute(from * 4, word); }
#endif

HELPER u32 lane() { return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)); }
HELPER u64 active_lanes() { return vote(true); }
// A wave's lanes run in step, so it needs no mask to find them.
HELPER u64 ballot(u64, bool holds) { return vote(holds); }
HELPER u32 shuffle_word(u64, u32 word, u32 from) { return read_lane(word, from); }

#include "../copies.h"
#include "../half.h"
#include "../votes.h"

extern "C" {
extern const __attribute__((address_space(4))) int __oclc_ABI_version;
u64 __ockl_fprintf_stderr_begin();
u64 __ockl_fprintf_append_string_n(u64 message, const char *text, u64 size, u32 is_last);
u64 __ockl_fprintf_append_args(u64 message, u32 count, u64, u64, u64, u64, u64, u64, u64, u32 is_last);
}

[[gnu::noinline]] static u64 append(u64 message, const char *text, bool is_last) {
  u64 size = 0;
  while (text[size++]) {
  }
  return __ockl_fprintf_append_string_n(message, text, size, is_last);
}

// glibc's `assert` calls this. The host prints the message at once; a buffer would be lost to the trap.
extern "C" [[noreturn, gnu::noinline]] void __assert_fail(const char *claim, const char *file, u32 line, const char *function) {
  // Before version 5, calls to the host take the place that a module's `printf` buffer may need.
  if (__oclc_ABI_version >= 500) {
    u64 message = append(__ockl_fprintf_stderr_begin(), "%s:%u: %s: Assertion `%s` failed.\n", false);
    message = append(message, file, false);
    message = __ockl_fprintf_append_args(message, 1, line, 0, 0, 0, 0, 0, 0, false);
    append(append(message, function, false), claim, true);
  }
  __builtin_trap();
}
