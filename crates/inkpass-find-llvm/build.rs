//! Finds the headers and programs of the LLVM that the features name, or stops the build.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

const VERSIONS: [u32; 4] = [19, 20, 21, 22];
const DEFAULT: u32 = 22;

fn ask(llvm_config: &Path, question: &str) -> Option<String> {
    let output = Command::new(llvm_config).arg(question).output().ok()?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// Looks where llvm-sys looks, and in its order, so that headers and libraries agree.
fn find(major: u32, prefix: Option<&Path>) -> Option<PathBuf> {
    let folder = prefix.map(|prefix| prefix.join("bin")).unwrap_or_default();
    let has_headers = |include: String| Path::new(&include).join("llvm/IR/Module.h").exists();
    ["llvm-config-#", "llvm-config#", "llvm#-config", "llvm-config-#.1", "llvm-config#1", "llvm-config"]
        .into_iter()
        .map(|name| folder.join(name.replace('#', &major.to_string())))
        .find(|program| ask(program, "--version").is_some_and(|version| version.starts_with(&format!("{major}."))))
        .filter(|program| ask(program, "--includedir").is_some_and(has_headers))
}

fn use_instead(major: u32) -> String {
    match major {
        DEFAULT => format!("name no `llvm…` feature of inkpass's crates, and `llvm{major}-1` of inkwell"),
        _ => format!("give each of inkpass's crates `default-features = false, features = [\"llvm{major}-1\"]`"),
    }
}

fn explain_absence(major: u32, variable: &str, prefix: Option<&Path>) {
    let place = prefix.map_or("on PATH".to_owned(), |prefix| format!("in `{}` ({variable})", prefix.display()));
    println!("cargo::error=inkpass needs LLVM {major} with its headers and static libraries, and found none {place}.");
    for other in VERSIONS.into_iter().filter(|&other| find(other, prefix).is_some()) {
        println!("cargo::error=LLVM {other} is there. To use it, {}.", use_instead(other));
    }
    println!(
        "cargo::error=On Debian: apt-get install llvm-{major}-dev libpolly-{major}-dev libzstd-dev zlib1g-dev g++"
    );
    println!("cargo::error=Elsewhere: install it, and set {variable} to the folder that holds bin/llvm-config.");
    println!("cargo::error=Then run `cargo clean`, as llvm-sys remembers that it found none.");
}

fn main() {
    let is_named = |major: &u32| env::var_os(format!("CARGO_FEATURE_LLVM{major}_1")).is_some();
    let major = match Vec::from_iter(VERSIONS.into_iter().filter(is_named))[..] {
        [] => DEFAULT,
        [only] => only,
        [older, .., newer] => {
            println!(
                "cargo::error=inkpass's features `llvm{older}-1` and `llvm{newer}-1` are both on, and it takes one."
            );
            return println!("cargo::error=For LLVM {older}, {}, or pass `--no-default-features`.", use_instead(older));
        }
    };
    let variable = format!("LLVM_SYS_{major}1_PREFIX");
    println!("cargo::rerun-if-env-changed={variable}");
    let prefix = env::var_os(&variable).map(PathBuf::from);
    let Some(llvm_config) = find(major, prefix.as_deref()) else {
        return explain_absence(major, &variable, prefix.as_deref());
    };
    println!("cargo::rustc-env=INKPASS_LLVM_MAJOR={major}");
    for (name, question) in
        [("INCLUDE_DIR", "--includedir"), ("BIN_DIR", "--bindir"), ("LIB_DIR", "--libdir"), ("CXXFLAGS", "--cxxflags")]
    {
        println!("cargo::rustc-env=INKPASS_LLVM_{name}={}", ask(&llvm_config, question).unwrap_or_default());
    }
}
