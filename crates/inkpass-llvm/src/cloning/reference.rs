//! A property test: `shim/copy_body.cpp` copies a function exactly as LLVM's `CloneFunctionInto` does.

use std::collections::HashMap;
use std::io::Write;
use std::process::{Command, Stdio};

use inkwell::context::Context;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::clones::{ink_clone_into, ink_create_like};
use super::plain_tuples::PlainTuples;
use crate::ffi::Str;
use crate::ir::{Function, Module};
use crate::modules;

unsafe extern "C" {
    fn ink_clone_as_llvm_does<'ir>(new: Function<'ir>, old: Function<'ir>);
}

const PRELUDE: &str = "
struct Pair { int a; float b; char rest[24]; int get(int n) const { return a * n; } };
struct Guard { ~Guard(); };
int risky(int, ...);
static inline void scale(int *__restrict to, const int *__restrict from, int n) {
  for (int i = 0; i < n; ++i) to[i] = from[i] * n;
}
template <class F> int twice(F f) { return f(1) + f(2); }
";

/// Each brings some kind of instruction, attachment or debug record.
const STATEMENTS: [&str; 12] = [
    "scale(p, p + n, n);",
    "{ Pair copy = *q; risky(0, &copy); }",
    "n += q->get(n);",
    "try { Guard guard; n = risky(n); } catch (int caught) { n = caught; }",
    "switch (n) { case 1: case 2: n = risky(2); break; case 9: return 0; }",
    "again: if (__builtin_expect(risky(n), 0)) goto again;",
    "n = twice([&](int k) { return risky(k + n); });",
    "{ int unused = n + *p; int both = unused * n; (void)both; }",
    "{ struct Local { int x; } local{n}; static int calls; calls += risky(1, &local); }",
    "{ int sized[n]; risky(2, sized); }",
    "asm goto(\"\" :::: out); ++n; out:;",
    "_Pragma(\"clang loop unroll(disable)\") while (*p) n += *p++;",
];

fn output_of(program: &str, arguments: &[&str], input: &[u8]) -> Vec<u8> {
    let program = format!("{program}-{}", crate::versions::LLVM_MAJOR);
    let mut child =
        Command::new(&program).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{program} {arguments:?} failed");
    output.stdout
}

/// The module in `bitcode` as text, with a copy of each function made by `copy`.
fn with_copies(bitcode: &[u8], copy: impl for<'ir> Fn(Function<'ir>, Function<'ir>)) -> String {
    let context = Context::create();
    let module = modules::parse(&context, bitcode, b"input", ("", "")).0.unwrap();
    Module::view(&module, |module| {
        for old in module.definitions() {
            let sources: Vec<_> = (0..old.parameters().len() as i32).collect();
            let name = format!("{}.copy", old.name());
            // SAFETY: the function is in a module, and there is a source for each parameter.
            copy(unsafe { ink_create_like(old, old.signature(), Str::new(&name), sources.as_ptr()) }, old);
        }
        modules::verify(module, None).unwrap();
        module.to_string()
    })
}

/// A line without its atom group, and that group.
fn split_line(line: &str) -> (String, &str) {
    // A comment lists a block's predecessors in the order of its uses, which means nothing.
    let code = line.split("; preds").next().unwrap_or(line);
    let Some((before, after)) = code.split_once("atomGroup: ") else { return (code.to_owned(), "") };
    let (group, after) = after.split_once(',').unwrap_or((after, ""));
    (format!("{before}{after}"), group)
}

fn compare(bitcode: &[u8]) -> Result<(), TestCaseError> {
    let known = PlainTuples::default();
    // SAFETY: the new function is empty and has the parameters of the old, whose blocks have no address.
    let ours = with_copies(bitcode, |new, old| unsafe { ink_clone_into(new, old, known.0) });
    // SAFETY: as above.
    let llvms = with_copies(bitcode, |new, old| unsafe { ink_clone_as_llvm_does(new, old) });
    prop_assert!(ours.contains(".copy"));
    // LLVM gives a copy new atom groups. They only have to differ within a function, so ours keeps the numbers.
    let mut our_groups = HashMap::new();
    for (our_line, llvm_line) in ours.lines().zip(llvms.lines()) {
        let ((our_code, our_group), (llvm_code, llvm_group)) = (split_line(our_line), split_line(llvm_line));
        prop_assert_eq!(our_code, llvm_code);
        prop_assert_eq!(*our_groups.entry(llvm_group).or_insert(our_group), our_group);
    }
    prop_assert_eq!(ours.lines().count(), llvms.lines().count());
    Ok(())
}

fn seeded(cases: u32) -> TestRunner {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

#[test]
fn what_clang_emits_is_copied_as_llvm_copies_it() {
    let programs = subsequence(STATEMENTS.to_vec(), 1..8).prop_shuffle();
    let level = select(&["-O0", "-O1", "-O2"][..]);
    let debug_info =
        select(&["-g0", "-gline-tables-only", "-g", "-g -Xclang -fexperimental-assignment-tracking=forced"][..]);
    let target = select(&["--target=x86_64-linux-gnu", "--target=x86_64-pc-windows-msvc"][..]);
    let property = |(statements, level, debug_info, target): (Vec<&str>, &str, &str, &str)| {
        let blocks = statements.join(" }\n{ ");
        let source = format!("{PRELUDE} int f(int n, int *p, Pair *q) {{\n{{ {blocks} }}\nreturn n; }}");
        let flags = format!("-xc++ -w -c -emit-llvm -fcxx-exceptions -o- - {level} {debug_info} {target}");
        compare(&output_of("clang", &Vec::from_iter(flags.split(' ')), source.as_bytes()))
    };
    seeded(48).run(&(programs, level, debug_info, target), property).unwrap();
}

#[test]
fn random_ir_is_copied_as_llvm_copies_it() {
    let property = |(seed, passes): (u16, &str)| {
        let text = output_of("llvm-stress", &["-size=60", &format!("-seed={seed}")], b"");
        compare(&output_of("opt", &["-passes", passes], &text))
    };
    seeded(16).run(&(any::<u16>(), select(&["verify", "debugify", "debugify,function(dce)"][..])), property).unwrap();
}
