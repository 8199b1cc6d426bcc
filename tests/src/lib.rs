//! What the integration tests share.

use std::process::Command;

use inkpass::versions::LLVM_MAJOR;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

/// The code in the manual, which runs as doctests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../README.md")]
    struct Readme;

    #[doc = include_str!("../../docs/writing-a-pass.md")]
    struct WritingAPass;

    #[doc = include_str!("../../docs/analyses.md")]
    struct Analyses;

    #[doc = include_str!("../../docs/loop-passes.md")]
    struct LoopPasses;

    #[doc = include_str!("../../docs/utilities.md")]
    struct Utilities;

    #[doc = include_str!("../../docs/debug-information.md")]
    struct DebugInformation;

    #[doc = include_str!("../../docs/own-tool.md")]
    struct OwnTool;

    #[doc = include_str!("../../docs/many-kernels.md")]
    struct ManyKernels;

    #[doc = include_str!("../../docs/report.md")]
    struct Report;

    #[doc = include_str!("../../docs/pipelines.md")]
    struct Pipelines;

    #[doc = include_str!("../../docs/gpu.md")]
    struct Gpu;
}

/// A property-test runner that tries the same `cases` inputs on every run.
pub fn seeded(cases: u32) -> TestRunner {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

/// The standard output of a command that must succeed.
pub fn output_of(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap_or_else(|cause| panic!("cannot run {command:?}: {cause}; run scripts/setup"));
    assert!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// The name of a program of the LLVM that is linked in, such as `opt-22`.
pub fn llvm_tool(name: &str) -> String {
    format!("{name}-{LLVM_MAJOR}")
}

/// While it lives, an LLVM before 22 has snapshots of its own, for text that it spells in its own way.
pub fn snapshots_of_this_llvm() -> impl Sized {
    let mut settings = insta::Settings::clone_current();
    if LLVM_MAJOR < 22 {
        settings.set_snapshot_path(format!("snapshots/llvm{LLVM_MAJOR}"));
    }
    settings.bind_to_scope()
}

/// `ir` with the nearest that this LLVM has in the place of what it lacks.
pub fn for_this_llvm(ir: &str) -> String {
    let replacements = [
        (22, "ptrtoaddr", "ptrtoint"),
        (22, "lifetime.start.p0(ptr %", "lifetime.start.p0(i64 -1, ptr %"),
        (22, "lifetime.end.p0(ptr %", "lifetime.end.p0(i64 -1, ptr %"),
        // Its instcombine would drop `convergent` from a call that has a token.
        (21, ", %scalable)\n", ", %scalable) convergent\n"),
        (21, "atomicrmw fmaximum", "atomicrmw fmax"),
        (21, "memory(argmem: write, errnomem: read)", "memory(read, argmem: write, inaccessiblemem: none)"),
    ];
    let lacking = replacements.into_iter().filter(|&(since, ..)| LLVM_MAJOR < since);
    lacking.fold(ir.to_owned(), |ir, (_, new, old)| ir.replace(new, old))
}
