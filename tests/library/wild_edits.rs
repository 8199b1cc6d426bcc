//! Edits with arguments picked blindly, erased ones included, may leave invalid IR but never crash.

use inkpass::edit::*;
use inkpass::ir::*;
use inkpass::{ErrorKind, ModuleCx, RunOptions};
use inkpass_tests::seeded;
use proptest::prelude::*;

use crate::support::*;
use crate::views::{EXCEPTIONS, ODDITIES};

/// A kind of edit, and numbers that pick its arguments.
type Edit = (u8, [usize; 4]);

/// Every value that the pass has ever seen.
struct Pool<'ir>(Vec<Value<'ir>>);

impl<'ir> Pool<'ir> {
    fn refill(&mut self, module: Module<'ir>) {
        let mut seen: std::collections::HashSet<_> = self.0.iter().copied().collect();
        for f in module.functions() {
            let code = f.instructions().flat_map(|it| it.operands().chain([it.into()]));
            let all = code.chain(f.parameters()).chain(f.blocks().map(Value::from)).chain([f.into()]);
            self.0.extend(all.filter(|&it| seen.insert(it)));
        }
    }

    /// Something at or after `index`, so that small numbers give neighbours.
    fn pick<T>(&self, index: usize, narrow: impl Fn(Value<'ir>) -> Option<T>) -> Option<T> {
        let (before, after) = self.0.split_at(index % self.0.len());
        after.iter().chain(before).find_map(|&it| narrow(it))
    }
}

fn apply<'ir>(editor: &mut Editor<'ir>, pool: &Pool<'ir>, (kind, [at, a, b, n]): Edit) -> Option<Result<()>> {
    let (it, call) = (pool.pick(at, Value::as_instruction)?, pool.pick(at, Value::as_call)?);
    let (x, y, other) = (pool.pick(at + a, Some)?, pool.pick(at + b, Some)?, pool.pick(at + a, Value::as_instruction)?);
    let alike = pool.pick(at + a, |value| Some(value).filter(|value| value.ty() == it.ty()))?;
    let (block, f, to) = (it.block(), it.function(), pool.pick(at + b, Value::as_block)?);
    let next = block.successors().cycle().nth(n).unwrap_or(to);
    let note = editor.module().node([Metadata::Value(x)]).or(editor.module().node([])).ok()?;
    let terminators =
        [Terminator::Jump(to), Terminator::Branch(x, next, to), Terminator::Return(Some(x)), Terminator::Unreachable];
    Some(match kind {
        0 => editor.erase(it),
        1 => editor.replace(it, alike),
        2 => editor.replace(it, it.ty().poison()),
        3 => editor.set_operand(it, n, x),
        4 => editor.move_before(it, other),
        5 => editor.split_block(it, "").map(drop),
        6 => editor.split_edge(block, next, "").map(drop),
        7 => editor.redirect_edge(block, next, to, &[]),
        8 => editor.set_terminator(block, terminators[n]).map(drop),
        9 => editor.erase_unreachable_blocks(f).map(drop),
        10 => editor.erase_global(*f),
        11 => editor.add_phi(block, x.ty(), &Vec::from_iter(block.predecessors().map(|from| (x, from)))).map(drop),
        12 => editor.redirect_call(call, x, &[y][..n % 2]).map(drop),
        13 => editor.version_call(call, x).map(drop),
        14 => editor.clone_functions(&[CloneRequest::new(f, format!("clone{a}"), &[])]).map(drop),
        15 => editor.change_signature(f, &[ParameterChange::Remove(n)]).map(drop),
        16 => editor.change_signature(f, &[ParameterChange::Append(NewParameter::new(x.ty()), x)]).map(drop),
        17 => editor.change_signature(f, &[ParameterChange::Retype(0, x.ty(), &|b, it| b.freeze(it))]).map(drop),
        18 => editor.after(it).and_then(|mut b| b.cast(Opcode::BitCast, x, y.ty())).map(drop),
        19 => editor.before(it).and_then(|mut b| b.gep(y.ty(), x, &[y])).map(drop),
        20 => editor.at_start(to).and_then(|mut b| b.call_pointer(y.ty().function(&[y.ty()]), x, &[y])).map(drop),
        21 => editor.set_metadata(x, ["range", "tbaa", "prof", "llvm.loop"][n], Some(note)),
        22 => editor.set_metadata(x, "dbg", None),
        23 => editor.rename(x, ["", "f", "llvm.trap", "a\0b"][n]),
        24 => editor.set_flags(it, Flags::all()),
        25 => editor.copy_location(it, other),
        26 => editor.add_block(pool.pick(at, Value::as_function)?, "").map(drop),
        27 => editor.add_variable("", &Variable::defined(x)).map(drop),
        _ => editor.add_named_metadata(["llvm.module.flags", "llvm.dbg.cu", "llvm.ident", ""][n], note),
    })
}

#[test]
fn no_sequence_of_edits_crashes() {
    let windows = ["--target=x86_64-pc-windows-msvc", "-fcxx-exceptions", "-O1"];
    let modules =
        [LOOPS.to_owned(), ODDITIES.to_owned(), clang(EXCEPTIONS, &["-g", "-O1"]), clang(EXCEPTIONS, &windows)];
    let edit = (0..29_u8, [0..1000_usize, 0..12_usize, 0..12_usize, 0..4_usize]);
    let valid = std::cell::Cell::new(0);
    let property = |(module, edits): (usize, Vec<Edit>)| {
        let pipeline = pipeline_of(move |m: &mut ModuleCx| {
            let mut pool = Pool(Vec::new());
            for &edit in &edits {
                pool.refill(m.module());
                let before = m.module().to_string();
                if let Some(Err(refusal)) = apply(m.edit(), &pool, edit) {
                    assert!(m.module().to_string() == before, "{edit:?} changed the IR: {refusal}");
                }
            }
            Ok(())
        });
        match run_with(&pipeline, &modules[module], &RunOptions::default()) {
            Ok((_, outcome)) => valid.set(valid.get() + u32::from(outcome.changed())),
            Err(error) => assert_eq!(error.kind(), ErrorKind::BrokenIr, "{error}"),
        }
        Ok(())
    };
    seeded(250).run(&(0..modules.len(), prop::collection::vec(edit, 1..16)), property).unwrap();
    assert!(valid.get() > 30, "{valid:?}");
}
