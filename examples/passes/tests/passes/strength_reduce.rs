use std::process::Command;

use crate::transform;

/// A loop over `%i`, from 2 in steps of 3, whose body passes `%product` on.
fn counting(body: &str) -> String {
    format!(
        "declare void @use(i32)
        define void @f(i32 %n, i32 %x, ptr %p) {{
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 2, %entry ], [ %next, %loop ]
          {body}
          call void @use(i32 %product)
          %next = add nsw i32 %i, 3
          %more = icmp slt i32 %next, %n
          br i1 %more, label %loop, label %exit
        exit:
          ret void
        }}"
    )
}

#[test]
fn a_product_becomes_a_sum_with_no_flags() {
    let after = transform("strength-reduce", &counting("%product = mul nuw nsw i32 %i, 7")).after;
    assert!(after.contains("%product = phi i32 [ %0, %loop ], [ 14, %entry ]"), "{after}");
    assert!(after.contains("%0 = add i32 %product, 21") && !after.contains("mul"), "{after}");
}

#[test]
fn equal_products_share_a_phi() {
    let body = "%first = mul i32 %i, %x\n call void @use(i32 %first)\n %product = mul i32 %x, %i";
    let after = transform("strength-reduce", &counting(body)).after;
    let (_, inside) = after.split_once("loop:").unwrap();
    assert_eq!((inside.matches("phi").count(), inside.matches("mul").count()), (2, 0), "{after}");
}

#[test]
fn what_is_not_linear_in_the_iteration_stays() {
    for body in
        ["%product = mul i32 %i, %i", "%product = mul i32 %x, %n", "%y = load i32, ptr %p\n %product = mul i32 %i, %y"]
    {
        assert_eq!(transform("strength-reduce", &counting(body)).diff(), "");
    }
}

/// Nested loops. The inner one has no preheader and three back edges, and its `i8` product wraps.
const PROGRAM: &str = r#"
@format = constant [7 x i8] c"%d %d\0A\00"
declare i32 @printf(ptr, ...)
define i32 @main(i32 %count) {
entry:
  %x = add i32 %count, 4
  br label %outer
outer:
  %i = phi i32 [ 1, %entry ], [ %i.next, %latch ]
  %row = mul nsw i32 %i, %x
  %skips = icmp eq i32 %i, 2
  br i1 %skips, label %latch, label %inner
inner:
  %j = phi i32 [ %row, %outer ], [ %j.next, %inner ], [ %j.next, %inner ], [ %j.next, %print ]
  %j.next = add i32 %j, 1
  %low = and i32 %j, 3
  switch i32 %low, label %print [ i32 0, label %inner
                                  i32 1, label %inner ]
print:
  %cell = mul nsw i32 %j, %x
  %byte = trunc i32 %j to i8
  %wrapped = mul i8 %byte, 77
  %wide = sext i8 %wrapped to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %cell, i32 %wide)
  %more = icmp slt i32 %j, 40
  br i1 %more, label %inner, label %latch
latch:
  %i.next = add i32 %i, 1
  %again = icmp slt i32 %i, 5
  br i1 %again, label %outer, label %exit
exit:
  ret i32 0
}"#;

fn printed_by(ir: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("main.ll"), ir).unwrap();
    assert!(crate::clang().args(["-w", "main.ll"]).current_dir(&folder).status().unwrap().success());
    Command::new(folder.path().join("a.out")).output().unwrap().stdout
}

#[test]
fn a_program_prints_what_it_did() {
    let result = transform("strength-reduce", PROGRAM);
    assert_eq!(result.outcome.counters().map(|(.., count)| count).sum::<u64>(), 3);
    let before = printed_by(PROGRAM);
    assert!(before.starts_with(b"30 -50\n"));
    assert_eq!(printed_by(&result.after), before);
}
