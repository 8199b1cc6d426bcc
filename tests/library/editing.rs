//! Building, replacing, moving and erasing instructions.

use inkpass::edit::EditError;
use inkpass::ir::*;

use crate::support::*;

const IR: &str = r#"
declare i32 @ask(i32)
declare fastcc i32 @ask_more(i32, i64)
declare i32 @printf(ptr, ...)

define i32 @f(i32 %x, float %real, ptr %p) {
entry:
  %sum = add nuw i32 %x, 1
  %product = mul i32 %sum, %sum
  %field = getelementptr inbounds { i32, double }, ptr %p, i64 0, i32 0
  %scaled = fmul fast float %real, 2.0
  %answer = tail call noundef i32 @ask(i32 signext %product) [ "tag"(i32 %x) ], !note !0
  br label %next
next:
  %phi = phi i32 [ %answer, %entry ]
  %loaded = load i32, ptr %p, !noundef !0
  ret i32 %phi
}

define void @g(i32 %y) {
entry:
  %mine = add i32 %y, 1
  ret void
}

!0 = !{}
"#;

#[test]
fn the_builder_makes_each_kind_of_instruction() {
    let _own = inkpass_tests::snapshots_of_this_llvm();
    let result = edit(IR, |m| {
        let (f, module) = (function(m, "f"), m.module());
        let ([x, real, p], int) = (["x", "real", "p"].map(|it| value(f, it)), module.int_type(32));
        let (ask_more, printf) = (function(m, "ask_more"), function(m, "printf"));
        let slot = m.edit().at_entry(f)?.alloca(int.array(4)?)?;
        let mut b = m.edit().after(instruction(f, "phi"))?;
        let difference = b.binary_with(Opcode::Sub, Flags::NSW | Flags::EXACT, x, int.int(-1)?)?;
        let half = b.binary_with(Opcode::FDiv, Flags::NO_NANS, real, real.ty().float(2.0)?)?;
        let is_less = b.compare(IntPredicate::SLT, difference, x)?;
        b.compare_floats(FloatPredicate::OEQ, half, real)?;
        let chosen = b.select(is_less, x, int.zero()?)?;
        let frozen = b.freeze(chosen)?;
        let wide = b.cast(Opcode::SExt, frozen, module.int_type(64))?;
        let element = b.gep_in_bounds(int.array(4)?, slot, &[int.zero()?, wide])?;
        b.store(x, element)?;
        let moved = b.gep(int, p, &[wide])?;
        let loaded = b.load(int, moved)?;
        b.fence(AtomicOrdering::Acquire, "singlethread")?;
        b.call(ask_more, &[loaded, wide])?;
        b.call(printf, &[p, x, wide])?;
        b.call_pointer(module.void_type().function(&[]), p, &[])?;
        b.intrinsic("llvm.smax", int, &[x, loaded])?;
        assert_eq!(b.binary(Opcode::Mul, int.int(6)?, int.int(7)?)?.as_i64(), Some(42));
        assert_eq!(b.cast(Opcode::ZExt, x, int)?, x);
        Ok(())
    });
    snapshot!(result.diff());
}

#[test]
fn the_builder_refuses_what_does_not_fit() {
    snapshot!(refusals(IR, |m| {
        let (f, module, ask) = (function(m, "f"), m.module(), function(m, "ask"));
        let ([x, real, p], int, void) =
            (["x", "real", "p"].map(|it| value(f, it)), module.int_type(32), module.void_type());
        let (foreign, pair) = (value(function(m, "g"), "y"), instruction(f, "field").element_type().unwrap());
        let places = refused![
            m.edit().before(instruction(f, "phi")),
            m.edit().after(end_of(f, "next")),
            m.edit().at_entry(ask),
        ];
        let mut b = m.edit().at_end(block(f, "next"))?;
        let operands = refused![
            b.binary(Opcode::Add, x, real),
            b.binary(Opcode::FAdd, x, x),
            b.binary(Opcode::Load, x, x),
            b.binary(Opcode::Add, x, foreign),
            b.compare(IntPredicate::EQ, real, real),
            b.compare_floats(FloatPredicate::OEQ, x, x),
            b.select(x, x, x),
            b.cast(Opcode::ZExt, x, module.int_type(8)),
            b.cast(Opcode::Add, x, module.int_type(64)),
            b.freeze(block(f, "next").into()),
            b.alloca(void),
            b.load(int, x),
            b.store(void.poison(), p),
            b.gep(pair, p, &[x, x]),
            b.gep(pair, p, &[x, int.int(2)?]),
            b.gep(int, p, &[real]),
            b.fence(AtomicOrdering::Monotonic, ""),
            b.call(ask, &[]),
            b.call(ask, &[real]),
            b.call_pointer(int, p, &[]),
            b.intrinsic("llvm.smax", int, &[x]),
            b.intrinsic("llvm.smax", int, &[x, foreign]),
            b.intrinsic("llvm.nonsense", int, &[x]),
            b.intrinsic("smax", int, &[x, x]),
            void.array(2),
            void.zero(),
            int.float(1.0),
            real.ty().int(1),
        ];
        Ok([places, operands].concat())
    }));
}

