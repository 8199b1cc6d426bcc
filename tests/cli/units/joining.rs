//! The parts become one image, or one for each kernel.

use super::*;

#[test]
fn the_image_is_the_same_however_it_is_made() {
    for (vendor, form) in [(NVIDIA, "asm"), (NVIDIA, "obj"), (AMD, "obj")] {
        let folder = folder_with(&vendor.three());
        let line = format!("{} in.ll --filetype={form} --kernel-manifest m.json", vendor.gpu);
        let (said, first) = work(&folder, &format!("{line} -j1"));
        let first_manifest = manifest(&folder, "m.json");
        assert_eq!(said, ALL_THREE);
        for (more, expected) in [
            ("-j8", ALL_THREE),
            ("--launcher=env", ALL_THREE),
            ("--cache-dir c", ALL_THREE),
            ("--cache-dir c", WHOLE),
            ("--cache-dir c -passes=no-op-module", "0 compiled, 3 reused"),
        ] {
            let (said, image) = work(&folder, &format!("{line} {more}"));
            assert_eq!((said.as_str(), image == first), (expected, true), "{more}");
            assert_eq!(manifest(&folder, "m.json"), first_manifest);
        }
        assert_eq!(folder.list("."), ["c", "in.ll", "kernel.ll", "m.json", "trigger.ll"]);
    }
}

#[test]
fn the_manifest_is_that_of_the_whole_module() {
    for vendor in [NVIDIA, AMD] {
        let folder = folder_with(&vendor.three());
        let line = format!("{} in.ll --filetype=obj -o image", vendor.gpu);
        folder.run(&format!("{line} --kernel-manifest parts.json")).quiet();
        folder.run(&format!("{line} --kernel-manifest whole.json -pass-remarks-output=whole.yaml")).quiet();
        let parts = manifest(&folder, "parts.json");
        assert!(parts["kernels"][2]["twin"]["registers"].as_u64() > Some(0));
        assert_eq!(parts, manifest(&folder, "whole.json"));
    }
}

#[test]
fn a_code_object_has_one_note_with_every_kernel() {
    let folder = folder_with(&AMD.three());
    let notes = folder.shell("$TOOL --gpu=gfx90a in.ll -o image && llvm-readelf-22 --notes image").text();
    assert_eq!((notes.matches("NT_AMDGPU_METADATA").count(), notes.matches(".symbol:").count()), (1, 6));
}

#[test]
fn each_unit_may_print() {
    let space = 4;
    for vendor in [NVIDIA, AMD] {
        let call =
            |name| format!("call i32 (ptr addrspace({space}), ...) @printf(ptr addrspace({space}) @{name}, i32 %n)");
        let rest = format!(
            "@a = private unnamed_addr addrspace({space}) constant [4 x i8] c\"a%d\\00\"
             @b = private unnamed_addr addrspace({space}) constant [4 x i8] c\"b%d\\00\"
             declare i32 @printf(ptr addrspace({space}), ...)"
        );
        let folder = folder_with(&vendor.module(&[&call("a"), "", &call("b")], &rest));
        let (said, image) = work(&folder, &format!("{} in.ll --filetype=obj", vendor.gpu));
        assert_eq!(said, ALL_THREE);
        for format in [b"a%d", b"b%d"] {
            assert!(image.windows(3).any(|bytes| bytes == format));
        }
    }
}

const COUNT: &str = "atomicrmw add ptr addrspace(1) @count, i32 %n monotonic";

#[test]
fn a_variable_that_kernels_share_stays_one() {
    for linkage in ["internal", ""] {
        let folder =
            folder_with(&NVIDIA.module(&[COUNT, "", COUNT], &format!("@count = {linkage} addrspace(1) global i32 0")));
        let (said, ptx) = work(&folder, "--gpu=sm_80 in.ll");
        assert_eq!(said, "2 compiled, 0 reused");
        assert_eq!(String::from_utf8(ptx).unwrap().matches(".u32 count").count(), 1);

        folder.run("--gpu=sm_80 in.ll --split=kernel --out-dir out --kernel-manifest m.json").quiet();
        assert_eq!(folder.list("out"), ["in.k0.ptx", "in.k1.ptx", "in.m.json"]);
        let files: Vec<_> = (0..3).map(|n| manifest(&folder, "out/in.m.json")["kernels"][n]["file"].clone()).collect();
        assert_eq!(files, ["in.k0.ptx", "in.k1.ptx", "in.k0.ptx"]);
    }
}

