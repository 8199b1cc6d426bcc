//! A handle points to something live in its own module. `scripts/test-memory` runs these under valgrind.

use inkpass::edit::{EditError, NewParameter, ParameterChange};
use inkpass::inkwell::context::Context;
use inkpass::ir::{Metadata, Module, Opcode};
use inkpass::{ModuleCx, Registry, Source};

use crate::support::*;

#[test]
fn a_constant_outlives_the_function_inside_it() {
    let ir = r#"
        @llvm.compiler.used = appending global [1 x ptr addrspace(4)]
          [ptr addrspace(4) addrspacecast (ptr @listed to ptr addrspace(4))], section "llvm.metadata"
        define void @listed(i8 %x) { ret void }
        !notes = !{!0}
        !0 = !{ptr addrspace(4) addrspacecast (ptr @listed to ptr addrspace(4))}"#;
    let result = edit(ir, |m| {
        let (module, old) = (m.module(), function(m, "listed"));
        let list = module.global("llvm.compiler.used").unwrap().initializer().unwrap();
        let cast = list.operand(0).unwrap();
        // The same cast of the new function exists before the old one is replaced.
        let change = ParameterChange::Retype(0, module.int_type(16), &|at, wide| {
            at.cast(Opcode::AddrSpaceCast, wide.parameter_of().unwrap().into(), cast.ty())?;
            at.cast(Opcode::Trunc, wide, module.int_type(8))
        });
        let new = m.edit().change_signature(old, &[change])?;
        assert_eq!((cast.strip_casts(), list.operands().len()), (old.into(), 1));
        assert!(matches!(m.edit().at_entry(new)?.freeze(cast), Err(EditError::Erased { .. })));
        Ok(())
    });
    assert_eq!(result.after.matches("addrspacecast (ptr @listed to").count(), 2, "{}", result.after);
}

#[test]
fn a_metadata_operand_outlives_the_value_inside_it() {
    let ir = "
        declare void @llvm.made.up(metadata)
        define void @f(i8 %x, i8 %y) {
          %a = add i8 %x, 1
          %b = add i8 %x, 2
          call void @llvm.made.up(metadata i8 %x)
          call void @llvm.made.up(metadata i8 %y)
          call void @llvm.made.up(metadata i8 %a)
          call void @llvm.made.up(metadata i8 %b)
          call void @llvm.made.up(metadata !DIArgList(i8 %x))
          call void @llvm.made.up(metadata !DIArgList(i8 %y))
          ret void
        }";
    let pipeline = pipeline_of(|m: &mut ModuleCx| {
        let f = function(m, "f");
        let arguments = || f.calls().flat_map(|call| call.arguments()).collect::<Vec<_>>();
        let held = arguments();
        m.edit().replace_uses(value(f, "x"), value(f, "y"))?;
        m.edit().erase(instruction(f, "a"))?;
        m.edit().erase(instruction(f, "b"))?;
        assert!(held.iter().all(|operand| operand.ty().to_string() == "metadata"));
        assert!(arguments().chunks(2).all(|pair| pair[0] == pair[1]));
        Ok(())
    });
    let (after, _) = run_with(&pipeline, ir, &Default::default()).unwrap();
    assert_eq!(["(metadata i8 %y)", "(metadata i8 poison)", "(i8 %y))"].map(|it| after.matches(it).count()), [2; 3]);
}

/// A vector, a list that holds it, and inline assembly: all are made once for a whole context.
const SHARING: &str = r#"
@vectors = internal global [1 x <2 x ptr>] [<2 x ptr> <ptr null, ptr inttoptr (i64 8 to ptr)>]
define internal void @f(ptr %out) {
  store <2 x ptr> <ptr null, ptr inttoptr (i64 8 to ptr)>, ptr %out
  call void asm sideeffect "nop", ""()
  ret void
}"#;