#[test]
fn instructions_are_replaced_changed_and_moved() {
    let result = edit(IR, |m| {
        let (f, int, ask_more) = (function(m, "f"), m.module().int_type(32), function(m, "ask_more"));
        let [sum, product, field, scaled, loaded] =
            ["sum", "product", "field", "scaled", "loaded"].map(|it| instruction(f, it));
        let seven = m.module().int_type(64).int(7)?;
        let editor = m.edit();
        let shifted = editor.before(product)?.binary(Opcode::Shl, sum.into(), int.int(1)?)?;
        editor.replace(product, shifted)?;
        editor.replace_uses(value(f, "real"), scaled.ty().float(1.5)?)?;
        editor.set_operand(field, 2, int.int(1)?)?;
        editor.set_flags(field, Flags::NUW)?;
        editor.set_flags(sum, Flags::NSW)?;
        editor.set_flags(scaled, Flags::CONTRACT)?;
        assert_eq!([field, sum, scaled].map(Instruction::flags), [Flags::NUW, Flags::NSW, Flags::CONTRACT]);
        editor.move_before(loaded, sum)?;
        editor.rename(loaded, "sum")?;
        let call = editor.redirect_call(call(f, "ask"), ask_more, &[seven])?;
        assert_eq!(call.tail(), Tail::Tail);
        editor.set_tail(call, Tail::Never)?;
        Ok(())
    });
    snapshot!(result.diff());
}

#[test]
fn edits_that_llvm_would_crash_on_are_refused() {
    snapshot!(refusals(IR, |m| {
        let (f, g, printf) = (function(m, "f"), function(m, "g"), function(m, "printf"));
        let [sum, product, field, phi] = ["sum", "product", "field", "phi"].map(|it| instruction(f, it));
        let (x, mine, answer) = (value(f, "x"), instruction(g, "mine"), call(f, "ask"));
        let editor = m.edit();
        Ok(refused![
            editor.erase(sum),
            editor.erase(end_of(f, "next")),
            editor.replace(sum, value(f, "real")),
            editor.replace(sum, mine),
            editor.replace(sum, product),
            editor.replace_uses(g, f),
            editor.replace_uses(block(f, "next"), block(f, "entry")),
            editor.set_operand(sum, 2, x),
            editor.set_operand(end_of(f, "entry"), 0, block(f, "entry")),
            editor.set_operand(field, 2, x),
            editor.move_before(sum, mine),
            editor.move_before(sum, phi),
            editor.move_before(phi, sum),
            editor.copy_location(sum, mine),
            editor.redirect_call(answer, printf, &[]),
            editor.redirect_call(answer, x, &[]),
            editor.redirect_call(answer, value(f, "p"), &[answer.into()]),
            editor.rename(end_of(f, "next"), "name"),
            editor.rename(f, "g"),
        ])
    }));
}

#[test]
fn an_erased_instruction_can_be_read_but_not_used() {
    let result = edit(IR, |m| {
        let f = function(m, "f");
        let (loaded, sum) = (instruction(f, "loaded"), instruction(f, "sum"));
        m.edit().erase(loaded)?;
        assert!(loaded.is_erased() && !sum.is_erased());
        assert_eq!((loaded.opcode(), loaded.name().as_str()), (Opcode::Load, "loaded"));
        assert!(loaded.to_string().starts_with("%loaded = load i32, ptr poison"), "{loaded}");
        assert!(!value(f, "p").users().any(|it| it == loaded));
        let editor = m.edit();
        for refusal in [
            editor.erase(loaded),
            editor.before(loaded).map(drop),
            editor.set_operand(sum, 0, loaded),
            editor.move_before(loaded, sum),
            editor.move_before(sum, loaded),
            editor.rename(loaded, "ghost"),
            editor.add_block(loaded.function(), "ghost").map(drop),
        ] {
            assert!(matches!(refusal, Err(EditError::Erased { .. })), "{refusal:?}");
        }
        Ok(())
    });
    assert!(!result.after.contains("load"));
}

#[test]
fn a_builder_whose_place_is_erased_builds_no_more() {
    edit(IR, |m| {
        let (loaded, int) = (instruction(function(m, "f"), "loaded"), m.module().int_type(32));
        let mut builder = m.edit().before(loaded)?;
        assert_eq!(builder.alloca_in(int, 5)?.ty().address_space(), Some(5));
        builder.edit().erase(loaded)?;
        assert!(matches!(builder.alloca(int), Err(EditError::Erased { .. })));
        Ok(())
    });
}

