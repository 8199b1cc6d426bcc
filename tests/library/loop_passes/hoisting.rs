//! `Editor::hoist`, and `Speculation`.

use inkpass::analysis::{Loops, Speculation};

use super::support::*;
use crate::support::*;

const GUARDED: &str = r#"
declare void @may_exit()
define void @f(ptr %p, ptr align 4 dereferenceable_or_null(4) %q, i32 %n, i1 %flag) {
entry:
  %is.null = icmp eq ptr %q, null
  br i1 %is.null, label %exit, label %preheader
preheader:
  br label %loop
loop:
  %i = phi i32 [ 0, %preheader ], [ %next, %latch ]
  %address = getelementptr i32, ptr %p, i32 %n
  %always = load i32, ptr %address, !noundef !{}
  %next = add i32 %i, 1
  br i1 %flag, label %side, label %latch
side:
  %sometimes = load i32, ptr %q, !noundef !{}
  %third = udiv i32 %n, 3
  %ratio = udiv i32 3, %n
  br label %latch
latch:
  %early = load i32, ptr %p
  call void @may_exit()
  %late = load i32, ptr %p
  br i1 %flag, label %loop, label %exit
exit:
  ret void
}
"#;

#[test]
fn speculation_knows_what_is_harmless_and_what_runs_anyway() {
    inspect(GUARDED, |m| {
        let f = function(m, "f");
        let (speculation, only) = (m.analysis_of::<Speculation>(f), m.analysis_of::<Loops>(f).all()[0]);
        let those =
            |wanted: &dyn Fn(_) -> bool| names(only.instructions().filter(|&it| !it.name().is_empty() && wanted(it)));
        assert_eq!(those(&|it| speculation.is_safe(it)), "address next third");
        assert_eq!(those(&|it| speculation.is_safe_at(it, end_of(f, "entry"))), "address next third");
        assert_eq!(those(&|it| speculation.is_safe_at(it, end_of(f, "preheader"))), "address next sometimes third");
        assert_eq!(those(&|it| speculation.is_guaranteed_to_execute(it, only)), "i address always next early");
        assert!(!speculation.is_guaranteed_to_execute(end_of(f, "preheader"), only));
        Ok(())
    });
}

#[test]
fn only_what_might_not_have_run_loses_its_promises() {
    let result = edit(GUARDED, |m| {
        let f = function(m, "f");
        Ok(m.edit().hoist(block(f, "loop"), &["address", "always", "sometimes"].map(|name| instruction(f, name)))?)
    });
    let preheader = result.after.split("\n\n").find(|block| block.starts_with("preheader:")).unwrap();
    let expected = [
        "  %address = getelementptr i32, ptr %p, i32 %n",
        "  %always = load i32, ptr %address, align 4, !noundef !0",
        "  %sometimes = load i32, ptr %q, align 4",
        "  br label %loop",
    ];
    assert_eq!(Vec::from_iter(preheader.lines().skip(1)), expected);
}

#[test]
fn memory_ssa_follows_a_hoisted_load_or_call() {
    let loads: LoopFn = |l| {
        let (f, header) = (l.function(), l.header());
        Ok(l.edit().hoist(header, &[instruction(f, "early"), instruction(f, "late")])?)
    };
    let calls: LoopFn = |l| {
        let (f, header) = (l.function(), l.header());
        Ok(l.edit().hoist(header, &[call(f, "may_exit").into()])?)
    };
    for (pass, moved) in [(loads, "%late"), (calls, "call void")] {
        let (after, _) = run(&loop_registry(pass), "loop-mssa(it,licm),check-kept", GUARDED);
        assert!(!after.split("\nloop:").nth(1).unwrap().contains(moved));
    }
}

#[test]
fn what_cannot_be_hoisted_is_refused() {
    let ir =
        GUARDED.replace("ret void", "br i1 %flag, label %bare, label %end\nbare:\n br label %bare\nend:\n ret void");
    let messages = refusals(&ir, |m| {
        let (f, editor) = (function(m, "f"), m.edit());
        let (header, named) = (block(f, "loop"), |name| instruction(f, name));
        let erased = editor.at_end(header)?.freeze(value(f, "n"))?.as_instruction().unwrap();
        editor.erase(erased)?;
        assert!(editor.hoist(header, &[erased]).unwrap_err().to_string().contains("was erased"));
        Ok(refused![
            editor.hoist(block(f, "side"), &[]),
            editor.hoist(block(f, "bare"), &[]),
            editor.hoist(header, &[named("is.null")]),
            editor.hoist(header, &[named("third"), named("third")]),
            editor.hoist(header, &[named("i")]),
            editor.hoist(header, &[end_of(f, "side")]),
            editor.hoist(header, &[named("third"), named("always"), named("address")]),
        ])
    });
    snapshot!(messages);
}
