//! Finds LLVM 22's headers and programs, or stops the build.

use std::path::{Path, PathBuf};
use std::process::Command;

const PREFIX_VARIABLE: &str = "LLVM_SYS_221_PREFIX";

fn ask(llvm_config: &Path, question: &str) -> Option<String> {
    let output = Command::new(llvm_config).arg(question).output().ok()?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// Looks where llvm-sys looks, and in its order, so that headers and libraries agree.
fn folders(prefix: Option<&Path>) -> Option<(String, String)> {
    let folder = prefix.map(|prefix| prefix.join("bin")).unwrap_or_default();
    ["llvm-config-22", "llvm-config22", "llvm22-config", "llvm-config-22.1", "llvm-config221", "llvm-config"]
        .into_iter()
        .map(|name| folder.join(name))
        .find(|program| ask(program, "--version").is_some_and(|version| version.starts_with("22.")))
        .and_then(|program| ask(&program, "--includedir").zip(ask(&program, "--bindir")))
        .filter(|(include, _)| Path::new(include).join("llvm/IR/Module.h").exists())
}

fn main() {
    println!("cargo::rerun-if-env-changed={PREFIX_VARIABLE}");
    let prefix = std::env::var_os(PREFIX_VARIABLE).map(PathBuf::from);
    if let Some((include, programs)) = folders(prefix.as_deref()) {
        println!("cargo::rustc-env=INKPASS_LLVM_BIN_DIR={programs}");
        return println!("cargo::rustc-env=INKPASS_LLVM_INCLUDE_DIR={include}");
    }
    let place = prefix.map_or("on PATH".to_owned(), |prefix| format!("in `{}` ({PREFIX_VARIABLE})", prefix.display()));
    println!("cargo::error=inkpass needs LLVM 22 with its headers and static libraries, and found none {place}.");
    println!("cargo::error=On Debian: apt-get install llvm-22-dev libpolly-22-dev libzstd-dev zlib1g-dev g++");
    println!("cargo::error=Elsewhere: install it, and set {PREFIX_VARIABLE} to the folder that holds bin/llvm-config.");
    println!("cargo::error=Then run `cargo clean`, as llvm-sys remembers that it found none.");
}
