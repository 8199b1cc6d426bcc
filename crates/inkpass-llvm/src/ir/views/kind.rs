//! The one enum to match an instruction on.

use inkwell::values::InstructionOpcode as Opcode;

use super::aggregates::{ExtractElement, ExtractValue, InsertElement, InsertValue, Shuffle};
use super::arithmetic::{Binary, Cast, FloatCompare, Freeze, IntCompare, Negate, Select};
use super::calls::{CallBr, Invoke, VaArg};
use super::control_flow::{Branch, IndirectJump, Jump, Phi, Return, Switch};
use super::exceptions::{CatchPad, CatchReturn, CatchSwitch, CleanupPad, CleanupReturn, LandingPad, Resume};
use super::memory::{Alloca, AtomicUpdate, CompareExchange, Fence, Gep, Load, Store};
use crate::ir::handles::{Call, Instruction};
use crate::versions::PTR_TO_ADDR;

/// What an instruction is. Each view is also an [`Instruction`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind<'ir> {
    /// `add`, `shl`, `fdiv` and their kin.
    Binary(Binary<'ir>),
    /// `fneg`.
    Negate(Negate<'ir>),
    /// `zext`, `bitcast`, `ptrtoint` and their kin.
    Cast(Cast<'ir>),
    /// `icmp`.
    IntCompare(IntCompare<'ir>),
    /// `fcmp`.
    FloatCompare(FloatCompare<'ir>),
    /// `select`.
    Select(Select<'ir>),
    /// `freeze`.
    Freeze(Freeze<'ir>),
    /// `phi`.
    Phi(Phi<'ir>),
    /// `alloca`.
    Alloca(Alloca<'ir>),
    /// `getelementptr`.
    Gep(Gep<'ir>),
    /// `load`.
    Load(Load<'ir>),
    /// `store`.
    Store(Store<'ir>),
    /// `atomicrmw`.
    AtomicUpdate(AtomicUpdate<'ir>),
    /// `cmpxchg`.
    CompareExchange(CompareExchange<'ir>),
    /// `fence`.
    Fence(Fence<'ir>),
    /// `extractelement`.
    ExtractElement(ExtractElement<'ir>),
    /// `insertelement`.
    InsertElement(InsertElement<'ir>),
    /// `shufflevector`.
    Shuffle(Shuffle<'ir>),
    /// `extractvalue`.
    ExtractValue(ExtractValue<'ir>),
    /// `insertvalue`.
    InsertValue(InsertValue<'ir>),
    /// `call`. To take an `invoke` too, use [`Value::as_call`](crate::ir::Value::as_call).
    Call(Call<'ir>),
    /// `invoke`.
    Invoke(Invoke<'ir>),
    /// `callbr`.
    CallBr(CallBr<'ir>),
    /// `va_arg`.
    VaArg(VaArg<'ir>),
    /// `br` with no condition.
    Jump(Jump<'ir>),
    /// `br` with a condition.
    Branch(Branch<'ir>),
    /// `switch`.
    Switch(Switch<'ir>),
    /// `indirectbr`.
    IndirectJump(IndirectJump<'ir>),
    /// `ret`.
    Return(Return<'ir>),
    /// `landingpad`.
    LandingPad(LandingPad<'ir>),
    /// `resume`.
    Resume(Resume<'ir>),
    /// `catchswitch`.
    CatchSwitch(CatchSwitch<'ir>),
    /// `catchpad`.
    CatchPad(CatchPad<'ir>),
    /// `cleanuppad`.
    CleanupPad(CleanupPad<'ir>),
    /// `catchret`.
    CatchReturn(CatchReturn<'ir>),
    /// `cleanupret`.
    CleanupReturn(CleanupReturn<'ir>),
    /// `unreachable`.
    Unreachable,
}

impl<'ir> Instruction<'ir> {
    /// The instruction as a typed view.
    pub fn kind(self) -> Kind<'ir> {
        match self.opcode() {
            Opcode::Add
            | Opcode::Sub
            | Opcode::Mul
            | Opcode::UDiv
            | Opcode::SDiv
            | Opcode::URem
            | Opcode::SRem
            | Opcode::Shl
            | Opcode::LShr
            | Opcode::AShr
            | Opcode::And
            | Opcode::Or
            | Opcode::Xor
            | Opcode::FAdd
            | Opcode::FSub
            | Opcode::FMul
            | Opcode::FDiv
            | Opcode::FRem => Kind::Binary(Binary(self)),
            Opcode::FNeg => Kind::Negate(Negate(self)),
            Opcode::Trunc
            | Opcode::ZExt
            | Opcode::SExt
            | Opcode::FPTrunc
            | Opcode::FPExt
            | Opcode::FPToUI
            | Opcode::FPToSI
            | Opcode::UIToFP
            | Opcode::SIToFP
            | Opcode::PtrToInt
            | Opcode::IntToPtr
            | Opcode::BitCast
            | Opcode::AddrSpaceCast => Kind::Cast(Cast(self)),
            opcode if Some(opcode) == PTR_TO_ADDR => Kind::Cast(Cast(self)),
            Opcode::ICmp => Kind::IntCompare(IntCompare(self)),
            Opcode::FCmp => Kind::FloatCompare(FloatCompare(self)),
            Opcode::Select => Kind::Select(Select(self)),
            Opcode::Freeze => Kind::Freeze(Freeze(self)),
            Opcode::Phi => Kind::Phi(Phi(self)),
            Opcode::Alloca => Kind::Alloca(Alloca(self)),
            Opcode::GetElementPtr => Kind::Gep(Gep(self)),
            Opcode::Load => Kind::Load(Load(self)),
            Opcode::Store => Kind::Store(Store(self)),
            Opcode::AtomicRMW => Kind::AtomicUpdate(AtomicUpdate(self)),
            Opcode::AtomicCmpXchg => Kind::CompareExchange(CompareExchange(self)),
            Opcode::Fence => Kind::Fence(Fence(self)),
            Opcode::ExtractElement => Kind::ExtractElement(ExtractElement(self)),
            Opcode::InsertElement => Kind::InsertElement(InsertElement(self)),
            Opcode::ShuffleVector => Kind::Shuffle(Shuffle(self)),
            Opcode::ExtractValue => Kind::ExtractValue(ExtractValue(self)),
            Opcode::InsertValue => Kind::InsertValue(InsertValue(self)),
            Opcode::Call => Kind::Call(Call(self)),
            Opcode::Invoke => Kind::Invoke(Invoke(Call(self))),
            Opcode::CallBr => Kind::CallBr(CallBr(self)),
            Opcode::VAArg => Kind::VaArg(VaArg(self)),
            Opcode::Br if self.operand_count() == 1 => Kind::Jump(Jump(self)),
            Opcode::Br => Kind::Branch(Branch(self)),
            Opcode::Switch => Kind::Switch(Switch(self)),
            Opcode::IndirectBr => Kind::IndirectJump(IndirectJump(self)),
            Opcode::Return => Kind::Return(Return(self)),
            Opcode::LandingPad => Kind::LandingPad(LandingPad(self)),
            Opcode::Resume => Kind::Resume(Resume(self)),
            Opcode::CatchSwitch => Kind::CatchSwitch(CatchSwitch(self)),
            Opcode::CatchPad => Kind::CatchPad(CatchPad(self)),
            Opcode::CleanupPad => Kind::CleanupPad(CleanupPad(self)),
            Opcode::CatchRet => Kind::CatchReturn(CatchReturn(self)),
            Opcode::CleanupRet => Kind::CleanupReturn(CleanupReturn(self)),
            // The last two exist only while one of LLVM's passes is at work.
            // LLVM's two opcodes for a pass's own use are in no valid IR.
            _ => Kind::Unreachable,
        }
    }
}
