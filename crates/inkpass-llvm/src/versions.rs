//! What differs between the versions of LLVM that inkpass builds on. `shim/versions.h` is the other side.

use inkwell::llvm_sys::LLVMAtomicRMWBinOp as RawUpdate;

use crate::ffi::Str;
use crate::ir::{AtomicOperation, Function, Opcode};

unsafe extern "C" {
    safe fn ink_annotation(function: Function<'_>, list: Str<'_>, key: Str<'_>, number: &mut u64) -> bool;
}

/// The version of LLVM that this was built for, such as 22.
pub const LLVM_MAJOR: u32 = if cfg!(feature = "llvm19-1") {
    19
} else if cfg!(feature = "llvm20-1") {
    20
} else if cfg!(feature = "llvm21-1") {
    21
} else {
    22
};

/// The opcode of `ptrtoaddr`, which came with LLVM 22.
#[cfg(not(any(feature = "llvm19-1", feature = "llvm20-1", feature = "llvm21-1")))]
pub const PTR_TO_ADDR: Option<Opcode> = Some(Opcode::PtrToAddr);
/// The opcode of `ptrtoaddr`, which came with LLVM 22.
#[cfg(any(feature = "llvm19-1", feature = "llvm20-1", feature = "llvm21-1"))]
pub const PTR_TO_ADDR: Option<Opcode> = None;

/// Whether the default pipelines have [`VectorizerEnd`](crate::bridge::ExtensionPoint::VectorizerEnd).
pub const HAS_VECTORIZER_END: bool = LLVM_MAJOR >= 21;

/// The attribute that limits how a callee keeps a pointer. With no number, or with 0, it keeps nothing of it.
pub const CAPTURE_ATTRIBUTE: &str = if LLVM_MAJOR >= 21 { "captures" } else { "nocapture" };

/// NVPTX's intrinsic at which a whole work-group waits. It takes the number of the barrier.
pub const NVVM_BARRIER: &str =
    if LLVM_MAJOR >= 21 { "llvm.nvvm.barrier.cta.sync.aligned.all" } else { "llvm.nvvm.bar.sync" };

/// Whether an image for NVIDIA can be made. An earlier LLVM cannot read libclc 22, and drops the scopes of `cmpxchg`.
pub const MAKES_NVIDIA_IMAGES: bool = LLVM_MAJOR >= 22;

/// Whether AMD's processors from gfx10 on can have waves of 64 lanes in an image. That needs `llvm.amdgcn.wave.shuffle`.
pub const SHUFFLES_WIDE_WAVES: bool = LLVM_MAJOR >= 22;

/// The version of AMD's code object, times 100, for a module that does not say.
pub const DEFAULT_CODE_OBJECT: u64 = if LLVM_MAJOR >= 21 { 600 } else { 500 };

/// Whether NVPTX's back end takes `function` for a kernel whatever its calling convention, as it did until LLVM 21.
pub fn is_annotated_kernel(function: Function<'_>) -> bool {
    LLVM_MAJOR < 21 && nvvm_annotation(function, "kernel") == Some(1)
}

/// The sizes that NVPTX's back end finds for `kernel` under `key`, which is `reqntid` or `maxntid`.
pub fn nvvm_sizes(kernel: Function<'_>, key: &str) -> Option<Vec<u64>> {
    if LLVM_MAJOR >= 21 {
        return kernel
            .attributes()
            .string(&format!("nvvm.{key}"))?
            .split(',')
            .map(|it| it.trim().parse().ok())
            .collect();
    }
    let sizes = ["x", "y", "z"].map(|axis| nvvm_annotation(kernel, &format!("{key}{axis}")));
    sizes.iter().any(Option::is_some).then(|| sizes.map(|size| size.unwrap_or(1)).to_vec())
}

fn nvvm_annotation(function: Function<'_>, key: &str) -> Option<u64> {
    let mut number = 0;
    ink_annotation(function, Str::new("nvvm.annotations"), Str::new(key), &mut number).then_some(number)
}

/// The pipelines that LLVM knows and does not list, as `opt -print-passes` would list them.
pub(crate) const UNLISTED_PASSES: &str = if LLVM_MAJOR >= 21 {
    ""
} else {
    "Default pipelines, which are module passes with params:
  default<O0;O1;O2;O3;Os;Oz>
  thinlto-pre-link<O0;O1;O2;O3;Os;Oz>
  thinlto<O0;O1;O2;O3;Os;Oz>
  lto-pre-link<O0;O1;O2;O3;Os;Oz>
  lto<O0;O1;O2;O3;Os;Oz>
"
};

/// LLVM 22's parser refuses a pass that needs a target machine and has none. In an earlier one the pass crashes.
pub(crate) fn check_needs_no_machine(pipeline: &str) -> Result<(), String> {
    const PASSES: &str = "atomic-expand codegenprepare complex-deinterleaving dwarf-eh-prepare expand-fp \
        expand-large-div-rem expand-large-fp-convert expand-memcmp indirectbr-expand interleaved-access \
        interleaved-load-combine safe-stack select-optimize stack-protector typepromotion";
    for name in pipeline.split(['(', ')', ',', '<']).filter(|_| LLVM_MAJOR < 22) {
        if PASSES.split(' ').any(|needy| needy == name) {
            return Err(format!("pass '{name}' requires TargetMachine"));
        }
    }
    Ok(())
}

/// Whether the expander can divide by the constant 0, which it otherwise folds to poison.
pub(crate) const EXPANDS_DIVISION_BY_ZERO: bool = LLVM_MAJOR >= 20;

/// Whether LLVM knows the users of a constant such as `0`, which may be in any module of the context.
pub(crate) const LISTS_USES_OF_DATA: bool = LLVM_MAJOR < 21;

/// What `atomicrmw` has learnt since LLVM 19.
pub(crate) const LATER_UPDATES: &[(RawUpdate, AtomicOperation)] = &[
    #[cfg(not(feature = "llvm19-1"))]
    (RawUpdate::LLVMAtomicRMWBinOpUSubCond, AtomicOperation::SubIfFits),
    #[cfg(not(feature = "llvm19-1"))]
    (RawUpdate::LLVMAtomicRMWBinOpUSubSat, AtomicOperation::SubSaturating),
    #[cfg(not(any(feature = "llvm19-1", feature = "llvm20-1")))]
    (RawUpdate::LLVMAtomicRMWBinOpFMinimum, AtomicOperation::FMinimum),
    #[cfg(not(any(feature = "llvm19-1", feature = "llvm20-1")))]
    (RawUpdate::LLVMAtomicRMWBinOpFMaximum, AtomicOperation::FMaximum),
];

/// Where `memory(…)` has its two bits for each place. Until LLVM 21, `errno` was other memory.
pub(crate) mod memory_place {
    use super::LLVM_MAJOR;

    pub(crate) const ARGUMENTS: u32 = 0;
    pub(crate) const INACCESSIBLE: u32 = 1;
    pub(crate) const ERRNO: u32 = 2;
    pub(crate) const OTHER: u32 = if LLVM_MAJOR >= 21 { 3 } else { 2 };
    pub(crate) const COUNT: u32 = if LLVM_MAJOR >= 22 { 6 } else { OTHER + 1 };
}

/// The version of `PassPluginLibraryInfo`. The second has one more pointer.
pub(crate) const PLUGIN_API: u32 = if LLVM_MAJOR >= 22 { 2 } else { 1 };
