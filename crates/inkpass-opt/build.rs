//! Links the binary so that it starts quickly.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Position-independent, the loader would patch LLVM's tables of pointers at every start.
    println!("cargo::rustc-link-arg-bins=-no-pie");
}
