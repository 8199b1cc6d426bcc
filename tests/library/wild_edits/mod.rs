//! Edits with arguments picked blindly, erased ones included, may leave invalid IR. They never crash, and nor do the
//! views, analyses and LLVM's passes that come after them.
//!
//! `INKPASS_WILD_CASES` sets the number of cases, and `INKPASS_WILD_PIPELINES` a text that their pipelines must hold.
//! With `--nocapture`, the last line names the case that crashed.

mod analyses;
mod building;
mod debug_info;
mod edits;
mod memory;
mod picks;
mod utilities;

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::sync::LazyLock;

use inkpass::analysis::{CallGraph, Dominators, Loops, Ranges};
use inkpass::{ErrorKind, FunctionCx, LoopCx, ModuleCx, PassCx, Registry, Result, RunOptions};
use inkpass_tests::seeded;
use proptest::prelude::*;
use proptest::sample::select;

use self::picks::{Picks, Pool};
use crate::loop_passes::support::add_checks;
use crate::support::*;
use crate::views::{EXCEPTIONS, ODDITIES};

const DEFAULT_CASES: u32 = 2000;

static EDITS: LazyLock<Vec<(&str, edits::Edit)>> = LazyLock::new(|| {
    [edits::EDITS, building::EDITS, utilities::EDITS, debug_info::EDITS, analyses::EDITS, memory::EDITS].concat()
});

/// An index into [`EDITS`], and numbers that pick its arguments.
type Edit = (usize, [usize; 4]);

/// What has rules beyond its type, and what LLVM merges when two become equal.
const DELICATE: &str = r#"
@counter = internal global i32 0
@table = constant [2 x ptr] [ptr @leaf, ptr getelementptr (i8, ptr @counter, i64 1)]
@llvm.used = appending global [1 x ptr addrspace(1)] [ptr addrspace(1) addrspacecast (ptr @kernel to ptr addrspace(1))], section "llvm.metadata"
@other_name = alias void (ptr, i32, i32), ptr @kernel
declare void @llvm.made.up(metadata)
declare range(i32 0, 8) i32 @small(ptr nonnull)
define internal i32 @leaf(i32 returned %x) alwaysinline {
  ret i32 %x
}
define i32 @forward(i32 %x) {
  %last = musttail call i32 @leaf(i32 %x)
  ret i32 %last
}
define void @kernel(ptr align 8 %p, i32 %a, i32 %b) {
  %slot = alloca { i32, <2 x float> }
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %p, i64 16, i1 false), !tbaa.struct !{i64 0, i64 4, !0}
  call void @llvm.made.up(metadata i32 %a)
  call void @llvm.made.up(metadata i32 %b)
  %few = call i32 @small(ptr %slot)
  %zeros = call i32 @llvm.ctlz.i32(i32 %a, i1 false)
  %fits = icmp ult i32 %zeros, %few
  call void @llvm.assume(i1 %fits)
  %whole = load { i32, <2 x float> }, ptr %slot
  %pair = extractvalue { i32, <2 x float> } %whole, 1
  %real = extractelement <2 x float> %pair, i32 %b
  store float %real, ptr %p
  %count = load i32, ptr @counter, !tbaa !0, !range !{i32 0, i32 100}
  %target = load ptr, ptr @table
  %more = call i32 %target(i32 %count)
  %same = call i32 asm "", "=r,r"(i32 %more)
  store i32 %same, ptr @counter
  ret void
}
!0 = !{!1, !1, i64 0}
!1 = !{!"int", !{!"root"}, i64 0}
"#;

/// Loops with several exits, calls that throw, and a global.
const WOVEN: &str = r#"
static int seen;
bool test(int);
struct Guard { ~Guard(); };
int woven(int *__restrict in, int *out, int n, bool flag) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < 40; ++j) {
      if (flag) out[j] += *in / n;
      if (out[i] == 7) return j;
    }
  do { Guard guard; ++seen; } while (test(*in));
  return seen;
}
"#;

/// `wild` is a module pass, and `wild-function` and `wild-loop` make the same edits as function and loop passes.
const PIPELINES: [&str; 10] = [
    "wild,default<O2>",
    "wild,always-inline,function(sroa,instcombine,simplifycfg,gvn),globaldce",
    "wild,wild,default<O1>",
    "require<globals-aa>,function(require<memoryssa>,wild-function,early-cse<memssa>,loop-mssa(licm),jump-threading)",
    "function(require<scalar-evolution>,wild-function,correlated-propagation),default<O2>",
    "cgscc(inline,function(wild-function,instcombine),function-attrs)",
    "require<globals-aa>,function(loop-mssa(loop-rotate,wild-loop,licm,simple-loop-unswitch<nontrivial>,lnicm),check-kept)",
    "function(loop(indvars,wild-loop,loop-interchange,indvars,loop-deletion,loop-unroll-full),check-kept)",
    "function(loop(wild-loop,wild-loop),check-kept),default<O1>",
    "cgscc(inline,function(loop-mssa(wild-loop),check-kept,dse))",
];

