use inkpass::analysis::{Frequencies, LibraryFunctions, Objects, ValueFacts};
use inkpass::ir::{BigUint, Metadata};

use crate::support::*;

#[test]
fn bits_are_known_at_any_width_and_from_branches() {
    let ir = "define void @f(i128 %wide, <2 x i8> %pair, i32 noundef %x, ptr align 16 %p, i8 %byte, float %real) {
    entry:
      %shifted = shl i128 %wide, 100
      %high = or i128 %shifted, 1
      %masked = and <2 x i8> %pair, <i8 12, i8 24>
      %extended = sext i8 %byte to i32
      %bit = shl nuw i32 1, %x
      %next = getelementptr i8, ptr %p, i64 8
      %is_five = icmp eq i32 %x, 5
      br i1 %is_five, label %five, label %other
    five:
      %late = add i32 %x, 1
      ret void
    other:
      ret void
    }";
    inspect(ir, |m| {
        let f = function(m, "f");
        let (facts, five, other) = (m.analysis_of::<ValueFacts>(f), end_of(f, "five"), end_of(f, "other"));
        let high = facts.known_bits(value(f, "high"), other).unwrap();
        assert_eq!((high.width, high.zeros, high.ones), (128, BigUint::from((1_u128 << 100) - 2), 1_u8.into()));
        let masked = facts.known_bits(value(f, "masked"), other).unwrap();
        assert_eq!((masked.leading_zeros(), masked.trailing_zeros(), masked.constant()), (3, 2, None));
        assert_eq!(facts.sign_bits(value(f, "extended"), other), Some(25));
        assert_eq!(facts.alignment(value(f, "next"), other), Some(8));

        let (x, bit) = (value(f, "x"), value(f, "bit"));
        assert_eq!(facts.known_bits(x, five).unwrap().constant(), Some(&5_u8.into()));
        assert!(facts.is_non_zero(x, five) && !facts.is_non_zero(x, other));
        assert!(facts.is_non_negative(x, five) && !facts.is_non_negative(x, other));
        assert!(facts.is_power_of_two(bit, other) && !facts.is_power_of_two(x, other));
        assert!(facts.is_well_defined(x, other) && !facts.is_not_poison(bit, other));
        let undef = x.ty().undef();
        assert!(facts.is_not_poison(undef, other) && !facts.is_well_defined(undef, other));

        assert_eq!(facts.known_bits(value(f, "real"), other), None);
        assert_eq!(facts.known_bits(value(f, "late"), other), None);
        assert_eq!((facts.sign_bits(value(f, "p"), other), facts.alignment(x, other)), (None, None));
        Ok(())
    });
}

#[test]
fn objects_have_a_size_only_if_it_is_certain() {
    let ir = "
    @defined = global [10 x i8] zeroinitializer
    @weak = weak global [10 x i8] zeroinitializer
    define void @f(ptr sret(i64) %result, ptr byval(i64) %copy, i1 %c, i64 %i) {
      %local = alloca [4 x i32]
      %before = getelementptr i8, ptr %local, i64 -2
      %anywhere = getelementptr i8, ptr %local, i64 %i
      %either = select i1 %c, ptr %local, ptr @defined
      ret void
    }";
    inspect(ir, |m| {
        let f = function(m, "f");
        let objects = m.analysis_of::<Objects>(f);
        let extent = |pointer| objects.extent(pointer).map(|it| (it.size, it.offset));
        let [defined, weak] = ["defined", "weak"].map(|name| *m.module().global(name).unwrap());
        assert_eq!([defined, value(f, "before"), value(f, "copy")].map(extent), [(10, 0), (16, -2), (8, 0)].map(Some));
        assert_eq!([weak, value(f, "result"), value(f, "anywhere"), value(f, "either")].map(extent), [None; 4]);
        assert_eq!([weak.ty().zero()?, value(f, "i")].map(extent), [None; 2]);

        let bounds = |pointer| (objects.min_bytes_left(pointer), objects.max_bytes_left(pointer));
        assert_eq!(bounds(value(f, "either")), (Some(10), Some(16)));
        assert_eq!(bounds(value(f, "result")), (Some(8), None));
        assert_eq!(objects.underlying(value(f, "anywhere")), Some(value(f, "local")));
        assert_eq!(names(objects.all_underlying(value(f, "either")).unwrap()), "defined local");
        Ok(())
    });
}

