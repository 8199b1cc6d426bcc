//! Each way for a pass to fail gets the right blame, at each depth.

use serde_json::json;

use crate::support::*;

/// Runs each fault among innocent passes, on a module with an innocent function.
fn each_fault(flags: &str) -> impl Iterator<Item = (Fault, Ran)> {
    FAULTS.into_iter().map(move |fault| {
        let (folder, Fault { pass, limit, status, .. }) = (Folder::new(), fault);
        let pipeline = format!("globaldce,cgscc(function(sroa,{pass},no-op-function)),globaldce");
        let ran = folder.run(&format!("-passes={pipeline} trigger.ll -o out.bc {limit} {flags}")).failed(status);
        assert_eq!(folder.list("."), ["kernel.ll", "trigger.ll"]);
        (fault, ran)
    })
}

fn transcript(flags: &str) -> String {
    // A panic's line and column would change with each edit of the passes.
    let steady = |line: &str| line.split_inclusive("faulty-opt.rs").next().unwrap_or_default().to_owned() + "\n";
    each_fault(flags)
        .map(|(fault, ran)| format!("# {}\n{}\n", fault.pass, ran.stderr.lines().map(steady).collect::<String>()))
        // LLVM 19's words.
        .map(|text| text.replace("Unknown specifier in datalayout string", "unknown specifier 'z'"))
        .collect()
}

#[test]
fn level_0_is_the_message() {
    snapshot!(transcript("--call-stack-level=0"));
}

#[test]
fn level_1_is_the_default_and_says_where() {
    snapshot!(transcript(""));
}

#[test]
fn level_2_adds_the_backtrace_of_what_failed() {
    for (Fault { pass, kind, .. }, ran) in each_fault("--call-stack-level=2 --error-format=json") {
        let [error] = &ran.json()[..] else { panic!("{ran}") };
        assert_eq!((&error["kind"], &error["passes"]), (&json!(kind), &json!(["cgscc", "function", pass])));
        assert_eq!((&error["input"], &error["function"]), (&json!("trigger.ll"), &json!("guilty")));
        let frame = match pass {
            "break-ir" => "verify_after".to_owned(),
            // Nothing runs in a process that has exited.
            "exit" => continue,
            _ => format!("faulty_opt::{pass}"),
        };
        assert!(error["backtrace"].as_str().is_some_and(|frames| frames.contains(&frame)), "{ran}");
    }
}

#[test]
fn a_pass_that_exits_with_success_has_failed() {
    let folder = Folder::new();
    folder.run("-passes=quit trigger.ll -o out.bc").failed(70).said("exited with status 0 in pass `quit`");
    assert_eq!(folder.list("."), ["kernel.ll", "trigger.ll"]);
}

#[test]
fn a_pass_whose_ir_crashes_the_verifier_is_blamed() {
    Folder::new().run("-passes=dangle,sroa trigger.ll -disable-output").said("`dangle`");
}

#[test]
fn rusts_own_backtraces_do_not_get_in_the_way() {
    let folder = Folder::new();
    let ran = run_with_variable(&folder, "-passes=eat --memory-limit=1G --call-stack-level=2", "RUST_BACKTRACE", "1");
    ran.failed(1).said("ran out of memory in pass `eat`").said("faulty_opt::eat");
}

fn run_with_variable(folder: &Folder, flags: &str, name: &str, value: &str) -> Ran {
    Ran::of(folder.command(&format!("trigger.ll -disable-output {flags}")).env(name, value))
}

#[test]
fn the_environment_sets_the_level_unless_the_flag_does() {
    let folder = Folder::new();
    let at = |level, flags| run_with_variable(&folder, flags, "INKPASS_CALL_STACK_LEVEL", level).failed(1);
    assert!(!at("0", "-passes=fail").stderr.contains("guilty"));
    at("2", "-passes=fail").said("= backtrace:");
    assert!(!at("2", "-passes=fail --call-stack-level=1").said("guilty").stderr.contains("backtrace"));
    at("3", "-passes=fail").said("it is 0, 1 or 2");
}

#[test]
fn json_has_one_object_a_line() {
    let folder = Folder::new();
    let lines = ["-passes=warn,fail trigger.ll missing.ll -disable-output", "-passes=fial", "-no-such-flag"];
    let runs = lines.map(|line| folder.run(&format!("{line} --error-format json")).failed(1));
    assert_eq!(runs.each_ref().map(|ran| ran.json().len()), [4, 1, 1]);
    snapshot!(runs.map(|ran| ran.stderr).concat());
}

