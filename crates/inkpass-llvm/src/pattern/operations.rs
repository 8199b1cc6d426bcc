//! Patterns for an instruction and its operands.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::captures::{Captures, Join};
use super::combinators::Pattern;
use super::leaves::{all_ones, zero};
use crate::ir::{Call, Flags, FloatPredicate, Instruction, IntPredicate, Opcode, Predicate, Value};
use crate::known_names::intrinsic_base;

/// A tuple of up to three patterns, one for each operand.
pub trait Operands<'ir> {
    /// The tuple of all that they capture.
    type Captures: Captures;

    /// [`Pattern::each_match`], for a list of values. One of another length does not fit.
    fn each_match(&self, values: &[Value<'ir>], accept: &mut dyn FnMut(Self::Captures) -> bool) -> bool;
}

impl<'ir> Operands<'ir> for () {
    type Captures = ();

    fn each_match(&self, values: &[Value<'ir>], accept: &mut dyn FnMut(()) -> bool) -> bool {
        values.is_empty() && accept(())
    }
}

impl<'ir, A: Pattern<'ir>> Operands<'ir> for (A,) {
    type Captures = A::Captures;

    fn each_match(&self, values: &[Value<'ir>], accept: &mut dyn FnMut(Self::Captures) -> bool) -> bool {
        matches!(*values, [only] if self.0.each_match(only, accept))
    }
}

type Joined<'ir, A, B> = <<A as Pattern<'ir>>::Captures as Join<<B as Pattern<'ir>>::Captures>>::Joined;

impl<'ir, A: Pattern<'ir>, B: Pattern<'ir>> Operands<'ir> for (A, B)
where
    A::Captures: Join<B::Captures>,
{
    type Captures = Joined<'ir, A, B>;

    fn each_match(&self, values: &[Value<'ir>], accept: &mut dyn FnMut(Self::Captures) -> bool) -> bool {
        let &[first, second] = values else { return false };
        self.0.each_match(first, &mut |a| self.1.each_match(second, &mut |b| accept(a.clone().join(b))))
    }
}

impl<'ir, A: Pattern<'ir>, B: Pattern<'ir>, C: Pattern<'ir>> Operands<'ir> for (A, B, C)
where
    A::Captures: Join<B::Captures>,
    Joined<'ir, A, B>: Join<C::Captures>,
{
    type Captures = <Joined<'ir, A, B> as Join<C::Captures>>::Joined;

    fn each_match(&self, values: &[Value<'ir>], accept: &mut dyn FnMut(Self::Captures) -> bool) -> bool {
        let &[first, second, third] = values else { return false };
        self.0.each_match(first, &mut |a| {
            self.1.each_match(second, &mut |b| {
                self.2.each_match(third, &mut |c| accept(a.clone().join(b.clone()).join(c)))
            })
        })
    }
}

#[derive(Clone, Copy, Debug)]
enum Sought {
    Opcode(Opcode),
    /// The name without its type suffixes, and as it was given.
    Intrinsic(&'static str, &'static str),
}

/// Whether `call` is of the intrinsic `base`, and has the suffixes that `name` adds to that.
fn calls_intrinsic(call: Call<'_>, base: &str, name: &str) -> bool {
    let has_suffixes = || {
        let callee = call.called_value().name();
        callee.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    call.intrinsic() == Some(base) && (name.len() == base.len() || has_suffixes())
}

/// An instruction whose operands fit the patterns `O`.
#[derive(Clone, Copy, Debug)]
pub struct Operation<O> {
    sought: Sought,
    operands: O,
    flags: Flags,
    commutes: bool,
}

impl<O> Operation<O> {
    /// Also tries the first two operands the other way round.
    pub fn commutative(self) -> Self {
        Self { commutes: true, ..self }
    }

    /// Fits only an instruction that has all of these flags.
    pub fn with(self, flags: Flags) -> Self {
        Self { flags: self.flags | flags, ..self }
    }

    /// Calls `try_order` with the operands of `value` in each order that is allowed, and whether they are swapped.
    fn each_order<'ir>(
        &self,
        value: Value<'ir>,
        mut try_order: impl FnMut(Instruction<'ir>, &[Value<'ir>], bool) -> bool,
    ) -> bool {
        let Some(instruction) = value.as_instruction() else { return false };
        let mut operands: Vec<_> = match self.sought {
            Sought::Opcode(opcode) if instruction.opcode() == opcode => instruction.operands().collect(),
            Sought::Opcode(_) => return false,
            Sought::Intrinsic(base, name) => match instruction.as_call() {
                Some(call) if calls_intrinsic(call, base, name) => call.arguments().collect(),
                _ => return false,
            },
        };
        if !instruction.flags().contains(self.flags) {
            return false;
        }
        if try_order(instruction, &operands, false) {
            return true;
        }
        if !self.commutes || operands.len() < 2 {
            return false;
        }
        operands.swap(0, 1);
        try_order(instruction, &operands, true)
    }
}

impl<'ir, O: Operands<'ir>> Pattern<'ir> for Operation<O> {
    type Captures = O::Captures;

    fn each_match(&self, value: Value<'ir>, accept: &mut dyn FnMut(Self::Captures) -> bool) -> bool {
        self.each_order(value, |_, operands, _| self.operands.each_match(operands, accept))
    }
}

/// An instruction with this opcode, and a tuple with a pattern for each of its operands.
pub fn operation<O>(opcode: Opcode, operands: O) -> Operation<O> {
    Operation { sought: Sought::Opcode(opcode), operands, flags: Flags::empty(), commutes: false }
}

/// A call of an intrinsic, and a tuple with a pattern for each argument.
///
/// `llvm.smax` fits that of any type, and `llvm.smax.i32` only that of `i32`.
///
/// # Panics
/// If LLVM has no intrinsic of that name, which fails the pass.
#[track_caller]
pub fn intrinsic<O>(name: &'static str, arguments: O) -> Operation<O> {
    // A pattern is usually made anew for each match.
    thread_local!(static BASES: RefCell<FxHashMap<&'static str, Option<&'static str>>> = RefCell::default());
    let Some(base) = BASES.with_borrow_mut(|bases| *bases.entry(name).or_insert_with(|| intrinsic_base(name))) else {
        panic!("LLVM has no intrinsic `{name}`; a name is written as `llvm.smax` or `llvm.smax.i32`");
    };
    Operation { sought: Sought::Intrinsic(base, name), ..operation(Opcode::Call, arguments) }
}

macro_rules! operations {
    ($operands:tt: $($name:ident = $opcode:ident),*) => { $(operations!(@one $name $opcode $operands);)* };
    (@one $name:ident $opcode:ident ($($operand:ident: $ty:ident),*)) => {
        #[doc = concat!("An instruction with the opcode [`", stringify!($opcode), "`](Opcode::", stringify!($opcode), ").")]
        pub fn $name<$($ty),*>($($operand: $ty),*) -> Operation<($($ty,)*)> {
            operation(Opcode::$opcode, ($($operand,)*))
        }
    };
}

operations! { (value: A):
    fneg = FNeg, freeze = Freeze, trunc = Trunc, zext = ZExt, sext = SExt, fptrunc = FPTrunc, fpext = FPExt,
    fptoui = FPToUI, fptosi = FPToSI, uitofp = UIToFP, sitofp = SIToFP, ptrtoint = PtrToInt, inttoptr = IntToPtr,
    bitcast = BitCast, addrspacecast = AddrSpaceCast
}
operations! { (left: A, right: B):
    add = Add, sub = Sub, mul = Mul, udiv = UDiv, sdiv = SDiv, urem = URem, srem = SRem,
    shl = Shl, lshr = LShr, ashr = AShr, and = And, or = Or, xor = Xor,
    fadd = FAdd, fsub = FSub, fmul = FMul, fdiv = FDiv, frem = FRem
}
operations!((pointer: A): load = Load);
operations!((value: A, pointer: B): store = Store);
operations!((vector: A, index: B): extract_element = ExtractElement);
operations!((vector: A, element: B, index: C): insert_element = InsertElement);
operations!((condition: A, then: B, otherwise: C): select = Select);

/// `xor` with all ones, on either side.
pub fn not<'ir, A>(value: A) -> Operation<(A, impl Pattern<'ir, Captures = ()> + Copy)> {
    xor(value, all_ones()).commutative()
}

/// `sub` from 0.
pub fn neg<'ir, A>(value: A) -> Operation<(impl Pattern<'ir, Captures = ()> + Copy, A)> {
    sub(zero(), value)
}