#[test]
fn the_users_of_a_shared_value_are_those_of_this_module() {
    let context = Context::create();
    let [mut module, sibling] = ["ours", "theirs"].map(|name| Source::bytes(name, SHARING).load(&context).unwrap());
    let before = sibling.to_string();
    let pipeline = pipeline_of(|m: &mut ModuleCx| {
        let f = function(m, "f");
        let [vector, assembly] = [0, 1].map(|index| f.instructions().nth(index).unwrap().operand(0).unwrap());
        let list = vector.uses().find(|at| at.user.is_constant()).unwrap().user;
        assert_eq!(Vec::from_iter(list.uses().map(|at| at.user)), [m.module().global("vectors").unwrap().into()]);
        for user in vector.users().chain(assembly.users()) {
            assert_eq!(user.function(), f);
            m.edit().erase(user)?;
        }
        Ok(())
    });
    pipeline.run(&mut module).unwrap();
    assert_eq!(sibling.to_string(), before);
    assert!(!module.to_string().contains("store") && !module.to_string().contains("asm"));
}

#[test]
fn a_view_has_no_way_into_a_module_that_changes_meanwhile() {
    let context = Context::create();
    let [viewed, mut other] = ["viewed", "other"].map(|name| Source::bytes(name, SHARING).load(&context).unwrap());
    Module::view(&viewed, |view| {
        let store = view.function("f").unwrap().instructions().next().unwrap();
        let vector = store.operand(0).unwrap();
        let mut held: Vec<_> = vector.users().collect();
        held.extend(Module::view(&other, |_| vector.users()));
        Registry::new().pipeline("globaldce").unwrap().run(&mut other).unwrap();
        assert_eq!(held, [store]);
    });
}

#[test]
fn shared_debug_information_does_not_lead_to_another_modules_global() {
    let source = "int counter; template <int *P> struct At { int x; }; void f(At<&counter>) {}";
    let (ir, context) = (clang(source, &["-g"]), Context::create());
    let modules = ["first", "second"].map(|name| Source::bytes(name, ir.as_str()).load(&context).unwrap());
    let reached = modules.each_ref().map(|module| {
        Module::view(module, |view| {
            let mut pending = Vec::from_iter(view.definitions().filter_map(|it| it.subprogram()));
            let (mut seen, mut globals) = (std::collections::HashSet::new(), 0);
            while let Some(node) = pending.pop() {
                for operand in node.operands() {
                    match operand {
                        Metadata::Node(inner) if seen.insert(inner) => pending.push(inner),
                        Metadata::Value(value) if value.as_global().is_some() => {
                            assert_eq!(value.as_global(), view.global("counter"));
                            globals += 1;
                        }
                        _ => {}
                    }
                }
            }
            globals
        })
    });
    assert_eq!(reached, [1, 0]);
}

#[test]
fn many_signatures_change_at_once() {
    let ir = r#"
        @llvm.used = appending global [2 x ptr] [ptr @first, ptr @second], section "llvm.metadata"
        @other_name = alias void (i8), ptr @second
        define void @first(i8 %x) {
          call void @other_name(i8 1)
          ret void
        }
        define void @second(i8 %x) {
          call void @first(i8 2)
          ret void
        }"#;
    let result = edit(ir, |m| {
        let (first, second, wide) = (function(m, "first"), function(m, "second"), m.module().int_type(64));
        let changes = [ParameterChange::Remove(0), ParameterChange::Append(NewParameter::new(wide), wide.int(9)?)];
        assert!(m.edit().change_signatures(&[(first, &changes), (first, &changes)]).is_err());
        assert!(m.edit().change_signatures(&[(first, &changes), (second, &[ParameterChange::Remove(1)])]).is_err());
        let new = m.edit().change_signatures(&[(first, &changes), (second, &changes[..1])])?;
        assert_eq!((names(new), first.is_erased(), second.is_erased()), ("first second".to_owned(), true, true));
        Ok(())
    });
    for line in ["[ptr @first, ptr @second]", "), ptr @second\n", "call void @second()", "call void @first(i64 9)"] {
        assert!(result.after.contains(line), "no `{line}` in\n{}", result.after);
    }
}
