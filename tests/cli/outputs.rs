//! An output appears whole or not at all, and special files behave as they do with opt.

use std::fs;
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};

use crate::support::*;

#[test]
fn a_failed_run_damages_neither_an_old_output_nor_the_input() {
    let folder = Folder::new();
    folder.write("old.bc", "old");
    for (pass, status) in [("fail", 1), ("break-ir", 1), ("crash", 70)] {
        for output in ["old.bc", "trigger.ll"] {
            folder.run(&format!("-passes={pass} trigger.ll -o {output} -pass-remarks-output=remarks")).failed(status);
        }
    }
    assert_eq!([folder.text("old.bc"), folder.text("trigger.ll")], ["old", TRIGGER]);
    assert_eq!(folder.list("."), ["kernel.ll", "old.bc", "trigger.ll"]);
}

#[test]
fn the_input_may_be_the_output_and_keeps_its_permissions() {
    let folder = Folder::new();
    fs::set_permissions(folder.path("kernel.ll"), PermissionsExt::from_mode(0o640)).unwrap();
    folder.run("-globaloffset -S kernel.ll -o kernel.ll").quiet();
    assert!(folder.text("kernel.ll").contains("@fill_with_offset"));
    assert_eq!(folder.path("kernel.ll").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(folder.shell("umask 027; $TOOL kernel.ll -o new.bc; stat -c %a new.bc").text(), "640\n");
}

#[test]
fn a_write_that_stops_halfway_leaves_nothing() {
    let folder = Folder::new();
    folder.write("large.ll", format!("@text = constant [9000 x i8] c\"{}\"", "x".repeat(9000)));
    folder.write("old", "old");
    for flags in ["-o new", "-o old", "-S -o old"] {
        let ran = folder.shell(&format!("ulimit -f 4; $TOOL large.ll {flags}"));
        ran.failed(1).said("cannot write `").said("File too large");
    }
    assert_eq!(folder.text("old"), "old");
    assert_eq!(folder.list("."), ["kernel.ll", "large.ll", "old", "trigger.ll"]);
}

#[test]
fn an_output_that_cannot_be_written_is_named() {
    let folder = Folder::new();
    snapshot!(folder.refusals(&[
        "kernel.ll -o /dev/full",
        "kernel.ll -o .",
        "kernel.ll -o nowhere/out.bc",
        "kernel.ll -o out.bc --kernel-manifest nowhere/kernels.json",
    ]));
    for flags in ["kernel.ll", "--help"] {
        folder.shell(&format!("$TOOL {flags} > /dev/full")).failed(1).said("No space left on device");
    }
}

#[test]
fn a_device_and_a_fifo_are_written_to_and_not_replaced() {
    let folder = Folder::new();
    let expected = folder.run("kernel.ll").quiet();
    assert_eq!(folder.run("kernel.ll -o /dev/null").quiet(), b"");
    assert!(fs::metadata("/dev/null").unwrap().file_type().is_char_device());
    assert_eq!(folder.shell("mkfifo fifo; cat fifo & $TOOL kernel.ll -o fifo && wait").quiet(), expected);
    assert!(folder.path("fifo").metadata().unwrap().file_type().is_fifo());
    assert_eq!(folder.run("kernel.ll -o /dev/stdout").quiet(), expected);
}

#[test]
fn a_symbolic_link_is_followed() {
    let folder = Folder::new();
    folder.write("store/old.bc", "old");
    for name in ["old.bc", "new.bc"] {
        let link = format!("store/to-{name}");
        symlink(name, folder.path(&link)).unwrap();
        folder.run(&format!("kernel.ll -o {link}")).quiet();
        assert!(folder.path(link).is_symlink());
        assert_eq!(folder.read(format!("store/{name}")), folder.run("kernel.ll").quiet());
    }
    symlink("loop", folder.path("loop")).unwrap();
    folder.run("kernel.ll -o loop").failed(1).said("Too many levels of symbolic links");
}

#[test]
fn a_closed_pipe_ends_the_run_as_it_ends_opt() {
    let folder = Folder::new();
    let into_closed_pipe = |program| {
        let (_, writer) = std::io::pipe().unwrap();
        folder.program(program).args(["-S", "kernel.ll"]).stdout(writer).output().unwrap()
    };
    assert_eq!(into_closed_pipe(TOOL), into_closed_pipe("opt-22"));
}

#[test]
fn a_closed_standard_error_does_not_stop_the_work() {
    let folder = Folder::new();
    for (flags, output) in [("-passes=warn", "warned.bc"), ("-passes=dce -print-after-all", "printed.bc")] {
        let (_, writer) = std::io::pipe().unwrap();
        Ran::of(folder.command(&format!("{flags} trigger.ll -o {output}")).stderr(writer)).quiet();
        assert!(folder.read(output).starts_with(b"BC"));
    }
}
