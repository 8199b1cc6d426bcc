//! Cloning functions and changing their signatures.

use inkpass::edit::{Builder, CloneRequest, DebugType, NewParameter, ParameterChange};
use inkpass::ir::{Opcode, Value};
use inkpass::{ModuleCx, Result};

use crate::support::*;

const IR: &str = r#"
$shared = comdat any
@label = global ptr blockaddress(@jumps, %there)
@pointer = global ptr @pointed_at

declare void @external(i32)

define linkonce_odr hidden cc42 i32 @shared(i32 noundef %x, i64 %unused, ...) nounwind comdat {
  %again = tail call cc42 i32 (i32, i64, ...) @shared(i32 %x, i64 1, double inreg 2.0) memory(none)
  ret i32 %again
}
define void @top(ptr nonnull %p, i32 signext %n) {
  %r = call cc42 i32 (i32, i64, ...) @shared(i32 %n, i64 3)
  store i32 %r, ptr %p
  call void @external(i32 %r)
  ret void
}
define void @pointed_at() {
  ret void
}
define void @must(i32 %x) {
  musttail call void @external(i32 %x)
  ret void
}
define void @jumps() {
  br label %there
there:
  ret void
}
"#;

/// A method with a declaration, a variadic function, and a function that the method was inlined into.
const DESCRIBED: &str = r#"
define i32 @_ZN1S3getEi(ptr %this, i32 %n) !dbg !10 {
    #dbg_value(i32 %n, !11, !DIExpression(), !12)
  ret i32 %n, !dbg !12
}
define void @log(i32 %level, ...) !dbg !20 {
    #dbg_value(i32 %level, !21, !DIExpression(), !22)
  ret void, !dbg !22
}
define i32 @user(i32 %x) !dbg !30 {
    #dbg_value(i32 %x, !11, !DIExpression(), !33)
  call void (i32, ...) @log(i32 %x, i32 1), !dbg !32
  ret i32 %x, !dbg !33
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.cpp", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "S", file: !1, size: 8, elements: !{!7})
!5 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !4, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!6 = !DISubroutineType(types: !{!3, !5, !3})
!7 = !DISubprogram(name: "get", linkageName: "_ZN1S3getEi", scope: !4, file: !1, line: 1, type: !6, spFlags: 0)
!10 = distinct !DISubprogram(name: "get", linkageName: "_ZN1S3getEi", scope: !4, file: !1, line: 2, type: !6, spFlags: DISPFlagDefinition, unit: !0, declaration: !7, retainedNodes: !{!11})
!11 = !DILocalVariable(name: "n", arg: 2, scope: !10, file: !1, line: 2, type: !3)
!12 = !DILocation(line: 3, scope: !10)
!20 = distinct !DISubprogram(name: "log", file: !1, line: 5, type: !DISubroutineType(types: !{null, !3, null}), spFlags: DISPFlagDefinition, unit: !0)
!21 = !DILocalVariable(name: "level", arg: 1, scope: !20, file: !1, line: 5, type: !3)
!22 = !DILocation(line: 6, scope: !20)
!30 = distinct !DISubprogram(name: "user", file: !1, line: 8, type: !DISubroutineType(types: !{!3, !3}), spFlags: DISPFlagDefinition, unit: !0)
!31 = distinct !DILexicalBlock(scope: !30, file: !1, line: 9)
!32 = !DILocation(line: 9, scope: !31)
!33 = !DILocation(line: 3, scope: !10, inlinedAt: !32)
"#;

fn offset<'ir>(m: &ModuleCx<'ir>) -> Result<NewParameter<'ir>> {
    let triple = DebugType::Array(DebugType::Unsigned("unsigned".to_owned(), 32).into(), 3);
    Ok(NewParameter::new(m.module().pointer_type(0))
        .attribute(m.module().attribute("noundef")?)
        .debug_variable("offset", DebugType::Pointer(triple.into(), None)))
}

/// Clones each function that `wanted` picks, with one more parameter.
fn clone_with_offset(m: &mut ModuleCx, wanted: fn(&str) -> bool) -> Result<()> {
    let appended = [offset(m)?];
    let originals = m.module().definitions().filter(|it| wanted(&it.name()));
    let requests: Vec<_> = originals.map(|it| CloneRequest::new(it, it.name() + ".clone", &appended)).collect();
    let clones = m.edit().clone_functions(&requests)?;
    Ok(clones.forward_calls(m.edit())?)
}

