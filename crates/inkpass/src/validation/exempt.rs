//! Those of LLVM's passes that mean to change what a program does.

const SANITIZERS: &str = "alloc-token asan bounds-checking cfguard dfsan hwasan kcfi msan nsan rtsan safe-stack \
    stack-protector tsan tsan-module tysan";

const PROFILERS: &str = "ctx-instr-gen ctx-instr-lower ee-instrument insert-gcov-profiling instrprof jmc-instrumenter \
    memprof memprof-module pgo-instr-gen pseudo-probe sancov-module sanmd-module";

/// Each rests on a runtime, or on a promise about the program.
const LOWERINGS: &str = "amdgpu-printf-runtime-binding dwarf-eh-prepare expand-variadics forceattrs internalize \
    lower-atomic lower-emutls lower-global-dtors lower-ifunc lower-invoke lowertypetests nvvm-reflect \
    place-safepoints rewrite-statepoints-for-gc shadow-stack-gc-lowering sjlj-eh-prepare wasm-eh-prepare";

/// Functions and variables are matched by name.
const RENAMERS: &str = "metarenamer name-anon-globals rewrite-symbols strip strip-nondebug";

pub(super) fn changes_behaviour(pass: &str) -> bool {
    let lists = [SANITIZERS, PROFILERS, LOWERINGS, RENAMERS];
    pass.starts_with("coro-") || lists.iter().flat_map(|list| list.split(' ')).any(|name| name == pass)
}
