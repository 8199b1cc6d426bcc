//! Lowers a module for a GPU, and runs the result on this CPU.

use inkpass::{Registry, Source};
use inkpass_gpu::Targets;
use inkwell::OptimizationLevel;
use inkwell::context::Context;
use inkwell::targets::{InitializationConfig, Target, TargetMachine};

pub const NVPTX: &str = "nvptx64-nvidia-cuda";
pub const AMDGPU: &str = "amdgcn-amd-amdhsa";

pub fn registry() -> Registry {
    let mut registry = Registry::new();
    inkpass_gpu::register(&mut registry, &Targets::built_in()).unwrap();
    registry
}

/// `ir` after `passes`, with all that ties it to a GPU taken out. The target's intrinsics are left
/// undeclared, under names that begin with `gpu.`, for the test to define.
pub fn lowered_for_host(triple: &str, passes: &str, ir: &str) -> String {
    let context = Context::create();
    let mut module = Source::bytes("kernel.ll", format!("target triple = \"{triple}\"\n{ir}")).load(&context).unwrap();
    registry().pipeline(passes).unwrap().run(&mut module).unwrap();
    let text = module.to_string().replace("@llvm.nvvm.", "@gpu.").replace("@llvm.amdgcn.", "@gpu.");
    let is_kept = |line: &&str| !(line.starts_with("target ") || line.starts_with("declare") && line.contains("@gpu."));
    let mut text = text.lines().filter(is_kept).collect::<Vec<_>>().join("\n");
    for gone in
        ["ptx_kernel ", "amdgpu_kernel ", ", addrspace(5)", " addrspace(5)", " addrspace(4)", " byref([3 x i32])"]
    {
        text = text.replace(gone, "");
    }
    let host = TargetMachine::get_default_triple();
    format!("target triple = \"{}\"\n{}\n", host.as_str().to_string_lossy(), text.replace(".p5.p4.", ".p0.p0."))
}

/// Runs `passes` on `ir`, and returns the first `count` words that its `void @main(ptr)` writes.
#[allow(unsafe_code)]
pub fn execute(ir: &str, passes: &str, count: usize) -> Vec<u64> {
    Target::initialize_native(&InitializationConfig::default()).unwrap();
    let context = Context::create();
    let mut module = Source::bytes("host.ll", ir).load(&context).unwrap();
    Registry::new().pipeline(passes).unwrap().run(&mut module).unwrap();
    let engine = module.create_jit_execution_engine(OptimizationLevel::None).unwrap();
    let mut words = vec![0; count];
    // SAFETY: each test's `main` has this type, and writes no more words than the test asks for.
    unsafe { engine.get_function::<unsafe extern "C" fn(*mut u64)>("main").unwrap().call(words.as_mut_ptr()) };
    words
}
