//! Links the binary so that it starts quickly: the loader is most of the time that a small module takes.

use std::path::{Path, PathBuf};
use std::process::Command;

const OTHER_BACK_ENDS: &str = "AArch64 ARM AVR BPF Hexagon Lanai LoongArch M68k MSP430 Mips PPC PowerPC RISCV SPIRV Sparc SystemZ WebAssembly XCore Xtensa";

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    // Position-independent, it would have LLVM's tables of pointers patched at every start.
    println!("cargo::rustc-link-arg-bins=-no-pie");
    // Puts LLVM's hundreds of static constructors on the same few pages.
    println!("cargo::rustc-link-arg-bins=-Wl,-z,keep-text-section-prefix");
    // For `-load-pass-plugin`: a plugin calls the LLVM of the program that loads it.
    for symbols in ["_Z*4llvm*", "LLVM[A-Z]*"] {
        println!("cargo::rustc-link-arg-bins=-Wl,--export-dynamic-symbol={symbols}");
    }
    // What is exported cannot be dropped, and these back ends would add two thirds to the size.
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_default());
    let patterns: String = OTHER_BACK_ENDS.split(' ').map(|name| format!("*{name}*; ")).collect();
    std::fs::write(folder.join("hidden"), format!("{{ local: {patterns}}};"))?;
    println!("cargo::rustc-link-arg-bins=-Wl,--version-script={}", folder.join("hidden").display());
    // llvm-sys asks for the C++ runtime by name. In a folder that is searched first, only its archive is found.
    let found = Command::new("cc").arg("-print-file-name=libstdc++.a").output()?.stdout;
    let found = String::from_utf8_lossy(found.trim_ascii());
    // An LLVM that brings a runtime of its own, as conda's does, may need a later one than the system's.
    if Path::new(inkpass_find_llvm::LIB_DIR).join("libstdc++.so").exists() {
        println!("cargo::rustc-link-arg-bins=-Wl,-rpath,{}", inkpass_find_llvm::LIB_DIR);
    } else if Path::new(&*found).is_absolute() {
        std::fs::copy(&*found, folder.join("libstdc++.a"))?;
        println!("cargo::rustc-link-arg-bins=-L{}", folder.display());
    }
    Ok(())
}
