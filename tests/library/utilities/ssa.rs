use inkpass::edit::Terminator;
use inkpass::ir::Opcode;

use crate::support::*;

const IR: &str = r#"
declare i32 @may_throw()
declare i32 @personality(...)

define i32 @diamond(i1 %c, i32 %x) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = add i32 %x, 1
  %early = mul i32 %x, %x
  br label %join
right:
  br label %join
join:
  %use = sub i32 %x, 3
  ret i32 %use
}
define i32 @throws(i1 %c) personality ptr @personality {
entry:
  br label %try
try:
  %got = invoke i32 @may_throw() to label %normal unwind label %pad
normal:
  %same = phi i32 [ %got, %try ]
  br label %done
pad:
  %caught = landingpad { ptr, i32 } cleanup
  unreachable
done:
  %sum = add i32 %got, %same
  ret i32 %sum
}
"#;

#[test]
fn each_use_gets_the_definition_that_reaches_it() {
    let result = edit(IR, |m| {
        let f = function(m, "diamond");
        let (x, a) = (value(f, "x"), value(f, "a"));
        Ok(m.edit().update_ssa(x, &[(instruction(f, "a"), a)], x.uses().as_slice())?)
    });
    snapshot!(result.diff());
}

const STORES: &str = "
declare void @use(i32)
define i32 @f(ptr %p, i32 %first, i1 %more) {
entry:
  %start = load i32, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %previous = load i32, ptr %p
  call void @use(i32 %previous)
  store i32 %next, ptr %p
  %between = load i32, ptr %p
  store i32 %i, ptr %p
  br i1 %more, label %loop, label %exit
exit:
  %last = load i32, ptr %p
  ret i32 %last
}";

#[test]
fn a_variable_changes_where_it_is_assigned_and_not_where_its_value_is_computed() {
    edit(STORES, |m| {
        let f = function(m, "f");
        let stores = f.instructions().filter(|it| it.opcode() == Opcode::Store);
        let assignments: Vec<_> = stores.rev().map(|store| (store, store.operand(0).unwrap())).collect();
        let [first, i, next, previous] = ["first", "i", "next", "previous"].map(|name| value(f, name));
        let loads = ["start", "previous", "between", "last"].map(|name| instruction(f, name));

        let found = m.edit().values_before(first, &assignments, &loads)?;
        let carried = found[1].as_instruction().unwrap();
        assert_eq!(found, [first, *carried, next, i]);
        let entries = Vec::from_iter(carried.incoming());
        assert!(entries.contains(&(first, block(f, "entry"))) && entries.contains(&(i, block(f, "loop"))));
        // A store does not see itself.
        assert_eq!(m.edit().values_before(first, &assignments, &[assignments[0].0])?, [next]);
        assert_eq!(m.edit().values_before(first, &[], &loads)?, [first; 4]);

        m.edit().update_ssa(first, &assignments, previous.uses().as_slice())?;
        assert_eq!(call(f, "use").argument(0), Some(*carried));
        Ok(())
    });
}

#[test]
fn dominance_is_repaired_after_a_new_edge() {
    let result = edit(IR, |m| {
        let (f, editor) = (function(m, "throws"), m.edit());
        assert_eq!(editor.repair_ssa(f)?, 0);
        editor.set_terminator(block(f, "pad"), Terminator::Jump(block(f, "done")))?;
        assert_eq!(editor.repair_ssa(f)?, 2);
        Ok(())
    });
    snapshot!(result.diff());
}

#[test]
fn what_is_demoted_can_be_promoted_again() {
    let demoted = edit(IR, |m| {
        let f = function(m, "throws");
        m.edit().demote_phi(instruction(f, "same"))?;
        m.edit().demote_value(instruction(f, "got"))?;
        Ok(())
    });
    snapshot!(demoted.diff());
    let promoted = inspect(&demoted.after, |m| {
        let f = function(m, "throws");
        let before: Vec<_> = f.instructions().collect();
        let slots: Vec<_> = f.instructions().filter(|it| it.is_promotable()).collect();
        m.edit().promote_allocas(&slots)?;
        assert_eq!(instruction(f, "sum").to_string(), "%sum = add i32 %got, %got");
        m.emit(before.iter().filter(|it| it.is_erased() && !it.to_string().is_empty()).count());
        Ok(())
    });
    // Two slots, two stores and three loads.
    assert_eq!(promoted.results::<usize>().next(), Some(&7));
}

#[test]
fn what_cannot_vary_or_be_stored_is_refused() {
    snapshot!(refusals(IR, |m| {
        let (f, other, editor) = (function(m, "diamond"), function(m, "throws"), m.edit());
        let (left, x, a) = (end_of(f, "left"), value(f, "x"), instruction(f, "a"));
        Ok(refused![
            editor.update_ssa(*a, &[], x.uses().as_slice()),
            editor.update_ssa(x, &[(left, x), (left, *a)], &[]),
            editor.update_ssa(x, &[(left, value(f, "c"))], x.uses().as_slice()),
            editor.update_ssa(x, &[(left, value(other, "got"))], &[]),
            editor.update_ssa(x, &[(left, x)], &[inkpass::ir::Use { user: *a, index: 1 }]),
            editor.values_before(x, &[(left, x)], &[end_of(other, "entry")]),
            editor.promote_allocas(&[a]),
            editor.demote_phi(a),
            editor.demote_value(end_of(f, "left")),
        ])
    }));
}