#[test]
fn new_instructions_take_the_line_of_their_place() {
    // `debugify` numbers the instructions from 1.
    let ir = run(&inkpass::Registry::new(), "debugify", IR).0;
    let result = edit(&ir, |m| {
        let (f, ask) = (function(m, "f"), function(m, "ask"));
        let (x, product, next) = (value(f, "x"), instruction(f, "product"), block(f, "next"));
        let line = |value: Value| value.as_instruction().unwrap().location().map(|it| it.line);
        let editor = m.edit();
        assert_eq!(line(editor.before(product)?.freeze(x)?), Some(2));
        assert_eq!(line(editor.after(product)?.freeze(x)?), Some(2));
        assert_eq!(line(editor.at_start(next)?.freeze(x)?), Some(8));
        assert_eq!(line(editor.at_end(next)?.freeze(x)?), Some(9));
        assert_eq!(line(editor.at_entry(f)?.call(ask, &[x])?.into()), Some(0));
        assert_eq!(line(editor.at_entry(f)?.alloca(x.ty())?), None);
        assert_eq!(line(editor.redirect_call(instruction(f, "answer").as_call().unwrap(), ask, &[])?.into()), Some(5));
        let fresh = editor.add_block(f, "fresh")?;
        let mut builder = editor.at_end(fresh)?;
        assert_eq!(line(builder.freeze(x)?), Some(0));
        builder.locate_as(product)?;
        assert_eq!(line(builder.freeze(x)?), Some(2));
        let mine = instruction(function(m, "g"), "mine");
        Ok(m.edit().erase(mine)?)
    });
    assert!(result.after.contains("DW_OP_plus_uconst, 1"), "the variable is not salvaged:\n{}", result.after);
}

#[test]
fn attributes_and_metadata_are_written_and_read_back() {
    let _own = inkpass_tests::snapshots_of_this_llvm();
    let result = edit(IR, |m| {
        let (f, module) = (function(m, "f"), m.module());
        let (answer, int) = (call(f, "ask"), module.int_type(32));
        let node = module.node([Metadata::String(b"why"), Metadata::Value(int.int(3)?), Metadata::Null])?;
        let memory = Memory::NONE.allow_arguments(Access::WRITE).allow_other(Access::READ);
        let editor = m.edit();
        editor.add_attribute(f.attributes(), Slot::Function, module.memory_attribute(memory)?)?;
        editor.add_attribute(f.attributes(), Slot::Function, module.string_attribute("key", "value")?)?;
        editor.add_attribute(f.attributes(), Slot::Parameter(2), module.type_attribute("byval", int)?)?;
        editor.add_attribute(f.attributes(), Slot::Parameter(2), module.int_attribute("align", 8)?)?;
        editor.add_attribute(answer.attributes(), Slot::Function, module.attribute("nounwind")?)?;
        editor.remove_attribute(answer.attributes(), Slot::Result, "noundef")?;
        editor.set_metadata(answer, "note", None)?;
        editor.set_metadata(f, "note", Some(node))?;
        let single = module.node([Metadata::Value(f.into())])?;
        editor.add_named_metadata("notes", node)?;
        editor.add_named_metadata("notes", single)?;
        assert_eq!(f.attributes().memory(), Some(memory));
        assert_eq!(f.attributes().string("key").as_deref(), Some("value"));
        assert_eq!(f.attributes().get(Slot::Parameter(2), "byval").unwrap().as_type(), Some(int));
        assert_eq!(f.attributes().get(Slot::Parameter(2), "align").unwrap().as_int(), Some(8));
        assert_eq!((f.metadata("note"), module.named_metadata("notes")), (Some(node), Some(vec![node, single])));
        Ok(())
    });
    snapshot!(result.diff());
}

#[test]
fn attributes_and_metadata_that_cannot_be_are_refused() {
    snapshot!(refusals(IR, |m| {
        let (f, module) = (function(m, "f"), m.module());
        let node = module.node([])?;
        Ok(refused![
            module.attribute("nonsense"),
            module.attribute("align"),
            module.int_attribute("nounwind", 1),
            module.int_attribute("align", 0),
            module.int_attribute("align", 3),
            module.int_attribute("uwtable", 0),
            module.node([Metadata::Value(value(f, "x"))]),
            m.edit().add_attribute(f.attributes(), Slot::Parameter(3), module.attribute("noundef")?),
            m.edit().set_metadata(value(f, "x"), "note", Some(node)),
            m.edit().set_metadata(f, "dbg", Some(node)),
            m.edit().add_named_metadata("llvm.module.flags", node),
            m.edit().add_named_metadata("llvm.dbg.cu", node),
        ])
    }));
}
