use crate::support::*;

#[test]
fn a_region_moves_with_its_handles() {
    let _own = inkpass_tests::snapshots_of_this_llvm();
    let ir = "
        declare void @barrier() convergent
        define i32 @f(i32 %n) convergent {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %n
          %fits = icmp ne i32 %next, 0
          call void @llvm.assume(i1 %fits)
          call void @barrier()
          br i1 %more, label %loop, label %exit
        exit:
          ret i32 %next
        }";
    let pipeline = pipeline_of(|m: &mut inkpass::ModuleCx| {
        let f = function(m, "f");
        let (next, assumption) = (instruction(f, "next"), call(f, "llvm.assume"));
        let outlined = m.edit().outline(&[next.block()], "loop")?;
        assert_eq!((outlined.name().as_str(), next.function()), ("f.loop", outlined));
        assert!(assumption.is_erased() && assumption.arguments().len() == 1);
        Ok(())
    });
    snapshot!(run_with(&pipeline, ir, &Default::default()).unwrap().0);
}

#[test]
fn a_region_that_cannot_move_says_why() {
    let ir = "
        declare void @may_throw()
        declare i32 @personality(...)
        define ptr @f(i1 %c) personality ptr @personality {
        entry:
          br i1 %c, label %throws, label %frame
        throws:
          invoke void @may_throw() to label %frame unwind label %pad
        frame:
          %caller = call ptr @llvm.returnaddress(i32 0)
          br label %tail
        tail:
          %result = musttail call ptr @f(i1 %c)
          ret ptr %result
        pad:
          %caught = landingpad { ptr, i32 } cleanup
          resume { ptr, i32 } %caught
        dead:
          br label %dead
        }";
    snapshot!(refusals(ir, |m| {
        let f = function(m, "f");
        let [throws, frame, tail, pad, dead] = ["throws", "frame", "tail", "pad", "dead"].map(|name| block(f, name));
        let editor = m.edit();
        Ok(refused![
            editor.outline(&[], "part"),
            editor.outline(&[throws], ""),
            editor.outline(&[throws, throws], "part"),
            editor.outline(&[block(f, "entry")], "part"),
            editor.outline(&[throws, frame], "part"),
            editor.outline(&[frame], "part"),
            editor.outline(&[tail], "part"),
            editor.outline(&[pad], "part"),
            editor.outline(&[dead], "part"),
        ])
    }));
}
