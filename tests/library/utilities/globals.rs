use crate::support::*;

const IR: &str = r#"
@old = global i32 1
@new = global i32 2
@other_name = alias i32, ptr @old
@table = constant [2 x ptr] [ptr getelementptr (i8, ptr @old, i64 1), ptr getelementptr (i8, ptr @new, i64 1)]
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }]
declare void @llvm.trap()
define void @start() {
  store i32 0, ptr @old
  ret void
}
declare i32 @main()
"#;

#[test]
fn constructors_destructors_and_strings_are_added() {
    let result = edit(IR, |m| {
        let (start, list) = (function(m, "start"), m.module().global("llvm.global_ctors").unwrap());
        m.edit().add_constructor(start, 65535)?;
        m.edit().add_destructor(start, 101)?;
        assert!(list.is_erased());
        for text in ["one", "two"] {
            assert_eq!(m.edit().add_string(text)?.constant_string(), Some(text.into()));
        }
        Ok(())
    });
    snapshot!(result.diff());
}

#[test]
fn a_global_is_replaced_inside_constants_too() {
    let result = edit(IR, |m| {
        let [old, new, table] = ["old", "new", "table"].map(|name| m.module().global(name).unwrap());
        let inner = table.initializer().unwrap().constant_element(0).unwrap();
        m.edit().replace_global(old, new)?;
        assert_eq!(inner.operand(0), Some(*old));
        Ok(m.edit().erase_global(old)?)
    });
    snapshot!(result.diff());
}

#[test]
fn globals_that_do_not_fit_are_refused() {
    snapshot!(refusals(IR, |m| {
        let (module, editor) = (m.module(), m.edit());
        let [old, alias, trap] = ["old", "other_name", "llvm.trap"].map(|name| module.global(name).unwrap());
        Ok(refused![
            editor.add_constructor(module.function("main").unwrap(), 1),
            editor.replace_global(old, alias),
            editor.replace_global(old, trap),
            editor.replace_global(trap, old),
            editor.replace_global(old, module.int_type(32).zero()?),
        ])
    }));
}
