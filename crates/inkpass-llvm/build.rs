//! Compiles the C++ shim against the headers of the LLVM that llvm-sys links.

use std::path::PathBuf;
use std::process::{Command, ExitCode};

const PREFIX_VARIABLE: &str = "LLVM_SYS_221_PREFIX";
const SOURCES: [&str; 7] = ["analyses", "cloning", "editing", "modules", "passes", "targets", "views"];

fn ask(llvm_config: &PathBuf, question: &str) -> Option<String> {
    let output = Command::new(llvm_config).arg(question).output().ok()?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// Looks where llvm-sys looks, so that headers and libraries agree.
fn llvm_include_dir() -> Option<String> {
    let folder = std::env::var_os(PREFIX_VARIABLE).map(|prefix| PathBuf::from(prefix).join("bin"));
    ["llvm-config", "llvm-config-22", "llvm22-config"]
        .into_iter()
        .map(|name| folder.clone().unwrap_or_default().join(name))
        .filter(|program| ask(program, "--version").is_some_and(|version| version.starts_with("22.")))
        .filter_map(|program| ask(&program, "--includedir"))
        .find(|include| PathBuf::from(include).join("llvm/IR/Module.h").exists())
}

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=shim");
    println!("cargo::rerun-if-env-changed={PREFIX_VARIABLE}");
    let Some(include) = llvm_include_dir() else {
        eprintln!(
            "inkpass needs LLVM 22 with its headers and static libraries, and found none.\n\
             On Debian: apt-get install llvm-22-dev libpolly-22-dev libzstd-dev zlib1g-dev g++\n\
             Elsewhere: install LLVM 22, and set {PREFIX_VARIABLE} to the folder that holds bin/llvm-config."
        );
        return ExitCode::FAILURE;
    };
    let mut build = cc::Build::new();
    build
        .cpp(true)
        .std("c++17")
        .flag("-isystem")
        .flag(&include)
        .flags(["-fno-exceptions", "-fno-rtti", "-fvisibility-inlines-hidden"])
        .define("NDEBUG", None)
        // The linker may pick our copy of an inline function for LLVM's own use, so it is always optimized.
        .opt_level(2)
        .debug(false)
        .files(SOURCES.map(|name| format!("shim/{name}.cpp")));
    if std::env::var_os("CARGO_FEATURE_ALL_TARGETS").is_some() {
        build.define("INKPASS_ALL_TARGETS", None);
    }
    build.compile("inkpass_shim");
    ExitCode::SUCCESS
}
