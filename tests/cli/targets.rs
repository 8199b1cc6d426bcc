//! A processor or target that does not fit is an error that names both sides and the cure.

use crate::support::*;

const SECOND: &str = "define ptx_kernel void @second() \"target-cpu\"=\"sm_75\" { ret void }";

#[test]
fn a_processor_must_fit_the_module() {
    let folder = Folder::new();
    folder
        .run("kernel.ll -mcpu=gfx90a -S")
        .failed(1)
        .said("`-mcpu=gfx90a` is a processor of amdgcn, and the module is for `nvptx64-nvidia-cuda`")
        .said("sm_80");
    folder.write(
        "amd.ll",
        "target triple = \"amdgcn-amd-amdhsa\" define amdgpu_kernel void @k() \"target-cpu\"=\"gfx90a\" { ret void }",
    );
    snapshot!(folder.refusals(&[
        "kernel.ll -mcpu=sm80 -S",
        "amd.ll -mcpu=gfx1100 -filetype=obj -o out",
        "kernel.ll -filetype=obj -o out",
        "trigger.ll -filetype=asm -o out",
    ]));
}

#[test]
fn kernels_that_name_no_one_processor_need_mcpu() {
    let folder = Folder::new();
    folder.write("none.ll", KERNEL.replace("\"target-cpu\"=\"sm_80\"", ""));
    folder.write("two.ll", format!("{KERNEL}{SECOND}"));
    let lines = ["none.ll -globaloffset -filetype=asm", "two.ll -globaloffset -filetype=asm"];
    snapshot!(folder.refusals(&lines));
    for line in lines {
        assert!(folder.run(&format!("{line} -mcpu=sm_86")).text().contains(".target sm_86"));
    }
}

#[test]
fn a_target_that_this_build_lacks_says_how_to_get_it() {
    // LLVM knows this architecture by name and has no back end for it, whatever the features.
    let (folder, lack) = (Folder::new(), "this build has no back end for `kalimba`");
    folder.run("trigger.ll -mtriple=kalimba -filetype=asm").failed(1).said(lack).said("`all-targets`");
    let optimized = folder.run("trigger.ll -mtriple=kalimba -O2 -S").said(&format!("warning: {lack}"));
    assert_eq!(optimized.status, Some(0));
}

#[test]
fn a_library_for_another_target_is_refused() {
    let folder = Folder::new();
    folder.write("library.ll", "target triple = \"amdgcn-amd-amdhsa\"");
    snapshot!(folder.refusals(&["kernel.ll --link library.ll -o out"]));
}
