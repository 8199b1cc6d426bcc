//! Blocks, edges and phis.

use inkpass::edit::Terminator;

use crate::support::*;

const IR: &str = r#"
declare i1 @may_throw()
declare i32 @personality(...)

define i32 @f(i32 %x, i1 %c) {
entry:
  switch i32 %x, label %side [ i32 1, label %join
                               i32 2, label %join ]
side:
  %via = phi i32 [ 7, %entry ]
  %sum = add i32 %x, 1
  br i1 %c, label %join, label %exit
join:
  %merged = phi i32 [ 0, %entry ], [ 0, %entry ], [ %sum, %side ]
  br label %exit
exit:
  %result = phi i32 [ %merged, %join ], [ %via, %side ]
  ret i32 %result
}

define void @throws(ptr %target) personality ptr @personality {
entry:
  %flag = invoke i1 @may_throw() to label %normal unwind label %pad
normal:
  indirectbr ptr %target, [ label %done ]
pad:
  %caught = landingpad { ptr, i32 } cleanup
  br label %done
done:
  %how = phi i32 [ 0, %normal ], [ 1, %pad ]
  ret void
}
"#;

#[test]
fn splitting_blocks_and_edges_keeps_phis_right() {
    let _own = inkpass_tests::snapshots_of_this_llvm();
    let result = edit(IR, |m| {
        let f = function(m, "f");
        m.edit().split_block(instruction(f, "sum"), "tail")?;
        m.edit().split_edge(block(f, "entry"), block(f, "join"), "cases")?;
        m.edit().split_edge(block(f, "tail"), block(f, "exit"), "critical")?;
        Ok(())
    });
    snapshot!(result.diff());
}

#[test]
fn a_redirected_edge_brings_the_value_that_came_through_the_old_block() {
    let result = edit(IR, |m| {
        let f = function(m, "f");
        Ok(m.edit().redirect_edge(block(f, "entry"), block(f, "join"), block(f, "exit"), &[])?)
    });
    snapshot!(result.diff());
}

#[test]
fn a_loop_is_built_from_blocks_phis_and_terminators() {
    let result = edit("declare i32 @count(i32)", |m| {
        let (f, int) = (function(m, "count"), m.module().int_type(32));
        let (limit, editor) = (f.parameters().next().unwrap(), m.edit());
        let (entry, body, exit) =
            (editor.add_block(f, "entry")?, editor.add_block(f, "body")?, editor.add_block(f, "exit")?);
        editor.set_terminator(entry, Terminator::Jump(body))?;
        editor.set_terminator(body, Terminator::Jump(body))?;
        let counter = editor.add_phi(body, int, &[(int.zero()?, entry), (int.poison(), body)])?;
        let next = editor.at_end(body)?.binary(inkpass::ir::Opcode::Add, counter.into(), int.int(1)?)?;
        editor.set_operand(counter, 1, next)?;
        editor.set_terminator(body, Terminator::Switch(limit, body, &[(int.int(1)?, exit), (int.int(2)?, body)]))?;
        editor.set_terminator(exit, Terminator::Return(Some(next)))?;
        Ok(())
    });
    snapshot!(result.after);
}

#[test]
fn a_phi_groups_the_edges_of_a_block_unless_it_is_given_one_entry_per_edge() {
    edit(IR, |m| {
        let f = function(m, "f");
        let (entry, side, join, x) = (block(f, "entry"), block(f, "side"), block(f, "join"), value(f, "x"));
        let apart = [(x, entry), (x, side), (x, entry)];
        let grouped = m.edit().add_phi(join, x.ty(), &apart)?;
        assert_eq!(Vec::from_iter(grouped.incoming()), [(x, entry), (x, entry), (x, side)]);
        let exact = m.edit().add_phi_per_edge(join, x.ty(), &apart)?;
        assert_eq!(Vec::from_iter(exact.incoming()), apart);

        let too_few = [(x, entry), (x, side)];
        let too_many = [(x, entry), (x, side), (x, side), (x, entry)];
        let two_values = [(x, entry), (x, side), (x.ty().poison(), entry)];
        for wrong in [&too_few[..], &too_many, &two_values] {
            assert!(m.edit().add_phi_per_edge(join, x.ty(), wrong).is_err());
        }
        Ok(())
    });
}

