//! `--report`, whose parts come from many workers.

use super::*;

const BUILD: &str = "--gpu=gfx90a in.ll -o out.hsaco --report page.html";

#[test]
fn it_says_what_came_from_the_cache_and_lacks_nothing_of_it() {
    let folder = folder_with(&AMD.three());
    let line = format!("{BUILD} --cache-dir cache -j2");
    assert_eq!(work(&folder, &line).0, ALL_THREE);
    folder.write("in.ll", AMD.three().replace("i32 101", "i32 7"));
    assert_eq!(work(&folder, &line).0, "1 compiled, 2 reused");
    assert_eq!(folder.read("out.hsaco"), folder.run("--gpu=gfx90a in.ll").quiet());
    let seen = folder.browse("page.html#function=k0", &["rows('#cache, .entry, #step-list .pass, #code .column')"]);
    for wanted in ["3 units: 1 compiled, 2 from the cache", "\nk0 kernel cached", "\nk1 kernel 3", "copy", "s_endpgm"] {
        assert!(seen.contains(wanted), "{wanted}: {seen}");
    }
    assert!(seen.contains(" gpu-internalize") && seen.contains(" −3,100 "), "{seen}");
}

#[test]
fn a_launcher_brings_the_records_back() {
    let folder = folder_with(&AMD.three());
    folder.run(&format!("{BUILD} --launcher env --report-function k1")).quiet();
    let seen = folder.browse("page.html", &["rows('.heading h2, #step-list .pass, #needs')"]);
    assert!(seen.starts_with("k1 kernel") && seen.contains(" −3,100 ") && seen.contains("registers"), "{seen}");
}

#[test]
fn a_unit_that_fails_or_dies_leaves_a_report_with_its_error() {
    let trigger = "define internal i32 @trigger(i32 %x) noinline { fence seq_cst\n ret i32 %x }";
    for fault in FAULTS.iter().filter(|fault| ["pass", "crash"].contains(&fault.kind) && fault.limit.is_empty()) {
        let folder = folder_with(&AMD.module(&["", "call i32 @trigger(i32 %n)"], trigger));
        let line = format!("{BUILD} -passes-ep-peephole={} --error-format=json", fault.pass);
        let errors = folder.run(&line).failed(fault.status).json();
        assert!(folder.text("page.html").contains(&errors[0]["message"].to_string()), "{}", fault.pass);
        assert!(!folder.path("out.hsaco").exists());
    }
}