/// An `icmp` or `fcmp` whose operands fit the patterns `O`. It captures its predicate `P`, ahead of what they capture.
#[derive(Clone, Copy, Debug)]
pub struct Comparison<P, O> {
    operation: Operation<O>,
    predicate_of: fn(Instruction<'_>) -> Option<P>,
}

impl<P, O> Comparison<P, O> {
    /// Also tries the operands the other way round, and then captures the predicate that suits that order.
    pub fn commutative(self) -> Self {
        Self { operation: self.operation.commutative(), ..self }
    }

    /// Fits only an instruction that has all of these flags.
    pub fn with(self, flags: Flags) -> Self {
        Self { operation: self.operation.with(flags), ..self }
    }
}

impl<'ir, P: Predicate, O: Operands<'ir>> Pattern<'ir> for Comparison<P, O>
where
    (P,): Join<O::Captures>,
{
    type Captures = <(P,) as Join<O::Captures>>::Joined;

    fn each_match(&self, value: Value<'ir>, accept: &mut dyn FnMut(Self::Captures) -> bool) -> bool {
        self.operation.each_order(value, |instruction, operands, is_swapped| {
            let Some(written) = (self.predicate_of)(instruction) else { return false };
            let predicate = if is_swapped { written.swapped() } else { written };
            self.operation.operands.each_match(operands, &mut |inner| accept((predicate,).join(inner)))
        })
    }
}

/// An `icmp`. It captures the predicate first.
pub fn icmp<A, B>(left: A, right: B) -> Comparison<IntPredicate, (A, B)> {
    Comparison { operation: operation(Opcode::ICmp, (left, right)), predicate_of: |it| it.int_predicate() }
}

/// An `fcmp`. It captures the predicate first.
pub fn fcmp<A, B>(left: A, right: B) -> Comparison<FloatPredicate, (A, B)> {
    Comparison { operation: operation(Opcode::FCmp, (left, right)), predicate_of: |it| it.float_predicate() }
}
