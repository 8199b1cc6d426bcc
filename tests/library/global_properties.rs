//! What a global says about itself, read and set.

use inkpass::edit::{FlagBehavior, Terminator};
use inkpass::ir::*;
use inkpass::testing::transform;

use crate::support::*;

const GLOBALS: &str = r#"
source_filename = "globals.c"
target datalayout = "e-p:64:64"
target triple = "x86_64-unknown-linux-gnu"
module asm "nop"

$group = comdat largest

@plain = global i32 1
@busy = linkonce_odr hidden thread_local(initialexec) local_unnamed_addr externally_initialized global i32 2, section "data", comdat($group)
@own = private unnamed_addr constant i32 3
@imported = external dllimport global i32
@llvm.used = appending global [1 x ptr] [ptr @own], section "llvm.metadata"
@inside = alias i8, getelementptr (i8, ptr @busy, i64 1)
@outer = alias i8, ptr @inside
@picked = ifunc void (), ptr @pick

declare i32 @personality(...)
declare void @llvm.trap()
define ptr @pick() {
  ret ptr @simple
}
define void @simple() {
  ret void
}
define weak void @rich(i32 %x) gc "shadow-stack" prefix i32 7 prologue i8 -112 personality ptr @personality {
  invoke void @simple() to label %done unwind label %pad
pad:
  %caught = landingpad i32 cleanup
  br label %done
done:
  ret void
}
"#;

fn global<'ir>(m: &inkpass::PassCx<'ir>, name: &str) -> Global<'ir> {
    m.module().global(name).expect(name)
}

#[track_caller]
fn assert_has_lines(text: &str, lines: &[&str]) {
    for line in lines {
        assert!(text.lines().any(|it| it.starts_with(line)), "no line begins with `{line}` in:\n{text}");
    }
}

