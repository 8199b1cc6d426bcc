//! `own-tool` gets workers, reports and reproducers from the documented API alone.

use std::fs;
use std::path::Path;
use std::process::Command;

/// The exit status and standard error.
fn run(program: impl AsRef<Path>, folder: &Path, arguments: &[&str]) -> (Option<i32>, String) {
    let output = Command::new(program.as_ref()).current_dir(folder).args(arguments).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

const TOOL: &str = env!("CARGO_BIN_EXE_own-tool");

fn with_inputs() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, divisor) in [("halve", 2), ("third", 3)] {
        let text = format!("define i32 @{name}(i32 %n) {{ %part = udiv i32 %n, {divisor} ret i32 %part }}");
        fs::write(folder.path().join(format!("{name}.ll")), text).unwrap();
    }
    folder
}

#[test]
fn a_failure_costs_one_module_and_leaves_a_report_and_a_reproducer() {
    let folder = with_inputs();
    let (status, said) = run(TOOL, folder.path(), &["instcombine,no-division", "out", "third.ll", "halve.ll"]);
    assert!(status == Some(1) && said.contains("cannot divide") && !said.contains("did not fail"), "{said}");

    let out = folder.path().join("out");
    let read = |name| fs::read_to_string(out.join(name)).unwrap();
    assert!(read("halve.ll").contains("lshr") && read("halve.html").contains("+  %part1 = lshr"));
    assert!(!out.join("third.ll").exists() && read("third.html").contains("cannot divide"));
    assert!(read("third.repro.sh").contains("'function(no-division)'"));
    let (status, said) = run(out.join("third.repro.sh"), Path::new("/"), &[]);
    assert!(status == Some(1) && said.contains("function: third"), "{said}");
}

#[test]
fn a_crash_is_contained_and_blamed() {
    let folder = with_inputs();
    let (status, said) = run(TOOL, folder.path(), &["globaldce,trigger-crash-module", "out", "halve.ll"]);
    assert!(status == Some(70) && said.contains("in pass `trigger-crash-module` on `halve.ll`"), "{said}");
    assert_eq!(run(folder.path().join("out/halve.repro.sh"), Path::new("/"), &[]).0, Some(70));
}

#[test]
fn an_input_is_not_replaced() {
    let folder = with_inputs();
    let (status, said) = run(TOOL, folder.path(), &["instcombine", ".", "halve.ll"]);
    assert!(status == Some(1) && said.contains("would be replaced"), "{said}");
}
