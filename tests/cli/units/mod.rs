//! `--gpu` in units: joining, the cache, launchers and the pool of workers.

mod cache;
mod joining;
mod keys;
mod launcher;
mod report;
mod workers;

use std::os::unix::fs::PermissionsExt;

use crate::support::*;

#[derive(Clone, Copy)]
struct Vendor {
    gpu: &'static str,
    triple: &'static str,
    kernel: &'static str,
}

const NVIDIA: Vendor = Vendor { gpu: "--gpu=sm_80", triple: "nvptx64-nvidia-cuda", kernel: "ptx_kernel" };
const AMD: Vendor = Vendor { gpu: "--gpu=gfx90a", triple: "amdgcn-amd-amdhsa", kernel: "amdgpu_kernel" };

/// Enough that no two kernels share a unit. They are dead, so they cost the back end nothing.
const BALLAST: usize = 3100;

impl Vendor {
    /// A module of `rest` and of kernels `k0`, `k1`, … with these bodies, each in a unit of its own if it may be.
    fn module(self, bodies: &[&str], rest: &str) -> String {
        let ballast: String = (0..BALLAST).map(|n| format!("  %dead{n} = add i32 %n, {n}\n")).collect();
        let mut text = format!("source_filename = \"in.cl\"\ntarget triple = \"{}\"\n{rest}\n", self.triple);
        for (index, body) in bodies.iter().enumerate() {
            let head = format!("define {} void @k{index}(ptr addrspace(1) %out, i32 %n)", self.kernel);
            text += &format!("{head} {{\n{ballast}{body}\n  ret void\n}}\n");
        }
        text
    }

    /// Three kernels that read the global offset, and share a helper and a table.
    fn three(self) -> String {
        let bodies =
            [0, 1, 2].map(|n| format!("%v = call i32 @helper(i32 10{n})\nstore i32 %v, ptr addrspace(1) %out"));
        self.module(&bodies.each_ref().map(String::as_str), HELPER)
    }
}

const HELPER: &str = "
@table = internal addrspace(1) constant [4 x i32] [i32 3, i32 1, i32 4, i32 1]
declare i64 @_Z13get_global_idj(i32)
define internal i32 @helper(i32 %more) noinline {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %at = getelementptr i32, ptr addrspace(1) @table, i64 %id
  %old = load i32, ptr addrspace(1) %at
  %new = add i32 %old, %more
  ret i32 %new
}";

fn folder_with(module: &str) -> Folder {
    let folder = Folder::new();
    folder.write("in.ll", module);
    folder
}

fn script(folder: &Folder, name: &str, body: &str) {
    folder.write(name, format!("#!/bin/bash\n{body}\n"));
    std::fs::set_permissions(folder.path(name), PermissionsExt::from_mode(0o755)).unwrap();
}

/// What `-v` says about the work that a run did, and its standard output.
#[track_caller]
fn work(folder: &Folder, arguments: &str) -> (String, Vec<u8>) {
    let ran = folder.run(&format!("-v {arguments}")).failed(0);
    let line = ran.stderr.lines().rfind(|line| line.starts_with("note: units: ") || line.ends_with(WHOLE)).unwrap();
    (line.trim_start_matches("note: ").trim_start_matches("units: ").to_owned(), ran.stdout)
}

const ALL_THREE: &str = "3 compiled, 0 reused";
const WHOLE: &str = "the cache has the whole image";

fn manifest(folder: &Folder, name: &str) -> serde_json::Value {
    serde_json::from_str(&folder.text(name)).unwrap()
}
