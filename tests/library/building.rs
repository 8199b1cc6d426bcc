//! Building what has no original to be rebuilt from, and what the builders refuse.

use inkpass::edit::{NewCall, Pad, Terminator};
use inkpass::ir::*;
use inkpass::{ModuleCx, RunOptions};

use crate::support::*;

const PLAIN: &str = "
declare i32 @personality(...)
declare i32 @__CxxFrameHandler3(...)
declare void @work()
declare void @llvm.trap()
define i32 @f(i32 %x, <2 x i32> %v, ptr %p) personality ptr @personality {
entry:
  br label %done
done:
  %result = phi i32 [ %x, %entry ]
  ret i32 %result
}
define void @windows() personality ptr @__CxxFrameHandler3 {
entry:
  br label %done
done:
  ret void
}
define void @bare() {
  ret void
}";

#[test]
fn short_forms_build_what_they_say() {
    let _own = inkpass_tests::snapshots_of_this_llvm();
    let result = edit(PLAIN, |m| {
        let (module, f) = (m.module(), function(m, "f"));
        let [x, v, p] = ["x", "v", "p"].map(|name| value(f, name));
        let mut b = m.edit().at_end(block(f, "entry"))?;
        let (inverse, negative) = (b.not(v)?, b.neg(x)?);
        let lanes = b.splat(v.ty(), negative)?;
        b.add(inverse, lanes)?;
        let (long, byte) = (b.resize_signed(x, module.int_type(64))?, b.resize_unsigned(x, module.int_type(8))?);
        assert_eq!(b.resize_unsigned(x, x.ty())?, x);
        let (after, field) = (b.pointer_add(p, long)?, b.field_pointer(module.struct_type(&[x.ty(), p.ty()])?, p, 1)?);
        b.copy_memory(after, field, long)?;
        b.move_memory(after, field, x)?;
        b.fill_memory(p, byte, long)?;
        let store = b.store(x, p)?;
        m.edit().set_volatile(store, true)?;
        Ok(m.edit().set_incoming(instruction(f, "result"), block(f, "entry"), negative)?)
    });
    snapshot!(result.diff());
}

#[test]
fn a_landing_pad_is_built_from_nothing() {
    let result = edit(PLAIN, |m| {
        let (module, f, call) = (m.module(), function(m, "f"), NewCall::new(function(m, "work"), &[]));
        let (entry, done, e) = (block(f, "entry"), block(f, "done"), m.edit());
        let (ty, caught) =
            (module.struct_type(&[module.pointer_type(0), module.int_type(32)])?, e.add_block(f, "caught")?);
        let pad = e.set_pad(
            caught,
            Pad::Landing { ty, clauses: &[Clause::Catch(module.pointer_type(0).zero()?)], is_cleanup: false },
        )?;
        e.set_terminator(entry, Terminator::Invoke(&call, done, caught))?;
        let selector = e.after(pad)?.extract_value(*pad, 1)?;
        e.set_terminator_with(caught, Terminator::Jump(done), &[(instruction(f, "result"), selector)])?;
        e.move_block_after(caught, entry)?;
        assert_eq!((caught.unique_predecessor(), done.unique_predecessor()), (Some(entry), None));
        Ok(())
    });
    snapshot!(result.diff());
}

#[test]
fn funclets_are_built_from_nothing() {
    let result = edit(PLAIN, |m| {
        let (f, work) = (function(m, "windows"), function(m, "work"));
        let (entry, done, e) = (block(f, "entry"), block(f, "done"), m.edit());
        let [cleanup, dispatch, handler] = ["cleanup", "dispatch", "handler"].map(|name| e.add_block(f, name).unwrap());
        let switch =
            e.set_terminator(dispatch, Terminator::CatchSwitch { parent: None, handlers: &[handler], unwind: None })?;
        let catch = e.set_pad(handler, Pad::Catch(*switch, &[]))?;
        e.set_terminator(handler, Terminator::CatchReturn(*catch, done))?;
        let clean = e.set_pad(cleanup, Pad::Cleanup(None, &[]))?;
        e.set_terminator(cleanup, Terminator::CleanupReturn(*clean, Some(dispatch)))?;
        e.at_end(cleanup)?.call(work, &[])?;
        e.set_terminator(entry, Terminator::Invoke(&NewCall::new(work, &[]), done, dispatch))?;
        Ok(e.redirect_edge(entry, dispatch, cleanup, &[])?)
    });
    snapshot!(result.diff());
}

#[test]
fn what_does_not_fit_is_refused() {
    snapshot!(refusals(PLAIN, |m| {
        let (module, f, work) = (m.module(), function(m, "f"), function(m, "work"));
        let [x, v, p] = ["x", "v", "p"].map(|name| value(f, name));
        let (entry, done, bare) = (block(f, "entry"), block(f, "done"), function(m, "bare").entry().unwrap());
        let call = NewCall::new(work, &[]);
        let mut bundled = call.clone();
        bundled.bundles.push(Bundle { tag: "funclet".into(), operands: vec![] });
        let (e, cleanup) = (m.edit(), Pad::Cleanup(None, &[]));
        let mut messages = refused![
            e.set_pad(done, cleanup),
            e.set_pad(bare, cleanup),
            e.set_pad(done, Pad::Catch(x, &[])),
            e.set_pad(done, Pad::Landing { ty: x.ty(), clauses: &[], is_cleanup: false }),
            e.set_terminator(entry, Terminator::Invoke(&call, done, done)),
            e.set_terminator(entry, Terminator::CallBr(&call, done, &[])),
            e.set_terminator(entry, Terminator::CatchReturn(x, done)),
            e.set_terminator(entry, Terminator::CatchSwitch { parent: None, handlers: &[done], unwind: None }),
            e.set_terminator(entry, Terminator::IndirectJump(x, &[done])),
            e.set_terminator_with(entry, Terminator::Jump(done), &[(instruction(f, "result"), p)]),
            e.set_incoming(instruction(f, "result"), done, x),
            e.move_block_after(entry, done),
            e.block_address(entry),
            e.remove_attribute(module.function("llvm.trap").unwrap().attributes(), Slot::Function, "nounwind"),
            module.inline_asm(work.signature(), "", "r", AsmOptions::empty()),
        ];
        let (mut b, longer) = (e.at_end(entry)?, x.ty().vector(3)?.zero()?);
        messages.extend(refused![
            b.call_with(&bundled),
            b.shuffle(v, v, &[Some(4)]),
            b.shuffle(v, v, &[]),
            b.atomic_load(v.ty(), p, AtomicOrdering::Monotonic, ""),
            b.select(module.int_type(1).vector(3)?.zero()?, v, v),
            b.gep(x.ty().array(2)?, p, &[v, longer]),
            b.extract_path(module.struct_type(&[x.ty()])?.zero()?, &[0, 0]),
            b.load_with(x.ty(), p, &AccessMode::aligned(1 << 33)),
            b.atomic_update_with(AtomicOperation::Add, p, x, &AccessMode::aligned(4)),
            b.alloca_with(x.ty(), v, 4, 0),
            b.fneg(x),
        ]);
        Ok(messages)
    }));
}

#[test]
fn a_refusal_names_the_line_of_rust() {
    let line = line!() + 3;
    let pass = |m: &mut ModuleCx| {
        let result = instruction(function(m, "f"), "result");
        m.edit().erase(result)?;
        Ok(())
    };
    let error = run_with(&pipeline_of(pass), PLAIN, &RunOptions::default()).unwrap_err();
    assert!(error.to_string().contains(&format!("asked for at {}:{line}:", file!())), "{error}");
}
