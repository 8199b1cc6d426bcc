//! Functions and variables as members of the module, and how far a function pass may reach.

use inkpass::edit::{CloneRequest, EditError, UsedList, Variable};
use inkpass::ir::Linkage;
use inkpass::testing::transform;

use crate::support::*;

const IR: &str = r#"
$lonely = comdat any
@llvm.used = appending global [1 x ptr] [ptr @main], section "llvm.metadata"
@array = global [4 x i32] zeroinitializer
@table = global ptr @helper
@label = global ptr blockaddress(@jumps, %there)
@other_name = alias [4 x i32], ptr @array

define void @main() {
  call void @helper()
  ret void
}
define void @helper() {
  ret void
}
define linkonce_odr void @lonely() comdat {
  call void @lonely()
  ret void
}
define void @jumps() {
  br label %there
there:
  ret void
}
"#;

#[test]
fn globals_are_added_changed_and_erased() {
    let result = edit(IR, |m| {
        let (module, helper, lonely) = (m.module(), function(m, "helper"), function(m, "lonely"));
        let (int, editor) = (module.int_type(32), m.edit());
        let mut limit = Variable::defined(int.int(5)?);
        (limit.linkage, limit.address_space, limit.alignment, limit.is_constant) =
            (Linkage::Private, 3, Some(16), true);
        let limit = editor.add_variable(module.free_name("array"), &limit)?;
        editor.add_variable(b"not \xff UTF-8", &Variable::declared(int))?;
        editor.set_unnamed_address(limit, true)?;
        editor.mark_used(UsedList::Linker, &[limit])?;
        editor.mark_used(UsedList::Compiler, &[*helper])?;
        assert_eq!(names(UsedList::Linker.members(module)), "main array.1");
        editor.declare("printf", int.variadic_function(&[module.pointer_type(0)]))?;
        assert_eq!(editor.declare("helper", helper.signature())?, helper);
        editor.set_calling_convention(helper, 8)?;
        editor.set_linkage(*helper, Linkage::Internal)?;
        editor.erase_global(*lonely)?;
        assert!(lonely.is_erased() && lonely.to_string().contains("@lonely"));
        editor.rename(helper, "lonely")?;
        Ok(())
    });
    snapshot!(result.diff());
}

#[test]
fn globals_that_clash_or_are_needed_are_refused() {
    snapshot!(refusals(IR, |m| {
        let (module, main) = (m.module(), function(m, "main"));
        let (int, global) = (module.int_type(32), |name| module.global(name).unwrap());
        let mut crooked = Variable::declared(int);
        crooked.alignment = Some(3);
        let editor = m.edit();
        Ok(refused![
            editor.declare("main", int.function(&[])),
            editor.declare("array", int.function(&[])),
            editor.declare("new", int),
            editor.add_variable("other_name", &Variable::declared(int)),
            editor.add_variable("new", &Variable::declared(module.void_type())),
            editor.add_variable("new", &crooked),
            editor.erase_global(global("helper")),
            editor.erase_global(global("main")),
            editor.erase_global(global("array")),
            editor.erase_global(global("jumps")),
            editor.set_calling_convention(main, 5000),
        ])
    }));
}

#[test]
fn a_constant_that_holds_an_erased_global_cannot_be_used() {
    edit(IR, |m| {
        let (main, int) = (function(m, "main"), m.module().int_type(32));
        let variable = m.edit().add_variable("brief", &Variable::defined(int.array(2)?.zero()?))?;
        let second = m.edit().at_entry(main)?.gep(int, variable.into(), &[int.int(1)?])?;
        m.edit().erase_global(variable)?;
        assert!(matches!(m.edit().at_entry(main)?.load(int, second), Err(EditError::Erased { .. })));
        Ok(())
    });
}

#[test]
fn a_function_pass_keeps_to_its_function() {
    let registry = registry_with("reach", |f| {
        if f.function().name() == "lonely" {
            let (me, main, int) = (f.function(), function(f, "main"), f.module().int_type(32));
            let declared = f.edit().declare("declared", me.signature())?;
            let variable = f.edit().add_variable("variable", &Variable::declared(int))?;
            let messages = refused![
                f.edit().at_entry(main),
                f.edit().erase(call(main, "helper")),
                f.edit().rename(main, "other"),
                f.edit().add_block(declared, ""),
                f.edit().erase_global(variable),
                f.edit().mark_used(UsedList::Linker, &[variable]),
                f.edit().clone_functions(&[CloneRequest::new(me, "copy", &[])]),
                f.edit().change_signature(me, &[]),
            ];
            f.emit(messages.join("\n"));
        }
        Ok(())
    });
    snapshot!(transform(&registry, "reach", IR).unwrap().outcome.results::<String>().next().unwrap());
}

#[test]
fn inside_cgscc_a_pass_adds_no_edge_to_llvms_call_graph() {
    let registry = registry_with("link-up", |f| {
        let (me, helper, table) = (f.function(), function(f, "helper"), f.module().global("table").unwrap());
        let declared = f.edit().declare("declared", helper.signature())?;
        let mut builder = f.edit().at_entry(me)?;
        builder.call(declared, &[])?;
        let allowed = [builder.load(table.ty(), table.into()).is_ok(), builder.call(helper, &[]).is_ok()];
        f.emit((me.name(), allowed));
        Ok(())
    });
    let allowed = |pipeline, name: &str| {
        run(&registry, pipeline, IR).1.results::<(String, [bool; 2])>().find(|it| it.0 == name).unwrap().1
    };
    assert_eq!(allowed("cgscc(link-up,function-attrs)", "main"), [true, true]);
    assert_eq!(allowed("cgscc(link-up,function-attrs)", "jumps"), [false, false]);
    assert_eq!(allowed("function(link-up)", "jumps"), [true, true]);
}
