//! The expressions, which hold handles and nothing of LLVM's analysis.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use crate::enums::ScevClass;
use crate::ffi::{self, Sink};
use crate::ir::{Block, Type, Value};

unsafe extern "C" {
    safe fn ink_print_operand(value: Value<'_>, to: Sink<'_>);
}

bitflags::bitflags! {
    /// The ways in which a sum, product or recurrence is known not to wrap.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct NoWrap: u32 {
        /// A recurrence never comes round past its start.
        const SELF = 1;
        /// `nuw`.
        const UNSIGNED = 2;
        /// `nsw`.
        const SIGNED = 4;
    }
}

/// An integer or pointer as a formula: an expression of [`ScalarEvolution`](super::ScalarEvolution).
///
/// It is cheap to clone, and may be kept across edits. Two are equal if they are the same formula, whatever their
/// flags. None has more than [`MAX_NODES`](Self::MAX_NODES) nodes, so plain recursion over one is safe and fast.
#[derive(Clone)]
pub struct Scev<'ir>(Rc<Node<'ir>>);

struct Node<'ir> {
    kind: ScevKind<'ir>,
    ty: Type<'ir>,
    no_wrap: NoWrap,
}

/// What a [`Scev`] is. All arithmetic wraps.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ScevKind<'ir> {
    /// An integer constant.
    Constant(Value<'ir>),
    /// A value that is not looked into, such as a parameter or a load.
    Unknown(Value<'ir>),
    /// `llvm.vscale`.
    VScale,
    /// `trunc`.
    Truncate(Scev<'ir>),
    /// `zext`.
    ZeroExtend(Scev<'ir>),
    /// `sext`.
    SignExtend(Scev<'ir>),
    /// `ptrtoint`.
    PtrToInt(Scev<'ir>),
    /// A sum, with any constant first. One of the terms may be a pointer, and the others then count bytes.
    Add(Vec<Scev<'ir>>),
    /// A product, with any constant first.
    Mul(Vec<Scev<'ir>>),
    /// The first over the second, unsigned.
    UDiv(Scev<'ir>, Scev<'ir>),
    /// The signed maximum.
    SMax(Vec<Scev<'ir>>),
    /// The unsigned maximum.
    UMax(Vec<Scev<'ir>>),
    /// The signed minimum.
    SMin(Vec<Scev<'ir>>),
    /// The unsigned minimum.
    UMin(Vec<Scev<'ir>>),
    /// The unsigned minimum, where poison after an operand that is 0 does not count.
    SequentialUMin(Vec<Scev<'ir>>),
    /// A value that changes with each iteration of a loop.
    Recurrence(Recurrence<'ir>),
}

/// `{start,+,step}`: LLVM's add-recurrence.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Recurrence<'ir> {
    /// The value in the first iteration.
    pub start: Scev<'ir>,
    /// What each iteration adds. It is known before the loop, or is another recurrence of the same loop.
    pub step: Scev<'ir>,
    /// The header of the loop.
    pub header: Block<'ir>,
}

impl Recurrence<'_> {
    /// Whether every iteration adds the same.
    pub fn is_affine(&self) -> bool {
        self.step.as_recurrence().is_none_or(|step| step.header != self.header)
    }
}

impl<'ir> Scev<'ir> {
    /// The most nodes in an expression, a shared one counted each time that it occurs.
    pub const MAX_NODES: usize = 500;

    pub(super) fn new(kind: ScevKind<'ir>, ty: Type<'ir>, no_wrap: NoWrap) -> Self {
        Self(Rc::new(Node { kind, ty, no_wrap }))
    }

    /// What it is, to `match` on.
    pub fn kind(&self) -> &ScevKind<'ir> {
        &self.0.kind
    }

    /// Its integer or pointer type.
    pub fn ty(&self) -> Type<'ir> {
        self.0.ty
    }

    /// What was known about its wrapping when it was made. Questions and the expander prove that anew.
    pub fn no_wrap(&self) -> NoWrap {
        self.0.no_wrap
    }

    /// The recurrence, if it is one.
    pub fn as_recurrence(&self) -> Option<&Recurrence<'ir>> {
        match self.kind() {
            ScevKind::Recurrence(recurrence) => Some(recurrence),
            _ => None,
        }
    }

    /// The value, if it is a constant or an unknown.
    pub fn as_value(&self) -> Option<Value<'ir>> {
        match *self.kind() {
            ScevKind::Constant(value) | ScevKind::Unknown(value) => Some(value),
            _ => None,
        }
    }

    /// The value of a constant of at most 64 bits, read as signed.
    pub fn as_i64(&self) -> Option<i64> {
        self.as_value()?.as_i64()
    }

    /// The value of a constant of at most 64 bits, read as unsigned.
    pub fn as_u64(&self) -> Option<u64> {
        self.as_value()?.as_u64()
    }

    /// The expressions that it is directly made of.
    pub fn operands(&self) -> Vec<&Self> {
        use ScevKind::*;
        match self.kind() {
            Constant(_) | Unknown(_) | VScale => Vec::new(),
            Truncate(only) | ZeroExtend(only) | SignExtend(only) | PtrToInt(only) => vec![only],
            Add(all) | Mul(all) | SMax(all) | UMax(all) | SMin(all) | UMin(all) | SequentialUMin(all) => {
                all.iter().collect()
            }
            UDiv(left, right) => vec![left, right],
            Recurrence(recurrence) => vec![&recurrence.start, &recurrence.step],
        }
    }

    /// The expression and all that is inside it, each before its operands.
    pub fn nodes(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.operands().into_iter().rev());
            Some(next)
        })
    }

    pub(super) fn class(&self) -> ScevClass {
        match self.kind() {
            ScevKind::Constant(_) => ScevClass::Constant,
            ScevKind::Unknown(_) => ScevClass::Unknown,
            ScevKind::VScale => ScevClass::VScale,
            ScevKind::Truncate(_) => ScevClass::Truncate,
            ScevKind::ZeroExtend(_) => ScevClass::ZeroExtend,
            ScevKind::SignExtend(_) => ScevClass::SignExtend,
            ScevKind::PtrToInt(_) => ScevClass::PtrToInt,
            ScevKind::Add(_) => ScevClass::Add,
            ScevKind::Mul(_) => ScevClass::Mul,
            ScevKind::UDiv(..) => ScevClass::UDiv,
            ScevKind::SMax(_) => ScevClass::SMax,
            ScevKind::UMax(_) => ScevClass::UMax,
            ScevKind::SMin(_) => ScevClass::SMin,
            ScevKind::UMin(_) => ScevClass::UMin,
            ScevKind::SequentialUMin(_) => ScevClass::SequentialUMin,
            ScevKind::Recurrence(_) => ScevClass::Recurrence,
        }
    }
}

impl PartialEq for Scev<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.ty() == other.ty() && self.kind() == other.kind()
    }
}

impl Eq for Scev<'_> {}

impl Hash for Scev<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.ty(), self.kind()).hash(state);
    }
}

