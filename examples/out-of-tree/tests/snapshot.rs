//! The whole change that a pipeline makes. `cargo insta review` accepts a new one.

use inkpass::{Registry, Result, testing};
use inkpass_gpu::Targets;

#[test]
fn a_noisy_kernel_is_quieted_and_lowered() -> Result<()> {
    let (mut registry, mut targets) = (Registry::new(), Targets::built_in());
    acme::set_up(&mut registry, &mut targets)?;
    inkpass_gpu::register(&mut registry, &targets)?;
    let ir = r#"
        target triple = "spir64-acme-unknown"
        declare i32 @printf(ptr, ...)
        declare i64 @_Z12get_local_idj(i32)
        declare void @_Z7barrierj(i32)
        define spir_kernel void @wait(ptr %format, i1 %again) {
          %id = call i64 @_Z12get_local_idj(i32 1)
          call i32 (ptr, ...) @printf(ptr %format, i64 %id)
          br label %loop
        loop:
          call i32 (ptr, ...) @printf(ptr %format, i64 0)
          call void @_Z7barrierj(i32 1)
          br i1 %again, label %loop, label %done
        done:
          ret void
        }"#;
    insta::assert_snapshot!(testing::transform(&registry, "quiet-loops,gpu-lower", ir)?.diff());
    Ok(())
}
