//! A run that fails leaves nothing that could pass for the work of a sound one.

use std::io::Read;
use std::process::Stdio;

use crate::support::*;

const SIDE_FILES: &str = "--kernel-manifest manifest -pass-remarks-output=remarks -time-trace -time-trace-file=trace";

#[test]
fn one_failed_write_takes_all_files_with_it() {
    let folder = Folder::new();
    for full in ["-o", "--kernel-manifest", "-pass-remarks-output", "-time-trace-file", "--report"] {
        folder
            .run(&format!("kernel.ll -filetype=asm -o out {SIDE_FILES} {full} /dev/full"))
            .failed(1)
            .said("No space left");
        assert_eq!(folder.list("."), ["kernel.ll", "trigger.ll"], "{full}");
    }
}

#[test]
fn a_failure_as_llvm_shuts_down_leaves_no_output() {
    let folder = Folder::new();
    let line = format!("kernel.ll -filetype=asm -o out {SIDE_FILES} -time-passes -info-output-file=/dev/full");
    folder.run(&line).failed(70).said("No space left");
    assert_eq!(folder.list("."), ["kernel.ll", "trigger.ll"]);
}

#[test]
fn files_that_are_in_place_are_taken_back_if_a_later_one_fails() {
    let folder = Folder::new();
    folder.write("remarks", "old");
    // The manifest outgrows the pipe, so the worker waits there with every file staged.
    folder.write("kernel.ll", many_kernels(2000));
    let mut command = folder.command(&format!("kernel.ll -o out {SIDE_FILES} --kernel-manifest -"));
    let mut tool = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    tool.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    folder.write("out/in-the-way", "");
    let ended = tool.wait_with_output().unwrap();
    assert!(ended.status.code() == Some(1) && ended.stderr.starts_with(b"error: cannot write `out`"), "{ended:?}");
    assert_eq!(folder.list("."), ["kernel.ll", "out", "remarks", "trigger.ll"]);
    assert_eq!(folder.text("remarks"), "old");
}

#[test]
fn a_report_shows_a_failed_write() {
    let folder = Folder::new();
    folder.run("kernel.ll -o /dev/full --report report.html").failed(1);
    assert!(folder.text("report.html").contains("No space left"));
}

#[test]
fn no_report_outlives_the_next_run() {
    let folder = Folder::new();
    let failures = [
        ("-passes=crash", 70),
        ("-passes=break-ir -verify-each", 1),
        ("-passes=spin --timeout=0.1", 1),
        ("-passes=no-such-pass", 1),
        ("-no-such-flag", 1),
        ("@no-such-list", 1),
        ("--target-file missing.toml", 1),
    ];
    for (place, report) in [("-o out.bc", "report.html"), ("--out-dir out", "out/trigger.report.html")] {
        for (failure, status) in failures {
            let line = format!("trigger.ll {place} --report report.html");
            folder.run(&line).quiet();
            assert!(folder.path(report).exists());
            folder.run(&format!("{failure} {line}")).failed(status);
            assert!(!folder.path(report).exists(), "{failure} {line}");
        }
    }
}

#[test]
fn only_a_report_is_removed_and_only_by_a_run() {
    let folder = Folder::new();
    folder.run("--report kernel.ll -no-such-flag").failed(1);
    assert_eq!(folder.text("kernel.ll"), KERNEL);
    folder.run("kernel.ll -disable-output --report report.html").quiet();
    folder.run("--report report.html --help").quiet();
    assert!(folder.path("report.html").exists());
}
