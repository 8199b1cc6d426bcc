//! Each pass on small inputs, through the test kit.

mod bounds_check;
mod count_edges;
mod flatten;
mod hoist_loads;
mod inline_small;
mod outline_loops;
mod peephole;
mod rebuild;
mod strength_reduce;
mod switch_to_branches;

use inkpass::Registry;
use inkpass::testing::Transformed;

#[track_caller]
fn transform(pipeline: &str, ir: &str) -> Transformed {
    let mut registry = Registry::new();
    example_passes::register(&mut registry).unwrap();
    inkpass::testing::transform(&registry, pipeline, ir).unwrap()
}

fn clang() -> std::process::Command {
    std::process::Command::new(format!("clang-{}", inkpass::versions::LLVM_MAJOR))
}