#[test]
fn a_pass_that_trips_over_broken_ir_is_not_the_one_blamed() {
    for victim in ["crash", "fatal", "panic", "verify"] {
        let ran = Folder::new().run(&format!("-passes=break-ir,{victim} trigger.ll -disable-output"));
        assert_eq!(ran.failed(1).said("pass `break-ir` left invalid IR").stderr.matches("error:").count(), 1);
    }
}

#[test]
fn a_replay_repeats_no_warning_and_works_on_standard_input() {
    let ran = Folder::new().shell("$TOOL -passes=warn,break-ir -disable-output < trigger.ll");
    assert_eq!(ran.failed(1).said("pass `break-ir` left").said("<stdin>").stderr.matches("warning:").count(), 1);
}

#[test]
fn verify_each_stops_at_the_culprit_and_disable_verify_looks_away() {
    let folder = Folder::new();
    let ran = folder.run("-passes=break-ir,announce -verify-each trigger.ll -S").failed(1).said("pass `break-ir` left");
    assert_eq!(ran.stdout, b"");
    assert!(folder.run("-passes=break-ir -disable-verify trigger.ll -S").text().contains("@trigger(i32 %result)"));
}

#[test]
fn signals_that_the_caller_ignores_still_do_their_work() {
    let line = "trap '' CHLD ALRM; exec $TOOL -passes=spin --timeout=0.2 trigger.ll -disable-output";
    Folder::new().shell(line).failed(1).said("ran out of time");
}

#[test]
fn llvms_allocations_count_against_the_memory_limit() {
    let folder = Folder::new();
    folder.write("huge.ll", "@g = global <2000000000 x i32> splat (i32 1)");
    folder.run("huge.ll -o out.bc --memory-limit=1G").failed(1).said("ran out of memory while reading `huge.ll`");
}

#[test]
fn wrong_limits_and_pipelines_are_refused() {
    let folder = Folder::new();
    snapshot!(folder.refusals(&["--timeout=0", "--memory-limit=2000", "-j0", "--reduce", "-passes=dce,globalofset"]));
    let deep = format!("-passes={}dce{}", "function(".repeat(5000), ")".repeat(5000));
    folder.run(&deep).failed(1).said("nests more than 64 deep");
}

#[test]
fn a_large_module_that_is_verified_while_it_is_written_is_no_less_checked() {
    let folder = Folder::new();
    folder.write("large.ll", format!("{TRIGGER}{}", "; padding\n".repeat(50_000)));
    folder.run("-passes=break-ir large.ll -o out.bc").failed(1).said("pass `break-ir` left invalid IR");
    folder.shell("test ! -e out.bc").quiet();
    assert_eq!(folder.run("-passes=break-ir large.ll -S").failed(1).stdout, b"");
    assert!(folder.run("-passes=instcombine large.ll -S").text().contains("@trigger"));
}

#[test]
fn a_timeout_at_any_moment_says_what_was_going_on() {
    let folder = Folder::new();
    for microseconds in (0..18).map(|power| 1 << power) {
        let line =
            format!("-passes=spin trigger.ll -S --error-format=json --timeout={}", f64::from(microseconds) / 1e6);
        let [error] = &folder.run(&line).failed(1).json()[..] else { panic!("{line}") };
        let message = error["message"].as_str().unwrap();
        assert!(error["kind"] == "timeout" && !message.contains("  ") && !message.contains("``"), "{error}");
    }
}

#[test]
fn the_error_format_holds_for_mistakes_in_the_command_line() {
    let folder = Folder::new();
    folder.write("json", "--error-format json");
    let mistakes = ["-no-such-flag", "-march=x", "-j0", "@missing", "-inline-threshold=many", "-pass-remarks=("];
    for mistake in mistakes {
        for line in [format!("@json {mistake}"), format!("{mistake} @json"), format!("{mistake} -error-format=json")] {
            let errors = folder.run(&line).failed(1).json();
            assert!(errors.len() == 1 && errors[0]["kind"] == "usage", "{line}: {errors:?}");
        }
    }
    for line in ["@json --error-format=human -j0", "-j0 -- --error-format=json", "-j0 -o --error-format=json"] {
        assert!(folder.run(line).failed(1).stderr.starts_with("error: "), "{line}");
    }
}
