//! Each utility, wherever it applies in a C++ program that throws. Every handle is read afterwards, for valgrind.

use std::process::Command;

use inkpass::analysis::Loops;
use inkpass::ir::{Block, Function, Opcode, Value};
use inkpass::{ModuleCx, Result, RunOptions};

use crate::support::*;

const PROGRAM: &str = r#"
extern "C" int printf(const char *, ...);
struct Guard {
  int id;
  ~Guard() { printf("~%d ", id); }
};
struct Odd { int value; };
__attribute__((noinline)) int risky(int x) {
  if (x % 7 == 3) throw Odd{x};
  if (x % 11 == 5) throw 1.5;
  return x * 3;
}
__attribute__((noinline)) int guarded(int x) {
  Guard outer{x};
  int sum = risky(x);
  Guard inner{sum};
  return sum + risky(x + 1);
}
__attribute__((noinline)) int picky(int n) {
  int sum = 0;
  for (int i = 0; i < n; ++i) {
    try {
      char scratch[8] = {char(i)};
      sum += guarded(i) + scratch[n % 8];
    } catch (Odd &odd) {
      if (odd.value > 20) break;
      try { sum -= guarded(odd.value + 4); } catch (Odd &) { continue; }
    }
    for (int j = 0; j < i; ++j) sum ^= sum * j + printf(".");
  }
  return sum;
}
__attribute__((noinline)) int tidy(int n) {
  int sum = 0;
  for (int i = n; i < n + 3; ++i) {
    sum += risky(i);
    Guard first{sum};
    sum += risky(i + 8);
    Guard second{sum};
    sum += risky(i + 12);
  }
  return sum;
}
__attribute__((noinline)) int until_thrown(int i) {
  try { for (;; ++i) printf("%d ", tidy(i)); } catch (Odd &odd) { return i + odd.value; }
}
__attribute__((noinline)) unsigned hashed(unsigned x) {
  while (x % 5) x = x * 31 + 7;
  return x;
}
int main() {
  printf("%u\n", hashed(3));
  for (int n = 0; n < 8; ++n) {
    try { printf("= %d\n", picky(n)); } catch (...) { printf("escaped\n"); }
    try { printf("= %d\n", until_thrown(n * 5)); } catch (double) { printf("real\n"); }
  }
}
"#;

type Utility = for<'ir> fn(&mut ModuleCx<'ir>, Function<'ir>) -> Result<usize>;

fn loops_of<'ir>(m: &ModuleCx<'ir>, f: Function<'ir>) -> Vec<Vec<Block<'ir>>> {
    m.analysis_of::<Loops>(f).outermost().iter().map(|it| it.blocks().to_vec()).collect()
}

/// Each returns how often it was applied.
const UTILITIES: &[(&str, Utility)] = &[
    ("inline", |m, f| Ok(m.edit().inline_calls(f.calls().as_slice()).iter().flatten().count())),
    ("outline", |m, f| {
        let regions: Vec<_> = f.blocks().map(|it| [it]).collect();
        Ok(m.edit().outline_regions(f, &regions, "part")?.iter().flatten().count())
    }),
    ("outline loops", |m, f| {
        let regions = loops_of(m, f);
        Ok(m.edit().outline_regions(f, &regions, "loop")?.iter().flatten().count())
    }),
    ("version", |m, f| {
        let yes = m.module().int_type(1).int(1)?;
        Ok(loops_of(m, f).iter().filter_map(|it| m.edit().version_loop(it, yes, ".copy").ok()).count())
    }),
    ("loop forms", |m, f| {
        m.edit().simplify_loops(f)?;
        m.edit().form_lcssa(f)?;
        Ok(loops_of(m, f).len())
    }),
    ("demote and promote", |m, f| {
        f.blocks().flat_map(Block::phis).for_each(|phi| drop(m.edit().demote_phi(phi)));
        f.instructions().filter(|it| it.opcode() != Opcode::Alloca).for_each(|it| drop(m.edit().demote_value(it)));
        let slots: Vec<_> = f.instructions().filter(|it| it.is_promotable()).collect();
        m.edit().promote_allocas(&slots)?;
        Ok(slots.len())
    }),
    ("edges", |m, f| {
        let edges: Vec<_> = f.blocks().flat_map(|from| from.successors().map(move |to| (from, to))).collect();
        let count = m.edit().edge_places(&edges)?.len();
        f.blocks().for_each(|it| drop(m.edit().merge_into_predecessor(it)));
        m.edit().simplify_instructions(f.instructions())?;
        Ok(count)
    }),
    ("exits", |m, f| Ok(m.edit().exit_places(f)?.len())),
];

fn apply(ir: &str, name: &'static str, utility: Utility) -> String {
    let pipeline = pipeline_of(move |m: &mut ModuleCx| {
        let functions: Vec<_> = m.module().definitions().collect();
        let code = functions.iter().flat_map(|f| f.instructions());
        let handles: Vec<Value> = code.flat_map(|it| it.operands().chain([*it, *it.block()])).collect();
        let count = functions.into_iter().map(|f| utility(m, f)).sum::<Result<usize>>()?;
        assert!(count > 0, "`{name}` did nothing");
        for handle in handles {
            std::hint::black_box((handle.name(), handle.ty(), handle.operands(), handle.uses(), handle.is_erased()));
        }
        Ok(())
    });
    run_with(&pipeline, ir, &RunOptions::default()).unwrap_or_else(|error| panic!("{name}: {error}")).0
}

fn output_of(ir: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let (source, program) = (folder.path().join("program.ll"), folder.path().join("program"));
    std::fs::write(&source, ir).unwrap();
    inkpass_tests::output_of(Command::new(inkpass_tests::llvm_tool("clang++")).arg(&source).arg("-o").arg(&program));
    String::from_utf8(inkpass_tests::output_of(&mut Command::new(program))).unwrap()
}

#[test]
fn a_program_prints_what_it_did() {
    for level in ["-O0", "-O2"] {
        let ir = clang(PROGRAM, &[level, "-g", "-fPIC"]);
        let expected = output_of(&ir);
        assert!(expected.contains("escaped"));
        for &(name, utility) in UTILITIES {
            assert_eq!(output_of(&apply(&ir, name, utility)), expected, "{name} at {level}");
        }
    }
}

#[test]
fn funclets_stay_valid() {
    for level in ["-O0", "-O2"] {
        let mut ir = clang(PROGRAM, &[level, "-g", "--target=x86_64-pc-windows-msvc", "-fcxx-exceptions"]);
        for &(name, utility) in UTILITIES.iter().rev() {
            ir = apply(&ir, name, utility);
        }
    }
}

#[test]
fn each_entry_is_matched_by_an_exit() {
    let traced = apply(&clang(PROGRAM, &["-O2", "-g", "-fPIC"]), "trace", |m, f| {
        let int = m.module().int_type(32);
        let (putchar, editor) = (m.edit().declare("putchar", int.function(&[int]))?, m.edit());
        let nounwind = editor.module().attribute("nounwind")?;
        editor.add_attribute(putchar.attributes(), inkpass::ir::Slot::Function, nounwind)?;
        editor.at_start(f.entry().unwrap())?.call(putchar, &[int.int(b'{'.into())?])?;
        editor.insert_on_exits(f, |builder| builder.call(putchar, &[int.int(b'}'.into())?]).map(drop))?;
        Ok(1)
    });
    let output = output_of(&traced);
    assert!(output.matches('{').count() > 50);
    assert_eq!(output.matches('{').count(), output.matches('}').count());
}
