use inkpass::analysis::Loops;
use inkpass::edit::Terminator;

use crate::support::*;

/// No preheader, two latches, a shared exit, and a value that is used after the loop.
const UNTIDY: &str = "
define i32 @f(i1 %c, i1 %d, i32 %n) {
entry:
  br i1 %c, label %head, label %skip
skip:
  br i1 %d, label %head, label %join
head:
  %i = phi i32 [ 0, %entry ], [ 1, %skip ], [ %next, %head ], [ %far, %body ]
  %next = add i32 %i, 1
  br i1 %c, label %head, label %body, !llvm.loop !0
body:
  %far = add i32 %i, 2
  switch i32 %far, label %head [ i32 9, label %join  i32 10, label %exit ], !llvm.loop !0
exit:
  ret i32 %next
join:
  %last = phi i32 [ 0, %skip ], [ %far, %body ]
  ret i32 %last
}
!0 = distinct !{!0}
";

#[test]
fn a_loop_gets_its_simplified_and_lcssa_forms() {
    let whole = edit(UNTIDY, |m| {
        let f = function(m, "f");
        let counter = instruction(f, "i");
        m.edit().simplify_loops(f)?;
        m.edit().form_lcssa(f)?;
        let found = m.analysis_of::<Loops>(f).innermost(counter.block()).unwrap();
        assert!(found.preheader().is_some() && found.latch().is_some());
        Ok(())
    });
    let single = edit(UNTIDY, |m| {
        let head = block(function(m, "f"), "head");
        m.edit().simplify_loop(head)?;
        Ok(m.edit().form_lcssa_of_loop(head)?)
    });
    assert_eq!(single.after, whole.after);
    let again = inkpass::testing::transform(&inkpass::Registry::new(), "lcssa", &whole.after).unwrap();
    assert_eq!(again.diff(), "");
    snapshot!(whole.after);
}

#[test]
fn a_versioned_loop_hands_on_the_values_of_whichever_copy_ran() {
    let result = edit(UNTIDY, |m| {
        let f = function(m, "f");
        let (head, next) = (block(f, "head"), instruction(f, "next"));
        let copy = m.edit().version_loop(&[head, block(f, "body")], value(f, "d"), ".fast")?;
        assert_eq!(names(copy.blocks().iter().copied()), "head.fast body.fast");
        assert_eq!(copy.instruction(next).map(|it| it.block()), copy.block(head));
        assert_eq!((copy.value(next).name().as_str(), copy.value(value(f, "n"))), ("next.fast", value(f, "n")));
        Ok(())
    });
    snapshot!(result.after);
}

#[test]
fn a_cloned_loop_is_reached_once_something_jumps_to_it() {
    edit(LOOPS, |m| {
        let f = function(m, "nest");
        let copy = m.edit().clone_loop(&[block(f, "inner")], ".copy")?;
        assert_eq!(m.analysis_of::<Loops>(f).all().len(), 2);
        let either = Terminator::Branch(m.module().int_type(1).int(1)?, copy.preheader(), copy.original_preheader());
        m.edit().set_terminator(block(f, "outer"), either)?;
        assert_eq!(m.analysis_of::<Loops>(f).depth(copy.blocks()[0]), 2);
        Ok(())
    });
}

#[test]
fn what_is_no_loop_or_cannot_be_copied_is_refused() {
    let ir = format!(
        "{UNTIDY}
        declare void @barrier() convergent
        define void @g(i1 %c) {{
        entry:
          br label %together
        together:
          call void @barrier()
          br i1 %c, label %together, label %once
        once:
          call void @barrier() noduplicate
          br label %once
        }}"
    );
    snapshot!(refusals(&ir, |m| {
        let (f, g, editor) = (function(m, "f"), function(m, "g"), m.edit());
        let [entry, head, body] = ["entry", "head", "body"].map(|name| block(f, name));
        Ok(refused![
            editor.clone_loop(&[], ""),
            editor.clone_loop(&[entry], ""),
            editor.clone_loop(&[body, head], ""),
            editor.clone_loop(&[head, head], ""),
            editor.clone_loop(&[block(g, "once")], ""),
            editor.version_loop(&[head, body], value(f, "n"), ""),
            editor.version_loop(&[block(g, "together")], value(g, "c"), ""),
            editor.simplify_loop(body),
            editor.form_lcssa_of_loop(entry),
        ])
    }));
}
