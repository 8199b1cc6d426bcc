use crate::support::*;

const IR: &str = r#"
declare i32 @effect()

define i32 @f(i32 %x, i1 %c) {
entry:
  %kept = call i32 @effect()
  %a = add nsw i32 %kept, 1
  %b = mul i32 %a, %a
  %zero = sub i32 %x, %x
  %same = or i32 %zero, %x
  br label %next
next:
  %only = phi i32 [ %same, %entry ]
  br i1 %c, label %side, label %exit
side:
  br label %exit
exit:
  %result = phi i32 [ %only, %next ], [ 0, %side ]
  ret i32 %result
}
"#;

#[test]
fn instructions_are_cloned_folded_and_swept_up() {
    let result = edit(IR, |m| {
        let (f, editor) = (function(m, "f"), m.edit());
        let [a, b, zero] = ["a", "b", "zero"].map(|name| instruction(f, name));
        editor.clone_instruction(a, end_of(f, "side"))?;
        assert_eq!(editor.erase_dead([b, b, zero])?, 2);
        assert_eq!((editor.simplified(zero), editor.simplified(a)), (Some(zero.ty().zero()?), None));
        assert_eq!(editor.simplify_instructions([zero])?, 3);
        Ok(())
    });
    snapshot!(result.diff());
}

#[test]
fn a_block_is_merged_into_its_predecessor() {
    let result = edit(IR, |m| {
        let f = function(m, "f");
        let next = block(f, "next");
        assert_eq!(Some(m.edit().merge_into_predecessor(next)?), f.entry());
        assert!(next.is_erased());
        Ok(())
    });
    snapshot!(result.diff());
}

#[test]
fn what_belongs_to_its_block_is_refused() {
    snapshot!(refusals(IR, |m| {
        let (f, editor) = (function(m, "f"), m.edit());
        Ok(refused![
            editor.merge_into_predecessor(block(f, "entry")),
            editor.merge_into_predecessor(block(f, "side")),
            editor.merge_into_predecessor(block(f, "exit")),
            editor.clone_instruction(instruction(f, "only"), instruction(f, "a")),
            editor.clone_instruction(end_of(f, "side"), instruction(f, "a")),
            editor.clone_instruction(instruction(f, "a"), instruction(f, "only")),
        ])
    }));
}
