//! Many inputs: each is as if alone, and what is said does not depend on timing.

use crate::support::*;

/// Kernels of different sizes, so that they do not start in input order.
fn kernels(folder: &Folder, count: usize) -> Vec<String> {
    let write = |index: usize| {
        let padding: String =
            (0..index * 7 % 5 * 20).map(|n| format!("define void @f{n}() {{ ret void }}\n")).collect();
        folder.write(format!("in/k{index}.ll"), format!("{KERNEL}{padding}"));
        format!("in/k{index}.ll")
    };
    (0..count).map(write).collect()
}

#[test]
fn each_output_is_that_of_a_single_run() {
    let folder = Folder::new();
    let inputs = kernels(&folder, 4);
    for (flag, extension) in [("", "bc"), ("-S", "ll"), ("-filetype=asm", "s")] {
        let flags = format!("-passes=gpu-lower,default<O2> {flag}");
        folder.run(&format!("{flags} -j3 --out-dir out/{extension} {}", inputs.join(" "))).quiet();
        for (index, input) in inputs.iter().enumerate() {
            let alone = folder.run(&format!("{flags} {input}")).quiet();
            assert!(folder.read(format!("out/{extension}/k{index}.{extension}")) == alone, "{input} {flag}");
        }
    }
}

#[test]
fn failures_cost_one_module_each_and_come_in_input_order() {
    let folder = Folder::new();
    let good = kernels(&folder, 3);
    folder.write("invalid.ll", INVALID);
    folder.write("prose.ll", "Dear reader,\n");
    folder.write("taken.ll", format!("{KERNEL}@fill_with_offset = global i8 0"));
    folder.write("crashes.ll", format!("target triple = \"nvptx64\"\n{TRIGGER}"));
    let inputs = ["invalid.ll", &good[0], "crashes.ll", "missing.ll", &good[1], "taken.ll", "prose.ll", &good[2]];
    let said = [1, 2, 8].map(|jobs| {
        let line = format!("-passes=globaloffset,warn,crash -j {jobs} --out-dir {jobs} {}", inputs.join(" "));
        let ran = folder.run(&line).failed(70);
        assert_eq!(folder.list(&jobs.to_string()), ["k0.bc", "k1.bc", "k2.bc"]);
        ran.stderr
    });
    assert_eq!([&said[1], &said[2]], [&said[0]; 2]);
    snapshot!(said[0]);
}

#[test]
fn what_llvm_prints_is_not_interleaved() {
    let folder = Folder::new();
    let inputs = kernels(&folder, 5);
    let said = |inputs: &str| folder.run(&format!("-passes=dce -print-after-all -disable-output -j5 {inputs}")).stderr;
    let together = said(&inputs.join(" "));
    assert!(together.contains("IR Dump") && together == inputs.iter().map(|input| said(input)).collect::<String>());
}

#[test]
fn the_largest_input_starts_first() {
    let folder = Folder::new();
    let inputs = kernels(&folder, 3);
    // Each writes through its link to standard output as it ends.
    let line = "mkdir out; for k in 0 1 2; do ln -s /dev/stdout out/k$k.ll; done; $TOOL -S -j1 --out-dir out";
    let order = folder.shell(&format!("{line} {} | grep ModuleID | grep -o 'k[0-9]'", inputs.join(" "))).text();
    assert_eq!(order, "k2\nk1\nk0\n");
}

#[test]
fn limits_apply_to_each_module() {
    for (flags, cause) in [("-passes=spin --timeout=1", "time"), ("-passes=eat --memory-limit=1G", "memory")] {
        let folder = Folder::new();
        let ran = folder.run(&format!("{flags} -j1 --out-dir out trigger.ll kernel.ll"));
        ran.failed(1).said(&format!("ran out of {cause}")).said("1 of 2 modules failed");
        assert_eq!(folder.list("out"), ["kernel.bc"]);
    }
}

#[test]
fn a_list_holds_names_flags_and_other_lists() {
    let folder = Folder::new();
    for name in ["with space.ll", "it's.ll", "quoted name.ll", "é.ll"] {
        folder.write(name, KERNEL);
    }
    folder.write("inner", "é.ll");
    let list = "\u{feff}-S --out-dir out\r\n\r\n# a comment\r\nwith space.ll\r\nit's.ll \r\n'quoted name.ll' @inner";
    folder.write("utf-8", list);
    folder.write("utf-16", list.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    for name in ["utf-8", "utf-16"] {
        folder.run(&format!("@{name} --out-dir {name}.out")).quiet();
        assert_eq!(folder.list(&format!("{name}.out")), ["it's.ll", "quoted name.ll", "with space.ll", "é.ll"]);
    }
}

#[test]
fn each_input_has_side_files_of_its_own() {
    let folder = Folder::new();
    folder.write("other.ll", KERNEL.replace("@fill", "@other"));
    folder.run("--out-dir out --kernel-manifest kernels.json -time-trace kernel.ll other.ll").quiet();
    let names = ["bc", "bc.time-trace", "kernels.json"];
    let expected: Vec<_> = ["kernel", "other"].iter().flat_map(|stem| names.map(|it| format!("{stem}.{it}"))).collect();
    assert_eq!(folder.list("out"), expected);
    assert!(folder.text("out/other.kernels.json").contains("\"other\""));
}

#[test]
fn few_descriptors_only_slow_a_batch() {
    let folder = Folder::new();
    kernels(&folder, 20);
    folder.shell("ulimit -n 16; $TOOL -j 20 --out-dir out in/*").quiet();
    assert_eq!(folder.list("out").len(), 20);
}

#[test]
fn what_cannot_work_is_refused_before_any_work() {
    let folder = Folder::new();
    folder.write("other/kernel.bc", KERNEL);
    folder.write("empty", "\n");
    folder.write("cycle", "@cycle");
    snapshot!(folder.refusals(&[
        "--out-dir out trigger.ll kernel.ll other/kernel.bc",
        "--out-dir . -S kernel.ll",
        "--out-dir kernel.ll trigger.ll",
        "--out-dir out",
        "--out-dir out -o out.bc kernel.ll",
        "trigger.ll kernel.ll -o out.bc",
        "kernel.ll -o same --kernel-manifest same",
        "@missing",
        "@empty",
        "@cycle",
    ]));
    assert_eq!(folder.text("kernel.ll"), KERNEL);
}