/// `value` as an operand, without its type.
fn bare(value: Value<'_>) -> String {
    let ((), typed) = ffi::with_text(|to| ink_print_operand(value, to));
    typed.strip_prefix(&format!("{} ", value.ty())).unwrap_or(&typed).to_owned()
}

/// Much as LLVM prints it: `{(4 + %p),+,8}<nuw><%loop>`.
impl fmt::Display for Scev<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cast = |name, from: &Self| format!("({name} {} {from} to {})", from.ty(), self.ty());
        let joined = |sign| format!("({})", Vec::from_iter(self.operands().iter().map(|it| it.to_string())).join(sign));
        f.write_str(&match self.kind() {
            ScevKind::Constant(value) | ScevKind::Unknown(value) => bare(*value),
            ScevKind::VScale => "vscale".to_owned(),
            ScevKind::Truncate(from) => cast("trunc", from),
            ScevKind::ZeroExtend(from) => cast("zext", from),
            ScevKind::SignExtend(from) => cast("sext", from),
            ScevKind::PtrToInt(from) => cast("ptrtoint", from),
            ScevKind::Add(_) => joined(" + "),
            ScevKind::Mul(_) => joined(" * "),
            ScevKind::UDiv(..) => joined(" /u "),
            ScevKind::SMax(_) => joined(" smax "),
            ScevKind::UMax(_) => joined(" umax "),
            ScevKind::SMin(_) => joined(" smin "),
            ScevKind::UMin(_) => joined(" umin "),
            ScevKind::SequentialUMin(_) => joined(" umin_seq "),
            ScevKind::Recurrence(Recurrence { start, step, .. }) => format!("{{{start},+,{step}}}"),
        })?;
        for (flag, text) in [(NoWrap::UNSIGNED, "<nuw>"), (NoWrap::SIGNED, "<nsw>")] {
            if self.no_wrap().contains(flag) {
                f.write_str(text)?;
            }
        }
        if self.no_wrap() == NoWrap::SELF {
            f.write_str("<nw>")?;
        }
        match self.as_recurrence() {
            Some(recurrence) => write!(f, "<{}>", bare(*recurrence.header)),
            None => Ok(()),
        }
    }
}

impl fmt::Debug for Scev<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
