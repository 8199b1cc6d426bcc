//! `globaloffset` on random call graphs: kernel and twin must do what the kernel did.

use std::cell::Cell;
use std::fmt::Write;

use inkpass::inkwell::context::Context;
use inkpass::{Source, ir};
use inkpass_exec::{Options, Verdict};
use inkpass_tests::seeded;
use proptest::prelude::*;

use crate::common::{AMDGPU, NVPTX, registry};

const FUNCTIONS: usize = 6;
const FUEL: u32 = 4;

/// One term of a function's result.
#[derive(Clone, Debug)]
enum Term {
    ReadAxis(usize),
    /// The dimension is the fuel that is left, which may be outside 0..2.
    ReadByFuel,
    ReadThroughPointer(usize),
    Call(usize),
    CallAlias(usize),
    Invoke(usize),
    /// Calls the table's entry at this index plus the fuel.
    CallTable(usize),
    /// 1 if that entry is this function's address.
    IsInTable(usize, usize),
}

#[derive(Clone, Debug)]
struct Program {
    bodies: Vec<(Vec<Term>, &'static str)>,
    table: Vec<usize>,
}

fn programs() -> impl Strategy<Value = Program> {
    let function = || 0..FUNCTIONS;
    let term = prop_oneof![
        1 => (0..3_usize).prop_map(Term::ReadAxis),
        1 => Just(Term::ReadByFuel),
        1 => (0..3_usize).prop_map(Term::ReadThroughPointer),
        3 => function().prop_map(Term::Call),
        2 => function().prop_map(Term::CallAlias),
        1 => function().prop_map(Term::Invoke),
        3 => function().prop_map(Term::CallTable),
        1 => (function(), function()).prop_map(|(entry, function)| Term::IsInTable(entry, function)),
    ];
    let attributes =
        prop::sample::select(&["", "noinline", "noinline nounwind willreturn memory(none)", "memory(none)"][..]);
    let bodies = prop::collection::vec((prop::collection::vec(term, 0..4), attributes), FUNCTIONS);
    (bodies, prop::collection::vec(function(), 1..4)).prop_map(|(bodies, table)| Program { bodies, table })
}

impl Program {
    fn term(&self, term: &Term, n: usize, pointer: &str, intrinsic: &str) -> String {
        let entry = |index| {
            format!(
                "%sum{n} = add i32 %left, {index}\n %index{n} = urem i32 %sum{n}, {}\n \
                 %slot{n} = getelementptr ptr, ptr @table, i32 %index{n}\n %entry{n} = load ptr, ptr %slot{n}",
                self.table.len()
            )
        };
        match term {
            Term::ReadAxis(axis) => format!("%t{n} = call i64 @_Z22__spirv_GlobalOffset_{}v()", ["x", "y", "z"][*axis]),
            Term::ReadByFuel => format!("%t{n} = tail call i64 @_Z17get_global_offsetj(i32 %left)"),
            Term::ReadThroughPointer(axis) => format!(
                "%words{n} = call {pointer} @{intrinsic}()\n %t{n} = tail call i64 @word({pointer} %words{n}, i32 {axis})"
            ),
            Term::Call(callee) => format!("%t{n} = tail call i64 @f{callee}(i32 %left)"),
            Term::CallAlias(callee) => format!("%t{n} = call i64 @alias{callee}(i32 %left)"),
            Term::Invoke(callee) => {
                format!("%t{n} = invoke i64 @f{callee}(i32 %left) to label %next{n} unwind label %thrown\nnext{n}:")
            }
            Term::CallTable(index) => {
                format!("{}\n %t{n} = tail call i64 %entry{n}(i32 %left) memory(none)", entry(index))
            }
            Term::IsInTable(index, function) => {
                format!(
                    "{}\n %is{n} = icmp eq ptr %entry{n}, @f{function}\n %t{n} = zext i1 %is{n} to i64",
                    entry(index)
                )
            }
        }
    }

