use inkpass::analysis::{Frequencies, ScalarEvolution, Uniformity};
use inkpass::ir::Opcode;
use inkpass::{LoopCx, Registry, Result};

use super::targets::{NVPTX, kernel};
use crate::support::*;

fn emitted(pass: fn(&mut LoopCx) -> Result<()>, pipeline: &str, ir: &str) -> (String, Vec<String>) {
    let mut registry = Registry::new();
    registry.loop_pass("it", "", move |_| Ok(pass)).unwrap();
    let (after, outcome) = run(&registry, pipeline, ir);
    (after, outcome.results::<String>().cloned().collect())
}

#[test]
fn a_loop_pass_sees_its_own_edits_and_expands() {
    fn shorten(l: &mut LoopCx) -> Result<()> {
        let (f, header) = (l.function(), l.header());
        let Some(trips) = l.analysis::<ScalarEvolution>().trip_count(header) else { return Ok(()) };
        let j = l.analysis::<ScalarEvolution>().of(value(f, "j")).unwrap();
        l.edit().set_operand(instruction(f, "more"), 1, j.ty().int(7)?)?;
        l.emit(format!("{trips} {:?}", l.analysis::<ScalarEvolution>().trip_count(header)));
        // The use outside the loop needs a phi at its exit.
        let twice = l.analysis::<ScalarEvolution>().add(&j, &j).unwrap();
        let twice = l.edit().before(end_of(f, "latch"))?.expand(&twice)?;
        let callee = function(l, "use");
        l.edit().before(end_of(f, "latch"))?.call(callee, &[twice])?;
        Ok(())
    }
    let (after, results) = emitted(shorten, "function(loop-mssa(it,indvars))", LOOPS);
    assert_eq!(results, ["100 Some(7)"]);
    // `indvars` has put in the last value of `%j`.
    assert!(after.contains("i32 6, 1\n  call void @use(i32 %0)"), "{after}");
}

#[test]
fn a_loop_pass_sees_what_llvms_loop_passes_did() {
    fn ask(l: &mut LoopCx) -> Result<()> {
        let (uniformity, frequencies) = (l.analysis::<Uniformity>(), l.analysis::<Frequencies>());
        let sums = l.function().instructions().filter(|it| it.opcode() == Opcode::Add);
        let divergent = sums.filter(|&it| !uniformity.is_uniform(it)).count();
        l.emit(format!("{divergent} {}", l.function().blocks().all(|it| frequencies.of(it).is_some())));
        Ok(())
    }
    // `indvars` computes the last `%next` from the thread's number, with new sums.
    let ir = kernel(NVPTX).replace("ret void", "store i32 %after, ptr null\n ret void").replace("icmp ult", "icmp ne");
    let ir = ir.replace("%after = add i32 %next", "%after = add i32 %i");
    let (after, results) = emitted(ask, "function(loop(it,indvars,it))", &ir);
    let (_, afresh) = emitted(ask, "function(loop(it))", &after);
    assert_ne!(results[0], results[1]);
    assert_eq!(results[1..], afresh);
}
