//! An instrumentation pass that counts how often each block runs, and tells its caller which counter is whose.
//!
//! `cargo run --bin count-blocks`

use std::error::Error;

use inkpass::edit::{Terminator, Variable};
use inkpass::ir::{Global, Linkage, Opcode};
use inkpass::{ModuleCx, Registry, Source};
use inkwell::OptimizationLevel;
use inkwell::context::Context;

const COLLATZ: &str = "
define i64 @collatz(i64 %start) {
entry:
  br label %test
test:
  %n = phi i64 [ %start, %entry ], [ %half, %even ], [ %grown, %odd ]
  %is_done = icmp eq i64 %n, 1
  br i1 %is_done, label %done, label %step
step:
  %is_odd = trunc i64 %n to i1
  br i1 %is_odd, label %odd, label %even
even:
  %half = lshr i64 %n, 1
  br label %test
odd:
  %triple = mul i64 %n, 3
  %grown = add i64 %triple, 1
  br label %test
done:
  ret i64 %n
}";

/// What the pass hands back for each block.
struct Counter {
    block: String,
    index: i64,
}

fn count_blocks(m: &mut ModuleCx) -> inkpass::Result<()> {
    let int = m.module().int_type(64);
    let blocks: Vec<_> = m.module().definitions().flat_map(|function| function.blocks()).collect();
    let mut zeroes = Variable::defined(int.array(blocks.len() as u64)?.zero()?);
    zeroes.linkage = Linkage::Internal;
    let counters = m.edit().add_variable("block_counters", &zeroes)?;
    for (index, block) in (0..).zip(blocks) {
        let mut builder = m.edit().at_start(block)?;
        let counter = builder.gep_in_bounds(int, counters.into(), &[int.int(index)?])?;
        let before = builder.load(int, counter)?;
        let after = builder.binary(Opcode::Add, before, int.int(1)?)?;
        builder.store(after, counter)?;
        m.emit(Counter { block: block.name(), index });
    }
    define_reader(m, counters)
}

/// Defines `i64 block_count(i64 index)`.
fn define_reader<'ir>(m: &mut ModuleCx<'ir>, counters: Global<'ir>) -> inkpass::Result<()> {
    let int = m.module().int_type(64);
    let reader = m.edit().declare("block_count", int.function(&[int]))?;
    let body = m.edit().add_block(reader, "entry")?;
    let mut builder = m.edit().at_end(body)?;
    let counter = builder.gep_in_bounds(int, counters.into(), reader.parameters().as_slice())?;
    let count = builder.load(int, counter)?;
    m.edit().set_terminator(body, Terminator::Return(Some(count)))?;
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut registry = Registry::new();
    registry.module_pass("count-blocks", "Count the runs of each block", |_| Ok(count_blocks))?;

    let context = Context::create();
    let mut module = Source::bytes("collatz.ll", COLLATZ).load(&context)?;
    let outcome = registry.pipeline("count-blocks,default<O2>")?.run(&mut module)?;

    let engine = module.create_jit_execution_engine(OptimizationLevel::None)?;
    // SAFETY: both functions have this signature, and `block_count` is given only the pass's own indices.
    #[allow(unsafe_code)]
    let call = |name, n| unsafe { engine.get_function::<unsafe extern "C" fn(i64) -> i64>(name).map(|it| it.call(n)) };
    call("collatz", 27)?;
    let mut counts = Vec::new();
    for Counter { block, index } in outcome.results() {
        counts.push((block.as_str(), call("block_count", *index)?));
    }
    println!("{counts:?}");
    // From 27 it takes 111 steps to reach 1.
    assert_eq!(counts, [("entry", 1), ("test", 112), ("step", 111), ("even", 70), ("odd", 41), ("done", 1)]);
    Ok(())
}
