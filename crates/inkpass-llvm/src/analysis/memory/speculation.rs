//! Whether an instruction may run where, or when, it did not.

use rustc_hash::FxHashSet;

use super::memo::{Memo, Subject};
use crate::analysis::analyses::{Analyses, FunctionAnalysis};
use crate::analysis::freshness::Manager;
use crate::analysis::loops::Loop;
use crate::ir::{Block, Function, Instruction};

unsafe extern "C" {
    fn ink_is_safe_to_speculate<'ir>(manager: Manager<'ir>, it: Instruction<'ir>, at: Option<Instruction<'ir>>)
    -> bool;
    fn ink_guaranteed_prefix<'ir>(manager: Manager<'ir>, header: Block<'ir>, block: Block<'ir>) -> usize;
}

/// Whether an instruction may run earlier than it does. That its operands and the memory that it reads are the same
/// there is another question.
///
/// It says no for what is erased or in another function, and while edits have left the function invalid.
pub struct Speculation<'ir> {
    subject: Subject<'ir>,
    /// By a loop's header and one of its blocks.
    guaranteed: Memo<(Block<'ir>, Block<'ir>), FxHashSet<Instruction<'ir>>>,
}

impl FunctionAnalysis for Speculation<'_> {
    type Result<'ir> = Speculation<'ir>;
    fn compute<'ir>(function: Function<'ir>, analyses: &Analyses<'ir>) -> Speculation<'ir> {
        Speculation { subject: Subject::new(function, analyses), guaranteed: Memo::new() }
    }
}

impl<'ir> Speculation<'ir> {
    fn ask(&self, instruction: Instruction<'ir>, at: Option<Instruction<'ir>>) -> bool {
        let Some(manager) = self.subject.manager_for(instruction) else { return false };
        // SAFETY: the function is valid, and has both.
        at.is_none_or(|at| self.subject.knows(at)) && unsafe { ink_is_safe_to_speculate(manager, instruction, at) }
    }

    /// Whether `instruction` has no effect and no undefined behaviour, wherever it runs.
    pub fn is_safe(&self, instruction: impl Into<Instruction<'ir>>) -> bool {
        self.ask(instruction.into(), None)
    }

    /// [`is_safe`](Self::is_safe), just before `at`, where more may be known: that a pointer is not null, say.
    pub fn is_safe_at(&self, instruction: impl Into<Instruction<'ir>>, at: impl Into<Instruction<'ir>>) -> bool {
        self.ask(instruction.into(), Some(at.into()))
    }

    /// Whether `instruction`, which is in `within`, runs at least once whenever that loop is entered.
    pub fn is_guaranteed_to_execute(&self, instruction: impl Into<Instruction<'ir>>, within: Loop<'_, 'ir>) -> bool {
        let (instruction, header) = (instruction.into(), within.header());
        let Some(manager) = self.subject.manager_for(instruction).filter(|_| self.subject.knows(header)) else {
            return false;
        };
        let block = instruction.block();
        // SAFETY: the function is valid, and has both blocks.
        let find = || block.instructions().take(unsafe { ink_guaranteed_prefix(manager, header, block) }).collect();
        self.guaranteed.with(self.subject.llvm, (header, block), find, |prefix| prefix.contains(&instruction))
    }
}
