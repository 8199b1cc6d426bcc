use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use crate::transform;

/// How many accesses are checked, and how many proved inside.
#[track_caller]
fn counts(ir: &str) -> (usize, u64) {
    let result = transform("bounds-check", ir);
    let proved = result.outcome.counters().find(|(_, name, _)| *name == "accesses proved inside");
    (result.after.matches("call void @llvm.trap").count(), proved.map_or(0, |it| it.2))
}

fn filling(iterations: u32) -> String {
    format!(
        "@array = global [100 x i32] zeroinitializer
        define void @f() {{
        entry:
          br label %loop
        loop:
          %i = phi i64 [ 0, %entry ], [ %next, %loop ]
          %at = getelementptr inbounds i32, ptr @array, i64 %i
          store i32 1, ptr %at
          %next = add i64 %i, 1
          %more = icmp ult i64 %next, {iterations}
          br i1 %more, label %loop, label %exit
        exit:
          ret void
        }}"
    )
}

#[test]
fn a_loop_is_checked_only_if_it_may_run_over() {
    assert_eq!(counts(&filling(100)), (0, 1));
    assert_eq!(counts(&filling(101)), (1, 0));
}

#[test]
fn each_kind_of_access_is_checked_unless_it_is_volatile() {
    let ir = "define void @f(i64 %i) {
        %array = alloca [4 x i32]
        %at = getelementptr inbounds i32, ptr %array, i64 %i
        load i32, ptr %at
        store i32 1, ptr %at
        atomicrmw add ptr %at, i32 1 monotonic
        cmpxchg ptr %at, i32 1, i32 2 monotonic monotonic
        load volatile i32, ptr %at
        ret void
    }";
    assert_eq!(counts(ir), (4, 0));
}

#[test]
fn an_object_that_may_be_larger_is_left_alone() {
    let ir = "
        @declared = external global [4 x i8]
        @weak = weak global [4 x i8] zeroinitializer
        @common = common global [4 x i8] zeroinitializer
        @flexible = global { i8, [7 x i8] } zeroinitializer
        define void @f(ptr sret([4 x i8]) %result, ptr dereferenceable(4) %any) {
          load i64, ptr @declared
          load i64, ptr @weak
          load i64, ptr @common
          load i64, ptr %result
          load i64, ptr %any
          load i64, ptr addrspace(3) null
          load i8, ptr getelementptr ({ i8, [0 x i8] }, ptr @flexible, i64 0, i32 1, i64 6)
          ret void
        }";
    assert_eq!(counts(ir), (0, 1));
}

#[test]
fn offsets_are_as_wide_as_their_address_space_has_them() {
    let ir = r#"
        target triple = "amdgcn-amd-amdhsa"
        @shared = addrspace(3) global [16 x i32] poison
        define amdgpu_kernel void @f(i32 %i, i64 %j) {
          %near = getelementptr inbounds i32, ptr addrspace(3) @shared, i32 %i
          store i32 1, ptr addrspace(3) %near
          %far = getelementptr inbounds i32, ptr addrspacecast (ptr addrspace(3) @shared to ptr), i64 %j
          store i32 1, ptr %far
          ret void
        }"#;
    let after = transform("bounds-check", ir).after;
    let checks: Vec<_> = after.lines().filter(|line| line.contains("icmp uge")).collect();
    assert!(checks[0].contains("i32") && checks[1].contains("i64"), "{after}");
    assert!(checks.iter().all(|check| check.ends_with(", 61")), "{after}");
}

/// It writes at the index that its second argument gives, in the object that its first names. Each has 10 elements.
const PROGRAM: &str = r#"
#include <stdlib.h>
int global[10];
int main(int count, char **arguments) {
    int i = atoi(arguments[2]), ten = count + 7, fixed[10], sized[ten], *heap = calloc(ten, sizeof(int));
    switch (*arguments[1]) {
    case 'g': global[i] = 1; break;
    case 'f': fixed[i] = 1; break;
    case 's': sized[i] = 1; break;
    case 'h': heap[i] = 1; break;
    case 'r': fixed[(unsigned)i % (unsigned)(ten + 10)] = 1; break;
    case 'l': for (int j = 0; j != i + 1; ++j) heap[j] = j;
    }
    asm("" : : "r"(fixed), "r"(sized), "r"(heap) : "memory");
}"#;

#[test]
fn a_program_traps_exactly_when_it_leaves_an_object() {
    let folder = tempfile::tempdir().unwrap();
    let clang = |arguments: &str| {
        let output = crate::clang().args(arguments.split(' ')).current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    std::fs::write(folder.path().join("plain.c"), PROGRAM).unwrap();
    // Stores that are merged behind a phi have no known object.
    let checked =
        transform("bounds-check", &clang("-O1 -mllvm -sink-common-insts=false -S -emit-llvm -o- plain.c")).after;
    std::fs::write(folder.path().join("checked.ll"), checked).unwrap();
    clang("-O2 -o checked checked.ll");
    for object in ["global", "fixed", "sized", "heap", "remainder", "loop"] {
        for (index, is_inside) in [("0", true), ("9", true), ("10", false), ("-2", false)] {
            let status = Command::new(folder.path().join("checked")).args([object, index]).status().unwrap();
            // A trap is SIGILL or SIGTRAP.
            let is_right = if is_inside { status.success() } else { matches!(status.signal(), Some(4 | 5)) };
            assert!(is_right, "{object}[{index}]: {status}");
        }
    }
}
