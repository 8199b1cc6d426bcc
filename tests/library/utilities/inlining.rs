use inkpass::FunctionCx;

use crate::support::*;

const IR: &str = r#"
declare void @may_throw(i32)
declare i32 @personality(...)
declare void @llvm.made.up(metadata)

define i32 @twice(i32 %x) {
  call void @may_throw(i32 %x)
  %sum = add i32 %x, %x
  ret i32 %sum
}
define i32 @same(i32 %x) {
  ret i32 %x
}
define i32 @last(i32 %x) {
  %next = musttail call i32 @twice(i32 %x)
  ret i32 %next
}
define i32 @forward(i32 %x) {
  %next = musttail call i32 @last(i32 %x)
  ret i32 %next
}
define i32 @described(i32 %x) {
  %y = call i32 @same(i32 %x)
  call void @llvm.made.up(metadata i32 %x)
  call void @llvm.made.up(metadata i32 %y)
  ret i32 %y
}
define i32 @catches(i32 %x) personality ptr @personality {
entry:
  %a = invoke i32 @twice(i32 %x) to label %next unwind label %pad
next:
  invoke void @may_throw(i32 %a) to label %done unwind label %pad
done:
  ret i32 %a
pad:
  %where = phi i32 [ 1, %entry ], [ 2, %next ]
  %caught = landingpad { ptr, i32 } catch ptr null
  ret i32 %where
}
"#;

#[test]
fn an_invoke_gives_way_to_the_body_and_its_calls_unwind_to_the_pad() {
    let _own = inkpass_tests::snapshots_of_this_llvm();
    let result = edit(IR, |m| {
        let f = function(m, "catches");
        let (old, phi) = (call(f, "twice"), instruction(f, "where"));
        let new = m.edit().inline_call(old)?;
        assert_eq!(names(new.iter().map(|it| it.callee().unwrap())), "may_throw");
        assert!(old.is_erased() && !phi.is_erased() && phi.incoming().len() == 2);
        Ok(())
    });
    snapshot!(result.diff());
}

#[test]
fn what_llvm_would_free_stays_readable() {
    let _own = inkpass_tests::snapshots_of_this_llvm();
    let result = edit(IR, |m| {
        let (forward, described) = (function(m, "forward"), function(m, "described"));
        let exit = forward.instructions().next_back().unwrap();
        let operands: Vec<_> = described.calls().flat_map(|it| it.arguments()).collect();
        assert!(m.edit().inline_calls(&[call(forward, "last"), call(described, "same")]).iter().all(Result::is_ok));
        assert!(exit.is_erased() && exit.to_string().starts_with("ret i32"));
        assert_eq!(operands.iter().filter(|it| it.ty().to_string() == "metadata").count(), 2);
        Ok(())
    });
    snapshot!(result.diff());
}

#[test]
fn a_function_pass_inlines_unless_that_adds_an_edge_inside_cgscc() {
    let ir = "define void @a() {\n ret void\n}\n define void @b() {\n call void @a()\n ret void\n}
        define void @c() {\n call void @b()\n ret void\n}";
    let registry = registry_with("inline-b", |f: &mut FunctionCx| {
        for call in f.calls_to("b") {
            let outcome = f.edit().inline_call(call).map_or_else(|it| it.to_string(), |new| new.len().to_string());
            f.emit(outcome);
        }
        Ok(())
    });
    let said = |pipeline| run(&registry, pipeline, ir).1.results::<String>().cloned().collect::<String>();
    assert_eq!(said("function(inline-b)"), "1");
    assert!(said("cgscc(function(inline-b))").contains("first use of `a` inside cgscc"));
}

#[test]
fn a_call_that_cannot_be_inlined_says_why() {
    let ir = r#"
        declare void @declared()
        declare i32 @setjmp() returns_twice
        declare i32 @one(...)
        declare i32 @other(...)
        define weak void @weak() { ret void }
        define void @takes(i32) { ret void }
        define fastcc void @fast() { ret void }
        define void @coroutine() presplitcoroutine { ret void }
        define void @jumps() { call i32 @setjmp() returns_twice  ret void }
        define void @recursive() { call void @recursive()  ret void }
        define void @foreign() personality ptr @other { ret void }
        define void @sanitized() sanitize_address { ret void }
        define void @wide() "target-features"="+avx512f" { ret void }
        define void @single() { call void @declared() noduplicate  ret void }
        define void @f(ptr %p) personality ptr @one {
          call void %p()
          call void @declared()
          call void @weak()
          call void @takes()
          call void @fast()
          call void @coroutine()
          call void @jumps()
          call void @recursive()
          call void @foreign()
          call void @sanitized()
          call void @wide()
          call void @single()
          ret void
        }"#;
    snapshot!(refusals(ir, |m| {
        let calls: Vec<_> = function(m, "f").calls().collect();
        Ok(m.edit().inline_calls(&calls).into_iter().map(|it| it.unwrap_err().to_string()).collect())
    }));
}

#[test]
fn an_invalid_function_reaches_none_of_llvms_utilities() {
    inspect(IR, |m| {
        let (callee, caller) = (function(m, "twice"), function(m, "catches"));
        let (sum, x, editor) = (instruction(callee, "sum"), value(callee, "x"), m.edit());
        editor.set_operand(sum, 0, sum)?;
        let messages = refused![
            editor.inline_call(call(caller, "twice")),
            editor.outline(&[sum.block()], "part"),
            editor.form_lcssa(callee),
            editor.exit_places(callee),
            editor.simplify_instructions([sum]),
        ];
        assert!(
            messages.iter().all(|it| it == "cannot hand `twice` to LLVM: edits have left it invalid: Only PHI nodes may reference their own value!"),
            "{messages:?}"
        );
        assert_eq!(editor.simplified(sum), None);
        Ok(editor.set_operand(sum, 0, x)?)
    });
}
