//! A function's body, decoded. Each value is a row of registers.

use std::rc::Rc;

use inkpass_llvm::ir::{AtomicOperation, Flags, FloatFormat, FloatPredicate, IntPredicate, Location, Opcode};

use super::aliasing::Tag;
use super::header::{Header, Promise};
use super::shape::Shape;
use crate::arithmetic::float::Licence;
use crate::arithmetic::float_functions::FloatFunction;
use crate::arithmetic::integer_functions::IntegerFunction;
use crate::value::{Lane, Scalar, digest};

/// The hash of a global's name.
pub(crate) type SymbolId = u64;

/// The first register of a value or, with [`CONSTANT`] set, its first constant.
pub(crate) type Operand = u32;

pub(crate) const CONSTANT: Operand = 1 << 31;

/// The number by which a landing pad knows a type of exception.
pub(crate) fn selector(ty: Option<SymbolId>) -> u128 {
    u128::from(digest(ty) as u16) + 1
}

/// A scalar that, if there is a symbol, is an offset from its address.
#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct Constant {
    pub(crate) value: Scalar,
    pub(crate) symbol: Option<SymbolId>,
}

#[derive(Debug, Default)]
pub(crate) struct Code {
    pub(crate) steps: Vec<Step>,
    pub(crate) constants: Vec<Constant>,
    /// The parameters come first.
    pub(crate) registers: u32,
    /// For each step, where it comes from.
    pub(crate) locations: Vec<Option<Location>>,
    /// For each step, a hash that changes with it, but not with what follows it.
    pub(crate) marks: Vec<u64>,
    /// The constants that the value in each register is compared with, in the order of the registers.
    pub(crate) hints: Vec<(Operand, u128)>,
    pub(crate) parameter_names: Vec<String>,
    pub(crate) allows_null: bool,
    /// Whether the function's attributes allow it to ignore the sign of zero.
    pub(crate) ignores_zero_signs: bool,
    pub(crate) has_system_v_lists: bool,
}

impl Code {
    pub(crate) fn hints_for(&self, register: Operand) -> &[(Operand, u128)] {
        let rest = &self.hints[self.hints.partition_point(|it| it.0 < register)..];
        &rest[..rest.partition_point(|it| it.0 == register)]
    }

    pub(crate) fn symbols(&self) -> impl Iterator<Item = SymbolId> + '_ {
        self.constants.iter().filter_map(|it| it.symbol)
    }
}

#[derive(Debug, Hash)]
pub(crate) struct Step {
    pub(crate) result: Operand,
    /// How many registers the result has.
    pub(crate) count: u32,
    pub(crate) action: Action,
}

#[derive(Debug, Hash)]
pub(crate) enum Action {
    /// An operation on each lane of up to three operands. One that is a scalar has a stride of 0.
    Lanes(Operation, Vec<Input>),
    /// Folds the lanes of the last input, starting with the first if there are two.
    Reduce(Operation, Vec<Input>, u32),
    /// On integers of this many bits, which is over 128.
    WideBinary(Opcode, Flags, u32, Operand, Operand),
    WideCompare(IntPredicate, Flags, u32, Operand, Operand),
    WideResize(Opcode, Flags, (u32, u32), Operand),
    Regroup(Operand, Rc<Shape>, Rc<Shape>),
    /// Copies one scalar into each register of the result.
    Gather(Vec<Operand>),
    Select {
        condition: Input,
        then: Operand,
        otherwise: Operand,
    },
    Freeze(Operand, Rc<Shape>),
    Extract {
        vector: Operand,
        length: u32,
        index: Input,
    },
    Insert {
        vector: Operand,
        element: Operand,
        index: Input,
    },
    /// Gives a value as a promise leaves it. With no result it only looks, and a broken promise ends the run.
    Constrain(Operand, Rc<Shape>, Promise),
    Assume(Operand),
    Address(Address),
    Alloca {
        size: u64,
        count: Input,
        alignment: u64,
    },
    Load(Access),
    Store(Access, Operand),
    Update(Access, AtomicOperation, Operand, Licence),
    Exchange {
        access: Access,
        expected: Operand,
        desired: Operand,
    },
    /// Starts the lifetime of an object, or ends it.
    Lifetime(Operand, bool),
    Call(Box<CallSite>),
    Jump(Edge),
    Branch(Operand, Edge, Edge),
    Switch(Operand, Vec<(u128, Edge)>, Edge),
    /// Each edge comes with its block's address.
    IndirectJump(Operand, Vec<(u128, Edge)>),
    Return(Operand),
    Unreachable,
    /// A store that the function's attributes rule out.
    ForbiddenStore,
    /// It catches these types; none stands for all.
    LandingPad {
        catches: Vec<Option<SymbolId>>,
        is_cleanup: bool,
    },
    Resume(Operand),
    NotModelled(String),
}

