//! Nothing that a run writes replaces what it reads, or what else it writes.

use crate::support::*;

const TARGET: &str = "version = 1\nbase = \"nvptx\"\ntriples = [\"acme\"]\n";
const READS: &str = "kernel.ll --link library.ll --target-file target.toml @list";

fn with_inputs() -> Folder {
    let folder = Folder::new();
    folder.write("library.ll", "define void @helper() { ret void }");
    folder.write("target.toml", TARGET);
    folder.write("list", "-passes=globaloffset");
    folder.shell("mkdir sub; ln -s . here").quiet();
    folder
}

/// Runs a line of bash that must be refused with `message`, and leave `file` as it was.
#[track_caller]
fn spares(folder: &Folder, file: &str, line: &str, message: &str) {
    let before = folder.read(file);
    folder.shell(line).failed(1).said(message);
    assert!(folder.read(file) == before, "{line}");
}

#[test]
fn no_kind_of_output_replaces_any_kind_of_input() {
    let folder = with_inputs();
    let side_flags =
        ["--kernel-manifest", "--report", "-pass-remarks-output", "-time-trace -time-trace-file", "-info-output-file"];
    for file in ["kernel.ll", "library.ll", "target.toml", "list"] {
        for flag in side_flags {
            spares(&folder, file, &format!("$TOOL {READS} -o out.bc {flag}={file}"), "is an input");
        }
        if file != "kernel.ll" {
            spares(&folder, file, &format!("$TOOL {READS} -o {file}"), "is an input");
        }
    }
    spares(&folder, "kernel.ll", "$TOOL kernel.ll --link kernel.ll -o kernel.ll", "is an input");
    assert!(!folder.path("out.bc").exists());
}

#[test]
fn an_input_is_known_however_it_is_spelled_or_linked() {
    let folder = with_inputs();
    folder.shell("ln -s kernel.ll soft; ln -s ../soft sub/softer; ln kernel.ll hard").quiet();
    for name in ["./kernel.ll", "$PWD/kernel.ll", "sub/../kernel.ll", "here/kernel.ll", "soft", "sub/softer", "hard"] {
        spares(&folder, "kernel.ll", &format!("$TOOL kernel.ll -o out.bc --report {name}"), "is an input");
        spares(&folder, "kernel.ll", &format!("$TOOL {name} -o out.bc --report kernel.ll"), "is an input");
    }
    for redirected in [
        "--report kernel.ll < kernel.ll",
        "kernel.ll --report - >> kernel.ll",
        "kernel.ll --report /dev/fd/3 3>> kernel.ll",
    ] {
        spares(&folder, "kernel.ll", &format!("$TOOL -o out.bc {redirected}"), "is an input");
    }
}

#[test]
fn names_that_the_tool_makes_up_replace_no_input() {
    let folder = with_inputs();
    for name in ["sub/kernel.ll", "out.bc.time-trace", "sub/trigger.repro.ll", "sub/kernel.m.ll"] {
        folder.write(name, "");
    }
    let cases = [
        ("sub/kernel.ll", "kernel.ll --link sub/kernel.ll -S --out-dir sub"),
        ("out.bc.time-trace", "kernel.ll --link out.bc.time-trace -o out.bc -time-trace"),
        ("sub/trigger.repro.ll", "-passes=fail trigger.ll sub/trigger.repro.ll -disable-output --reproducer-dir sub"),
        ("sub/kernel.m.ll", "kernel.ll sub/kernel.m.ll --out-dir sub --kernel-manifest m.ll"),
        ("kernel.ll", "kernel.ll -S --out-dir new/.."),
    ];
    for (file, line) in cases {
        spares(&folder, file, &format!("$TOOL {line}"), "would be replaced by");
    }
}

#[test]
fn two_outputs_are_never_one_file() {
    let folder = with_inputs();
    folder.shell("ln -s out dangling").quiet();
    for other in ["./out", "sub/../out", "here/out", "dangling"] {
        folder.run(&format!("kernel.ll -o out --kernel-manifest {other}")).failed(1).said("would be one file");
        assert!(!folder.path("out").exists());
    }
    for line in ["--report out > out", "-o out --report /dev/stdout > out", "--report /dev/stdout > out"] {
        folder.shell(&format!("$TOOL kernel.ll {line}")).failed(1).said("would be one file");
    }
    folder.shell("ln -s kernel.bc sub/trigger.bc").quiet();
    folder.run("kernel.ll trigger.ll --out-dir sub").failed(1).said("would both be written to");
}

#[test]
fn what_harms_nothing_is_allowed() {
    let folder = with_inputs();
    folder.run("kernel.ll -o /dev/null --report /dev/null --kernel-manifest /dev/null").quiet();
    folder.shell("touch one; ln one two; $TOOL kernel.ll -o one --kernel-manifest two").quiet();
    assert!(folder.read("one").starts_with(b"BC") && folder.read("two").starts_with(b"{"));
    folder.shell("$TOOL -passes=dce -print-pipeline-passes kernel.ll trigger.ll > both").quiet();
    assert_eq!(folder.text("both"), "function(dce)\n".repeat(2));
    folder.shell("$TOOL -globaloffset -S -o here/kernel.ll < kernel.ll").quiet();
    assert!(folder.text("kernel.ll").contains("@fill_with_offset"));
}
