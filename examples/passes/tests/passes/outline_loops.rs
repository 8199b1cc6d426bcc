use crate::transform;

const NEST: &str = "
declare void @use(i32)
define i32 @f(i32 %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  call void @use(i32 %j)
  %j.next = add i32 %j, 1
  %more = icmp ult i32 %j.next, %i
  br i1 %more, label %inner, label %latch
latch:
  %i.next = add i32 %i, 1
  %again = icmp ult i32 %i.next, %n
  br i1 %again, label %outer, label %exit
exit:
  ret i32 %j
}";

#[test]
fn a_nest_moves_as_one() {
    let after = transform("outline-loops", NEST).after;
    let (old, new) = after.split_once("define internal void @f.loop(i32 %n, ptr %j.out)").expect(&after);
    assert!(!old.contains("phi") && new.contains("call void @use(i32 %j)"));
    assert_eq!(after.matches("define ").count(), 2);
}

#[test]
fn the_new_function_has_a_subprogram_and_the_variables() {
    let after = transform("debugify,outline-loops", NEST).after;
    assert!(after.contains(r#"distinct !DISubprogram(name: "f.loop""#));
    assert!(after.split_once("define internal").unwrap().1.contains("#dbg_value(i32 %j.next"));
}

#[test]
fn a_loop_that_unwinds_to_its_function_stays() {
    let ir = "
        declare void @may_throw()
        declare i32 @personality(...)
        define void @f() personality ptr @personality {
        entry:
          br label %loop
        loop:
          invoke void @may_throw() to label %loop unwind label %pad
        pad:
          %caught = landingpad { ptr, i32 } cleanup
          resume { ptr, i32 } %caught
        }";
    let result = transform("outline-loops", ir);
    assert_eq!(result.diff(), "");
    assert!(result.outcome.diagnostics().iter().any(|it| it.message.contains("unwinds to a pad outside")));
}
