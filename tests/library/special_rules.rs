//! What has rules beyond its type: `musttail` calls, intrinsics, inline assembly, funclets and LLVM's own metadata.

use inkpass::edit::{CloneRequest, NewCall, Terminator, UsedList, Variable};
use inkpass::ir::{Metadata, Slot};
use inkpass::{ErrorKind, ModuleCx, Registry};

use crate::support::*;

const FINAL_CALLS: &str = "
declare void @log(ptr)
declare ptr @jump(ptr)
declare ptr @llvm.experimental.deoptimize.p0(...)
define ptr @f(ptr %p) {
entry:
  %early = freeze ptr %p
  %is_null = icmp eq ptr %p, null
  br i1 %is_null, label %give_up, label %go_on
give_up:
  %slow = call ptr (...) @llvm.experimental.deoptimize.p0() [ \"deopt\"() ]
  ret ptr %slow
go_on:
  %next = musttail call ptr @jump(ptr %p)
  %same = bitcast ptr %next to ptr
  ret ptr %same
}";

#[test]
fn code_for_a_return_goes_ahead_of_a_call_that_must_be_last() {
    let result = edit(FINAL_CALLS, |m| {
        let (f, log) = (function(m, "f"), function(m, "log"));
        for name in ["give_up", "go_on"] {
            m.edit().at_end(block(f, name))?.call(log, &[value(f, "p")])?;
        }
        Ok(())
    });
    for next in ["%slow", "%next"] {
        assert!(result.after.contains(&format!("call void @log(ptr %p)\n  {next}")), "{}", result.after);
    }
}

#[test]
fn nothing_goes_after_a_call_that_must_be_last() {
    snapshot!(refusals(FINAL_CALLS, |m| {
        let (f, editor) = (function(m, "f"), m.edit());
        let (next, exit) = (instruction(f, "next"), end_of(f, "go_on"));
        Ok(refused![
            editor.after(next),
            editor.after(instruction(f, "same")),
            editor.before(exit)?.freeze(next.into()),
            editor.split_block(exit, ""),
            editor.move_before(instruction(f, "early"), exit),
        ])
    }));
}

const INTRINSICS: &str = r#"
@llvm.umin.i8 = global i8 0
declare i8 @llvm.abs.i8(i8, i1 immarg)
declare i8 @plain(i8, i1)
declare i8 @spare(i8, i1)
define i8 @f(i8 %x, i1 %choice, ptr %callee) {
  %known = call i8 @llvm.abs.i8(i8 %x, i1 true)
  %direct = call i8 @plain(i8 %x, i1 %choice)
  %indirect = call i8 %callee(i8 %x, i1 %choice)
  %assembled = call i8 asm "", "=r"()
  ret i8 %known
}"#;

#[test]
fn intrinsics_and_assembly_get_only_what_llvm_expects() {
    snapshot!(refusals(INTRINSICS, |m| {
        let (module, f, abs, plain) = (m.module(), function(m, "f"), function(m, "llvm.abs.i8"), function(m, "plain"));
        let [x, choice, callee] = ["x", "choice", "callee"].map(|it| value(f, it));
        let [known, direct, indirect, assembled] =
            ["known", "direct", "indirect", "assembled"].map(|it| value(f, it).as_call().unwrap());
        let editor = m.edit();
        Ok(refused![
            editor.set_operand(known, 1, choice),
            editor.set_operand(known, 1, choice.ty().poison()),
            editor.set_operand(direct, 2, abs),
            editor.replace_uses(callee, abs),
            editor.redirect_call(direct, abs, &[]),
            editor.version_call(indirect, abs.into()),
            editor.before(known)?.call(abs, &[x, choice]),
            editor.before(known)?.intrinsic("llvm.ctlz", x.ty(), &[x, choice]),
            editor.before(known)?.intrinsic("llvm.umin", x.ty(), &[x, x]),
            editor.remove_attribute(abs.attributes(), Slot::Parameter(1), "immarg"),
            editor.rename(plain, "llvm.cttz.i8"),
            editor.rename(plain, "llvm.memset.p0.i64"),
            editor.add_variable("llvm.trap", &Variable::declared(x.ty())),
            editor.clone_functions(&[CloneRequest::new(f, "llvm.trap", &[])]),
            editor.redirect_call(direct, assembled.called_value(), &[]),
            editor.declare("takes_nothing", x.ty().function(&[module.void_type()])),
            editor.redirect_call(indirect, callee, &[f.entry().unwrap().into()]),
        ])
    }));
}

#[test]
fn an_intrinsic_that_llvm_takes_to_be_pure_gets_no_side_effect() {
    let ir = r#"
        declare i8 @plain(i8, i8)
        declare i8 @spare(i8, i8)
        define void @f(i8 %x, i8 %y) {
          %most = call i8 @llvm.umax.i8(i8 %x, i8 %y)
          %bundled = call i8 @plain(i8 %x, i8 %y) [ "tag"() ]
          %sum = add i8 %x, 1
          %unused = call i8 @spare(i8 %sum, i8 %y)
          ret void
        }"#;
    let messages = refusals(ir, |m| {
        let (f, umax, plain) = (function(m, "f"), function(m, "llvm.umax.i8"), function(m, "plain"));
        let (most, bundled, editor) = (call(f, "llvm.umax.i8"), call(f, "plain"), m.edit());
        let mut new = NewCall::new(umax, most.arguments().as_slice());
        new.bundles = bundled.bundles();
        Ok(refused![
            editor.before(most)?.call_with(&new),
            editor.copy_bundles(most, bundled),
            editor.redirect_call(bundled, umax, &[]),
            editor.set_operand(bundled, 2, umax),
            editor.rename(plain, "llvm.umin.i8"),
        ])
    });
    assert_eq!(messages.matches("with a `tag` bundle").count(), 5, "{messages}");

    let mut registry = Registry::new();
    let rename = |m: &mut ModuleCx| {
        let spare = function(m, "spare");
        Ok(m.edit().rename(spare, "llvm.smax.i8")?)
    };
    registry.module_pass("rename", "", move |_| Ok(rename)).unwrap();
    assert!(!run(&registry, "rename,function(bdce)", ir).0.contains("%unused"));
}

#[test]
fn what_the_verifier_would_miss_or_see_too_late_is_refused() {
    let ir = format!(
        "@llvm.used = appending global [1 x ptr] [ptr @f]
        declare range(i32 0, 2) i32 @narrow()
        {INTRINSICS}"
    );
    snapshot!(refusals(&ir, |m| {
        let (module, f, plain) = (m.module(), function(m, "f"), function(m, "plain"));
        let range = function(m, "narrow").attributes().get(Slot::Result, "range").unwrap();
        let editor = m.edit();
        Ok(refused![
            editor.add_attribute(plain.attributes(), Slot::Result, range),
            editor.add_attribute(plain.attributes(), Slot::Function, module.attribute("returned")?),
            editor.add_phi(f.entry().unwrap(), module.int_type(8), &[]),
            editor.mark_used(UsedList::Linker, &[module.global("llvm.used").unwrap()]),
        ])
    }));
}

#[test]
fn a_declaration_that_fits_an_intrinsic_can_become_it() {
    let result = edit(INTRINSICS, |m| {
        let (spare, signature) = (function(m, "spare"), m.module().void_type().function(&[]));
        m.edit().declare_vendor_intrinsic("x", signature)?;
        Ok(m.edit().rename(spare, "llvm.cttz.i8")?)
    });
    assert!(result.after.contains("declare i8 @llvm.cttz.i8(i8, i1 immarg)"), "{}", result.after);
}

#[test]
fn metadata_that_llvm_would_read_unchecked_is_refused() {
    snapshot!(refusals(INTRINSICS, |m| {
        let (module, f) = (m.module(), function(m, "f"));
        let (call, number) = (instruction(f, "indirect"), Metadata::Value(module.int_type(64).int(1)?));
        let (nulls, one_number) = (module.node([Metadata::Null; 2])?, module.node([number])?);
        let editor = m.edit();
        Ok(refused![
            editor.set_metadata(call, "range", Some(nulls)),
            editor.set_metadata(call, "alias.scope", Some(module.node([Metadata::Node(nulls)])?)),
            editor.set_metadata(call, "noalias", Some(module.node([Metadata::Value(f.into())])?)),
            editor.set_metadata(call, "callees", Some(one_number)),
            editor.set_metadata(call, "tbaa.struct", Some(one_number)),
            editor.set_metadata(f, "type", Some(one_number)),
            editor.set_metadata(f, "absolute_symbol", Some(one_number)),
        ])
    }));
}

const FUNCLETS: &str = r#"
declare i32 @__C_specific_handler(...)
declare void @work()
declare void @note()
define void @f(i1 %c) personality ptr @__C_specific_handler {
entry:
  invoke void @work() to label %done unwind label %cleanup
cleanup:
  %outer = cleanuppad within none []
  invoke void @work() [ "funclet"(token %outer) ] to label %cleaned unwind label %nested
nested:
  %inner = cleanuppad within %outer []
  cleanupret from %inner unwind to caller
cleaned:
  call void @note() [ "funclet"(token %outer) ]
  cleanupret from %outer unwind to caller
done:
  ret void
}"#;

#[test]
fn a_call_names_the_funclet_that_it_ends_up_in() {
    let result = edit(FUNCLETS, |m| {
        let (f, note, void) = (function(m, "f"), function(m, "note"), m.module().void_type());
        let (existing, editor) = (call(f, "note"), m.edit());
        editor.move_before(existing, end_of(f, "done"))?;
        editor.at_start(block(f, "nested"))?.call(note, &[])?;
        editor.at_start(block(f, "nested"))?.intrinsic("llvm.assume", void, &[value(f, "c")])?;
        // Nothing leads to this block yet when its call is built.
        let detour = editor.add_block(f, "detour")?;
        editor.at_end(detour)?.call(note, &[])?;
        editor.set_terminator(detour, Terminator::Jump(block(f, "cleaned")))?;
        Ok(editor.redirect_edge(block(f, "cleanup"), block(f, "cleaned"), detour, &[])?)
    });
    for line in [
        "@note() [ \"funclet\"(token %inner) ]\n  cleanupret",
        "@note() [ \"funclet\"(token %outer) ]\n  br",
        "@note()\n  ret void",
        "@llvm.assume(i1 %c)\n",
    ] {
        assert!(result.after.contains(line), "no `{line}` in\n{}", result.after);
    }
    let prepared = run(&Registry::new(), "win-eh-prepare", &result.after).0;
    assert_eq!(prepared.matches("call void @note()").count(), 3);
}

#[test]
fn a_call_in_a_block_of_two_funclets_fails_the_pass() {
    let pipeline = pipeline_of(|m: &mut ModuleCx| {
        let (f, note) = (function(m, "f"), function(m, "note"));
        let shared = m.edit().add_block(f, "shared")?;
        m.edit().at_end(shared)?.call(note, &[])?;
        for name in ["nested", "cleaned"] {
            m.edit().set_terminator(block(f, name), Terminator::Jump(shared))?;
        }
        Ok(())
    });
    let error = run_with(&pipeline, FUNCLETS, &Default::default()).unwrap_err();
    assert_ne!(error.kind(), ErrorKind::Panic);
    assert!(error.diagnostic().message.contains("several exception funclets"), "{error}");
}

#[test]
fn a_pad_is_replaced_only_by_one_of_its_kind() {
    snapshot!(refusals(FUNCLETS, |m| {
        let (f, editor) = (function(m, "f"), m.edit());
        let (outer, inner) = (instruction(f, "outer"), instruction(f, "inner"));
        Ok(refused![
            editor.replace_uses(inner, inner.ty().poison()),
            editor.set_operand(end_of(f, "cleaned"), 0, outer.operand(0).unwrap()),
            editor.set_operand(inner, 0, inner.ty().poison()),
        ])
    }));
}