#[test]
fn clones_are_like_their_originals_and_call_each_other() {
    snapshot!(edit(IR, |m| clone_with_offset(m, |name| matches!(name, "shared" | "top"))).diff());
}

#[test]
fn each_clone_has_debug_information_of_its_own() {
    snapshot!(edit(DESCRIBED, |m| clone_with_offset(m, |_| true)).after);
}

#[test]
fn all_that_clang_emits_can_be_cloned() {
    for flags in [&["-g", "-O0"][..], &["-g", "-O2"], &["-gline-tables-only", "-O1"]] {
        let result = edit(&clang(crate::views::EXCEPTIONS, flags), |m| clone_with_offset(m, |_| true));
        let definitions = |ir: &str| ir.matches("\ndefine ").count();
        assert_eq!(definitions(&result.after), 2 * definitions(&result.before));
        assert_eq!(result.after.contains("name: \"offset\""), flags[0] == "-g");
    }
}

fn narrow<'ir>(builder: &mut Builder<'_, 'ir>, wide: Value<'ir>) -> inkpass::edit::Result<Value<'ir>> {
    builder.cast(Opcode::Trunc, wide, builder.module().int_type(32))
}

#[test]
fn calls_follow_a_changed_signature() {
    let result = edit(IR, |m| {
        let (shared, top, module) = (function(m, "shared"), function(m, "top"), m.module());
        let append = ParameterChange::Append(offset(m)?, module.pointer_type(0).zero()?);
        let new = m.edit().change_signature(shared, &[append, ParameterChange::Remove(1)])?;
        assert!(shared.is_erased() && module.function("shared") == Some(new));
        let wide = module.int_type(64);
        let to_pointer =
            ParameterChange::Retype(0, wide, &|b, it| b.cast(Opcode::IntToPtr, it, module.pointer_type(0)));
        m.edit().change_signature(top, &[to_pointer, ParameterChange::Retype(1, wide, &narrow)])?;
        Ok(())
    });
    snapshot!(result.diff());
}

#[test]
fn a_changed_signature_keeps_its_debug_information() {
    let result = edit(DESCRIBED, |m| {
        let (method, user) = (function(m, "_ZN1S3getEi"), function(m, "user"));
        let (append, wide) = (offset(m)?, m.module().int_type(64));
        let append = [ParameterChange::Append(append, m.module().pointer_type(0).zero()?)];
        m.edit().change_signature(method, &append)?;
        m.edit().change_signature(user, &[ParameterChange::Retype(0, wide, &narrow)])?;
        let log = function(m, "log");
        m.edit().change_signature(log, &[ParameterChange::Remove(0)])?;
        Ok(())
    });
    snapshot!(result.after);
}

#[test]
fn what_cannot_be_cloned_or_changed_is_refused() {
    snapshot!(refusals(IR, |m| {
        use ParameterChange::*;
        let [shared, top, external, jumps, pointed_at, must] =
            ["shared", "top", "external", "jumps", "pointed_at", "must"].map(|it| function(m, it));
        let (wide, void) = (m.module().int_type(64), m.module().void_type());
        let (editor, request) = (m.edit(), CloneRequest::new);
        let nothing = [NewParameter::new(void)];
        Ok(refused![
            editor.clone_functions(&[request(top, "fine", &[]), request(external, "copy", &[])]),
            editor.clone_functions(&[request(jumps, "copy", &[])]),
            editor.clone_functions(&[request(top, "label", &[])]),
            editor.clone_functions(&[request(top, "copy", &[]), request(shared, "copy", &[])]),
            editor.clone_functions(&[request(top, "copy", &nothing)]),
            editor.change_signature(pointed_at, &[]),
            editor.change_signature(must, &[]),
            editor.change_signature(top, &[Remove(0)]),
            editor.change_signature(top, &[Remove(2)]),
            editor.change_signature(shared, &[Remove(1), Remove(1)]),
            editor.change_signature(shared, &[Retype(0, wide, &narrow)]),
            editor.change_signature(shared, &[Append(NewParameter::new(wide), value(shared, "unused"))]),
            editor.change_signature(shared, &[Append(NewParameter::new(void), void.poison())]),
            editor.change_signature(top, &[Retype(1, wide, &|b, it| b.edit().erase_global(*top).map(|()| it))]),
            // These two fail only after code has been built.
            editor.change_signature(top, &[Retype(0, wide, &narrow), Retype(1, wide, &narrow)]),
            editor.change_signature(top, &[Retype(1, wide, &|b, it| narrow(b, it).and(b.load(wide, it)))]),
        ])
    }));
}
