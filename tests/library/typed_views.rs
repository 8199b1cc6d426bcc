//! `kind()` and `view()` say what the text says, and constants and types can be made from what they say.

use inkpass::ir::*;

use crate::support::*;

const CONSTANTS: &str = r#"
target datalayout = "E-p:64:64-p3:32:32:32:16-i64:64-f80:128-n32:64-A5"
%named = type <{ i8, ptr }>
%hidden = type opaque
@outside = external global %hidden
@wide = global i200 -340282366920938463463374607431768211457
@nan = global float 0x7FF0000020000000
@long = global x86_fp80 0xK3FFF8000000000000001
@text = global [3 x i8] c"a\00b"
@same = global <4 x i16> splat (i16 7)
@holed = global <2 x i16> <i16 7, i16 poison>
@record = global %named <{ i8 undef, ptr null }>
@nothing = global { i8, i64, i8 } zeroinitializer
@inside = global ptr getelementptr inbounds nuw (i8, ptr @text, i64 2)
@distance = global i64 sub (i64 ptrtoint (ptr @text to i64), i64 ptrtoint (ptr @wide to i64))
@label = global ptr blockaddress(@f, %next)
@local = global ptr dso_local_equivalent @f
@raw = global ptr no_cfi @f
@signed = global ptr ptrauth (ptr @f, i32 2)
declare void @typed(target("spirv.Image", void, 1, 0), <vscale x 2 x bfloat>, ppc_fp128, ptr addrspace(3), ...)
define range(i8 -2, 5) i8 @f(ptr initializes((0, 4), (8, 12)) %p, double %x) memory(argmem: write, errnomem: read) {
  %slot = alloca i32, i8 3, addrspace(5)
  %sum = call double @llvm.experimental.constrained.fadd.f64(double %x, double %x, metadata !"round.upward", metadata !"fpexcept.strict")
  %read = call i8 asm sideeffect unwind "nop", "=r"(), !note !{}
  br label %next
next:
  ret i8 0
}
"#;

fn initializer<'ir>(module: Module<'ir>, name: &str) -> Value<'ir> {
    module.global(name).and_then(Global::initializer).expect(name)
}

#[test]
fn numbers_keep_every_bit() {
    inspect(&inkpass_tests::for_this_llvm(CONSTANTS), |m| {
        let ValueKind::Integer(wide) = initializer(m.module(), "wide").kind() else { panic!() };
        assert_eq!(wide.signed(), -(BigInt::from(1) << 128_u32) - 1);
        assert_eq!((wide.bits(), wide.unsigned().count_ones(), wide.exact_log2()), (200, 199, None));
        assert_eq!(wide.ty().big_int(wide.signed())?, *wide);
        assert_eq!(wide.ty().big_int(wide.unsigned())?, *wide);
        assert_eq!(m.module().int_type(8).big_int(0x1_80)?.as_int().unwrap().exact_log2(), Some(7));
        for (name, format, bits) in
            [("nan", FloatFormat::Single, 0x7f80_0001), ("long", FloatFormat::X87, 0x3fff_8000_0000_0000_0001)]
        {
            let ValueKind::Float(number) = initializer(m.module(), name).kind() else { panic!() };
            assert_eq!((number.format(), number.to_bits()), (format, bits));
            assert_eq!(number.ty().float_from_bits(bits)?, *number);
        }
        Ok(())
    });
}

#[test]
fn every_constant_has_its_kind() {
    inspect(&inkpass_tests::for_this_llvm(CONSTANTS), |m| {
        let (module, f) = (m.module(), function(m, "f"));
        let kind = |name| initializer(module, name).kind();
        let ValueKind::Aggregate(text) = kind("text") else { panic!() };
        assert_eq!((text.bytes().unwrap(), text.elements().len()), (b"a\0b".to_vec(), 3));
        assert_eq!(module.byte_array(b"a\0b"), *text);
        let seven = module.int_type(16).int(7)?;
        assert_eq!(kind("same"), ValueKind::Splat(seven));
        assert_eq!(seven.ty().vector(4)?.int(7)?, initializer(module, "same"));
        assert_eq!(initializer(module, "holed").splat(), None);
        let ValueKind::Aggregate(record) = kind("record") else { panic!() };
        assert_eq!(Vec::from_iter(record.elements().map(Value::kind)), [ValueKind::Undef, ValueKind::Null]);
        assert_eq!(kind("nothing"), ValueKind::Zero);
        assert_eq!(kind("label"), ValueKind::BlockAddress(block(f, "next")));
        assert_eq!((kind("local"), kind("raw")), (ValueKind::LocalEquivalent(f.into()), ValueKind::NoCfi(f.into())));
        assert!(matches!(kind("signed"), ValueKind::SignedPointer(it) if it.operand(0) == Some(f.into())));
        assert!(matches!(value(f, "x").kind(), ValueKind::Parameter(it) if (it.function(), it.index()) == (f, 1)));
        assert_eq!(m.edit().block_address(block(f, "next"))?, initializer(module, "label"));
        Ok(())
    });
}

