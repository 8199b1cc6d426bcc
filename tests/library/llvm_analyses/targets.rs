use inkpass::analysis::{CostKind, RegisterKind, ScalarEvolution, TargetCosts, Uniformity};
use inkpass::ir::{Opcode, Use};
use inkpass::{FunctionCx, Result};

use crate::support::*;

pub const NVPTX: [&str; 3] = ["nvptx64-nvidia-cuda", "ptx_kernel", "llvm.nvvm.read.ptx.sreg.tid.x"];
pub const AMDGPU: [&str; 3] = ["amdgcn-amd-amdhsa", "amdgpu_kernel", "llvm.amdgcn.workitem.id.x"];

/// Each thread goes round as often as its number says.
pub fn kernel([triple, convention, thread]: [&str; 3]) -> String {
    format!(
        r#"target triple = "{triple}"
        declare i32 @{thread}()
        define {convention} void @kernel(i32 %n, <vscale x 2 x i32> %lanes) {{
        entry:
          %thread = call i32 @{thread}()
          %twice = add i32 %n, %n
          %quotient = sdiv i32 %n, %thread
          %scalable = add <vscale x 2 x i32> %lanes, %lanes
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %thread
          br i1 %more, label %loop, label %exit
        exit:
          %after = add i32 %next, 1
          ret void
        }}"#
    )
}

fn uniform_names(f: &mut FunctionCx) -> Result<()> {
    let kernel = f.function();
    // This has LLVM cache its costs before it has a back end.
    f.analysis::<ScalarEvolution>().of(value(kernel, "i"));
    let uniformity = f.analysis::<Uniformity>();
    let values = ["n", "thread", "twice", "next", "after"].map(|name| value(kernel, name));
    let mut found = names(values.into_iter().filter(|&it| uniformity.is_uniform(it)));
    found += &format!("; {}", names(kernel.blocks().filter(|&it| uniformity.is_uniform_branch(it))));
    f.emit(format!("{found}; {}", uniformity.is_uniform_use(Use { user: value(kernel, "after"), index: 0 })));
    Ok(())
}

#[test]
fn uniformity_is_the_real_targets_with_or_without_llvms_passes() {
    let registry = registry_with("ask", uniform_names);
    for pipeline in ["ask", "function(require<uniformity>,ask)"] {
        let answer = |target| run(&registry, pipeline, &kernel(target)).1.results::<String>().next().unwrap().clone();
        assert_eq!([NVPTX, AMDGPU].map(answer), ["n twice next; entry exit; false"; 2]);
        assert_eq!(answer(["spir64", "spir_kernel", "thread"]), "; ; false");
        assert_eq!(answer(["", "", "thread"]), "; ; false");
    }
}

#[test]
fn a_gpu_has_costs_and_address_spaces() {
    for target in [NVPTX, AMDGPU] {
        inspect(&kernel(target), |m| {
            let f = function(m, "kernel");
            let costs = m.analysis_of::<TargetCosts>(f);
            assert_eq!((costs.flat_address_space(), costs.has_divergence()), (Some(0), Some(true)));
            assert_eq!(costs.register_bits(RegisterKind::Scalar), Some(32));
            assert_eq!(costs.of(instruction(f, "twice"), CostKind::Size), Some(1));
            assert_eq!(costs.of(instruction(f, "scalable"), CostKind::Throughput), None);
            assert!(costs.is_legal(m.module().int_type(64)) && !costs.is_legal(m.module().int_type(7)));
            assert_eq!(costs.is_free_address_space_cast(1, 0), m.module().triple().starts_with("amd"));
            Ok(())
        });
    }
    inspect(&kernel(["spir64", "spir_kernel", "thread"]), |m| {
        let f = function(m, "kernel");
        let costs = m.analysis_of::<TargetCosts>(f);
        assert!(!costs.is_known());
        assert_eq!((costs.has_divergence(), costs.of(instruction(f, "twice"), CostKind::Size)), (None, None));
        Ok(())
    });
}

#[test]
#[cfg(target_arch = "x86_64")]
fn costs_are_those_of_the_runs_processor() {
    let registry = registry_with("ask", |f| {
        let (kernel, costs, int) = (f.function(), f.analysis::<TargetCosts>(), f.module().int_type(32));
        let size = |name| costs.of(instruction(kernel, name), CostKind::SizeAndLatency).unwrap();
        assert!(size("twice") < size("quotient"));
        assert!(f.analysis::<Uniformity>().is_uniform(value(kernel, "thread")));
        assert!(costs.is_legal_add_immediate(1 << 30) && !costs.is_legal_add_immediate(1 << 40));
        assert_eq!(costs.register_count(RegisterKind::Scalar), Some(16));
        assert_eq!((costs.register_bits(RegisterKind::ScalableVector), costs.flat_address_space()), (None, None));
        assert_eq!([Opcode::FAdd, Opcode::Load].map(|it| costs.of_binary(it, int, CostKind::Size)), [None; 2]);
        let wide_sum = costs.of_binary(Opcode::Add, int.vector(8)?, CostKind::Throughput);
        f.emit((costs.register_bits(RegisterKind::Vector).unwrap(), wide_sum.unwrap()));
        Ok(())
    });
    let (pipeline, ir) = (registry.pipeline("ask").unwrap(), kernel(["x86_64-unknown-linux-gnu", "", "thread"]));
    for (cpu, features, wanted) in [("", "", (128, 2)), ("haswell", "", (256, 1)), ("", "+avx2", (256, 1))] {
        let options = options(|it| (it.cpu, it.features) = (cpu.to_owned(), features.to_owned()));
        let (_, outcome) = run_with(&pipeline, &ir, &options).unwrap();
        assert_eq!(outcome.results::<(u64, u64)>().next(), Some(&wanted), "{cpu} {features}");
    }
}
