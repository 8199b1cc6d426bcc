//! Whatever is killed, no partial output and no worker stays behind.

use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, ChildStdout, Stdio};

use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;

use crate::support::*;

/// Starts a batch, and returns once each of its two workers spins. The timeout ends them should a test fail.
fn spinning(folder: &Folder) -> (Child, Pid, BufReader<ChildStdout>) {
    folder.write("second.ll", TRIGGER);
    folder.write("out/second.bc", "old");
    // A test run in the background inherits a `SIGINT` that is ignored.
    let mut command = folder.program("env");
    command.args(["--default-signal", TOOL]);
    command.args("-passes=announce,spin --timeout=60 -j2 --out-dir out trigger.ll second.ll".split(' '));
    let mut tool = command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(tool.stdout.take().unwrap());
    assert_eq!(said.by_ref().lines().take(2).map(Result::unwrap).collect::<Vec<_>>(), ["here"; 2]);
    let pid = Pid::from_raw(tool.id() as i32);
    (tool, pid, said)
}

#[test]
fn workers_end_with_the_tool() {
    // Ctrl-C reaches the whole group; `kill` only the process that the user knows of.
    for (signal, whole_group) in [(Signal::SIGINT, true), (Signal::SIGTERM, false), (Signal::SIGKILL, false)] {
        let folder = Folder::new();
        let (mut tool, pid, mut said) = spinning(&folder);
        if whole_group { killpg(pid, signal) } else { kill(pid, signal) }.unwrap();
        assert_eq!(tool.wait().unwrap().signal(), Some(signal as i32));
        // The pipe ends only when the last worker has.
        assert_eq!(said.read(&mut [0]).unwrap(), 0);
        assert_eq!(
            (folder.list("out"), folder.text("out/second.bc")),
            (vec!["second.bc".to_owned()], "old".to_owned())
        );
    }
}

#[test]
fn a_killed_worker_is_reported() {
    let folder = Folder::new();
    let (tool, pid, _said) = spinning(&folder);
    for worker in folder.shell(&format!("grep -ls '^PPid:\t{pid}$' /proc/[0-9]*/status | cut -d/ -f3")).text().lines() {
        kill(Pid::from_raw(worker.parse().unwrap()), Signal::SIGKILL).unwrap();
    }
    let ended = tool.wait_with_output().unwrap();
    let said = String::from_utf8(ended.stderr).unwrap();
    assert_eq!((ended.status.code(), said.matches("error: was killed in pass").count()), (Some(70), 2), "{said}");
}

#[test]
fn a_kill_between_writing_and_finishing_leaves_no_file() {
    let folder = Folder::new();
    // The manifest is committed first, and outgrows the pipe: the worker waits there with the module written.
    folder.write("kernel.ll", many_kernels(2000));
    let mut tool = folder.command("kernel.ll -o out.bc --kernel-manifest -").stdout(Stdio::piped()).spawn().unwrap();
    let mut manifest = tool.stdout.take().unwrap();
    manifest.read_exact(&mut [0]).unwrap();
    tool.kill().unwrap();
    tool.wait().unwrap();
    std::io::copy(&mut manifest, &mut std::io::sink()).unwrap();
    assert_eq!(folder.list("."), ["kernel.ll", "trigger.ll"]);
}