#[test]
fn every_property_is_read() {
    inspect(GLOBALS, |m| {
        let [plain, busy, own, imported, inside, outer, picked] =
            ["plain", "busy", "own", "imported", "inside", "outer", "picked"].map(|name| global(m, name));
        let (simple, rich, module) = (function(m, "simple"), function(m, "rich"), m.module());
        let kinds = [GlobalKind::Variable, GlobalKind::Alias, GlobalKind::IFunc, GlobalKind::Function];
        assert_eq!([plain, outer, picked, *rich].map(Global::kind), kinds);

        assert_eq!([plain, busy].map(Global::visibility), [Visibility::Default, Visibility::Hidden]);
        assert_eq!([plain, imported].map(Global::dll_storage), [DllStorage::Default, DllStorage::Import]);
        assert_eq!([plain, busy].map(Global::thread_local), [None, Some(ThreadLocal::InitialExec)]);
        assert_eq!([plain, outer].map(Global::section), [None, Some("data".to_owned())]);
        assert_eq!([plain, busy].map(Global::comdat), [None, Some(Comdat::new("group", ComdatKind::Largest))]);
        use AddressSignificance::*;
        assert_eq!([plain, busy, own].map(Global::address_significance), [Significant, LocallyUnnamed, Unnamed]);
        let those =
            |holds: fn(Global<'_>) -> bool| names([plain, busy, own, imported].into_iter().filter(|&it| holds(it)));
        assert_eq!(those(|it| it.is_local()), "own");
        assert_eq!(those(|it| it.is_dso_local()), "busy own");
        assert_eq!(those(|it| it.is_discardable()), "busy own");
        assert_eq!(those(|it| it.has_exact_definition()), "plain own");
        assert_eq!(those(|it| it.is_externally_initialized()), "busy");

        assert_eq!([plain, outer].map(Global::base_object), [Some(plain), Some(busy)]);
        assert_eq!([inside, picked].map(Global::resolver), [None, Some(function(m, "pick").into())]);
        assert_eq!([simple, rich].map(Function::personality), [None, Some(function(m, "personality").into())]);
        assert_eq!([simple, rich].map(Function::garbage_collector), [None, Some("shadow-stack".to_owned())]);
        assert_eq!([simple, rich].map(|it| it.prefix_data()?.as_i64()), [None, Some(7)]);
        assert_eq!([simple, rich].map(|it| it.prologue_data()?.as_i64()), [None, Some(-112)]);

        assert_eq!(names(module.aliases()), "inside outer");
        assert_eq!(
            [module.data_layout(), module.source_file_name(), module.assembly()],
            ["e-p:64:64", "globals.c", "nop\n"]
        );
        Ok(())
    });
}

#[test]
fn every_property_is_set() {
    let result = edit(GLOBALS, |m| {
        let (plain, simple, personality) = (global(m, "plain"), function(m, "simple"), function(m, "personality"));
        let (int, editor) = (m.module().int_type(32), m.edit());
        editor.set_dso_local(plain, true)?;
        editor.set_dll_storage(plain, DllStorage::Export)?;
        editor.set_thread_local(plain, Some(ThreadLocal::LocalExec))?;
        editor.set_address_significance(plain, AddressSignificance::LocallyUnnamed)?;
        editor.set_externally_initialized(plain, true)?;
        editor.set_read_only(plain, true)?;
        editor.set_initializer(plain, Some(int.int(9)?))?;
        editor.set_section(plain, Some("mine"))?;
        editor.set_comdat(plain, Some(&Comdat::new("plain", ComdatKind::NoDeduplicate)))?;
        editor.set_global_alignment(plain, Some(64))?;

        editor.set_comdat(simple, Some(&Comdat::new("group", ComdatKind::Largest)))?;
        editor.set_global_alignment(simple, Some(16))?;
        editor.set_garbage_collector(simple, Some("erlang"))?;
        editor.set_prefix_data(simple, Some(int.int(1)?))?;
        editor.set_prologue_data(simple, Some(int.int(2)?))?;
        editor.set_personality(simple, Some(personality.into()))?;

        editor.set_module_assembly("ret")?;
        editor.set_source_file_name("other.c")?;
        assert_eq!(editor.module().source_file_name(), "other.c");
        for _ in 0..2 {
            editor.add_module_flag(FlagBehavior::Max, "level", Metadata::Value(int.int(3)?))?;
        }
        Ok(())
    });
    assert_has_lines(
        &result.after,
        &[
            "module asm \"ret\"",
            "$plain = comdat nodeduplicate",
            "@plain = dso_local dllexport thread_local(localexec) local_unnamed_addr externally_initialized constant i32 9, \
         section \"mine\", comdat, align 64",
            "define void @simple() comdat($group) align 16 gc \"erlang\" prefix i32 1 prologue i32 2 personality ptr @personality",
            "!llvm.module.flags = !{!0}",
            "!0 = !{i32 7, !\"level\", i32 3}",
        ],
    );
}

#[test]
fn every_property_is_cleared() {
    let result = edit(GLOBALS, |m| {
        let ([busy, inside, outer], rich) = (["busy", "inside", "outer"].map(|it| global(m, it)), function(m, "rich"));
        let editor = m.edit();
        editor.erase_global(outer)?;
        editor.erase_global(inside)?;
        assert!(inside.is_erased() && inside.kind() == GlobalKind::Alias && inside.section().is_none());
        editor.set_thread_local(busy, None)?;
        editor.set_section(busy, None)?;
        editor.set_initializer(busy, None)?;
        editor.set_garbage_collector(rich, None)?;
        editor.set_prefix_data(rich, None)?;
        editor.set_prologue_data(rich, None)?;
        Ok(editor.erase_global(editor.module().global("picked").unwrap())?)
    });
    let busy = "@busy = external hidden local_unnamed_addr externally_initialized global i32";
    assert_has_lines(&result.after, &[busy, "define weak void @rich(i32 %x) personality"]);
    assert!(["alias", "ifunc", "comdat"].iter().all(|word| !result.after.contains(word)), "{}", result.after);
}

#[test]
fn functions_aliases_and_ifuncs_are_added() {
    let result = edit(GLOBALS, |m| {
        let [plain, busy, outer, picked] = ["plain", "busy", "outer", "picked"].map(|it| global(m, it));
        let (module, simple, editor) = (m.module(), function(m, "simple"), m.edit());
        let resolver = editor.add_function("choose", module.pointer_type(0).function(&[]), Linkage::Internal)?;
        editor.set_terminator(block(resolver, "entry"), Terminator::Return(Some(simple.into())))?;
        editor.add_ifunc("chosen", simple.signature(), resolver, Linkage::WeakODR)?;
        editor.set_resolver(picked, resolver)?;
        editor.add_alias("again", busy.value_type(), busy, Linkage::Private)?;
        Ok(editor.set_aliasee(outer, plain)?)
    });
    assert_has_lines(
        &result.after,
        &[
            "define internal ptr @choose() {",
            "@chosen = weak_odr ifunc void (), ptr @choose",
            "@picked = ifunc void (), ptr @choose",
            "@again = private thread_local(initialexec) alias i32, ptr @busy",
            "@outer = alias i8, ptr @plain",
        ],
    );
}

#[test]
fn a_new_function_is_in_the_address_space_of_programs() {
    let result = edit("target datalayout = \"P1\"", |m| {
        let signature = m.module().void_type().function(&[]);
        Ok(m.edit().add_function("new", signature, Linkage::External).map(drop)?)
    });
    assert_has_lines(&result.after, &["define void @new() addrspace(1)"]);
}

#[test]
fn properties_that_do_not_fit_are_refused() {
    snapshot!(refusals(GLOBALS, |m| {
        let [plain, own, imported, inside, outer, used] =
            ["plain", "own", "imported", "inside", "outer", "llvm.used"].map(|name| global(m, name));
        let [simple, rich, declared, trap] = ["simple", "rich", "personality", "llvm.trap"].map(|it| function(m, it));
        let (module, editor) = (m.module(), m.edit());
        let (int, signature) = (module.int_type(32), simple.signature());
        Ok(refused![
            editor.set_dll_storage(own, DllStorage::Export),
            editor.set_dso_local(own, false),
            editor.set_dso_local(imported, true),
            editor.set_section(inside, Some("data")),
            editor.set_section(plain, Some("a\0b")),
            editor.set_comdat(imported, Some(&Comdat::new("new", ComdatKind::Any))),
            editor.set_comdat(plain, Some(&Comdat::new("group", ComdatKind::Any))),
            editor.set_thread_local(*simple, Some(ThreadLocal::LocalExec)),
            editor.set_read_only(*simple, true),
            editor.set_externally_initialized(inside, true),
            editor.set_global_alignment(plain, Some(3)),
            editor.set_initializer(plain, Some(own.into())),
            editor.set_initializer(plain, Some(value(rich, "x"))),
            editor.set_initializer(used, None),
            editor.set_personality(rich, None),
            editor.set_personality(declared, Some(declared.into())),
            editor.set_personality(simple, Some(int.int(1)?)),
            editor.set_garbage_collector(simple, Some("")),
            editor.set_prefix_data(simple, Some(trap.into())),
            editor.add_function("plain", signature, Linkage::External),
            editor.add_function("llvm.mine", signature, Linkage::External),
            editor.add_function("new", signature, Linkage::Common),
            editor.add_function("new", int, Linkage::External),
            editor.add_alias("new", int, imported, Linkage::External),
            editor.add_alias("new", int, module.pointer_type(0).zero()?, Linkage::External),
            editor.set_aliasee(inside, outer),
            editor.set_aliasee(plain, own),
            editor.add_ifunc("new", signature, simple, Linkage::External),
            editor.set_resolver(plain, simple),
            editor.erase_global(inside),
            editor.add_module_flag(FlagBehavior::Error, "empty", Metadata::Null),
        ])
    }));
}

#[test]
fn a_target_without_comdats_gets_none() {
    let message = refusals("target triple = \"arm64-apple-macosx\"\n@x = global i32 0", |m| {
        let x = global(m, "x");
        Ok(refused![m.edit().set_comdat(x, Some(&Comdat::new("x", ComdatKind::Any)))])
    });
    assert_eq!(message, "cannot set the comdat of `x`: `arm64-apple-macosx` has no comdats");
}

#[test]
fn a_function_pass_defines_nothing_and_sets_no_initializer() {
    let registry = registry_with("local", |f| {
        let (plain, signature) = (global(f, "plain"), f.function().signature());
        let editor = f.edit();
        let messages = refused![
            editor.add_function("new", signature, Linkage::Internal),
            editor.add_alias("new", signature, plain, Linkage::Internal),
            editor.set_initializer(plain, None),
        ];
        assert!(messages.iter().all(|it| it.ends_with("make it a module pass")), "{messages:?}");
        Ok(())
    });
    assert_eq!(transform(&registry, "local", GLOBALS).unwrap().diff(), "");
}
