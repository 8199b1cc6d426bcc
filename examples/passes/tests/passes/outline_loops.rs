use inkpass::inkwell::context::Context;
use inkpass::{Registry, Source};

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
fn a_loop_that_unwinds_is_invoked() {
    let ir = "
        declare void @may_throw()
        declare i32 @personality(...)
        define i32 @f() nounwind personality ptr @personality {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %latch ]
          invoke void @may_throw() to label %latch unwind label %pad
        latch:
          %next = add i32 %i, 1
          br label %loop
        pad:
          %caught = landingpad { ptr, i32 } catch ptr null
          ret i32 %i
        }";
    let (context, mut registry) = (Context::create(), Registry::new());
    example_passes::register(&mut registry).unwrap();
    let mut module = Source::bytes("test.ll", ir).load(&context).unwrap();
    registry.pipeline("debugify,outline-loops").unwrap().run(&mut module).unwrap();
    let after = module.to_string();
    assert!(after.contains("invoke void @f.loop(ptr") && after.contains("call void @may_throw()"), "{after}");
}

#[test]
fn a_remark_says_why_a_loop_stays() {
    let result = transform("outline-loops", &NEST.replace("call void @use(i32 %j)", "alloca i8, i32 %j"));
    assert_eq!(result.diff(), "");
    assert!(result.outcome.diagnostics().iter().any(|it| it.message.contains("tied to its function's frame")));
}
