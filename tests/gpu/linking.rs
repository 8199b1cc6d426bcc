//! The linker that device builds rest on.

use inkpass::inkwell::OptimizationLevel;
use inkpass::inkwell::context::Context;
use inkpass::inkwell::module::{Linkage, Module};
use inkpass::inkwell::targets::{InitializationConfig, Target};
use inkpass::{Library, Linker, Source, change_address_space, codegen, link};

fn load<'c>(context: &'c Context, text: &str) -> Module<'c> {
    Source::bytes("module", text).load(context).unwrap()
}

const PROGRAM: &str = "declare i32 @f()\ndefine i32 @main() {\n %x = call i32 @f()\n ret i32 %x\n}";

#[test]
fn the_first_definition_wins_unless_it_is_weak() {
    for (first, second, winner) in [("", "", 1), ("linkonce_odr", "", 1), ("weak", "weak", 1), ("weak", "", 2)] {
        let context = Context::create();
        let (mut module, mut linker) = (load(&context, PROGRAM), Linker::new());
        for (linkage, value) in [(first, 1), (second, 2)] {
            let library = load(&context, &format!("define {linkage} i32 @f() {{ ret i32 {value} }}"));
            linker.add(Library::new(library)).unwrap();
        }
        linker.link(&mut module).unwrap();
        assert!(module.to_string().contains(&format!("ret i32 {winner}")), "`{first}`, then `{second}`");
    }
}

#[test]
fn builtins_arrive_internal_and_bring_nothing_of_their_module() {
    let context = Context::create();
    let library = "target triple = \"nvptx64-unknown-nvidiacl\"
        define i32 @f() {\n %x = call i32 @g()\n ret i32 %x\n}
        define i32 @g() { ret i32 1 }
        !llvm.ident = !{!0}\n!0 = !{!\"vendor\"}";
    let mut bitcode = Vec::new();
    codegen::write_bitcode(&load(&context, library), &mut bitcode).unwrap();
    let mut module = load(&context, &format!("target triple = \"nvptx64-nvidia-cuda\"\n{PROGRAM}"));
    let builtins = Library::builtins(&Source::bytes("vendor.bc", bitcode), module.get_context(), &[("mode", "any")]);
    let mut linker = Linker::new();
    linker.add(builtins.unwrap().without(|name| name == b"g")).unwrap();
    assert_eq!(linker.link(&mut module).unwrap(), []);
    linker.finish(&mut module);
    assert_eq!(module.get_function("f").unwrap().get_linkage(), Linkage::Internal);
    let text = module.to_string();
    assert!(
        text.contains("declare i32 @g()") && text.contains("\"mode\"=\"any\"") && !text.contains("vendor"),
        "{text}"
    );

    let damaged = Library::builtins(&Source::bytes("damaged.bc", "BC"), module.get_context(), &[]).unwrap();
    let error = Linker::new().add(damaged).unwrap_err();
    assert!(error.diagnostic().message.starts_with("cannot read the library `damaged.bc`"), "{error}");
}

#[test]
fn a_library_that_a_jit_owns_is_copied() {
    Target::initialize_native(&InitializationConfig::default()).unwrap();
    let context = Context::create();
    let (mut module, library) = (load(&context, PROGRAM), load(&context, "define i32 @f() { ret i32 3 }"));
    let engine = library.create_jit_execution_engine(OptimizationLevel::None).unwrap();
    link(&mut module, [library]).unwrap();
    assert_eq!(module.get_function("f").unwrap().count_basic_blocks(), 1);
    assert!(engine.get_function_value("absent").is_err());
}

#[test]
fn an_address_space_changes_wherever_it_stands() {
    let context = Context::create();
    let mut module = load(
        &context,
        "%Pair = type { ptr addrspace(4), i32 }
         @text = addrspace(4) constant [4 x i8] c\"abcd\"
         @pair = global %Pair { ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @text, i64 1), i32 3 }
         @far = global ptr addrspace(1) addrspacecast (ptr addrspace(4) @text to ptr addrspace(1))
         @outside = external global [2 x ptr addrspace(4)]
         @other = alias i8, ptr addrspace(4) @text
         define ptr addrspace(1) @f(ptr byval(%Pair) %given, ptr addrspace(4) %from, i1 %which) {
           %own = load %Pair, ptr %given
           %start = extractvalue %Pair %own, 0
           %either = select i1 %which, ptr addrspace(4) %start, ptr addrspace(4) null
           call void @llvm.memcpy.p0.p4.i64(ptr %given, ptr addrspace(4) %from, i64 4, i1 false)
           %cast = addrspacecast ptr addrspace(4) %either to ptr addrspace(1)
           ret ptr addrspace(1) %cast
         }",
    );
    change_address_space(&mut module, 4, 1).unwrap();
    let text = module.to_string();
    assert!(
        !text.contains("addrspace(4)") && !text.contains("addrspacecast") && text.contains("memcpy.p0.p1"),
        "{text}"
    );
    assert!(change_address_space(&mut module, 0, 1).is_err());
}