/// Asks the analyses about the place of the last edit, so that they are cached for the next.
fn ask<'ir>(cx: &PassCx<'ir>, picks: &Picks<'ir>) {
    let (f, it) = (picks.function, picks.instruction);
    cx.analysis_of::<Ranges>(f).at(picks.x, it);
    cx.analysis_of::<Ranges>(f).at(it.into(), it);
    cx.analysis_of::<Dominators>(f).is_available(picks.x, it);
    cx.analysis_of::<Loops>(f).depth(picks.block);
    cx.module_analysis::<CallGraph>().callers(f);
    memory::ask(cx.editor().analyses(), picks);
}

fn make_edits(cx: &mut PassCx<'_>, edits: &[Edit]) -> Result<()> {
    let mut pool = Pool::default();
    for &(index, numbers) in edits {
        if cx.module().functions().len() == 0 {
            break;
        }
        pool.refill(cx.module());
        let Some(picks) = pool.pick(cx.module(), numbers) else { continue };
        let ((name, edit), before) = (EDITS[index], cx.module().to_string());
        match edit(cx.edit(), &picks) {
            Ok(()) => cx.count(name, 1),
            Err(refusal) => assert!(cx.module().to_string() == before, "`{name}` changed the IR: {refusal}"),
        }
        if picks.n.is_multiple_of(2) {
            ask(cx, &picks);
        }
    }
    pool.read_all();
    Ok(())
}

fn registry(edits: Vec<Edit>) -> Registry {
    let (mut registry, same) = (Registry::new(), edits.clone());
    add_checks(&mut registry);
    let again = edits.clone();
    let on_loop = move |l: &mut LoopCx| make_edits(l, &again);
    registry.loop_pass("wild-loop", "", move |_| Ok(on_loop.clone())).unwrap();
    let on_module = move |m: &mut ModuleCx| make_edits(m, &edits);
    let on_function = move |f: &mut FunctionCx| make_edits(f, &same);
    registry.module_pass("wild", "", move |_| Ok(on_module.clone())).unwrap();
    registry.function_pass("wild-function", "", move |_| Ok(on_function.clone())).unwrap();
    registry
}

#[test]
fn no_sequence_of_edits_crashes() {
    let cases = std::env::var("INKPASS_WILD_CASES").map_or(DEFAULT_CASES, |cases| cases.parse().unwrap());
    let windows = ["--target=x86_64-pc-windows-msvc", "-fcxx-exceptions", "-O1"];
    let [itanium, funclets] = [&["-g", "-O1"][..], &windows].map(|flags| clang(EXCEPTIONS, flags));
    let [oddities, delicate] = [ODDITIES, DELICATE].map(inkpass_tests::for_this_llvm);
    let modules = [LOOPS, &oddities, &delicate, &delicate, &itanium, &funclets];
    let [plain, with_funclets] = [&["-g", "-O1"][..], &windows].map(|flags| clang(WOVEN, flags));
    let with_loops = [LOOPS, &plain, &with_funclets];
    let edit = (0..EDITS.len(), [0..1000_usize, 0..12_usize, 0..12_usize, 0..1000_usize]);
    // Most long sequences end in invalid IR, which LLVM's passes never see.
    let edits = prop_oneof![prop::collection::vec(edit.clone(), 1..5), prop::collection::vec(edit, 5..16)];
    let (optimized, made) = (Cell::new(0), RefCell::new(HashSet::new()));
    let property = |(module, pipeline, edits): (usize, &str, Vec<Edit>)| {
        println!(
            "{module} {pipeline} {:?}",
            Vec::from_iter(edits.iter().map(|&(index, numbers)| (EDITS[index].0, numbers)))
        );
        let ir = if pipeline.contains("wild-loop") { with_loops[module % with_loops.len()] } else { modules[module] };
        match run_with(&registry(edits).pipeline(pipeline)?, ir, &RunOptions::default()) {
            Ok((_, outcome)) => {
                optimized.set(optimized.get() + u32::from(outcome.counters().next().is_some()));
                made.borrow_mut().extend(outcome.counters().map(|(_, name, _)| name.to_owned()));
            }
            Err(error) => {
                let is_about_funclets = error.diagnostic().message.contains("funclets");
                prop_assert!(error.kind() == ErrorKind::BrokenIr || is_about_funclets, "{error}");
            }
        }
        Ok(())
    };
    let wanted = std::env::var("INKPASS_WILD_PIPELINES").unwrap_or_default();
    let pipelines = Vec::from_iter(PIPELINES.into_iter().filter(|pipeline| pipeline.contains(&wanted)));
    seeded(cases).run(&(0..modules.len(), select(pipelines), edits), property).unwrap();
    assert!(optimized.get() > cases / 5, "LLVM's passes ran after only {optimized:?} cases");
    // An edit that seldom fits is tried by itself, until LLVM's passes have seen what it makes.
    for (index, &(name, _)) in EDITS.iter().enumerate().filter(|_| cases >= DEFAULT_CASES) {
        for attempt in (0..1000).take_while(|_| !made.borrow().contains(name)) {
            let numbers = [attempt * 37 % 1000, attempt % 11, attempt % 7, attempt];
            property((attempt / 5 % modules.len(), PIPELINES[1], vec![(index, numbers)])).unwrap();
        }
        assert!(made.borrow().contains(name), "`{name}` never led to valid IR");
    }
}
