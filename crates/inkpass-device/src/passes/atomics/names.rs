//! What each atomic builtin does, by its name.

use inkpass::ir::{AtomicOperation, Function};

use crate::builtins::signature::{self, Element};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    Load,
    Store,
    /// A store that need not be atomic.
    Initialize,
    Update(AtomicOperation),
    /// An update by 1.
    Step(AtomicOperation),
    /// It takes the expected value, and gives the old one.
    Swap,
    /// It takes a pointer to the expected value, leaves the old one there, and gives whether they were equal.
    SwapInPlace,
    SetFlag,
    ClearFlag,
}

/// How a builtin's arguments give its order and scope.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    /// They do not: it is relaxed.
    OpenCl1,
    /// They come last, and may be left out.
    OpenCl2,
    /// They follow the pointer.
    SpirV,
}

pub(super) fn recognize(function: Function<'_>) -> Option<(Action, Dialect)> {
    let symbol = function.name();
    let name = signature::base_name(symbol.as_bytes())?;
    if let Some(instruction) = name.strip_prefix("__spirv_Atomic") {
        return Some((spirv_action(instruction)?, Dialect::SpirV));
    }
    let rest = name.strip_prefix("atomic_").or(name.strip_prefix("atom_"))?.trim_end_matches("_explicit");
    function.signature().members().first()?.address_space()?;
    // Asked only where the sign matters: LLVM cannot demangle what clang makes of some of the others.
    let element = || Some(signature::parameters(&symbol)?.into_iter().next()?.element).filter(|it| it.bits().is_some());
    let (action, dialect) = match rest {
        "inc" => (Action::Step(AtomicOperation::Add), Dialect::OpenCl1),
        "dec" => (Action::Step(AtomicOperation::Sub), Dialect::OpenCl1),
        "xchg" => (Action::Update(AtomicOperation::Exchange), Dialect::OpenCl1),
        "cmpxchg" => (Action::Swap, Dialect::OpenCl1),
        "init" => (Action::Initialize, Dialect::OpenCl2),
        "load" => (Action::Load, Dialect::OpenCl2),
        "store" => (Action::Store, Dialect::OpenCl2),
        "exchange" => (Action::Update(AtomicOperation::Exchange), Dialect::OpenCl2),
        "compare_exchange_strong" | "compare_exchange_weak" => (Action::SwapInPlace, Dialect::OpenCl2),
        "flag_test_and_set" => (Action::SetFlag, Dialect::OpenCl2),
        "flag_clear" => (Action::ClearFlag, Dialect::OpenCl2),
        _ => match rest.strip_prefix("fetch_") {
            Some(operation) => (Action::Update(opencl_operation(operation, &element()?)?), Dialect::OpenCl2),
            None => (Action::Update(opencl_operation(rest, &element()?)?), Dialect::OpenCl1),
        },
    };
    Some((action, dialect))
}

fn opencl_operation(name: &str, element: &Element) -> Option<AtomicOperation> {
    use AtomicOperation::*;
    let [float, signed, unsigned] = match name {
        "add" => [FAdd, Add, Add],
        "sub" => [FSub, Sub, Sub],
        "min" => [FMin, SMin, UMin],
        "max" => [FMax, SMax, UMax],
        "and" => [And; 3],
        "or" => [Or; 3],
        "xor" => [Xor; 3],
        _ => return None,
    };
    Some(match element {
        Element::Float(_) => float,
        Element::Signed(_) => signed,
        _ => unsigned,
    })
}

fn spirv_action(instruction: &str) -> Option<Action> {
    use AtomicOperation::*;
    Some(match instruction {
        "Load" => Action::Load,
        "Store" => Action::Store,
        "CompareExchange" | "CompareExchangeWeak" => Action::Swap,
        "IIncrement" => Action::Step(Add),
        "IDecrement" => Action::Step(Sub),
        "FlagTestAndSet" => Action::SetFlag,
        "FlagClear" => Action::ClearFlag,
        "Exchange" => Action::Update(Exchange),
        "IAdd" => Action::Update(Add),
        "ISub" => Action::Update(Sub),
        "SMin" => Action::Update(SMin),
        "SMax" => Action::Update(SMax),
        "UMin" => Action::Update(UMin),
        "UMax" => Action::Update(UMax),
        "And" => Action::Update(And),
        "Or" => Action::Update(Or),
        "Xor" => Action::Update(Xor),
        "FAddEXT" => Action::Update(FAdd),
        "FMinEXT" => Action::Update(FMin),
        "FMaxEXT" => Action::Update(FMax),
        _ => return None,
    })
}
