//! `quiet-loops`: removes `printf` calls from deep loops, where they would flood a GPU's buffer.

use inkpass::analysis::Loops;
use inkpass::{FunctionCx, FunctionPass, Result};

pub(crate) struct QuietLoops {
    pub(crate) min_depth: u32,
}

impl FunctionPass for QuietLoops {
    fn run(&self, f: &mut FunctionCx) -> Result<()> {
        let loops = f.analysis::<Loops>();
        let noisy: Vec<_> = f.calls_to("printf").filter(|call| loops.depth(call.block()) >= self.min_depth).collect();
        for call in noisy {
            f.edit().erase(call)?; // an error, not a crash, if its result is in use
        }
        Ok(())
    }
}
