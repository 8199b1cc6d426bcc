//! The framework beside LLVM's own ways of doing the same. Each group has `ours` and `baseline`.

use std::cell::RefCell;

use divan::Bencher;
use inkpass::{FunctionCx, Registry, RunOptions, Source};
use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{CodeModel, RelocMode, Target, TargetMachine};

const FUNCTIONS: usize = 100_000;

fn main() {
    divan::main();
}

/// `count` functions of ten instructions, with a loop, for this machine.
fn module(context: &Context, count: usize) -> Module<'_> {
    let body = "br label %loop\nloop:\n %i = phi i64 [0, %0], [%next, %loop]\n %at = getelementptr i64, ptr %p, i64 %i\n \
                %old = load i64, ptr %at\n %new = mul i64 %old, %n\n store i64 %new, ptr %at\n %next = add i64 %i, 1\n \
                %again = icmp ult i64 %next, %n\n br i1 %again, label %loop, label %done\ndone:\n ret void";
    let functions: String =
        (0..count).map(|index| format!("define void @f{index}(ptr %p, i64 %n) {{\n{body}\n}}\n")).collect();
    let triple = TargetMachine::get_default_triple().as_str().to_string_lossy().into_owned();
    Source::bytes("bench.ll", format!("target triple = \"{triple}\"\n{functions}")).load(context).unwrap()
}

fn through_inkpass(pipeline: &str) -> impl Fn(&mut Module<'_>) + use<> {
    let mut registry = Registry::new();
    registry.function_pass("nothing", "Do nothing", |_| Ok(|_: &mut FunctionCx| Ok(()))).unwrap();
    let pipeline = registry.pipeline(pipeline).unwrap();
    // The baseline does not verify either.
    let mut options = RunOptions::default();
    (options.verify_input, options.verify_output) = (false, false);
    move |module| drop(pipeline.run_with(module, &options, &mut []).unwrap())
}

/// LLVM's C API, with nothing of ours in it.
fn through_llvm(pipeline: &'static str) -> impl Fn(&mut Module<'_>) {
    Target::initialize_native(&Default::default()).unwrap();
    let triple = TargetMachine::get_default_triple();
    let (target, level) = (Target::from_triple(&triple).unwrap(), inkwell::OptimizationLevel::None);
    let machine = target.create_target_machine(&triple, "", "", level, RelocMode::Default, CodeModel::Default).unwrap();
    move |module| module.run_passes(pipeline, &machine, PassBuilderOptions::create()).unwrap()
}

/// All share it. The time is mostly cache misses, and a module that is built where another was freed has more of them.
fn on_one_module(bencher: Bencher, run: impl Fn(&mut Module<'_>)) {
    thread_local! {
        static MODULE: RefCell<Module<'static>> = module(Box::leak(Box::new(Context::create())), FUNCTIONS).into();
    }
    MODULE.with_borrow_mut(|module| bencher.bench_local(|| run(module)));
}

#[divan::bench_group(sample_count = 20)]
mod empty_function_pass {
    use super::*;

    #[divan::bench]
    fn ours(bencher: Bencher) {
        on_one_module(bencher, through_inkpass("function(nothing)"));
    }

    #[divan::bench]
    fn baseline(bencher: Bencher) {
        on_one_module(bencher, through_llvm("function(no-op-function)"));
    }
}

#[divan::bench_group(sample_count = 20)]
mod idle_hooks_round_no_op_function {
    use super::*;

    #[divan::bench]
    fn ours(bencher: Bencher) {
        on_one_module(bencher, through_inkpass("function(no-op-function)"));
    }

    #[divan::bench]
    fn baseline(bencher: Bencher) {
        on_one_module(bencher, through_llvm("function(no-op-function)"));
    }
}

#[divan::bench_group(sample_count = 20)]
mod idle_hooks_round_default_o2 {
    use super::*;

    fn on_fresh_modules(bencher: Bencher, run: impl Fn(&mut Module<'_>)) {
        let context = Context::create();
        bencher.with_inputs(|| module(&context, 50)).bench_local_refs(|module| run(module));
    }

    #[divan::bench]
    fn ours(bencher: Bencher) {
        on_fresh_modules(bencher, through_inkpass("default<O2>"));
    }

    #[divan::bench]
    fn baseline(bencher: Bencher) {
        on_fresh_modules(bencher, through_llvm("default<O2>"));
    }
}

#[divan::bench_group(sample_count = 20)]
mod walk_over_every_instruction {
    use inkpass::ir::{self, Opcode};
    use inkwell::llvm_sys::LLVMOpcode;
    use inkwell::llvm_sys::core::*;

    use super::*;

    #[divan::bench]
    fn ours(bencher: Bencher) {
        on_one_module(bencher, |module| {
            let count_loads = |module: ir::Module| {
                module
                    .functions()
                    .flat_map(|function| function.instructions())
                    .filter(|it| it.opcode() == Opcode::Load)
                    .count()
            };
            assert_eq!(ir::Module::view(module, count_loads), FUNCTIONS);
        });
    }

    #[divan::bench]
    #[allow(unsafe_code)]
    fn baseline(bencher: Bencher) {
        fn list<T>(first: *mut T, next: unsafe extern "C" fn(*mut T) -> *mut T) -> impl Iterator<Item = *mut T> {
            let present = |item: *mut T| Some(item).filter(|item| !item.is_null());
            // SAFETY: each item is a live member of the list that `next` walks.
            std::iter::successors(present(first), move |&item| present(unsafe { next(item) }))
        }
        // SAFETY: the module is live and nothing changes it.
        on_one_module(bencher, |module| unsafe {
            let loads = list(LLVMGetFirstFunction(module.as_mut_ptr()), LLVMGetNextFunction)
                .flat_map(|function| list(LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock))
                .flat_map(|block| list(LLVMGetFirstInstruction(block), LLVMGetNextInstruction))
                .filter(|&instruction| LLVMGetInstructionOpcode(instruction) == LLVMOpcode::LLVMLoad);
            assert_eq!(loads.count(), FUNCTIONS);
        });
    }
}
