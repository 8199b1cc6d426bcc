//! Alias analysis and MemorySSA.

use inkpass::analysis::{AliasAnalysis, AliasResult, Loops, MemoryAccess, MemoryLocation, MemorySsa, Speculation};
use inkpass::ir::{Function, Instruction};

use crate::support::*;

const ACCESSES: &str = r#"
@table = constant i32 7
declare void @reads(ptr) memory(argmem: read)
define void @f(ptr noalias %a, ptr noalias %b, ptr %c, ptr %d, i1 %more) {
entry:
  %a4 = getelementptr i8, ptr %a, i64 4
  store i32 1, ptr %a
  store i32 2, ptr %b
  %first = load i32, ptr %a
  call void @llvm.memset.p0.i64(ptr %a4, i8 0, i64 12, i1 false)
  call void @reads(ptr %b)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %here = getelementptr float, ptr %c, i64 %i
  %ahead = getelementptr float, ptr %here, i64 1
  %int = load i32, ptr %d, !tbaa !0
  %untyped = load i32, ptr %d
  %behind = load float, ptr %here, !tbaa !1
  store float 0.0, ptr %ahead, !tbaa !1
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
define void @other(ptr %foreign) {
  %far = load i32, ptr %foreign
  ret void
}
!0 = !{!2, !2, i64 0}
!1 = !{!3, !3, i64 0}
!2 = !{!"int", !4, i64 0}
!3 = !{!"float", !4, i64 0}
!4 = !{!"root"}
"#;

fn stores(f: Function<'_>) -> Vec<Instruction<'_>> {
    f.instructions().filter(|it| it.opcode() == inkpass::ir::Opcode::Store).collect()
}

#[test]
fn locations_overlap_or_not() {
    inspect(ACCESSES, |m| {
        let f = function(m, "f");
        let (aliases, at) =
            (m.analysis_of::<AliasAnalysis>(f), |name, bytes| MemoryLocation::new(value(f, name), bytes));
        let first = aliases.location(instruction(f, "first")).unwrap();
        assert_eq!((first.pointer(), first.bytes()), (value(f, "a"), Some(4)));
        assert_eq!(aliases.location(instruction(f, "a4")), None);
        assert_eq!(aliases.alias(first, at("a", 4)), AliasResult::Must);
        assert_eq!(aliases.alias(first, at("a4", 4)), AliasResult::No);
        assert_eq!(aliases.alias(at("a", 8), at("a4", 4)), AliasResult::Partial);
        assert_eq!(aliases.alias(at("c", 4), at("d", 4)), AliasResult::May);
        assert_eq!(aliases.alias(first, at("a4", u64::MAX)), AliasResult::No);
        assert_ne!(aliases.alias(first, MemoryLocation::around(value(f, "a4"))), AliasResult::No);

        let (set, reads) = (call(f, "llvm.memset.p0.i64"), call(f, "reads"));
        assert_eq!(aliases.argument_location(set, 0).unwrap().bytes(), Some(12));
        assert_eq!([1, 9].map(|index| aliases.argument_location(set, index)), [None, None]);
        assert!(aliases.may_write(set, at("a4", 4)) && !aliases.may_write(set, first));
        assert!(aliases.may_read(reads, at("b", 4)) && !aliases.may_write(reads, at("b", 4)));
        assert!(aliases.may_conflict(stores(f)[1], reads) && !aliases.may_conflict(set, reads));
        assert!(!aliases.may_conflict(instruction(f, "a4"), reads));
        let table = m.module().variables().next().unwrap();
        assert!(aliases.is_constant(MemoryLocation::new(table, 4)) && !aliases.is_constant(first));
        Ok(())
    });
}

#[test]
fn a_loop_writes_what_any_of_its_iterations_does() {
    inspect(ACCESSES, |m| {
        let f = function(m, "f");
        let (aliases, only) = (m.analysis_of::<AliasAnalysis>(f), m.analysis_of::<Loops>(f).all()[0]);
        let location = |name| aliases.location(instruction(f, name)).unwrap();
        let is_written = |name| aliases.loop_may_write(only, location(name));
        assert_eq!(["first", "int", "untyped", "behind"].map(is_written), [false, false, true, true]);
        assert!(!aliases.may_write(stores(f)[2], location("behind")));
        Ok(())
    });
}

#[test]
fn a_loop_tells_which_of_its_instructions_touch_a_location() {
    inspect(ACCESSES, |m| {
        let f = function(m, "f");
        let (aliases, only) = (m.analysis_of::<AliasAnalysis>(f), m.analysis_of::<Loops>(f).all()[0]);
        let [first, int, behind] = ["first", "int", "behind"].map(|it| aliases.location(instruction(f, it)).unwrap());
        let foreign = MemoryLocation::new(value(function(m, "other"), "foreign"), 4);
        assert_eq!([first, int, foreign].map(|it| aliases.loop_may_read(only, it)), [false, true, true]);
        let readers = [first, int, behind, foreign].map(|it| names(aliases.loop_readers(only, it)));
        assert_eq!(readers, ["", "int untyped", "untyped behind", "int untyped behind"]);
        let store = vec![stores(f)[2]];
        assert_eq!([int, behind, foreign].map(|it| aliases.loop_writers(only, it)), [vec![], store.clone(), store]);
        Ok(())
    });
}

#[test]
fn a_scope_that_begins_in_a_loop_says_nothing_of_two_iterations() {
    let ir = "define void @f(ptr %p, ptr %q, i1 %more) {
        entry:
          ;outside
          br label %loop
        loop:
          ;inside
          %x = load i32, ptr %p, !alias.scope !0
          store i32 0, ptr %q, !noalias !0
          br i1 %more, label %loop, label %exit
        exit:
          ret void
        }
        !0 = !{!1}
        !1 = distinct !{!1, !2}
        !2 = distinct !{!2}";
    for (place, is_written) in [(";outside", false), (";inside", true)] {
        inspect(&ir.replace(place, "call void @llvm.experimental.noalias.scope.decl(metadata !0)"), move |m| {
            let f = function(m, "f");
            let (aliases, only) = (m.analysis_of::<AliasAnalysis>(f), m.analysis_of::<Loops>(f).all()[0]);
            assert_eq!(aliases.loop_may_write(only, aliases.location(instruction(f, "x")).unwrap()), is_written);
            Ok(())
        });
    }
}

#[test]
fn memory_ssa_links_each_access_to_a_state() {
    use MemoryAccess::*;
    inspect(ACCESSES, |m| {
        let f = function(m, "f");
        let (memory, header, first) = (m.analysis_of::<MemorySsa>(f), block(f, "loop"), instruction(f, "first"));
        let ([to_a, to_b, in_loop], set) = (stores(f).try_into().unwrap(), *call(f, "llvm.memset.p0.i64"));
        let accesses = [to_a, first, instruction(f, "a4")].map(|it| memory.access(it));
        assert_eq!(accesses, [Some(Def(to_a)), Some(Use(first)), None]);
        assert_eq!([to_a, to_b].map(|it| memory.defining_access(it)), [Some(LiveOnEntry), Some(Def(to_a))]);
        assert_eq!([first, to_b].map(|it| memory.clobbering_access(it)), [Some(Def(to_a)), Some(LiveOnEntry)]);
        assert_eq!(memory.clobbering_access(instruction(f, "untyped")), Some(Phi(header)));
        let b = MemoryLocation::new(value(f, "b"), 4);
        for at in [first, in_loop, instruction(f, "int")] {
            assert_eq!(memory.clobbering_access_of(b, at), Some(Def(to_b)));
        }
        assert_eq!(memory.clobbering_access_of(b, to_b), Some(LiveOnEntry));
        assert_eq!([header, block(f, "exit")].map(|it| memory.phi(it)), [Some(Phi(header)), None]);
        assert_eq!(memory.incoming(header), [(Def(set), block(f, "entry")), (Def(in_loop), header)]);
        assert_eq!((memory.users(Def(in_loop)), memory.users(LiveOnEntry)), (vec![Phi(header)], vec![Def(to_a)]));
        assert_eq!((Phi(header).block(), LiveOnEntry.block()), (Some(header), None));
        Ok(())
    });
}

#[test]
fn answers_follow_edits_and_promise_nothing_about_what_is_erased_foreign_or_invalid() {
    inspect(ACCESSES, |m| {
        let (f, far) = (function(m, "f"), instruction(function(m, "other"), "far"));
        let (first, a4, to_a) = (instruction(f, "first"), instruction(f, "a4"), stores(f)[0]);
        let [a, b] = ["a", "b"].map(|name| MemoryLocation::new(value(f, name), 4));
        assert_eq!(m.analysis_of::<MemorySsa>(f).clobbering_access(first), Some(MemoryAccess::Def(to_a)));
        m.edit().erase(to_a)?;
        let (aliases, memory) = (m.analysis_of::<AliasAnalysis>(f), m.analysis_of::<MemorySsa>(f));
        assert_eq!(memory.clobbering_access(first), Some(MemoryAccess::LiveOnEntry));
        for stranger in [to_a, far] {
            assert_eq!((aliases.location(stranger), memory.access(stranger)), (None, None));
            assert!(aliases.may_write(stranger, b) && memory.users(MemoryAccess::Def(stranger)).is_empty());
        }
        for odd in [far.operand(0).unwrap(), value(f, "more")] {
            assert_eq!(aliases.alias(a, MemoryLocation::new(odd, 4)), AliasResult::May);
        }

        let base = a4.operand(0).unwrap();
        m.edit().set_operand(a4, 0, a4)?;
        assert_eq!(m.analysis_of::<AliasAnalysis>(f).alias(a, b), AliasResult::May);
        assert_eq!(m.analysis_of::<MemorySsa>(f).access(first), None);
        assert!(!m.analysis_of::<Speculation>(f).is_safe(a4));
        m.edit().set_operand(a4, 0, base)?;
        assert_eq!(m.analysis_of::<AliasAnalysis>(f).alias(a, b), AliasResult::No);
        Ok(())
    });
}
