//! Who else can see an object.

use inkpass::analysis::Objects;

use crate::support::*;

const IR: &str = "
@global = global i32 0
declare noalias ptr @malloc(i64)
declare void @keep(ptr)
declare void @look(ptr nocapture)
define void @f(ptr %plain, ptr noalias writable dereferenceable(8) %out, i1 %more) {
entry:
  %slot = alloca [2 x i32]
  %shared = alloca [2 x i32]
  %field = getelementptr i32, ptr %shared, i64 1
  %heap = call ptr @malloc(i64 4)
  %loaded = load ptr, ptr %plain
  %either = select i1 %more, ptr %slot, ptr @global
  call void @look(ptr %slot)
  br label %loop
loop:
  br i1 %more, label %latch, label %exit
latch:
  call void @keep(ptr %shared)
  call void @keep(ptr %heap)
  br label %loop
exit:
  ret void
}
define void @other() {
entry:
  ret void
}";

#[test]
fn an_object_is_the_functions_own_until_its_address_is_given_away() {
    inspect(IR, |m| {
        let (f, foreign) = (function(m, "f"), end_of(function(m, "other"), "entry"));
        let (objects, early, late) = (m.analysis_of::<Objects>(f), end_of(f, "entry"), end_of(f, "loop"));
        let all = ["plain", "out", "slot", "field", "heap", "loaded", "either", "more"].map(|name| value(f, name));
        let those = |test: &dyn Fn(_) -> bool| names(all.into_iter().filter(|&it| test(it)));
        assert_eq!(those(&|it| !objects.may_be_captured(it)), "plain out slot");
        assert_eq!(those(&|it| !objects.may_be_captured_before(it, early)), "plain out slot field heap");
        assert_eq!(those(&|it| !objects.may_be_captured_before(it, late)), "plain out slot");
        assert_eq!(those(&|it| objects.is_local_to_thread(it, early)), "out slot field heap");
        assert_eq!(those(&|it| objects.is_local_to_thread(it, late)), "out slot");
        assert_eq!(those(&|it| objects.is_local_to_thread(it, foreign)), "");
        assert_eq!(those(&|it| objects.is_writable(it, 4)), "out slot field heap");
        assert!(!objects.is_writable(value(f, "out"), 9));
        assert_eq!(those(&|it| !objects.is_visible_on_unwind(it, early)), "slot field heap");
        assert_eq!(those(&|it| !objects.is_visible_on_unwind(it, late)), "slot field");
        Ok(())
    });
}
