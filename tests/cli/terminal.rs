//! What changes when the user is looking.

use std::fs::File;
use std::io::Read;

use nix::pty::{Winsize, openpty};

use crate::support::*;

const ESCAPE: &str = "\x1b[";

/// What a terminal is sent.
fn on_terminal(folder: &Folder, line: &str, variables: &[(&str, &str)]) -> String {
    let terminal = openpty(&Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 }, None).unwrap();
    let mut command = folder.command(line);
    command.env("TERM", "xterm").envs(variables.iter().copied());
    let mut tool = command.stdout(terminal.slave.try_clone().unwrap()).stderr(terminal.slave).spawn().unwrap();
    drop(command);
    let mut shown = Vec::new();
    // A terminal ends with an error, not with an end of file.
    drop(File::from(terminal.master).read_to_end(&mut shown));
    tool.wait().unwrap();
    String::from_utf8_lossy(&shown).into_owned()
}

#[test]
fn bitcode_is_not_shown_unless_forced() {
    let folder = Folder::new();
    let shown = on_terminal(&folder, "kernel.ll", &[]);
    assert!(shown.contains("binary output is not written to a terminal") && !shown.contains("BC"), "{shown}");
    assert!(on_terminal(&folder, "kernel.ll -f", &[]).starts_with("BC"));
    assert!(on_terminal(&folder, "kernel.ll -S", &[]).starts_with("; ModuleID"));
}

#[test]
fn colour_follows_the_terminal_and_no_color() {
    let folder = Folder::new();
    // In a batch a worker's warning goes through a file first.
    for line in ["-passes=fail trigger.ll -S", "-passes=warn trigger.ll --out-dir out", "-no-such-flag"] {
        assert!(on_terminal(&folder, line, &[]).contains(ESCAPE), "{line}");
        for plain in [on_terminal(&folder, line, &[("NO_COLOR", "1")]), folder.run(line).stderr] {
            assert!(plain.contains(" = ") && !plain.contains(ESCAPE), "{plain}");
        }
    }
}

#[test]
fn a_batch_shows_its_progress_only_on_a_terminal() {
    let (folder, line) = (Folder::new(), "--out-dir out trigger.ll kernel.ll");
    assert!(on_terminal(&folder, line, &[]).contains("1/2 modules"));
    assert_eq!(on_terminal(&folder, &format!("{line} --error-format=json"), &[]), "");
    folder.run(line).quiet();
}
