//! `--launcher`, with scripts in the place of a cluster. `scripts/test-slurm` has a real one.

use super::*;

const BUILD: &str = "--gpu=sm_80 in.ll -o out.ptx -j1 --launcher ./launch";

#[test]
fn one_that_fails_names_the_unit_and_loses_nothing() {
    for (failure, words) in [
        ("echo no nodes >&2; exit 9", ["exit status: 9", "no nodes"]),
        ("kill -9 $$", ["SIGKILL", "left no result"]),
        ("exit 0", ["left no result", "it must wait for its command"]),
    ] {
        let folder = folder_with(&NVIDIA.three());
        script(
            &folder,
            "launch",
            &format!("if grep -q k1_with_offset \"${{@: -1}}\"; then {failure}; fi; exec \"$@\""),
        );
        let ran = folder.run(BUILD).failed(1).said(words[0]).said(words[1]).said("the unit of kernel `k1`");
        assert_eq!((ran.stderr.matches("error:").count(), folder.path("out.ptx").exists()), (1, false));
        script(&folder, "launch", "exec \"$@\"");
        assert_eq!(work(&folder, BUILD).0, "1 compiled, 2 reused");
        assert_eq!(folder.read("out.ptx"), folder.run("--gpu=sm_80 in.ll").quiet());
        assert!(!folder.path("out.ptx.units").exists());
    }
}

#[test]
fn one_that_is_missing_is_one_error() {
    let errors = folder_with(&NVIDIA.three()).run(&format!("{BUILD} --error-format=json")).failed(1).json();
    assert_eq!(
        (errors.len(), &errors[0]["kind"], errors[0]["help"].as_array().unwrap().len()),
        (1, &"launcher".into(), 3)
    );
}

#[test]
fn one_that_hangs_is_ended_by_the_timeout() {
    let folder = folder_with(&NVIDIA.three());
    script(&folder, "launch", "exec sleep 600");
    folder.run(&format!("{BUILD} --timeout=5")).failed(1).said("ran out of time while waiting for the launcher");
}

#[test]
fn a_unit_needs_no_folder_environment_or_library_of_ours() {
    let body =
        "%v = call float @_Z3sinf(float 1.0)\n%w = call float @own(float %v)\nstore float %w, ptr addrspace(1) %out";
    let folder = folder_with(&AMD.module(&[body; 3], "declare float @_Z3sinf(float)\ndeclare float @own(float)"));
    folder.write("own.ll", AMD.module(&[], "define float @own(float %x) { ret float %x }"));
    let line = "--gpu=gfx90a in.ll --link own.ll -inline-threshold=7";
    let right = folder.run(line).quiet();
    script(&folder, "launch", "rm -f in.ll own.ll; cd /; exec env -i ROCM_PATH=/nowhere \"$@\"");
    assert!(folder.run(&format!("{line} --launcher ./launch --launcher-dir shared")).quiet() == right);
}

#[test]
fn a_machine_with_other_options_is_refused() {
    let folder = folder_with(&NVIDIA.three());
    script(&folder, "launch", "exec \"$@\" -O0");
    folder.run(BUILD).failed(1).said("another build of the tool, or for other options");
}

#[test]
fn a_crash_far_away_is_told_as_one_here() {
    let trigger = "define internal i32 @trigger(i32 %x) noinline { fence seq_cst\n ret i32 %x }";
    let folder = folder_with(&NVIDIA.module(&["", "call i32 @trigger(i32 %n)", ""], trigger));
    script(&folder, "launch", "exec \"$@\"");
    let fault = "-passes-ep-peephole=crash";
    let here = folder.run(&format!("--gpu=sm_80 in.ll {fault}")).failed(70).said("the unit of kernel `k1`");
    assert_eq!(folder.run(&format!("{BUILD} {fault}")).failed(70).stderr, here.stderr);
}