#[test]
fn constant_expressions_are_read_and_made() {
    inspect(&inkpass_tests::for_this_llvm(CONSTANTS), |m| {
        let module = m.module();
        let (text, wide, long) =
            (*module.global("text").unwrap(), *module.global("wide").unwrap(), module.int_type(64));
        let ValueKind::Expression(inside) = initializer(module, "inside").kind() else { panic!() };
        assert_eq!((inside.opcode(), inside.flags()), (Opcode::GetElementPtr, Flags::IN_BOUNDS | Flags::NUW));
        assert_eq!(module.constant_gep(inside.flags(), inside.source_type().unwrap(), text, &[long.int(2)?])?, *inside);
        let [end, start] = [text, wide].map(|it| module.constant_cast(Opcode::PtrToInt, it, long).unwrap());
        assert_eq!(module.constant_binary(Opcode::Sub, end, start)?, initializer(module, "distance"));
        let refusal = module.constant_binary(Opcode::UDiv, end, start).unwrap_err();
        assert_eq!(refusal.to_string(), "cannot make a constant UDiv: it needs an instruction; use a builder");
        Ok(())
    });
}

#[test]
fn types_are_made_from_their_views() {
    inspect(&inkpass_tests::for_this_llvm(CONSTANTS), |m| {
        let (module, signature) = (m.module(), function(m, "typed").signature());
        for ty in
            signature.members().into_iter().chain([signature, module.void_type(), initializer(module, "nothing").ty()])
        {
            assert_eq!(module.make_type(&ty.view())?, ty);
        }
        let image =
            TypeView::Target { name: "spirv.Image".into(), types: vec![module.void_type()], integers: vec![1, 0] };
        assert_eq!(signature.members()[0].view(), image);
        assert_eq!(signature.members()[1].with_scalar(module.int_type(1))?.to_string(), "<vscale x 2 x i1>");
        let named = module.named_struct("named").unwrap().view();
        let fields = vec![module.int_type(8), module.pointer_type(0)];
        assert_eq!(named, TypeView::Struct { name: Some("named".into()), fields, is_packed: true });
        assert_eq!(module.make_type(&named)?.to_string(), "%named.0 = type <{ i8, ptr }>");
        assert_eq!(module.global("outside").unwrap().value_type().view(), TypeView::Opaque("hidden".into()));
        let wrong = TypeView::Target { name: "aarch64.svcount".into(), types: vec![], integers: vec![1] };
        // LLVM 19 has no rules for a target's types.
        let has_rules = inkpass::versions::LLVM_MAJOR >= 20;
        assert!([&wrong, &wrong].iter().all(|it| module.make_type(it).is_err() == has_rules));
        assert!(module.make_type(&TypeView::Integer(0)).is_err());
        Ok(())
    });
}

#[test]
fn the_data_layout_is_read() {
    inspect(&inkpass_tests::for_this_llvm(CONSTANTS), |m| {
        let (module, f) = (m.module(), function(m, "f"));
        let long = initializer(module, "long").ty();
        assert_eq!(
            (module.bits_of(long), module.store_size_of(long), module.size_of(long)),
            (Some(80), Some(10), Some(16))
        );
        assert_eq!(module.field_offsets(initializer(module, "nothing").ty()), Some(vec![0, 8, 16]));
        assert_eq!(module.bits_of(function(m, "typed").signature().members()[1]), None);
        assert_eq!((module.index_type(3).int_bits(), module.alloca_address_space()), (Some(16), 5));
        assert!(module.is_big_endian() && module.is_native_width(32) && !module.is_native_width(8));
        assert!(matches!(instruction(f, "slot").kind(), Kind::Alloca(it) if it.size() == Some(12) && it.is_static()));
        Ok(())
    });
}

