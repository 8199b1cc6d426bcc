//! The cache's folder: whatever happens to it, the image is right.

use std::process::Stdio;

use super::*;

const BUILD: &str = "--gpu=sm_80 in.ll --cache-dir c";

fn entries(folder: &Folder) -> Vec<String> {
    folder.list("c").into_iter().filter(|name| name.starts_with("llvmcache-")).map(|name| format!("c/{name}")).collect()
}

#[test]
fn a_damaged_entry_is_a_miss_and_is_mended() {
    let folder = folder_with(&NVIDIA.three());
    let (_, right) = work(&folder, BUILD);
    type Damage = fn(&mut Vec<u8>, &[u8]);
    let damages: [Damage; 4] = [
        |bytes, _| bytes.clear(),
        |bytes, _| bytes.truncate(bytes.len() - 1),
        |bytes, _| {
            let middle = bytes.len() / 2;
            bytes[middle] ^= 1;
        },
        // Sound, but another key's.
        |bytes, other| *bytes = other.to_vec(),
    ];
    for damage in damages {
        let names = entries(&folder);
        let contents: Vec<_> = names.iter().map(|name| folder.read(name)).collect();
        for (index, name) in names.iter().enumerate() {
            let mut bytes = contents[index].clone();
            damage(&mut bytes, &contents[(index + 1) % names.len()]);
            folder.write(name, bytes);
        }
        assert!(work(&folder, BUILD) == (ALL_THREE.to_owned(), right.clone()));
        assert!(work(&folder, BUILD) == (WHOLE.to_owned(), right.clone()));
    }
}

#[test]
fn a_hit_repeats_the_warnings() {
    let rest = "define internal void @old() noinline \"dontcall-warn\"=\"too old\" { fence seq_cst\n ret void }";
    let folder = folder_with(&NVIDIA.module(&["call void @old()", "", "call void @old()"], rest));
    let cold = folder.run(BUILD).failed(0).said("too old").stderr;
    assert_eq!(folder.run(BUILD).stderr, cold);
    folder.write("copy.ll", folder.read("in.ll"));
    assert_eq!(folder.run(&BUILD.replace("in.ll", "copy.ll")).stderr, cold.replace("in.ll", "copy.ll"));
}

#[test]
fn a_unit_that_fails_is_not_kept_and_the_others_are() {
    let broken = NVIDIA.module(&["", "call void @absent()", ""], "declare void @absent()");
    let folder = folder_with(&broken);
    for _ in 0..2 {
        folder.run(BUILD).failed(1).said("`absent`").said("the unit of kernel `k1`");
        assert_eq!(entries(&folder).len(), 2);
    }
    folder.write("in.ll", NVIDIA.module(&[""; 3], ""));
    assert_eq!(work(&folder, BUILD).0, "1 compiled, 2 reused");
}

#[test]
fn a_cache_that_cannot_be_written_is_one_warning() {
    let folder = folder_with(&NVIDIA.three());
    let ran = folder.run("--gpu=sm_80 in.ll --cache-dir in.ll/c").failed(0);
    assert_eq!(ran.stderr.matches("warning: cannot write to the cache").count(), 1);
    assert_eq!(ran.stdout, folder.run("--gpu=sm_80 in.ll").quiet());
}

#[test]
fn two_builds_may_share_it_while_it_is_pruned() {
    let folder = folder_with(&NVIDIA.three());
    let right = folder.run("--gpu=sm_80 in.ll").quiet();
    for size in ["1K", "8K", "1G"] {
        let start = || folder.command(&format!("{BUILD} --cache-size {size}")).stdout(Stdio::piped()).spawn().unwrap();
        for build in [start(), start(), start()] {
            assert!(build.wait_with_output().unwrap().stdout == right);
        }
    }
    assert_eq!(work(&folder, BUILD).0, "0 compiled, 3 reused");
}

#[test]
fn pruning_takes_what_was_used_longest_ago_and_nothing_foreign() {
    let folder = folder_with(&NVIDIA.three());
    folder.write("c/notes.txt", "x".repeat(1 << 20));
    folder.run(BUILD).quiet();
    let first = entries(&folder);
    folder.shell("touch -a -d yesterday c/*").quiet();
    folder.run(BUILD).quiet();
    // Room for the next build's entries, and for the one that has just been used again, which is the largest.
    let sizes: Vec<_> = first.iter().map(|name| folder.path(name).metadata().unwrap().len() as usize).collect();
    let used = *sizes.iter().max().unwrap();
    let room = sizes.iter().sum::<usize>() + used + 500;
    folder.run(&format!("{BUILD} -mattr=+ptx84 --cache-size {}K", room as f64 / 1024.0)).quiet();
    let left: Vec<_> = first.iter().filter(|name| folder.path(name).exists()).map(|it| folder.read(it).len()).collect();
    assert_eq!((left, entries(&folder).len()), (vec![used], 5));
    assert_eq!(folder.read("c/notes.txt").len(), 1 << 20);
}

#[test]
fn a_kill_keeps_the_units_that_were_done_and_leaves_nothing_else() {
    let folder = folder_with(&NVIDIA.three());
    // A launcher's parent is its worker, and that one's is the tool.
    script(&folder, "second", "mkdir once && exec \"$@\"; kill -9 $(cut -d' ' -f4 /proc/$PPID/stat); sleep 60");
    assert_eq!(folder.run(&format!("{BUILD} -o out.ptx -j1 --launcher ./second")).status, None);
    assert_eq!((folder.list("c").len(), folder.path("out.ptx").exists()), (1, false));
    assert!(work(&folder, BUILD) == ("2 compiled, 1 reused".to_owned(), folder.run("--gpu=sm_80 in.ll").quiet()));
}

#[test]
fn the_environment_may_name_it() {
    let folder = folder_with(&NVIDIA.three());
    folder
        .shell("INKPASS_CACHE_DIR=c $TOOL in.ll -o in.bc; INKPASS_CACHE_DIR=c $TOOL --gpu=sm_80 in.ll --cache-dir=")
        .quiet();
    assert!(!folder.path("c").exists());
    folder.shell("INKPASS_CACHE_DIR=c $TOOL --gpu=sm_80 in.ll").quiet();
    assert_eq!(entries(&folder).len(), 4);
}

#[test]
fn an_input_that_changes_during_the_build_is_not_kept_under_either_key() {
    let folder = folder_with(&NVIDIA.three());
    folder.write("next.ll", NVIDIA.three().replace("i32 102", "i32 555"));
    script(&folder, "editor", "cp next.ll in.ll; exec \"$@\"");
    folder.run(&format!("{BUILD} -j1 --launcher ./editor")).quiet();
    assert_eq!(entries(&folder).len(), 3);
    assert!(folder.run(BUILD).text().contains("555"));
}