#[test]
fn a_variable_that_only_assembly_names_stays_with_it() {
    let used = "@llvm.used = appending global [1 x ptr] [ptr addrspacecast (ptr addrspace(1) @hidden to ptr)]";
    let rest = format!("@hidden = internal addrspace(1) global i32 11\n{used}, section \"llvm.metadata\"");
    let body =
        "%v = call i32 asm sideeffect \"ld.global.u32 $0, [hidden];\", \"=r\"()\nstore i32 %v, ptr addrspace(1) %out";
    let folder = folder_with(&NVIDIA.module(&["", body, body], &rest));
    // ptxas refuses a name that is not declared before its use.
    assert_eq!(work(&folder, "--gpu=sm_80 in.ll -o out.cubin").0, "2 compiled, 0 reused");
    folder.run("--gpu=sm_80 in.ll --filetype=obj --split=kernel --out-dir out").quiet();
    assert_eq!(folder.list("out"), ["in.k0.cubin", "in.k1.cubin"]);
}

#[test]
fn each_kernel_has_an_image_with_its_twin() {
    for (vendor, extension) in [(NVIDIA, "cubin"), (AMD, "hsaco")] {
        let folder = folder_with(&vendor.three());
        folder.run(&format!("{} in.ll --filetype=obj --split=kernel --out-dir out", vendor.gpu)).quiet();
        assert_eq!(folder.list("out"), [0, 1, 2].map(|n| format!("in.k{n}.{extension}")));
        let symbols = folder.shell(&format!("llvm-readelf-22 --syms out/in.k1.{extension}")).text();
        assert!(symbols.contains(" k1\n") && symbols.contains(" k1_with_offset\n") && !symbols.contains(" k0"));
    }
}

#[test]
fn a_kernels_name_is_no_path() {
    let long = "x".repeat(300);
    let names = ["../up", "a.b", "a_b", &long, &format!("{long}y")];
    let kernels: String =
        names.iter().map(|name| format!("define amdgpu_kernel void @\"{name}\"() {{ ret void }}\n")).collect();
    let folder = folder_with(&AMD.module(&[], &kernels));
    folder.run("--gpu=gfx90a in.ll --split=kernel --out-dir out").quiet();
    assert_eq!(folder.list("out").len(), names.len());
    assert_eq!(folder.list("."), ["in.ll", "kernel.ll", "out", "trigger.ll"]);
}

#[test]
fn an_image_of_one_kernel_replaces_no_input() {
    let folder = folder_with(&NVIDIA.three());
    folder.write("in.k1.ptx", "target triple = \"nvptx64-nvidia-cuda\"");
    folder.run("--gpu=sm_80 in.ll --link in.k1.ptx --split=kernel --out-dir .").failed(1).said("is an input");
    assert_eq!(folder.list("."), ["in.k1.ptx", "in.ll", "kernel.ll", "trigger.ll"]);
}

#[test]
fn flags_that_cannot_act_say_so() {
    let folder = folder_with(&NVIDIA.three());
    folder.run("--gpu=sm_80 in.ll --split=kernel").failed(1).said("--out-dir");
    folder.run("--gpu=sm_80 in.ll --split=kernel --out-dir out -S").failed(1).said("no image is made");
    folder.run("--gpu=sm_80 in.ll --cache-dir c -time-passes").failed(0).said("`--cache-dir` is not used");
    folder.run("in.ll --cache-dir c").failed(1).said("--gpu");
    folder.run("--gpu=sm_80 in.ll --launcher='").failed(1).said("quote");
    assert_eq!(folder.list("."), ["in.ll", "kernel.ll", "trigger.ll"]);
}
