//! A key changes with all that can change the output, and a unit's with nothing in another.

use super::*;

/// Runs with the cache, checks the image against one made without, and returns the work that was done.
#[track_caller]
fn checked(folder: &Folder, arguments: &str) -> String {
    let (said, image) = work(folder, &format!("{arguments} --cache-dir c"));
    assert!(image == folder.run(arguments).failed(0).stdout, "`{arguments}` is stale");
    said
}

#[test]
fn each_option_that_bears_on_the_code_is_a_miss() {
    let folder = folder_with(&NVIDIA.three());
    assert_eq!(checked(&folder, "in.ll --gpu=sm_80"), ALL_THREE);
    for more in [
        "--gpu=sm_90",
        "-O1",
        "-Oz",
        "-mattr=+ptx84",
        "--single-entry",
        "--enable-global-offset=false",
        "--filetype=obj",
        "-inline-threshold=1",
        "-inline-threshold=2",
        "-nvptx-sched4reg",
        "-passes=adce,default<O1>",
        "-passes-ep-optimizer-last=strip",
        "-passes-ep-optimizer-last=mergefunc",
        "--validate=rust",
        "--validate=rust",
    ] {
        let said = checked(&folder, &format!("in.ll --gpu=sm_80 {more}"));
        assert!(said.ends_with(" 0 reused"), "{more}: {said}");
    }
    for more in ["", "-j1", "--call-stack-level=2", "--timeout=600", "--error-format=human"] {
        assert_eq!(checked(&folder, &format!("in.ll --gpu=sm_80 {more}")), WHOLE, "{more}");
    }
}

#[test]
fn what_lowering_is_told_is_a_miss() {
    let body = "%d = call i32 @_Z12get_work_dimv()\nstore i32 %d, ptr addrspace(1) %out";
    let folder = folder_with(&AMD.module(&[body, "", ""], "declare i32 @_Z12get_work_dimv()"));
    checked(&folder, "in.ll --gpu=gfx90a --work-dim=1");
    assert!(checked(&folder, "in.ll --gpu=gfx90a --work-dim=2").starts_with("1 compiled"));
    assert!(checked(&folder, "in.ll --gpu=gfx90a:xnack+ --work-dim=2").ends_with(" 0 reused"));
    assert_eq!(checked(&folder, "in.ll --gpu=gfx90a --work-dim=1"), WHOLE);
}

#[test]
fn a_file_that_an_option_names_is_part_of_the_key() {
    let folder = folder_with(&NVIDIA.three());
    for (attribute, expected) in [("cold", ALL_THREE), ("cold", WHOLE), ("optsize", ALL_THREE)] {
        folder.write("attributes.csv", format!("k0,{attribute}\n"));
        assert_eq!(checked(&folder, "in.ll --gpu=sm_80 -forceattrs-csv-path=attributes.csv"), expected);
    }
}

#[test]
fn a_library_is_part_of_the_key() {
    let body = "%v = call float @__nv_sinf(float 1.0)\nstore float %v, ptr addrspace(1) %out";
    for (path, flag) in [("own.ll", "--link own.ll"), ("cuda/nvvm/libdevice/libdevice.10.bc", "--cuda-path cuda")] {
        let folder = folder_with(&NVIDIA.module(&[body, "", ""], "declare float @__nv_sinf(float)"));
        for (value, expected) in [("2.0", ALL_THREE), ("2.0", WHOLE), ("4.0", "1 compiled, 2 reused")] {
            let library = format!("define float @__nv_sinf(float %x) {{ ret float {value} }}");
            folder.write("text.ll", NVIDIA.module(&[], &library));
            folder.write(path, folder.run("text.ll").quiet());
            assert_eq!(checked(&folder, &format!("in.ll --gpu=sm_80 {flag}")), expected, "{flag}");
        }
    }
}