#[test]
fn calls_and_attributes_are_read() {
    inspect(&inkpass_tests::for_this_llvm(CONSTANTS), |m| {
        let (module, f) = (m.module(), function(m, "f"));
        let memory = f.memory();
        let other = if inkpass::versions::LLVM_MAJOR >= 21 { Access::empty() } else { Access::READ };
        assert_eq!((memory.arguments(), memory.errno(), memory.other()), (Access::WRITE, Access::READ, other));
        assert_eq!(Memory::NONE.allow_arguments(Access::WRITE).allow_errno(Access::READ), memory);
        assert_eq!(function(m, "typed").memory(), Memory::NONE.allow_anywhere(Access::all()));
        let range = f.attributes().get(Slot::Result, "range").unwrap();
        assert_eq!((range.name(), format!("{:?}", range.as_ranges())), ("range".into(), "[254..5]".into()));
        assert_eq!(module.range_attribute(module.int_type(8).int(-2)?, module.int_type(8).int(5)?)?, range);
        let written = f.attributes().get(Slot::Parameter(0), "initializes").unwrap();
        assert_eq!(format!("{:?}", written.as_ranges()), "[0..4, 8..12]");

        let sum = instruction(f, "sum").as_call().unwrap();
        assert_eq!(sum.intrinsic(), Some("llvm.experimental.constrained.fadd"));
        assert_eq!((sum.memory().inaccessible(), sum.memory().other()), (Access::all(), Access::empty()));
        assert!(sum.attribute(Slot::Function, "nounwind").is_some() && !sum.may_throw() && sum.will_return());
        let rounding = Metadata::String(b"round.upward");
        assert_eq!(sum.argument(2).unwrap().kind(), ValueKind::Metadata(rounding));
        assert_eq!((sum.argument(2), sum.argument(4)), (Some(module.metadata_argument(rounding)?), None));

        let read = instruction(f, "read").as_call().unwrap();
        let ValueKind::InlineAsm(assembly) = read.called_value().kind() else { panic!() };
        assert_eq!(assembly.options(), AsmOptions::SIDE_EFFECTS | AsmOptions::UNWIND);
        assert_eq!(
            module.inline_asm(assembly.signature(), assembly.text(), &assembly.constraints(), assembly.options())?,
            *assembly
        );
        assert_eq!(read.attachments(), [("note".to_owned(), module.node([])?)]);
        assert!(sum.comes_before(*read) && !read.comes_before(*sum));
        let identity = module.identity_node([rounding])?;
        assert_eq!(identity.operands().as_slice(), [Metadata::Node(identity), rounding]);
        assert!(identity.is_distinct() && module.distinct_node([])? != module.distinct_node([])?);
        Ok(())
    });
}

#[test]
fn predicates_turn_round_as_llvm_folds_them() {
    use {FloatPredicate as F, IntPredicate as I};
    inspect(LOOPS, |m| {
        let (module, f) = (m.module(), function(m, "nest"));
        let mut b = m.edit().at_entry(f)?;
        for (x, y) in [(-1, 1), (1, -1), (1, 1), (1, 2)] {
            let (x, y) = (module.int_type(8).int(x)?, module.int_type(8).int(y)?);
            for it in [I::EQ, I::NE, I::UGT, I::UGE, I::ULT, I::ULE, I::SGT, I::SGE, I::SLT, I::SLE] {
                assert_eq!(b.compare(it, x, y)?, b.compare(it.swapped(), y, x)?);
                assert_ne!(b.compare(it, x, y)?, b.compare(it.inverse(), x, y)?);
            }
        }
        let ordered = [F::PredicateFalse, F::ORD, F::OEQ, F::ONE, F::OGT, F::OGE, F::OLT, F::OLE];
        for y in [0.0, 1.0, 2.0, f64::NAN] {
            let (x, y) = (module.f64_type().float(1.0)?, module.f64_type().float(y)?);
            for it in ordered.into_iter().chain(ordered.map(Predicate::inverse)) {
                assert_eq!(b.compare_floats(it, x, y)?, b.compare_floats(it.swapped(), y, x)?);
                assert_ne!(b.compare_floats(it, x, y)?, b.compare_floats(it.inverse(), x, y)?);
            }
        }
        Ok(())
    });
}
