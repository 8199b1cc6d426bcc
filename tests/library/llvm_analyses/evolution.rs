use inkpass::analysis::{NoWrap, ScalarEvolution, Scev, ScevKind};
use inkpass::edit::Terminator;
use inkpass::ir::{BigInt, BigUint, IntPredicate};

use crate::support::*;

/// A guarded loop up to `%n`, with a second exit, and then a loop of 10 trips.
pub const SWEEP: &str = r#"
declare i1 @stop()
declare ptr @malloc(i64) allocsize(0)
define i64 @sweep(ptr %p, i64 %n, i32 %x, i128 %wide, float %real) {
entry:
  %heap = call ptr @malloc(i64 %n)
  %small = icmp ult i64 %n, 50
  br i1 %small, label %loop, label %other
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  %byte = getelementptr i8, ptr %heap, i64 %i
  %loaded = load i64, ptr %at
  %stops = call i1 @stop()
  br i1 %stops, label %other, label %latch
latch:
  %i.next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %i, %n
  br i1 %more, label %loop, label %sibling
sibling:
  %there = load i64, ptr %p
  ret i64 %there
other:
  br label %ten
ten:
  %k = phi i64 [ 0, %other ], [ %k.next, %ten ]
  %total = phi i64 [ 5, %other ], [ %total.next, %ten ]
  %total.next = add i64 %total, %k
  %k.next = add i64 %k, 2
  %again = icmp ne i64 %k.next, 20
  br i1 %again, label %ten, label %exit
exit:
  ret i64 %total.next
}"#;

#[track_caller]
pub fn text(scev: Option<Scev<'_>>) -> String {
    scev.expect("no expression").to_string()
}

#[test]
fn an_expression_is_matched_on() {
    inspect(SWEEP, |m| {
        let f = function(m, "sweep");
        let evolution = m.analysis_of::<ScalarEvolution>(f);
        let at = evolution.of(value(f, "at")).unwrap();
        let ScevKind::Recurrence(recurrence) = at.kind() else { panic!("{at}") };
        assert_eq!(*recurrence.start.kind(), ScevKind::Unknown(value(f, "p")));
        assert_eq!((recurrence.step.as_i64(), recurrence.header), (Some(4), block(f, "loop")));
        assert!(at.no_wrap().contains(NoWrap::UNSIGNED) && recurrence.is_affine());
        let (base, offset) = evolution.base_and_offset(&at).unwrap();
        assert_eq!((base.as_value(), offset.as_recurrence().unwrap().start.as_u64()), (Some(value(f, "p")), Some(0)));

        let total = evolution.of(value(f, "total")).unwrap();
        assert_eq!(total.to_string(), "{5,+,{0,+,2}<%ten>}<%ten>");
        assert!(!total.as_recurrence().unwrap().is_affine());
        assert_eq!(total.nodes().count(), 5);
        assert_eq!(evolution.of(value(f, "real")), None);

        let (size, offset) = evolution.size_and_offset(value(f, "byte")).unwrap();
        assert_eq!((Some(size), Some(offset)), (evolution.of(value(f, "n")), evolution.of(value(f, "i"))));
        assert_eq!(evolution.size_and_offset(value(f, "at")), None);
        Ok(())
    });
}

#[test]
fn expressions_are_made_and_simplified() {
    inspect(SWEEP, |m| {
        let f = function(m, "sweep");
        let evolution = m.analysis_of::<ScalarEvolution>(f);
        let [p, n, x, i, at] = ["p", "n", "x", "i", "at"].map(|name| evolution.of(value(f, name)).unwrap());
        let (four, header) = (evolution.constant(n.ty(), 4).unwrap(), block(f, "loop"));
        let scaled = evolution.mul(&i, &four).unwrap();
        assert_eq!(evolution.add(&scaled, &p).as_ref(), Some(&at));
        assert_eq!(evolution.sub(&at, &p), Some(scaled));
        assert_eq!(evolution.recurrence(&p, &four, header).as_ref(), Some(&at));
        assert_eq!(text(evolution.at_iteration(&at, &four)), "(16 + %p)");
        assert_eq!(text(evolution.udiv(&n, &four)), "(%n /u 4)");
        assert_eq!(text(evolution.urem(&n, &four)), "(zext i2 (trunc i64 %n to i2) to i64)");
        assert_eq!(text(evolution.smax(&n, &four)), "(4 smax %n)");
        assert_eq!(text(evolution.umax(&n, &four)), "(4 umax %n)");
        assert_eq!(text(evolution.smin(&n, &four)), "(4 smin %n)");
        assert_eq!(text(evolution.umin(&n, &four)), "(4 umin %n)");
        assert_eq!(text(evolution.resize_signed(&x, n.ty())), "(sext i32 %x to i64)");
        assert_eq!(text(evolution.resize_unsigned(&n, x.ty())), "(trunc i64 %n to i32)");
        assert_eq!(text(evolution.ptr_to_int(&p, n.ty())), "(ptrtoint ptr %p to i64)");
        assert_eq!(text(evolution.vscale(n.ty())), "vscale");

        let [heap, loaded, there, k] = ["heap", "loaded", "there", "k"].map(|it| evolution.of(value(f, it)).unwrap());
        let ill_made = [
            evolution.add(&n, &x),
            evolution.add(&p, &p),
            evolution.add(&p, &x),
            evolution.sub(&n, &p),
            evolution.sub(&p, &heap),
            evolution.mul(&p, &p),
            evolution.resize_signed(&p, n.ty()),
            evolution.ptr_to_int(&n, n.ty()),
            evolution.at_iteration(&n, &four),
            evolution.recurrence(&n, &loaded, header),
            evolution.recurrence(&i, &four, header),
            evolution.recurrence(&n, &x, header),
            evolution.recurrence(&n, &four, block(f, "latch")),
            // No place has both.
            evolution.add(&there, &k),
            evolution.add(&i, &k),
        ];
        assert_eq!(ill_made, [const { None }; 15]);
        Ok(())
    });
}

