//! Every view takes any valid IR, and what has been erased from it.

use std::fmt::{Debug, Write};
use std::process::Command;

use inkpass::analysis::*;
use inkpass::edit::Terminator;
use inkpass::ir::*;
use inkpass::{ModuleCx, Result};

use crate::support::*;

pub const EXCEPTIONS: &str = r#"
struct Guard { int id; ~Guard(); virtual int get(int n) { return n + id; } };
int risky(int, ...);
template <class F> int twice(F f) { return f(1) + f(2); }
int run(int n) {
  Guard guard;
  try {
    for (int i = 0; i < n; ++i) switch (risky(i, 1.5)) { case 1: throw i; case 2: return guard.get(i); }
  } catch (int caught) { return twice([&](int k) { return risky(caught + k); }); } catch (...) { throw; }
  return 0;
}
"#;

const COROUTINE: &str = r#"
namespace std {
template <class R, class...> struct coroutine_traits { using promise_type = R::promise_type; };
template <class = void> struct coroutine_handle {
  static coroutine_handle from_address(void *) noexcept;
  template <class P> coroutine_handle(coroutine_handle<P>) noexcept;
};
}
struct Pause { bool await_ready() noexcept; void await_suspend(std::coroutine_handle<>) noexcept; void await_resume() noexcept; };
struct Task { struct promise_type {
  Task get_return_object(); Pause initial_suspend(); Pause final_suspend() noexcept; Pause yield_value(int);
  void return_void(); void unhandled_exception();
}; };
Task count(int n) { for (int i = 0; i < n; ++i) co_yield i; }
"#;

pub const ODDITIES: &str = r#"
%opaque = type opaque
%scalable = type { <vscale x 1 x i32>, <vscale x 1 x i32> }
@opaque = external global %opaque
@"\FF\01" = global { i128, x86_fp80, [0 x i8] } { i128 -1, x86_fp80 0xK3FFF8000000000000000, [0 x i8] undef }
@0 = private constant i64 sub (i64 ptrtoint (ptr @f to i64), i64 ptrtoint (ptr dso_local_equivalent @f to i64))
@label = global ptr blockaddress(@f, %later)
@chosen = ifunc void (), ptr @resolver
declare token @llvm.experimental.convergence.anchor()
declare void @image(target("spirv.Image", void, 1), %scalable)
declare i64 @llvm.read_register.i64(metadata)
define ptr @resolver() prefix i32 1 { ret ptr null }
define void @f(target("spirv.Image", void, 1) %image, <vscale x 2 x i64> %v, <2 x ptr> %ps, ptr %p, i32 range(i32 0, 4) %n) convergent {
  %token = call token @llvm.experimental.convergence.anchor()
  call void @image(target("spirv.Image", void, 1) %image, %scalable zeroinitializer) convergent [ "convergencectrl"(token %token) ]
  %register = call i64 @llvm.read_register.i64(metadata !{!"sp"})
  %splat = add <vscale x 2 x i64> %v, splat (i64 1)
  %each = getelementptr nusw i8, <2 x ptr> %ps, <2 x i64> <i64 0, i64 1>
  %address = ptrtoaddr ptr %p to i64
  %old = atomicrmw fmaximum ptr %p, half 1.0 seq_cst
  %pair = cmpxchg ptr %p, i32 0, i32 %n acq_rel monotonic
  %next = va_arg ptr %p, bfloat
  %negated = fneg nnan bfloat %next
  call void @chosen()
  callbr void asm "", "!i"() to label %later [label %never]
later:
  indirectbr ptr %p, [label %later]
never:
  unreachable
}
"#;

/// Reads everything, and counts what it has read.
#[derive(Default)]
struct Reader(usize);

impl Write for Reader {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.0 += text.len();
        Ok(())
    }
}

impl Reader {
    fn see(&mut self, facts: impl Debug) {
        write!(self, "{facts:?}").unwrap();
    }