#[test]
fn the_vendors_program_is_part_of_the_key() {
    let folder = folder_with(&NVIDIA.three());
    for version in ["one", "two"] {
        script(&folder, "cuda/bin/ptxas", &format!("echo {version} > image"));
        let line = "in.ll --gpu=sm_80 --filetype=obj --cuda-path cuda --cache-dir c";
        assert_eq!(folder.run(line).text().trim(), version);
        folder.run(&format!("{line} --split=kernel --out-dir out")).quiet();
        assert_eq!(folder.text("out/in.k2.cubin").trim(), version);
    }
}

#[test]
fn the_tool_is_part_of_the_key() {
    let folder = folder_with(&NVIDIA.three());
    checked(&folder, "in.ll --gpu=sm_80");
    folder.write("id", [&[4, 0, 0, 0, 4, 0, 0, 0, 3, 0, 0, 0], &b"GNU\0next"[..]].concat());
    let other = "llvm-objcopy-22 --strip-all --update-section .note.gnu.build-id=id $TOOL other";
    folder.shell(&format!("{other} && ./other -v in.ll --gpu=sm_80 --cache-dir c")).failed(0).said(ALL_THREE);
}

#[test]
fn an_edit_costs_its_own_unit() {
    // Each brings what LLVM numbers through the whole module: metadata, attributes, types, scopes and names.
    let edits = [
        ("store i32 7, ptr addrspace(1) %out, !nontemporal !9", "!9 = !{i32 1}"),
        ("store i32 7, ptr addrspace(1) %out, !amdgpu.noclobber !9", "!9 = !{}"),
        ("call void @new(ptr addrspace(1) %out)", "define internal void @new(ptr addrspace(1) %p) cold { ret void }"),
        ("store %pair zeroinitializer, ptr addrspace(1) %out", "%pair = type { i8, i64 }"),
        ("%f = call float @_Z3sinf(float 1.0)\nstore float %f, ptr addrspace(1) %out", "declare float @_Z3sinf(float)"),
        ("store ptr addrspace(1) @0, ptr addrspace(1) %out", "@0 = private addrspace(1) constant i8 1"),
    ];
    let usual = "%v = call i32 @helper(i32 %n)\nstore i32 %v, ptr addrspace(1) %out";
    for vendor in [NVIDIA, AMD] {
        let folder = folder_with(&vendor.module(&[usual; 3], HELPER));
        let line = format!("in.ll {}", vendor.gpu);
        checked(&folder, &line);
        for (body, rest) in edits {
            folder.write("in.ll", vendor.module(&[body, usual, usual], &format!("{rest}\n{HELPER}")));
            assert_eq!(checked(&folder, &line), "1 compiled, 2 reused", "{body}");
        }
        folder.write("in.ll", vendor.module(&[usual; 3], &HELPER.replace("i32 4", "i32 5")));
        assert_eq!(checked(&folder, &line), ALL_THREE);
    }
}

#[test]
fn with_debug_information_only_lines_that_moved_are_a_change() {
    let kernels = |first: &str| {
        let others =
            [1, 2].map(|n| format!("kernel void k{n}(global float *p) {{ p[get_global_id(0)] = sin(p[{n}]); }}\n"));
        format!("{first}\n{}", others.concat())
    };
    let plain = "kernel void k0(global float *p) { *p = 1; }";
    let richer =
        "enum e { A = 3 }; kernel void k0(global float *p) { struct { enum e x; } s = { A }; *p = cos(p[s.x]); }";
    for target in ["--target=nvptx64-nvidia-cuda -march=sm_80 -gdwarf-5", "--target=amdgcn-amd-amdhsa -mcpu=gfx90a -g"]
    {
        let folder = Folder::new();
        let gpu = if target.contains("nvptx") { NVIDIA.gpu } else { AMD.gpu };
        let build = |first: &str| {
            folder.write("in.cl", kernels(first));
            folder.shell(&format!("clang-22 {target} -O1 -w -nogpulib -emit-llvm -c in.cl -o in.bc")).quiet();
            work(&folder, &format!("in.bc {gpu} --split=kernel --out-dir out --cache-dir c")).0
        };
        assert_eq!(build(plain), ALL_THREE);
        assert_eq!(build(richer), "1 compiled, 2 reused", "{target}");
        assert_eq!(build(&format!("{plain}\n")), "2 compiled, 1 reused", "{target}");
    }
}
