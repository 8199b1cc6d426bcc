use inkpass::analysis::ScalarEvolution;
use inkpass::edit::EditError;

use super::evolution::SWEEP;
use crate::support::*;

#[test]
fn an_expression_becomes_code_that_computes_it() {
    let result = edit(SWEEP, |m| {
        let f = function(m, "sweep");
        let evolution = m.analysis_of::<ScalarEvolution>(f);
        let [n, k, total] = ["n", "k", "total"].map(|name| evolution.of(value(f, name)).unwrap());
        let stride = evolution.umin(&n, &evolution.constant(n.ty(), 8).unwrap()).unwrap();
        let all = [evolution.mul(&k, &stride).unwrap(), evolution.mul(&total, &n).unwrap(), stride];
        // This edit drops LLVM's own expressions.
        m.edit().split_block(end_of(f, "exit"), "last")?;
        for scev in all {
            let computed = m.edit().before(end_of(f, "ten"))?.expand(&scev)?;
            assert_eq!(m.analysis_of::<ScalarEvolution>(f).of(computed), Some(scev));
        }
        Ok(())
    });
    let (before_loop, rest) = result.after.split_once("\nten:").unwrap();
    assert!(before_loop.contains("call i64 @llvm.umin") && !rest.contains("call i64"), "{}", result.after);
}

#[test]
fn a_reused_value_loses_its_flags_and_a_division_cannot_trap() {
    let ir = "define void @f(i32 %a, i32 %b) {\n %sum = add nsw i32 %a, %b\n ret void\n}";
    let result = edit(ir, |m| {
        let f = function(m, "f");
        let (evolution, end) = (m.analysis_of::<ScalarEvolution>(f), f.instructions().next_back().unwrap());
        let [a, b, sum] = ["a", "b", "sum"].map(|name| evolution.of(value(f, name)).unwrap());
        let requests = [(sum, end), (evolution.udiv(&a, &b).unwrap(), end)];
        assert_eq!(m.edit().expand_all(&requests)?[0], value(f, "sum"));
        Ok(())
    });
    let wanted = ["%sum = add i32 %a, %b", "freeze i32 %b", "@llvm.umax.i32(i32 %1, i32 1)", "udiv i32 %a, %2"];
    assert!(wanted.iter().all(|it| result.after.contains(it)), "{}", result.after);
}

/// Loops and values that the expander cannot work with.
pub const AWKWARD: &str = r#"
declare void @may_throw()
declare i32 @__CxxFrameHandler3(...)
define void @awkward(i64 %n, i1 %c) personality ptr @__CxxFrameHandler3 {
entry:
  %jumped = callbr ptr asm "", "=r"() to label %guard []
guard:
  br i1 %c, label %unprepared, label %trying
unprepared:
  %i = phi i64 [ 0, %guard ], [ %i.next, %unprepared ]
  %square = mul i64 %i, %i
  %i.next = add i64 %i, 1
  br i1 %c, label %unprepared, label %trying
trying:
  invoke void @may_throw() to label %exit unwind label %dispatch
dispatch:
  %j = phi i64 [ 0, %trying ], [ %j.next, %again ]
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch [ptr null, i32 64, ptr null]
  catchret from %pad to label %again
again:
  %j.next = add i64 %j, 2
  invoke void @may_throw() to label %exit unwind label %dispatch
dead:
  ret void
exit:
  ret void
}"#;

#[test]
fn what_cannot_be_computed_at_a_place_is_refused() {
    let messages = refusals(&format!("{SWEEP}{AWKWARD}"), |m| {
        let (f, g) = (function(m, "sweep"), function(m, "awkward"));
        let cases = [
            (f, "loaded", instruction(f, "at")),
            (f, "k", end_of(f, "entry")),
            (f, "n", end_of(g, "exit")),
            (g, "square", end_of(g, "unprepared")),
            (g, "j", end_of(g, "again")),
            (g, "jumped", end_of(g, "exit")),
            (g, "n", end_of(g, "dead")),
        ];
        let mut messages = Vec::new();
        for (owner, name, at) in cases {
            let scev = m.analysis_of::<ScalarEvolution>(owner).of(value(owner, name)).unwrap();
            assert!(!m.analysis_of::<ScalarEvolution>(at.function()).can_expand(&scev, at));
            messages.push(match m.edit().before(at)?.expand(&scev) {
                Err(EditError::Invalid { reason, .. }) => reason,
                other => other.unwrap_err().to_string(),
            });
        }
        // Nothing is built for the first either.
        let evolution = m.analysis_of::<ScalarEvolution>(f);
        let k = evolution.of(value(f, "k")).unwrap();
        let requests = [(evolution.add(&k, &k).unwrap(), end_of(f, "ten")), (k, end_of(f, "entry"))];
        assert!(m.edit().expand_all(&requests).is_err());
        Ok(messages)
    });
    snapshot!(messages);
}
