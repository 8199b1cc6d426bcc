//! A function with many loops is not verified, or copied, once for each.

use std::fmt::Write;
use std::time::{Duration, Instant};

use inkpass::RunOptions;
use inkpass::analysis::AliasAnalysis;

use super::support::*;
use crate::support::*;

fn many_loops(count: usize) -> String {
    let mut ir = "define void @f(ptr noalias %in, ptr noalias %out, i1 %more) {\n br label %before0\n".to_owned();
    for (n, next) in (0..count).zip(1..) {
        writeln!(ir, "before{n}:\n br label %loop{n}\nloop{n}:\n %x{n} = load i32, ptr %in").unwrap();
        writeln!(ir, " store i32 %x{n}, ptr %out\n br i1 %more, label %loop{n}, label %before{next}").unwrap();
    }
    ir + &format!("before{count}:\n ret void\n}}")
}

const HOIST: LoopFn = |l| {
    let (header, aliases) = (l.header(), l.analysis::<AliasAnalysis>());
    let load = header.instructions().next().unwrap();
    assert!(!aliases.loop_may_write(l.current()?, aliases.location(load).unwrap()));
    Ok(l.edit().hoist(header, &[load])?)
};

const INSERT: LoopFn = |l| {
    let (header, more) = (l.current()?.header(), l.function().parameters().nth(2).unwrap());
    Ok(l.edit().at_end(header)?.freeze(more).map(drop)?)
};

/// The least of three runs, as other tests share the machine.
fn time(pass: LoopFn, pipeline: &str, loops: usize) -> Duration {
    let (pipeline, ir) = (loop_registry(pass).pipeline(pipeline).unwrap(), many_loops(loops));
    let once = |_| {
        let start = Instant::now();
        run_with(&pipeline, &ir, &RunOptions::default()).unwrap();
        start.elapsed()
    };
    (0..3).map(once).min().unwrap()
}

#[test]
fn time_grows_with_the_number_of_loops_and_not_with_its_square() {
    for (pass, pipeline) in [(HOIST, "it"), (HOIST, "loop-mssa(it,no-op-loop)"), (INSERT, "it")] {
        let (few, many) = (time(pass, pipeline, 250), time(pass, pipeline, 4000));
        assert!(many < few * 80, "{pipeline}: {few:?} for 250 loops, and {many:?} for 4000");
    }
}