    fn ty<'ir>(&mut self, module: Module<'ir>, ty: Type<'ir>) {
        self.see((ty, ty.kind(), ty.int_bits(), ty.address_space(), ty.element(), ty.scalar(), ty.result()));
        self.see((ty.members(), ty.is_variadic(), module.size_of(ty), module.alignment_of(ty), ty.zero(), ty.array(2)));
    }

    fn attributes(&mut self, of: Attributed<'_>, parameters: usize) {
        for slot in (0..=parameters).map(Slot::Parameter).chain([Slot::Function, Slot::Result]) {
            of.all(slot).for_each(|it| self.see((it, it.as_int(), it.as_type(), it.as_string())));
        }
        self.see((of.memory(), of.string("target-cpu")));
    }

    fn value<'ir>(&mut self, module: Module<'ir>, value: Value<'ir>) {
        self.ty(module, value.ty());
        self.see((value.name(), value.as_u64(), value.as_i64(), value.as_f64(), value.strip_casts() == value));
        self.see((value.uses().len(), value.users().len(), value.is_erased(), value.parameter_of().is_some()));
        self.see((
            value.operands().len(),
            ["dbg", "tbaa"].map(|kind| value.metadata(kind).map(|it| it.operands().len())),
        ));
        if let Some(it) = value.as_global() {
            self.see((
                it,
                it.linkage(),
                it.is_interposable(),
                it.has_unnamed_address(),
                it.initializer(),
                it.aliasee(),
            ));
            self.ty(module, it.value_type());
        }
    }

    fn instruction<'ir>(&mut self, module: Module<'ir>, it: Instruction<'ir>) {
        it.operands().chain([it.into()]).for_each(|value| self.value(module, value));
        self.see((it, it.opcode(), it.flags(), it.location(), it.has_side_effects(), it.is_simple_access()));
        self.see((it.int_predicate(), it.float_predicate(), it.element_type(), it.incoming().len()));
        if let Some(call) = it.as_call() {
            self.see((call.callee(), call.is_indirect(), call.signature(), call.tail(), call.calling_convention()));
            self.attributes(call.attributes(), call.arguments().len());
        }
    }

    fn function<'ir>(&mut self, m: &ModuleCx<'ir>, f: Function<'ir>) {
        f.parameters().chain([f.into()]).for_each(|value| self.value(m.module(), value));
        self.attributes(f.attributes(), f.parameters().len());
        self.see((f.to_string(), f.call_sites().len(), f.is_address_taken(), f.location(), f.debug_variables()));
        self.see((f.structural_hash(), m.analysis_of::<Cfg>(f).reverse_post_order().len()));
        for it in f.blocks() {
            self.see((it.predecessors().len(), it.successors().len(), it.phis().len(), it.is_address_taken()));
            self.see((m.analysis_of::<Dominators>(f).parent(it), m.analysis_of::<PostDominators>(f).parent(it)));
            self.see(m.analysis_of::<Loops>(f).innermost(it).map(|it| it.preheader()));
        }
        for it in f.instructions() {
            self.instruction(m.module(), it);
            self.see(m.analysis_of::<Ranges>(f).at(it.into(), it));
        }
    }
}

/// Reads the module, takes it apart, and reads the pieces again.
fn walk(m: &mut ModuleCx) -> Result<()> {
    let (module, mut reader) = (m.module(), Reader::default());
    module.variables().for_each(|it| reader.value(module, it.into()));
    module.functions().for_each(|it| reader.function(m, it));
    reader.see(m.module_analysis::<CallGraph>().components());
    let functions: Vec<_> = module.definitions().collect();
    let instructions: Vec<_> = functions.iter().flat_map(|it| it.instructions()).collect();
    for &f in functions.iter().filter(|it| m.edit().erase_global(***it).is_err()).collect::<Vec<_>>() {
        f.instructions().rev().for_each(|it| drop(m.edit().erase(it)));
        drop(m.edit().set_terminator(f.entry().unwrap(), Terminator::Unreachable));
        m.edit().erase_unreachable_blocks(f)?;
    }
    let graves: std::collections::HashSet<_> = instructions.iter().map(|it| it.function()).collect();
    graves.into_iter().for_each(|it| reader.function(m, it));
    m.emit((instructions.len(), instructions.iter().filter(|it| it.is_erased()).count(), reader.0));
    Ok(())
}

#[track_caller]
fn assert_walks(ir: &str) {
    let options = options(|it| it.verify_output = false);
    let (_, outcome) = run_with(&pipeline_of(walk), ir, &options).unwrap();
    let &(instructions, erased, bytes) = outcome.results::<(usize, usize, usize)>().next().unwrap();
    assert!(erased > 5 && bytes > 100 * instructions, "{instructions} {erased} {bytes}");
}

#[test]
fn random_ir_can_be_read() {
    for seed in 0..8 {
        let ir = inkpass_tests::output_of(
            Command::new(inkpass_tests::llvm_tool("llvm-stress")).args(["-size=100", &format!("-seed={seed}")]),
        );
        assert_walks(&String::from_utf8(ir).unwrap());
    }
}

#[test]
fn exceptions_can_be_read() {
    assert_walks(&clang(EXCEPTIONS, &["-g", "-O1"]));
    assert_walks(&clang(EXCEPTIONS, &["--target=x86_64-pc-windows-msvc", "-fcxx-exceptions"]));
}

#[test]
fn coroutines_can_be_read() {
    assert_walks(&clang(COROUTINE, &["-Xclang", "-disable-llvm-passes"]));
}

#[test]
fn tokens_target_types_and_rare_instructions_can_be_read() {
    assert_walks(&inkpass_tests::for_this_llvm(ODDITIES));
}