#[test]
fn frequencies_follow_a_change_to_the_profile() {
    let ir = r#"define void @f(i32 %x) !prof !{!"function_entry_count", i64 1000} {
    entry:
      switch i32 %x, label %rare [ i32 0, label %often
                                   i32 1, label %often ], !prof !{!"branch_weights", i32 2, i32 3, i32 3}
    rare:
      ret void
    often:
      ret void
    }"#;
    inspect(ir, |m| {
        let f = function(m, "f");
        let [entry, rare, often] = ["entry", "rare", "often"].map(|name| block(f, name));
        let is_near = |found: Option<f64>, wanted: f64| (found.unwrap() - wanted).abs() < 1e-6;
        let frequencies = m.analysis_of::<Frequencies>(f);
        assert!(is_near(frequencies.probability(entry, often), 0.75) && is_near(frequencies.of(rare), 0.25));
        assert_eq!((frequencies.profile_count(rare), frequencies.probability(rare, often)), (Some(250), None));

        let [six, one] = [6, 1].map(|weight| Metadata::Value(m.module().int_type(32).int(weight).unwrap()));
        let weights = m.module().node([Metadata::String(b"branch_weights"), six, one, one])?;
        m.edit().set_metadata(end_of(f, "entry"), "prof", Some(weights))?;
        assert!(is_near(m.analysis_of::<Frequencies>(f).of_edge(entry, rare), 0.75));
        Ok(())
    });
    inspect(LOOPS, |m| {
        let f = function(m, "nest");
        let frequencies = m.analysis_of::<Frequencies>(f);
        assert!(frequencies.of(block(f, "inner")) > frequencies.of(block(f, "outer")));
        assert_eq!(
            (frequencies.of(block(f, "entry")), frequencies.profile_count(block(f, "entry"))),
            (Some(1.0), None)
        );
        Ok(())
    });
}

#[test]
fn library_functions_go_by_name_type_and_target() {
    const IR: &str = r#"
    declare i64 @strlen(ptr)
    declare float @puts(float)
    declare i32 @putchar(i32)
    declare ptr @_Znwm(i64)
    declare void @_ZdlPv(ptr)
    define internal i32 @abs(i32 %x) { ret i32 %x }
    define void @f() "no-builtin-memcpy" {
      %new = call ptr @_Znwm(i64 8)
      call i64 @strlen(ptr %new)
      call i32 @putchar(i32 0) nobuiltin
      call void @_ZdlPv(ptr %new)
      ret void
    }"#;
    inspect(&format!("target triple = \"x86_64-unknown-linux-gnu\"{IR}"), |m| {
        let f = function(m, "f");
        let library = m.analysis_of::<LibraryFunctions>(f);
        let identified = ["putchar", "puts", "abs", "f"].map(|name| library.identify(function(m, name)));
        assert_eq!(identified, [Some("putchar"), None, None, None]);
        assert_eq!(["strlen", "putchar"].map(|name| library.called_by(call(f, name))), [Some("strlen"), None]);
        assert_eq!(["fwrite", "memcpy", "nonsense", ""].map(|name| library.has(name)), [true, false, false, false]);
        assert_eq!(library.symbol("fwrite").as_deref(), Some("fwrite"));
        assert!(library.allocates(call(f, "_Znwm")) && !library.allocates(call(f, "strlen")));
        assert_eq!(["_ZdlPv", "strlen"].map(|name| library.freed_by(call(f, name))), [Some(value(f, "new")), None]);
        Ok(())
    });
    inspect(&format!("target triple = \"nvptx64-nvidia-cuda\"{IR}"), |m| {
        let f = function(m, "f");
        assert_eq!(m.analysis_of::<LibraryFunctions>(f).called_by(call(f, "strlen")), None);
        Ok(())
    });
}
