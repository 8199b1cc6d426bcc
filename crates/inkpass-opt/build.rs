//! Links the binary so that it starts quickly: the loader is most of the time that a small module takes.

use std::path::{Path, PathBuf};
use std::process::Command;

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    // Position-independent, it would have LLVM's tables of pointers patched at every start.
    println!("cargo::rustc-link-arg-bins=-no-pie");
    // llvm-sys asks for these by name. In a folder that is searched first, the linker finds only their archives.
    let archives = PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_default());
    for name in ["libstdc++.a", "libz.a", "libzstd.a"] {
        let found = Command::new("cc").arg(format!("-print-file-name={name}")).output()?.stdout;
        let found = String::from_utf8_lossy(found.trim_ascii());
        if Path::new(&*found).is_absolute() {
            std::fs::copy(&*found, archives.join(name))?;
        }
    }
    println!("cargo::rustc-link-arg-bins=-L{}", archives.display());
    Ok(())
}
