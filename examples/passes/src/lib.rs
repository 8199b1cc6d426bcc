//! Ten passes on the safe API alone. Each file stands by itself, and is there to be copied.

#![forbid(unsafe_code)]

mod bounds_check;
mod count_edges;
mod flatten;
mod hoist_loads;
mod inline_small;
mod outline_loops;
mod peephole;
mod rebuild;
mod strength_reduce;
mod switch_to_branches;

use inkpass::{Registry, Result};

/// Registers every pass.
pub fn register(registry: &mut Registry) -> Result<()> {
    bounds_check::register(registry)?;
    count_edges::register(registry)?;
    flatten::register(registry)?;
    hoist_loads::register(registry)?;
    inline_small::register(registry)?;
    outline_loops::register(registry)?;
    peephole::register(registry)?;
    rebuild::register(registry)?;
    strength_reduce::register(registry)?;
    switch_to_branches::register(registry)?;
    Ok(())
}
