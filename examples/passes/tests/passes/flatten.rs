use crate::transform;

const SUM: &str = "
define i32 @sum() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %total = phi i32 [ 0, %entry ], [ %more, %latch ]
  %more = add i32 %total, %i
  br label %latch
latch:
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 5
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %more
}";

#[test]
fn every_block_is_reached_from_the_dispatcher_and_the_result_stays() {
    let after = transform("flatten", SUM).after;
    for name in ["loop:", "latch:", "exit:"] {
        assert!(after.lines().any(|line| line.starts_with(name) && line.ends_with("; preds = %dispatch")), "{after}");
    }
    assert!(transform("function(flatten),default<O2>", SUM).after.contains("ret i32 10"));
}

#[test]
fn an_invoke_keeps_its_landing_pad() {
    let ir = "
        declare i32 @may_throw()
        declare i32 @personality(...)
        define i32 @f() personality ptr @personality {
        entry:
          %got = invoke i32 @may_throw() to label %next unwind label %pad
        next:
          invoke i32 @may_throw() to label %done unwind label %pad
        pad:
          %fallback = phi i32 [ 0, %entry ], [ %got, %next ]
          %caught = landingpad { ptr, i32 } catch ptr null
          br label %done
        done:
          %result = phi i32 [ %got, %next ], [ %fallback, %pad ]
          ret i32 %result
        }";
    let after = transform("flatten", ir).after;
    assert!(after.contains("dispatch:"));
    assert_eq!(after.matches("unwind label %pad").count(), 2);
}

#[test]
fn convergent_code_is_left_alone() {
    let ir = SUM.replace("  br label %latch", "  call void @barrier()\n  br label %latch")
        + "declare void @barrier() convergent";
    assert_eq!(transform("flatten", &ir).diff(), "");
}
