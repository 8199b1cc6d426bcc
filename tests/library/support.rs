//! Short ways to run a closure as a pass, and to find things in the IR by name.

use std::io::Write;
use std::process::Command;

use inkpass::inkwell::context::Context;
use inkpass::ir::{Block, Call, Function, Instruction, Value};
use inkpass::testing::{Transformed, transform_with};
use inkpass::{FunctionCx, ModuleCx, ModulePass, Outcome, Pipeline, Registry, Result, RunOptions, Source, Step};

/// Two nested counting loops, a call and a branch that joins.
pub const LOOPS: &str = r#"
declare void @use(i32)

define void @nest(i32 %n, ptr noalias %p) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  %square = mul i32 %n, %n
  call void @use(i32 %square)
  %j.next = add nuw nsw i32 %j, 1
  %more = icmp ult i32 %j.next, 100
  br i1 %more, label %inner, label %latch
latch:
  %i.next = add i32 %i, 1
  %again = icmp slt i32 %i.next, %n
  br i1 %again, label %outer, label %exit
exit:
  ret void
}
"#;

/// insta's snapshot, without a copy of the test in its header.
macro_rules! snapshot {
    ($value:expr) => {
        insta::with_settings!({ omit_expression => true }, { insta::assert_snapshot!($value) })
    };
}

/// The messages of edits that must each be refused.
macro_rules! refused {
    ($($edit:expr),* $(,)?) => {
        vec![$(match $edit {
            Ok(_) => panic!("not refused: {}", stringify!($edit)),
            Err(refusal) => refusal.to_string(),
        }),*]
    };
}

pub fn run_with(pipeline: &Pipeline, ir: &str, options: &RunOptions) -> Result<(String, Outcome)> {
    let context = Context::create();
    let mut module = Source::bytes("test.ll", ir).load(&context)?;
    let outcome = pipeline.run_with(&mut module, options, &mut [])?;
    Ok((module.to_string(), outcome))
}

pub fn options(set: impl FnOnce(&mut RunOptions)) -> RunOptions {
    let mut options = RunOptions::default();
    set(&mut options);
    options
}

/// The module after the pipeline, which verifies it after each pass.
#[track_caller]
pub fn run(registry: &Registry, pipeline: &str, ir: &str) -> (String, Outcome) {
    run_with(&registry.pipeline(pipeline).unwrap(), ir, &options(|it| it.verify_each = true)).unwrap()
}

pub fn pipeline_of(pass: impl ModulePass) -> Pipeline {
    Registry::new().build([Step::module_pass("test", pass)]).unwrap()
}

/// Runs a module pass that holds the assertions.
#[track_caller]
pub fn inspect(ir: &str, pass: impl Fn(&mut ModuleCx<'_>) -> Result<()> + Send + Sync + 'static) -> Outcome {
    run_with(&pipeline_of(pass), ir, &RunOptions::default()).unwrap().1
}

/// Runs a module pass through the test kit, which also checks that it keeps debug information.
#[track_caller]
pub fn edit(ir: &str, pass: impl Fn(&mut ModuleCx<'_>) -> Result<()> + Send + Sync + 'static) -> Transformed {
    transform_with(&pipeline_of(pass), ir).unwrap()
}

/// The messages that `pass` collects with [`refused`], having checked that the IR is as it was.
#[track_caller]
pub fn refusals(ir: &str, pass: impl Fn(&mut ModuleCx<'_>) -> Result<Vec<String>> + Send + Sync + 'static) -> String {
    let result = edit(ir, move |m| {
        let messages = pass(m)?;
        m.emit(messages.join("\n"));
        Ok(())
    });
    assert_eq!(result.diff(), "");
    result.outcome.results::<String>().cloned().collect()
}

pub type Pass = fn(&mut FunctionCx<'_>) -> Result<()>;

/// A registry with one function pass.
pub fn registry_with(name: &str, pass: Pass) -> Registry {
    let mut registry = Registry::new();
    registry.function_pass(name, "", move |_| Ok(pass)).unwrap();
    registry
}

#[track_caller]
pub fn function<'ir>(m: &inkpass::PassCx<'ir>, name: &str) -> Function<'ir> {
    m.module().function(name).expect(name)
}

#[track_caller]
pub fn block<'ir>(function: Function<'ir>, name: &str) -> Block<'ir> {
    function.blocks().find(|it| it.name() == name).expect(name)
}

#[track_caller]
pub fn value<'ir>(function: Function<'ir>, name: &str) -> Value<'ir> {
    function.parameters().chain(function.instructions().map(Value::from)).find(|it| it.name() == name).expect(name)
}

#[track_caller]
pub fn instruction<'ir>(function: Function<'ir>, name: &str) -> Instruction<'ir> {
    value(function, name).as_instruction().expect(name)
}

#[track_caller]
pub fn call<'ir>(function: Function<'ir>, callee: &str) -> Call<'ir> {
    function.calls().find(|it| it.callee().is_some_and(|it| it.name() == callee)).expect(callee)
}

#[track_caller]
pub fn end_of<'ir>(function: Function<'ir>, name: &str) -> Instruction<'ir> {
    block(function, name).terminator().expect(name)
}

/// The names, with a space between them.
pub fn names<'ir>(values: impl IntoIterator<Item: Into<Value<'ir>>>) -> String {
    values.into_iter().map(|it| it.into().name()).collect::<Vec<_>>().join(" ")
}

/// The IR that clang makes of some C++.
pub fn clang(source: &str, flags: &[&str]) -> String {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(source.as_bytes()).unwrap();
    let mut command = Command::new(inkpass_tests::llvm_tool("clang"));
    command.args(["-xc++", "-std=c++20", "-S", "-emit-llvm", "-o-", "-"]).args(flags).stdin(file.reopen().unwrap());
    String::from_utf8(inkpass_tests::output_of(&mut command)).unwrap()
}

/// The IR that rustc makes of a library, unless its LLVM is a later one than ours.
pub fn rustc(source: &str, flags: &[&str]) -> Option<String> {
    let version = String::from_utf8(inkpass_tests::output_of(Command::new("rustc").arg("-vV"))).unwrap();
    let major: u32 = version.split_once("LLVM version: ").unwrap().1.split('.').next().unwrap().parse().unwrap();
    if major > inkpass::versions::LLVM_MAJOR {
        return None;
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("library.rs"), source).unwrap();
    let mut command = Command::new("rustc");
    command.args(["--edition=2021", "--crate-type=lib", "--emit=llvm-ir=-", "library.rs"]).args(flags);
    Some(String::from_utf8(inkpass_tests::output_of(command.current_dir(&folder))).unwrap())
}
