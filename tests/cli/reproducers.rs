//! A saved failure fails the same way, wherever it is run from.

use serde_json::Value;

use crate::support::*;

/// Runs `line`, then the script that it saves for `stem`, which it returns.
#[track_caller]
fn reproduce(folder: &Folder, line: &str, stem: &str, status: i32) -> String {
    let ran = folder.run(&format!("{line} --reproducer-dir saved --error-format=json")).failed(status);
    let script = format!("saved/{stem}.repro.sh");
    let error = ran.said(&format!("run `{script}`")).json().remove(0);
    assert!(!error["help"].to_string().contains("not "), "{error}");

    let again = Folder::new().shell(&format!("{} --error-format=json", folder.text(&script).trim_end()));
    let essence = |error: &Value| {
        [&error["kind"], &error["function"], error["passes"].as_array().unwrap().last().unwrap_or(&Value::Null)]
            .map(Value::clone)
    };
    assert_eq!(essence(&again.failed(status).json()[0]), essence(&error));
    folder.text(script)
}

#[test]
fn each_fault_is_saved_as_the_ir_before_it_and_that_pass_alone() {
    for Fault { pass, limit, status, .. } in FAULTS {
        let folder = Folder::new();
        let line = format!("-passes=function(sroa,{pass},no-op-function),globaldce {limit} trigger.ll -o out.bc");
        let script = reproduce(&folder, &line, "trigger", status);
        assert!(script.contains(&format!("--passes=function({pass})")) && script.lines().count() == 2, "{script}");
        assert_eq!(folder.list("saved"), ["trigger.repro.ll", "trigger.repro.sh"]);
        assert!(folder.text("saved/trigger.repro.ll").contains("@trigger(i32 %n)"), "{pass}");
    }
}

#[test]
fn a_failure_inside_a_default_pipeline_needs_none_to_reproduce() {
    let cases = [("peephole", "fail", 1), ("scalar-optimizer-late", "crash", 70), ("vectorizer-start", "break-ir", 1)];
    for (point, pass, status) in cases {
        let line = format!("-O2 -passes-ep-{point}={pass} trigger.ll -o out.bc");
        let script = reproduce(&Folder::new(), &line, "trigger", status);
        assert!(script.contains(&format!("--passes=function({pass})")) && !script.contains("passes-ep"), "{script}");
    }
}

#[test]
fn a_crash_in_a_loop_pass_is_blamed_and_reproduced() {
    let folder = Folder::new();
    folder.write("spin.ll", "define void @f() {\n br label %spin\nspin:\n br label %spin\n}");
    let line = "-O2 -passes-ep-late-loop-optimizations=crash-in-loop spin.ll -o out.bc";
    let script = reproduce(&folder, line, "spin", 70);
    assert!(script.contains("--passes=function(loop-mssa(crash-in-loop))"), "{script}");
}

#[test]
fn a_crash_in_the_back_end_is_blamed_and_reproduced() {
    let folder = Folder::new();
    let foreign = "@llvm.amdgcn.s.getpc()";
    let body = format!("%x = call i64 {foreign} store i64 %x, ptr %out ret void");
    folder.write("mixed.ll", format!("declare i64 {foreign} define ptx_kernel void @k(ptr %out) {{ {body} }}"));
    let line = "mixed.ll -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 -filetype=asm -o out.ptx";
    snapshot!(folder.run(line).failed(70).stderr);
    assert!(reproduce(&folder, line, "mixed", 70).contains("--filetype=asm"));
}

#[test]
fn bad_input_is_saved_as_it_is_and_a_missing_one_not_at_all() {
    let folder = Folder::new();
    folder.write("invalid.ll", INVALID);
    reproduce(&folder, "invalid.ll -o out.bc", "invalid", 1);
    assert_eq!(folder.text("saved/invalid.repro.ll"), INVALID);
    folder.run("missing.ll kernel.ll -disable-output --reproducer-dir none").failed(1);
    assert_eq!(folder.list("none"), [""; 0]);
}

#[test]
fn the_script_runs_by_itself_whatever_the_names() {
    let folder = Folder::new();
    folder.write("it's a $name.ll", TRIGGER);
    folder.shell("$TOOL -passes=crash it*.ll -disable-output --reproducer-dir 'my failures'").failed(70);
    let script = folder.path("my failures/it's a $name.repro.sh");
    Ran::of(&mut folder.program(script)).failed(70).said("in pass `crash`");
}

#[test]
fn reduce_drops_what_the_failure_does_not_need() {
    let folder = Folder::new();
    folder.write(
        "small.ll",
        "declare void @trigger() @spare = global i8 0 define void @0() { call void @trigger() ret void }",
    );
    reproduce(&folder, "-passes=crash small.ll -disable-output --reduce", "small", 70);
    let reduced = folder.text("saved/small.repro.ll");
    assert!(reduced.contains("call void @trigger") && !reduced.contains("@spare"), "{reduced}");
}

#[test]
fn without_llvm_reduce_the_reproducer_stays_whole() {
    let folder = Folder::new();
    let mut command = folder.command("-passes=fail trigger.ll -disable-output --reproducer-dir saved --reduce");
    let reducer = inkpass_tests::llvm_tool("llvm-reduce");
    Ran::of(command.env("PATH", "")).failed(1).said(&format!("the IR was not reduced: `{reducer}` is not installed"));
    assert!(folder.text("saved/trigger.repro.ll").contains("@innocent"));
}