#[test]
fn erasing_an_invoke_and_dead_blocks_keeps_phis_right() {
    let result = edit(IR, |m| {
        let (f, throws) = (function(m, "f"), function(m, "throws"));
        let (side, sum) = (block(f, "side"), instruction(f, "sum"));
        m.edit().erase(instruction(throws, "flag"))?;
        m.edit().set_terminator(block(f, "entry"), Terminator::Jump(block(f, "join")))?;
        assert_eq!([m.edit().erase_unreachable_blocks(f)?, m.edit().erase_unreachable_blocks(throws)?], [1, 1]);
        assert!(side.is_erased() && sum.is_erased() && sum.block() == side);
        assert!(m.edit().set_terminator(block(f, "entry"), Terminator::Jump(side)).is_err());
        Ok(())
    });
    snapshot!(result.after);
}

#[test]
fn a_call_is_split_on_its_callee() {
    let ir = "declare i32 @likely()\ndefine i32 @f(ptr %callee) {\n %result = call i32 %callee()\n ret i32 %result\n}";
    let result = edit(ir, |m| {
        let (unknown, likely) = (function(m, "f").calls().next().unwrap(), function(m, "likely"));
        let known = m.edit().version_call(unknown, likely.into())?;
        Ok(m.edit().redirect_call(known, likely, &[]).map(drop)?)
    });
    snapshot!(result.after);
}

#[test]
fn edges_that_cannot_be_are_refused() {
    snapshot!(refusals(IR, |m| {
        let (f, throws) = (function(m, "f"), function(m, "throws"));
        let [entry, side, join, exit] = ["entry", "side", "join", "exit"].map(|it| block(f, it));
        let [start, normal, pad, done] = ["entry", "normal", "pad", "done"].map(|it| block(throws, it));
        let (x, one) = (value(f, "x"), m.module().int_type(32).int(1)?);
        let editor = m.edit();
        Ok(refused![
            editor.split_block(instruction(f, "merged"), ""),
            editor.split_block(instruction(throws, "caught"), ""),
            editor.erase(instruction(throws, "caught")),
            editor.set_terminator(join, Terminator::Jump(entry)),
            editor.set_terminator(join, Terminator::Jump(side)),
            editor.set_terminator(join, Terminator::Jump(done)),
            editor.set_terminator(done, Terminator::Jump(pad)),
            editor.set_terminator(side, Terminator::Branch(x, join, exit)),
            editor.set_terminator(side, Terminator::Switch(x, join, &[(x, exit)])),
            editor.set_terminator(side, Terminator::Switch(x, join, &[(one, exit), (one, join)])),
            editor.set_terminator(exit, Terminator::Return(None)),
            editor.set_terminator(done, Terminator::Return(Some(one))),
            editor.set_terminator(start, Terminator::Branch(value(throws, "flag"), normal, normal)),
            editor.redirect_edge(entry, exit, side, &[]),
            editor.redirect_edge(side, join, exit, &[(instruction(f, "result"), one)]),
            editor.redirect_edge(join, exit, side, &[]),
            editor.redirect_edge(start, pad, normal, &[]),
            editor.redirect_edge(normal, done, normal, &[]),
            editor.split_edge(entry, exit, ""),
            editor.split_edge(start, pad, ""),
            editor.split_edge(normal, done, ""),
            editor.add_phi(join, x.ty(), &[(x, entry)]),
            editor.add_phi(side, x.ty(), &[(x, entry), (x, exit)]),
        ])
    }));
}
