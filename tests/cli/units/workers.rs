//! How many workers run, and what the failure of one costs.

use super::*;

fn with_trigger() -> Folder {
    let trigger = "define internal i32 @trigger(i32 %x) noinline { fence seq_cst\n ret i32 %x }";
    folder_with(&NVIDIA.module(&["", "call i32 @trigger(i32 %n)", ""], trigger))
}

#[test]
fn each_kind_of_failure_names_its_kernel_and_has_a_reproducer() {
    for fault in FAULTS.iter().filter(|fault| fault.limit.is_empty()) {
        let folder = with_trigger();
        let line = format!("--gpu=sm_80 in.ll -o out.ptx -passes-ep-peephole={} --reproducer-dir r", fault.pass);
        let errors = folder.run(&format!("{line} --error-format=json")).failed(fault.status).json();
        assert_eq!((errors.len(), &errors[0]["kind"], &errors[0]["input"]), (1, &fault.kind.into(), &"in.ll".into()));
        assert_eq!(errors[0]["help"][0], "it happened in the unit of kernel `k1`");
        assert!(!folder.path("out.ptx").exists());
        folder.shell("r/in.repro.sh").failed(fault.status);
    }
}

#[test]
fn the_timeout_is_for_all_the_units_of_a_module() {
    let ran = with_trigger().run("--gpu=sm_80 in.ll -j1 -passes-ep-peephole=spin --timeout=5").failed(1);
    assert_eq!(ran.said("the unit of kernel `k1`").stderr.matches("ran out of time").count(), 1);
}

#[test]
fn modules_of_a_batch_share_the_workers() {
    let folder = folder_with(&NVIDIA.three());
    folder.write("bad.ll", NVIDIA.module(&["", "call void @absent()"], "declare void @absent()"));
    folder.write("same.ll", NVIDIA.three());
    let right = folder.run("--gpu=sm_80 in.ll").quiet();
    for more in ["-j3", "--launcher env", "--cache-dir c"] {
        folder.run(&format!("--gpu=sm_80 in.ll bad.ll same.ll --out-dir out {more}")).failed(1).said("1 of 3 modules");
        assert!(folder.read("out/in.ptx") == right && folder.read("out/same.ptx") == right);
    }
}

/// The most workers that ran at once, by the log.
fn most_at_once(log: &str) -> i32 {
    let (mut running, mut most) = (0, 0);
    for line in log.lines() {
        running += i32::from(line.contains("starting a worker")) - i32::from(line.contains("a worker has ended"));
        most = most.max(running);
    }
    most
}

#[test]
fn make_decides_how_many_run() {
    let folder = folder_with(&NVIDIA.three());
    folder.write("Makefile", "all:\n\t+INKPASS_LOG=inkpass_driver=debug $(TOOL) --gpu=sm_80 in.ll -j8 -o out.ptx\n");
    for (jobs, expected) in [(2, 2), (8, 3)] {
        let ran = folder.shell(&format!("make -s -j{jobs}")).failed(0);
        assert_eq!(most_at_once(&ran.stderr), expected);
        // make counts its tokens at the end.
        assert!(!ran.stderr.contains("jobserver tokens"));
    }
}

#[test]
fn a_jobserver_with_no_token_to_spare_still_lets_it_finish() {
    let folder = folder_with(&NVIDIA.three());
    let tool = "MAKEFLAGS=--jobserver-auth=fifo:$PWD/tokens INKPASS_LOG=inkpass_driver=debug $TOOL";
    let ran = folder.shell(&format!("mkfifo tokens; {tool} --gpu=sm_80 in.ll -j8 -o out.ptx")).failed(0);
    assert_eq!(most_at_once(&ran.stderr), 1);
}