    fn ir(&self, triple: &str) -> String {
        let (kernel, pointer, intrinsic) = match triple {
            NVPTX => ("ptx_kernel", "ptr", "llvm.nvvm.implicit.offset"),
            _ => ("amdgpu_kernel", "ptr addrspace(5)", "llvm.amdgcn.implicit.offset"),
        };
        let table: Vec<_> = self.table.iter().map(|function| format!("ptr @f{function}")).collect();
        let mut ir = format!(
            "target triple = \"{triple}\"
             @table = constant [{} x ptr] [{}]
             declare {pointer} @{intrinsic}()
             declare i64 @_Z17get_global_offsetj(i32)
             declare i64 @_Z22__spirv_GlobalOffset_xv()
             declare i64 @_Z22__spirv_GlobalOffset_yv()
             declare i64 @_Z22__spirv_GlobalOffset_zv()
             define i32 @personality(...) {{ ret i32 0 }}
             define internal i64 @word({pointer} %words, i32 %axis) noinline {{
               %at = getelementptr i32, {pointer} %words, i32 %axis
               %word = load i32, {pointer} %at
               %wide = zext i32 %word to i64
               ret i64 %wide
             }}
             define {kernel} void @k(ptr %out) memory(argmem: readwrite) {{
               %result = tail call i64 @f0(i32 {FUEL})
               atomicrmw xchg ptr %out, i64 %result monotonic
               ret void
             }}\n",
            table.len(),
            table.join(", ")
        );
        for (index, (terms, attributes)) in self.bodies.iter().enumerate() {
            write!(
                ir,
                "@alias{index} = alias i64 (i32), ptr @f{index}
                 define internal i64 @f{index}(i32 %fuel) {attributes} personality ptr @personality {{
                   %is_spent = icmp eq i32 %fuel, 0
                   br i1 %is_spent, label %spent, label %body
                 spent:\n ret i64 1
                 thrown:\n %pad = landingpad {{ ptr, i32 }} cleanup\n ret i64 0
                 body:\n %left = sub i32 %fuel, 1\n %a0 = add i64 7, 0\n"
            )
            .unwrap();
            for (n, term) in terms.iter().enumerate() {
                let code = self.term(term, n, pointer, intrinsic);
                writeln!(ir, " {code}\n %m{n} = mul i64 %a{n}, 31\n %a{} = add i64 %m{n}, %t{n}", n + 1).unwrap();
            }
            writeln!(ir, " ret i64 %a{}\n}}", terms.len()).unwrap();
        }
        ir
    }
}

/// Whether the kernel, and its twin at an offset, do after `passes` what the kernel of `text` does.
fn verdict(text: &str, passes: &str) -> Verdict {
    let (context, registry) = (Context::create(), registry());
    let decode = |module: ir::Module<'_>| inkpass_exec::Program::on(module, registry.device_for(module));
    let mut module = Source::bytes("kernel.ll", text).load(&context).unwrap();
    let before = ir::Module::view(&module, decode);
    registry.pipeline(passes).unwrap().run(&mut module).unwrap();
    // The offset is all that the result depends on, so a few launches do.
    let mut options = Options::default();
    options.is_thorough = false;
    let checks = before.compare(&ir::Module::view(&module, decode), &options);
    let difference = checks.iter().find(|it| matches!(it.verdict, Verdict::Differs(_)));
    difference.or(checks.iter().find(|it| it.function == "k")).unwrap().verdict.clone()
}

#[test]
fn kernel_and_twin_do_what_the_kernel_did() {
    let needing_twin = Cell::new(0);
    let result = seeded(100).run(&(programs(), prop::sample::select(&[NVPTX, AMDGPU][..])), |(program, triple)| {
        let ir = program.ir(triple);
        // The optimizer acts on any attribute that the pass has left untrue.
        for passes in ["globaloffset", "globaloffset,default<O2>,mergefunc"] {
            let verdict = verdict(&ir, passes);
            prop_assert!(matches!(verdict, Verdict::Same), "{:?} after `{}`:\n{}", verdict, passes, ir);
        }
        let needs_twin = matches!(verdict(&ir, "globaloffset<no-clones>"), Verdict::Differs(_));
        needing_twin.set(needing_twin.get() + usize::from(needs_twin));
        Ok(())
    });
    result.unwrap();
    assert!(needing_twin.get() >= 20, "the offset shows in only {} programs", needing_twin.get());
}
