//! Files that release 0.1.0 read or wrote keep their meaning. Never regenerate them.

use serde_json::Value;

use crate::support::*;

fn with_released_files() -> Folder {
    let folder = Folder::new();
    folder.write("target.toml", include_str!("inputs/release-0.1.0/target.toml"));
    folder.write("kernels.ll", include_str!("inputs/release-0.1.0/kernels.ll"));
    folder.write("taken.repro.ll", include_str!("inputs/release-0.1.0/taken.repro.ll"));
    folder
}

/// Objects may have gained fields.
#[track_caller]
fn assert_extends(new: &Value, old: &Value) {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            for (key, old) in old {
                assert_extends(new.get(key).unwrap_or_else(|| panic!("`{key}` is gone")), old);
            }
        }
        (Value::Array(new), Value::Array(old)) if new.len() == old.len() => {
            for (new, old) in new.iter().zip(old) {
                assert_extends(new, old);
            }
        }
        _ => assert_eq!(new, old),
    }
}

#[test]
fn a_target_file_describes_the_same_gpu() {
    let lowered = with_released_files().run("-passes=gpu-lower --target-file target.toml kernels.ll -S").text();
    for part in ["cc1001 void @stage_with_offset(", "@llvm.acme.thread.x()", "addrspace(7) global", "addrspace(5)"] {
        assert!(lowered.contains(part), "no `{part}` in {lowered}");
    }
}

#[test]
fn a_manifest_keeps_every_field() {
    let line = "-passes=gpu-lower --target-file target.toml kernels.ll -disable-output --kernel-manifest -";
    let new = serde_json::from_str(&with_released_files().run(line).text()).unwrap();
    assert_extends(&new, &serde_json::from_str(include_str!("inputs/release-0.1.0/manifest.json")).unwrap());
}

#[test]
fn a_reproducer_still_shows_its_failure() {
    let script = include_str!("inputs/release-0.1.0/taken.repro.sh");
    let moved = script.replace("/usr/bin/inkpass-opt", "$TOOL").replace("/project/", "");
    with_released_files().shell(&moved).failed(1).said("`stage_with_offset` is taken").said("pass: globaloffset");
}
