//! `outline-loops` moves each outermost loop to a function of its own, so that a profiler shows it by itself.
//!
//! The editor gives the new function its debug information. It refuses a loop that cannot leave its function, such
//! as one that calls `setjmp`, and a remark says why.

use inkpass::analysis::Loops;
use inkpass::{ModuleCx, Registry, RemarkKind, Result};

pub fn register(registry: &mut Registry) -> Result<()> {
    registry.module_pass("outline-loops", "Move each outermost loop to a function", |_| Ok(outline_loops))
}

fn outline_loops(m: &mut ModuleCx) -> Result<()> {
    // The list is a snapshot, so the new functions are not on it.
    for function in m.module().definitions() {
        let outermost = m.analysis_of::<Loops>(function).outermost();
        let loops: Vec<_> = outermost.iter().map(|it| it.blocks().to_vec()).collect();
        if loops.is_empty() {
            continue;
        }
        for (blocks, result) in loops.iter().zip(m.edit().outline_regions(function, &loops, "loop")?) {
            match (result, blocks[0].terminator()) {
                (Ok(_), _) => m.count("loops outlined", 1),
                (Err(refusal), Some(place)) => m.remark(RemarkKind::Missed, place, || refusal.to_string()),
                (Err(_), None) => {}
            }
        }
    }
    Ok(())
}
