use crate::support::*;

const IR: &str = "
declare i32 @get(ptr)
define void @f(ptr %p, i32 %x) {
  %sum = add nuw nsw i32 %x, 1
  %same = add nsw i32 %x, 1
  %low = load i32, ptr %p, !range !{i32 0, i32 4}, !noundef !{}
  %high = load i32, ptr %p, !range !{i32 2, i32 8}
  %wide = load i64, ptr %p, !range !{i64 2, i64 8}
  %sure = call noundef i32 @get(ptr nonnull %p)
  %unsure = call i32 @get(ptr nonnull %p)
  %copied = call i32 @get(ptr byval(i32) %p)
  ret void
}";

#[test]
fn only_what_holds_for_both_is_kept() {
    // LLVM 19 takes only calls whose attributes are the same.
    let ir = if inkpass::versions::LLVM_MAJOR < 20 { IR.replace("call noundef", "call") } else { IR.to_owned() };
    let result = edit(&ir, |m| {
        let f = function(m, "f");
        let pairs = [("sum", "same"), ("low", "high"), ("sure", "unsure")];
        Ok(m.edit().merge_annotations(&pairs.map(|(kept, other)| (instruction(f, kept), instruction(f, other))))?)
    });
    for line in ["%sum = add nsw i32", "%sure = call i32 @get(ptr nonnull %p)", "!{i32 0, i32 8}", "!{i32 2, i32 8}"] {
        assert!(result.after.contains(line), "{}", result.after);
    }
    assert!(!result.after.contains("noundef"));
}

#[test]
fn what_is_not_alike_is_refused() {
    let messages = refusals(IR, |m| {
        let (f, editor) = (function(m, "f"), m.edit());
        let pair = |kept, other| (instruction(f, kept), instruction(f, other));
        Ok(refused![
            editor.merge_annotations(&[pair("sum", "same"), pair("sum", "low")]),
            editor.merge_annotations(&[pair("low", "wide")]),
            editor.merge_annotations(&[pair("sure", "copied")]),
        ])
    });
    assert_eq!(messages.matches("their opcode or their types").count(), 2, "{messages}");
    assert!(messages.ends_with("an attribute that cannot be dropped"), "{messages}");
}
