use crate::transform;

const IR: &str = "
declare void @may_throw()
declare i32 @personality(...)
define void @leaf() {
  call void @may_throw()
  ret void
}
define void @middle() {
  call void @leaf()
  call void @leaf()
  ret void
}
define void @top() personality ptr @personality {
  call void @leaf() noinline
  invoke void @middle() to label %done unwind label %pad
done:
  ret void
pad:
  %caught = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %caught
}";

#[test]
fn small_callees_are_inlined_through_invoke_too() {
    let after = transform("inline-small", IR).after;
    assert_eq!(after.matches("invoke void @may_throw()").count(), 2);
    assert_eq!(after.matches("call void @leaf()").count(), 1, "only the `noinline` call stays");
}

#[test]
fn a_callee_is_measured_with_its_own_calls_inlined() {
    let after = transform("inline-small<max-size=2>", IR).after;
    assert!(after.contains("invoke void @middle()"));
    assert_eq!(after.matches("call void @may_throw()").count(), 3);
}

#[test]
fn recursion_ends() {
    let ir = "
        define void @even() {\n call void @odd()\n ret void\n}
        define void @odd() {\n call void @even()\n ret void\n}
        define void @again() {\n call void @again()\n call void @again()\n ret void\n}
        define void @main() {\n call void @even()\n call void @again()\n ret void\n}";
    assert_eq!(transform("inline-small", ir).after.matches("call void").count(), 6);
}

#[test]
fn a_remark_says_why_a_call_stays() {
    let result = transform(
        "inline-small",
        "define weak void @f() {\n ret void\n}\ndefine void @g() {\n call void @f()\n ret void\n}",
    );
    assert_eq!(result.diff(), "");
    assert!(result.outcome.diagnostics().iter().any(|it| it.message.contains("the linker may put another definition")));
}
