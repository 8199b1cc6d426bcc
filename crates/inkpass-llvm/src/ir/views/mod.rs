//! A handle for each kind of instruction. [`Instruction::kind`](super::Instruction::kind) gives them.

mod aggregates;
mod arithmetic;
mod calls;
mod control_flow;
mod declare;
mod exceptions;
mod kind;
mod memory;

pub use aggregates::{ExtractElement, ExtractValue, InsertElement, InsertValue, Shuffle};
pub use arithmetic::{Binary, Cast, FloatCompare, Freeze, IntCompare, Negate, Select};
pub use calls::{AsmOptions, Bundle, CallBr, InlineAsm, Invoke, VaArg};
pub use control_flow::{Branch, IndirectJump, Jump, Phi, Return, Switch};
pub use exceptions::{CatchPad, CatchReturn, CatchSwitch, Clause, CleanupPad, CleanupReturn, LandingPad, Resume};
pub use kind::Kind;
pub use memory::{AccessMode, Alloca, AtomicUpdate, CompareExchange, Fence, Gep, Load, Store};