#[test]
fn loops_are_counted() {
    inspect(SWEEP, |m| {
        let f = function(m, "sweep");
        let (evolution, header, ten) = (m.analysis_of::<ScalarEvolution>(f), block(f, "loop"), block(f, "ten"));
        assert_eq!((evolution.trip_count(ten), evolution.trip_multiple(ten)), (Some(10), Some(10)));
        assert_eq!(text(evolution.backedge_count(ten)), "9");
        assert_eq!(text(evolution.at_exit(&evolution.of(value(f, "total.next")).unwrap(), ten)), "95");
        assert_eq!(text(evolution.at_scope(&evolution.of(value(f, "k")).unwrap(), None)), "18");
        assert_eq!(names(evolution.induction_variables(ten).into_iter().map(|(phi, _)| phi)), "k");

        assert_eq!((evolution.backedge_count(header), evolution.trip_count(header)), (None, None));
        assert_eq!(text(evolution.exit_count(header, block(f, "latch"))), "%n");
        assert_eq!(text(evolution.max_backedge_count(header)), "%n");
        assert_eq!(evolution.max_trip_count(header), Some(50));
        assert_eq!(evolution.at_exit(&evolution.of(value(f, "i")).unwrap(), header), None);
        assert_eq!((evolution.trip_multiple(block(f, "latch")), evolution.exit_count(header, ten)), (None, None));
        Ok(())
    });
}

#[test]
fn ranges_and_comparisons_are_proved() {
    inspect(SWEEP, |m| {
        let f = function(m, "sweep");
        let (evolution, header) = (m.analysis_of::<ScalarEvolution>(f), block(f, "loop"));
        let [n, i, k, x, wide] = ["n", "i", "k", "x", "wide"].map(|name| evolution.of(value(f, name)).unwrap());
        assert!(evolution.is_invariant(&n, header) && !evolution.is_invariant(&i, header));
        assert_eq!(evolution.unsigned_range(&k), Some(BigUint::ZERO..=18_u8.into()));
        assert_eq!(evolution.signed_range(&wide), Some(BigInt::from(i128::MIN)..=i128::MAX.into()));
        assert_eq!(text(evolution.with_guards(&n, header)), "(49 umin %n)");

        let fifty = evolution.constant(n.ty(), 50).unwrap();
        assert!(evolution.proves(IntPredicate::ULT, &k, &fifty) && !evolution.proves(IntPredicate::ULT, &n, &fifty));
        assert!(evolution.proves_at(IntPredicate::ULT, &n, &fifty, end_of(f, "latch")));
        assert!(!evolution.proves_at(IntPredicate::ULT, &n, &fifty, end_of(f, "other")));
        assert!(!evolution.proves_at(IntPredicate::ULT, &k, &fifty, end_of(f, "entry")));
        assert!(!evolution.proves(IntPredicate::NE, &x, &fifty));
        Ok(())
    });
}

#[test]
fn an_expression_outlives_edits_and_what_they_make_false_is_forgotten() {
    inspect(SWEEP, |m| {
        let f = function(m, "sweep");
        let [k, loaded] = ["k", "loaded"].map(|it| m.analysis_of::<ScalarEvolution>(f).of(value(f, it)).unwrap());
        assert!(k.no_wrap().contains(NoWrap::UNSIGNED));
        m.edit().set_operand(instruction(f, "again"), 1, k.ty().int(21)?)?;
        let range = m.analysis_of::<ScalarEvolution>(f).signed_range(&k).unwrap();
        assert_eq!(*range.start(), i64::MIN.into());

        m.edit().erase(instruction(f, "loaded"))?;
        m.edit().set_terminator(block(f, "ten"), Terminator::Jump(block(f, "exit")))?;
        let evolution = m.analysis_of::<ScalarEvolution>(f);
        assert_eq!((evolution.unsigned_range(&k), evolution.unsigned_range(&loaded)), (None, None));
        assert_eq!(loaded.to_string(), "%loaded");

        let (next, old) = (instruction(f, "i.next"), value(f, "i"));
        m.edit().set_operand(instruction(f, "at"), 1, next)?;
        assert_eq!(m.analysis_of::<ScalarEvolution>(f).of(old), None);
        m.edit().set_operand(instruction(f, "at"), 1, old)?;
        assert!(m.analysis_of::<ScalarEvolution>(f).of(old).is_some());
        Ok(())
    });
}

#[test]
fn no_expression_is_too_large_to_walk() {
    // As a tree, the last of these has more nodes than there are atoms.
    let steps: String = (0..3000)
        .map(|i| format!("%half{i} = udiv i64 %v{i}, %n\n %v{} = udiv i64 %v{i}, %half{i}\n", i + 1))
        .collect();
    inspect(&format!("define i64 @f(i64 %v0, i64 %n) {{\n{steps} ret i64 %v3000 }}"), |m| {
        let f = function(m, "f");
        let evolution = m.analysis_of::<ScalarEvolution>(f);
        let all: Vec<_> = f.instructions().filter_map(|it| evolution.of(it)).collect();
        assert!(all.len() == 6000 && all.iter().all(|it| it.nodes().count() <= Scev::MAX_NODES));
        assert_eq!(all[5999].as_value(), Some(value(f, "v3000")));
        let grown = std::iter::successors(Some(all[0].clone()), |it| evolution.udiv(it, it).filter(|next| next != it));
        assert_eq!(grown.count(), 7);
        Ok(())
    });
}
