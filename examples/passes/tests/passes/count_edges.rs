use std::process::Command;

use crate::transform;

const MAIN: &str = "
declare i32 @half(i32)
define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call i32 @half(i32 %i)
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 5
  br i1 %again, label %loop, label %exit
exit:
  ret i32 0
}";

const HALF: &str = "
define i32 @half(i32 %x) memory(none) {
entry:
  %is.odd = trunc i32 %x to i1
  br i1 %is.odd, label %odd, label %done
odd:
  br label %done
done:
  ret i32 %x
}";

#[test]
fn two_modules_link_and_print_their_counts() {
    let folder = tempfile::tempdir().unwrap();
    for (name, ir) in [("main.ll", MAIN), ("half.ll", HALF)] {
        std::fs::write(folder.path().join(name), transform("count-edges", ir).after).unwrap();
    }
    let build = crate::clang().args(["-w", "-O2", "main.ll", "half.ll"]).current_dir(&folder).status();
    assert!(build.unwrap().success());
    let printed = String::from_utf8(Command::new(folder.path().join("a.out")).output().unwrap().stderr).unwrap();
    let mut lines: Vec<_> = printed.lines().collect();
    lines.sort();
    let half = ["edge half 0 -> 1: 2", "edge half 0 -> 2: 3", "edge half 1 -> 2: 2"];
    assert_eq!(lines, [half, ["edge main 0 -> 1: 1", "edge main 1 -> 1: 4", "edge main 1 -> 2: 1"]].concat());
}

#[test]
fn a_counting_function_no_longer_claims_to_be_pure() {
    assert!(!transform("count-edges", HALF).after.contains("memory(none)"));
}

#[test]
fn a_gpu_counts_and_does_not_print() {
    let after = transform("count-edges", &format!("target triple = \"amdgcn-amd-amdhsa\"\n{HALF}")).after;
    assert_eq!(after.matches("atomicrmw add ptr addrspace(1)").count(), 3);
    assert!(after.contains("@llvm.compiler.used") && !after.contains("@llvm.global_dtors"));
}