#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct Input {
    pub(crate) first: Operand,
    pub(crate) stride: u32,
    pub(crate) lane: Lane,
}

#[derive(Clone, Copy, Debug, Hash)]
pub(crate) enum Operation {
    Integer(Opcode, Flags),
    Float(Opcode, Licence, FloatFormat),
    Compare(IntPredicate, Flags),
    CompareFloats(FloatPredicate, Licence, FloatFormat),
    Cast(Opcode, Licence, Lane),
    /// With the width of the result.
    IntegerFunction(IntegerFunction, u32),
    FloatFunction(FloatFunction, Licence, FloatFormat),
    /// The fast-math flags of a `phi` or `select`.
    PassOn(Flags, FloatFormat),
    /// With whether the function may flush subnormal numbers.
    IsClass(FloatFormat, bool),
    /// To an integer of this width, signed or not.
    Saturate(FloatFormat, u32, bool),
    /// The compiler's choice, which may be this.
    Choice(u128, Lane),
}

/// A `getelementptr`: each index, with the bytes that it counts.
#[derive(Debug, Hash)]
pub(crate) struct Address {
    pub(crate) pointer: Input,
    pub(crate) indices: Vec<(Input, u64)>,
    pub(crate) flags: Flags,
}

#[derive(Debug, Hash)]
pub(crate) struct Access {
    pub(crate) pointer: Operand,
    pub(crate) shape: Rc<Shape>,
    pub(crate) alignment: u64,
    pub(crate) is_volatile: bool,
    pub(crate) tag: Rc<Tag>,
    pub(crate) promise: Option<Promise>,
}

#[derive(Debug, Hash)]
pub(crate) struct Edge {
    /// A step or, while the function is being decoded, a block.
    pub(crate) target: u32,
    /// What the phis do: each register, and what it takes.
    pub(crate) moves: Vec<(Operand, Operand)>,
}

#[derive(Debug, Hash)]
pub(crate) enum Callee {
    Pointer(Operand),
    /// Its text and constraints, and whether it has side effects.
    Assembly(Rc<str>, bool),
}

/// How much of a call's result its users look at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Interest {
    WhetherZero,
    Sign,
    Value,
}

#[derive(Debug, Hash)]
pub(crate) struct CallSite {
    pub(crate) callee: Callee,
    pub(crate) arguments: Vec<Operand>,
    pub(crate) header: Header,
    pub(crate) tag: Rc<Tag>,
    /// Whether it promises that the callee leaves the caller's stack alone.
    pub(crate) is_tail: bool,
    pub(crate) interest: Interest,
    /// An `invoke`'s ways on: after a return, and after unwinding.
    pub(crate) exits: Option<(Edge, Edge)>,
}

impl Action {
    pub(crate) fn edges(&self) -> Vec<&Edge> {
        match self {
            Self::Jump(edge) => vec![edge],
            Self::Branch(_, then, otherwise) => vec![then, otherwise],
            Self::Switch(_, cases, default) => cases.iter().map(|case| &case.1).chain([default]).collect(),
            Self::IndirectJump(_, cases) => cases.iter().map(|case| &case.1).collect(),
            Self::Call(site) => site.exits.iter().flat_map(|(normal, unwind)| [normal, unwind]).collect(),
            _ => Vec::new(),
        }
    }

    pub(crate) fn only_sets_registers(&self) -> bool {
        match self {
            Self::Load(access) => !access.is_volatile,
            Self::Lanes(..) | Self::Reduce(..) | Self::Regroup(..) | Self::Gather(_) | Self::Select { .. } => true,
            Self::Freeze(..) | Self::Extract { .. } | Self::Insert { .. } | Self::Address(_) => true,
            Self::Constrain(..) | Self::Assume(_) => true,
            _ => false,
        }
    }

    /// Whether the next step may follow it.
    pub(crate) fn falls_through(&self) -> bool {
        self.edges().is_empty() && !matches!(self, Self::Return(_) | Self::Resume(_) | Self::Unreachable)
    }

    pub(super) fn edges_mut(&mut self) -> Vec<&mut Edge> {
        match self {
            Self::Jump(edge) => vec![edge],
            Self::Branch(_, then, otherwise) => vec![then, otherwise],
            Self::Switch(_, cases, default) => cases.iter_mut().map(|case| &mut case.1).chain([default]).collect(),
            Self::IndirectJump(_, cases) => cases.iter_mut().map(|case| &mut case.1).collect(),
            Self::Call(site) => site.exits.iter_mut().flat_map(|(normal, unwind)| [normal, unwind]).collect(),
            _ => Vec::new(),
        }
    }
}
