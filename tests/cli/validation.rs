//! `--validate` and `--validate-against`.

use inkpass::versions::MAKES_NVIDIA_IMAGES;
use serde_json::json;

use crate::support::*;

const COUNT: &str = include_str!("inputs/differences.ll");

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("count.ll", COUNT);
    folder.write("wrong.ll", COUNT.replace("sub i32", "add i32"));
    folder
}

#[track_caller]
fn last_line(ran: &Ran) -> &str {
    ran.stderr.lines().last().unwrap()
}

#[test]
fn a_wrong_pass_of_any_kind_is_named_and_leaves_no_output() {
    for pass in ["swap", "swap-in-loop", "swap-in-module"] {
        let folder = folder();
        let ran = folder.run(&format!("--validate=rust -passes=sroa,{pass},instcombine count.ll -o out.bc")).failed(1);
        assert_eq!(last_line(&ran), "1 checked, 0 not checked, 1 differ");
        ran.said(&format!("error: pass `{pass}` changed what `count_down` does")).said("source: count.c:1");
        assert!(!folder.path("out.bc").exists());
    }
}

#[test]
fn a_report_opens_on_the_guilty_diff_and_the_failing_input() {
    let folder = folder();
    folder.run("--validate -passes=sroa,swap,instcombine count.ll -o out.bc --report page.html").failed(1);
    let seen = folder.browse("page.html", &["rows('#totals a, #step-list [aria-selected=true], #step > *')"]);
    for wanted in ["Failed 1 error", " swap error", "call: count_down(", "before: ", "after: ", "+ %"] {
        assert!(seen.contains(wanted), "{wanted}: {seen}");
    }
    assert!(!seen.contains("instructions"), "{seen}");
}

#[test]
fn the_output_is_the_same_and_the_counts_are_all_that_is_said() {
    let folder = folder();
    let for_gpu = if MAKES_NVIDIA_IMAGES { "--gpu=sm_80 -S kernel.ll" } else { "-passes=gpu-lower -S kernel.ll" };
    for line in ["-O2 count.ll", for_gpu] {
        let ran = folder.run(&format!("--validate {line}")).failed(0);
        assert_eq!(ran.stdout, folder.run(line).quiet());
        assert!(ran.stderr.lines().count() == 1 && ran.stderr.ends_with(" 0 differ\n"), "{ran}");
        assert!(!ran.stderr.starts_with("0 checked"), "{ran}");
    }
}

#[test]
fn verbose_says_why_a_function_was_not_checked() {
    let line = "--validate -passes=swap-on-purpose count.ll -disable-output";
    assert_eq!(folder().run(line).failed(0).stderr, "0 checked, 1 not checked, 0 differ\n");
    assert_eq!(
        folder().run(&format!("{line} -v")).failed(0).stderr,
        "note: `count_down` was not checked after `swap-on-purpose`: the pass means to change behaviour\n\
         0 checked, 1 not checked, 0 differ\n"
    );
}

#[test]
fn a_batch_sums_its_counts_whatever_becomes_of_each_module() {
    let line = "--validate -passes=sroa,swap,crash count.ll wrong.ll trigger.ll missing.ll -disable-output";
    let ran = folder().run(line).failed(70).said("3 of 4 modules failed");
    assert_eq!(last_line(&ran), "4 checked, 0 not checked, 1 differ");
}

#[test]
fn json_has_the_kind_and_the_counts() {
    let lines = folder().run("--validate -passes=sroa,swap count.ll -disable-output --error-format=json").json();
    let [error, counts] = &lines[..] else { panic!("{lines:?}") };
    assert_eq!(
        json!([error["kind"], error["passes"], error["function"], error["source"]["file"]]),
        json!(["miscompile", ["function", "swap"], "count_down", "count.c"])
    );
    assert_eq!(json!([counts["checked"], counts["not_checked"], counts["differ"]]), json!([2, 0, 1]));
}

#[test]
fn a_reproducer_has_the_ir_before_the_guilty_pass() {
    for (passes, pass) in [("-O2 -passes-ep-peephole=swap", "swap"), ("-passes=sroa,swap-in-loop", "swap-in-loop")] {
        let folder = folder();
        let line = format!("--validate {passes} count.ll -disable-output --reproducer-dir saved");
        folder.run(&line).failed(1).said("to see it again");
        assert!(folder.text("saved/count.repro.sh").contains(&format!("({pass})")));
        assert!(!folder.text("saved/count.repro.ll").contains("alloca"));
        folder.shell("saved/count.repro.sh").failed(1).said(&format!("pass `{pass}` changed what `count_down` does"));
    }
}

#[test]
fn a_reduced_reproducer_is_still_a_miscompile() {
    let folder = folder();
    let difference = "define i8 @f(i8 %a, i8 %b) {\n %c = mul i8 %a, 3\n %d = sub i8 %c, %b\n ret i8 %d\n}";
    folder.write("small.ll", difference);
    folder.run("--validate -passes=swap small.ll -disable-output --reproducer-dir saved --reduce").failed(1);
    assert!(!folder.text("saved/small.repro.ll").contains("mul"));
    folder.shell("saved/small.repro.sh").failed(1).said("pass `swap` changed what `f` does");
}

#[test]
fn two_modules_are_compared_and_nothing_is_written() {
    let folder = folder();
    folder.run("-O2 count.ll -o right.bc").quiet();
    let same = folder.shell("$TOOL count.ll --validate-against - <right.bc").failed(0);
    assert_eq!((same.stdout.len(), same.stderr.as_str()), (0, "2 checked, 0 not checked, 0 differ\n"));

    let ran = folder.run("count.ll --validate-against wrong.ll --reproducer-dir saved --reduce").failed(1);
    assert_eq!(last_line(&ran), "2 checked, 0 not checked, 1 differ");
    ran.said("`count_down` does not do what it did").said("the IR was not reduced");
    folder.shell("cd / && $OLDPWD/saved/count.repro.sh").failed(1).said("1 differ");
}

#[test]
fn a_comparison_takes_two_good_modules_and_nothing_else() {
    let folder = folder();
    folder.write("invalid.ll", INVALID);
    snapshot!(folder.refusals(&[
        "count.ll --validate-against missing.ll",
        "count.ll --validate-against invalid.ll",
        "invalid.ll --validate-against count.ll -disable-verify",
        "count.ll --validate-against wrong.ll -passes=sroa",
        "count.ll --validate-against wrong.ll -O2",
        "count.ll --validate-against wrong.ll -o out.bc",
        "count.ll trigger.ll --validate-against wrong.ll",
        "--validate-against -",
        "--validate=llvm count.ll",
    ]));
}
