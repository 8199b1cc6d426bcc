use inkpass::edit::{Builder, Result};
use inkpass::ir::Block;

use crate::support::*;

const IR: &str = r#"
declare void @may_throw()
declare i32 @__gxx_personality_v0(...)
declare i32 @__CxxFrameHandler3(...)

define i32 @plain(i1 %c, i32 %x) {
entry:
  %sum = add i32 %x, 1
  %slot = alloca i32
  call void @may_throw()
  %late = icmp eq i32 %sum, 0
  ret i32 %sum
}
define i32 @itanium() personality ptr @__gxx_personality_v0 {
entry:
  invoke void @may_throw() to label %next unwind label %pad
next:
  invoke void @may_throw() to label %done unwind label %pad
done:
  call void @may_throw()
  ret i32 0
pad:
  %where = phi i32 [ 1, %entry ], [ 2, %next ]
  %caught = landingpad { ptr, i32 } catch ptr @plain
  resume { ptr, i32 } %caught
}
define void @windows() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @may_throw() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [ label %handler ] unwind to caller
handler:
  %catch = catchpad within %switch [ ptr null, i32 64, ptr null ]
  call void @may_throw() [ "funclet"(token %catch) ]
  catchret from %catch to label %done
done:
  ret void
}
define i32 @computed(i1 %c, ptr %p) {
entry:
  br i1 %c, label %jump, label %target
jump:
  indirectbr ptr %p, [ label %target, label %jump ]
target:
  %how = phi i32 [ 0, %entry ], [ 1, %jump ]
  ret i32 %how
}
"#;

fn mark(builder: &mut Builder<'_, '_>, name: &str) -> Result<()> {
    let signature = builder.module().void_type().function(&[]);
    let callee = builder.edit().declare(name, signature)?;
    builder.call(callee, &[]).map(drop)
}

#[test]
fn conditional_code_leaves_allocas_at_the_entry() {
    let result = edit(IR, |m| {
        let f = function(m, "plain");
        let (condition, editor) = (value(f, "c"), m.edit());
        let then = editor.insert_if_then(condition, instruction(f, "sum"))?;
        mark(&mut editor.at_end(then)?, "then")?;
        let (_, otherwise) = editor.insert_if_then_else(condition, call(f, "may_throw"))?;
        mark(&mut editor.at_end(otherwise)?, "otherwise")?;
        let trap = editor.insert_if_then_unreachable(condition, instruction(f, "late"))?;
        Ok(mark(&mut editor.at_end(trap)?, "trap")?)
    });
    snapshot!(result.diff());
}

#[test]
fn code_goes_on_every_kind_of_edge() {
    let result = edit(IR, |m| {
        for f in m.module().definitions() {
            let edges: Vec<(Block, Block)> =
                f.blocks().flat_map(|from| from.successors().map(move |to| (from, to))).collect();
            for ((from, to), place) in edges.iter().zip(m.edit().edge_places(&edges)?) {
                mark(&mut m.edit().before(place.unwrap())?, &format!("{}.{}", from.name(), to.name()))?;
            }
        }
        Ok(())
    });
    snapshot!(result.diff());
}

#[test]
fn what_leaves_a_funclet_still_goes_to_one_place() {
    let ir = r#"
        declare void @may_throw()
        declare i32 @__CxxFrameHandler3(...)
        define void @f() personality ptr @__CxxFrameHandler3 {
        entry:
          invoke void @may_throw() to label %done unwind label %dispatch
        dispatch:
          %switch = catchswitch within none [ label %handler ] unwind label %outer
        handler:
          %catch = catchpad within %switch [ ptr null, i32 64, ptr null ]
          invoke void @may_throw() [ "funclet"(token %catch) ] to label %handled unwind label %outer
        handled:
          catchret from %catch to label %done
        outer:
          %cleanup = cleanuppad within none []
          cleanupret from %cleanup unwind to caller
        done:
          ret void
        }"#;
    let result = edit(ir, |m| {
        let (f, editor) = (function(m, "f"), m.edit());
        assert!(editor.on_edge(block(f, "dispatch"), block(f, "outer")).is_err());
        Ok(mark(&mut editor.on_edge(block(f, "handler"), block(f, "outer"))?, "rethrown")?)
    });
    assert!(result.after.contains("cleanuppad within %catch"));
}

#[test]
fn code_goes_on_every_exit() {
    let result = edit(IR, |m| {
        for name in ["plain", "itanium", "windows"] {
            let f = function(m, name);
            m.edit().insert_on_exits(f, |builder| mark(builder, "leave"))?;
        }
        Ok(())
    });
    snapshot!(result.diff());
}

#[test]
fn places_that_cannot_be_are_refused() {
    snapshot!(refusals(IR, |m| {
        let [plain, windows, computed, declared] =
            ["plain", "windows", "computed", "may_throw"].map(|it| function(m, it));
        let (sum, editor) = (instruction(plain, "sum"), m.edit());
        Ok(refused![
            editor.insert_if_then(value(plain, "x"), sum),
            editor.insert_if_then(value(plain, "late"), sum),
            editor.insert_if_then_else(value(computed, "c"), sum),
            editor.insert_if_then_unreachable(value(computed, "c"), instruction(computed, "how")),
            editor.on_edge(block(computed, "target"), block(computed, "jump")),
            editor.split_predecessors(block(computed, "target"), &[], ""),
            editor.split_predecessors(block(computed, "target"), &[block(computed, "jump")], ""),
            editor.split_predecessors(block(windows, "handler"), &[block(windows, "dispatch")], ""),
            editor.exit_places(declared),
        ])
    }));
}
