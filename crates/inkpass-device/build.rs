//! Compiles the routines in `builtins/` to bitcode, with the clang of the LLVM that is linked in.

use std::path::{Path, PathBuf};
use std::process::Command;

const NVPTX: &[&str] = &["--target=nvptx64-nvidia-cuda"];
const AMDGPU: &[&str] = &["--target=amdgcn-amd-amdhsa", "-Xclang", "-mcode-object-version=none"];
const CPP: &[&str] = &["-std=c++20", "-fno-exceptions", "-fwrapv", "-ffreestanding", "-fconvergent-functions"];
const OPENCL: &[&str] = &["-cl-std=CL2.0"];

/// Each output, with its target, its language and its source.
const LIBRARIES: [(&str, &[&str], &[&str], &str); 4] = [
    ("nvptx.bc", NVPTX, CPP, "builtins/nvptx/routines.cpp"),
    ("nvptx-images.bc", NVPTX, OPENCL, "builtins/nvptx/images.cl"),
    ("nvptx-math.bc", NVPTX, OPENCL, "builtins/nvptx/math.cl"),
    ("amdgpu.bc", AMDGPU, CPP, "builtins/amdgpu/routines.cpp"),
];

fn main() {
    println!("cargo::rerun-if-changed=builtins");
    let clang = Path::new(inkpass_find_llvm::BIN_DIR).join("clang");
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_default());
    for (output, target, language, source) in LIBRARIES {
        let mut command = Command::new(&clang);
        command.args(target).args(language).args(["-O2", "-Wall", "-Werror", "-nogpulib", "-emit-llvm", "-c", source]);
        match command.arg("-o").arg(folder.join(output)).output() {
            Ok(ended) if ended.status.success() => {}
            Ok(ended) => {
                for line in String::from_utf8_lossy(&ended.stderr).lines() {
                    println!("cargo::error={line}");
                }
                return println!("cargo::error=`{}` could not compile `{source}`.", clang.display());
            }
            Err(cause) => {
                println!("cargo::error=inkpass-device needs `{}`: {cause}.", clang.display());
                return println!("cargo::error=On Debian: apt-get install clang-{}", inkpass_find_llvm::MAJOR);
            }
        }
    }
}
