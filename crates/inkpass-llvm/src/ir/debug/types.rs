//! Reading the types of the source.

use std::fmt;

use num_bigint::{BigInt, BigUint};

use super::fields::MOST_LAYERS;
use super::handles::{Subprogram, Type};
use crate::enums::DebugClass;
use crate::ir::handles::{Node, Value};
use crate::ir::snapshot::{Snapshot, snapshot};

unsafe extern "C" {
    fn ink_enumerator_words(enumerator: Node<'_>) -> *const u64;
    fn ink_subrange_count(subrange: Node<'_>) -> Option<Value<'_>>;
}

/// DWARF's tags.
pub(super) mod tag {
    pub const ARRAY: u32 = 0x01;
    pub const CLASS: u32 = 0x02;
    pub const ENUMERATION: u32 = 0x04;
    pub const MEMBER: u32 = 0x0d;
    pub const POINTER: u32 = 0x0f;
    pub const REFERENCE: u32 = 0x10;
    pub const STRUCT: u32 = 0x13;
    pub const FUNCTION: u32 = 0x15;
    pub const TYPEDEF: u32 = 0x16;
    pub const UNION: u32 = 0x17;
    pub const INHERITANCE: u32 = 0x1c;
    pub const MEMBER_POINTER: u32 = 0x1f;
    pub const BASIC: u32 = 0x24;
    pub const CONST: u32 = 0x26;
    pub const VARIANT_PART: u32 = 0x33;
    pub const VOLATILE: u32 = 0x35;
    pub const RESTRICT: u32 = 0x37;
    pub const UNSPECIFIED: u32 = 0x3b;
    pub const RVALUE_REFERENCE: u32 = 0x42;
    pub const ATOMIC: u32 = 0x47;
}

/// How the bits of a basic type are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)] // Each is the `DW_ATE_` of that name.
pub enum Encoding {
    Address = 0x01,
    Boolean = 0x02,
    ComplexFloat = 0x03,
    Float = 0x04,
    Signed = 0x05,
    SignedChar = 0x06,
    Unsigned = 0x07,
    UnsignedChar = 0x08,
    Utf = 0x10,
}

impl Encoding {
    fn from_code(code: u32) -> Option<Self> {
        use Encoding::*;
        let all = [Address, Boolean, ComplexFloat, Float, Signed, SignedChar, Unsigned, UnsignedChar, Utf];
        all.into_iter().find(|&encoding| encoding as u32 == code)
    }
}

/// What a [`Type`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TypeKind {
    /// A number, a character or a truth value.
    Basic(Encoding),
    /// A pointer to its [base](Type::base).
    Pointer,
    /// A reference to its base.
    Reference,
    /// An rvalue reference to its base.
    RvalueReference,
    /// A pointer to a member, which has its base as a type.
    MemberPointer,
    /// Its base, `const`.
    Const,
    /// Its base, `volatile`.
    Volatile,
    /// Its base, `restrict`.
    Restrict,
    /// Its base, `_Atomic`.
    Atomic,
    /// Another name for its base.
    Typedef,
    /// An array of its base, with [lengths](Type::lengths).
    Array,
    /// A SIMD vector of its base, with one length.
    Vector,
    /// A `struct`, with [members](Type::members). An `enum` of Rust is one with [variants](Type::variants).
    Struct,
    /// A `class`, with members.
    Class,
    /// A `union`, with members.
    Union,
    /// An enumeration, with [enumerators](Type::enumerators). Its base is the integer that holds it.
    Enumeration,
    /// A function, with a [result](Type::result) and [parameters](Type::parameters).
    Function,
    /// Anything else. [`Type::tag`] says what.
    Other,
}

/// A field of a struct, class or union, or a class that it inherits from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member<'ir> {
    /// Its name. Empty if there is none.
    pub name: String,
    /// Its type.
    pub ty: Type<'ir>,
    /// Where it begins, in bits. That of a virtual base is not known before the program runs.
    pub offset: u64,
    /// The width of a bit field.
    pub bit_field: Option<u64>,
}

impl<'ir> Member<'ir> {
    /// A member that begins at `offset` bits, and is no bit field.
    pub fn new(name: impl Into<String>, ty: Type<'ir>, offset: u64) -> Self {
        Self { name: name.into(), ty, offset, bit_field: None }
    }
}

/// A constant of an enumeration.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Enumerator {
    /// Its name.
    pub name: String,
    /// Its value.
    pub value: BigInt,
}

impl<'ir> Type<'ir> {
    /// What the type is.
    pub fn kind(self) -> TypeKind {
        let fields = self.fields();
        match fields.tag {
            tag::BASIC => Encoding::from_code(fields.code).map_or(TypeKind::Other, TypeKind::Basic),
            tag::POINTER => TypeKind::Pointer,
            tag::REFERENCE => TypeKind::Reference,
            tag::RVALUE_REFERENCE => TypeKind::RvalueReference,
            tag::MEMBER_POINTER => TypeKind::MemberPointer,
            tag::CONST => TypeKind::Const,
            tag::VOLATILE => TypeKind::Volatile,
            tag::RESTRICT => TypeKind::Restrict,
            tag::ATOMIC => TypeKind::Atomic,
            tag::TYPEDEF => TypeKind::Typedef,
            tag::ARRAY if fields.is_vector() => TypeKind::Vector,
            tag::ARRAY => TypeKind::Array,
            tag::STRUCT => TypeKind::Struct,
            tag::CLASS => TypeKind::Class,
            tag::UNION => TypeKind::Union,
            tag::ENUMERATION => TypeKind::Enumeration,
            tag::FUNCTION => TypeKind::Function,
            _ => TypeKind::Other,
        }
    }

    /// Its `DW_TAG_`.
    pub fn tag(self) -> u32 {
        self.fields().tag
    }

    /// What it points to, qualifies, names or is an array of. `None` is also `void`.
    pub fn base(self) -> Option<Self> {
        Self::from_node(self.fields().ty?)
    }

    /// The type behind any typedefs and qualifiers. `None` is `void`.
    pub fn stripped(self) -> Option<Self> {
        use TypeKind::*;
        let mut layers = std::iter::successors(Some(self), |ty| ty.base()).take(MOST_LAYERS);
        layers.find(|ty| !matches!(ty.kind(), Typedef | Const | Volatile | Restrict | Atomic))
    }

    /// The size in bits, if it has one that is fixed and known.
    pub fn bits(self) -> Option<u64> {
        let stated = |ty: Self| Some(ty.fields().bits).filter(|&bits| bits != 0);
        stated(self).or_else(|| stated(self.stripped()?))
    }

    /// The alignment in bits, if the source asks for one.
    pub fn alignment(self) -> Option<u32> {
        Some(self.fields().alignment).filter(|&bits| bits != 0)
    }

    /// Whether this compile unit only declares it, and so knows no members.
    pub fn is_declaration(self) -> bool {
        self.fields().is_forward_declaration()
    }

    fn elements(self) -> impl Iterator<Item = Node<'ir>> {
        // The list of a function's type holds types, not elements.
        let is_composite = self.kind() != TypeKind::Function;
        self.fields().entries().flatten().filter(move |_| is_composite)
    }

    fn members_tagged(self, tag: u32) -> Snapshot<Member<'ir>> {
        let wanted = self.elements().map(Node::fields).filter(|it| it.tag == tag && !it.is_static_member());
        snapshot(wanted.filter_map(|it| {
            let bit_field = it.is_bit_field().then_some(it.bits);
            Some(Member { bit_field, ..Member::new(it.name.text(), Self::from_node(it.ty?)?, it.offset) })
        }))
    }

    /// The fields of a struct, class or union, without static ones.
    pub fn members(self) -> Snapshot<Member<'ir>> {
        self.members_tagged(tag::MEMBER)
    }

    /// The classes that it inherits from directly.
    pub fn base_classes(self) -> Snapshot<Member<'ir>> {
        self.members_tagged(tag::INHERITANCE)
    }

    /// The variants of an `enum` of Rust, each of which is a struct.
    pub fn variants(self) -> Snapshot<Member<'ir>> {
        let parts = self.elements().filter_map(Self::from_node).filter(|part| part.tag() == tag::VARIANT_PART);
        snapshot(parts.flat_map(Self::members))
    }

    /// The declarations of its methods.
    pub fn methods(self) -> Snapshot<Subprogram<'ir>> {
        snapshot(self.elements().filter_map(Subprogram::from_node))
    }

    /// The constants of an enumeration.
    pub fn enumerators(self) -> Snapshot<Enumerator> {
        snapshot(self.elements().filter(|it| it.debug_class() == DebugClass::Enumerator).map(|node| {
            let fields = node.fields();
            // SAFETY: the node is an enumerator, whose value has a word for every 64 bits.
            let words =
                unsafe { std::slice::from_raw_parts(ink_enumerator_words(node), fields.bits.div_ceil(64) as usize) };
            let bytes = Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
            let mut value = BigInt::from(BigUint::from_bytes_le(&bytes));
            if !fields.is_unsigned && fields.bits > 0 && value.bit(fields.bits - 1) {
                value -= BigInt::from(1) << fields.bits;
            }
            Enumerator { name: fields.name.text(), value }
        }))
    }

    /// The length of an array or vector in each dimension, from the outermost. `None` where it is not fixed.
    pub fn lengths(self) -> Snapshot<Option<u64>> {
        snapshot(self.elements().filter(|it| it.debug_class() == DebugClass::Subrange).map(|range| {
            // SAFETY: the node is a subrange.
            u64::try_from(unsafe { ink_subrange_count(range) }?.as_i64()?).ok()
        }))
    }

    fn signature(self) -> Vec<Option<Self>> {
        match self.kind() {
            TypeKind::Function => self.fields().entries().map(|entry| Self::from_node(entry?)).collect(),
            _ => Vec::new(),
        }
    }

    /// What a function returns. `None` is also `void`.
    pub fn result(self) -> Option<Self> {
        *self.signature().first()?
    }

    /// The types of a function's fixed parameters.
    pub fn parameters(self) -> Snapshot<Self> {
        snapshot(self.signature().into_iter().skip(1).flatten())
    }

    /// Whether a function takes `...`.
    pub fn is_variadic(self) -> bool {
        matches!(self.signature()[..], [_, .., None])
    }
}

/// The type much as C spells it, but from left to right: `float const*`, `int[4]*`.
impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut suffixes, mut base) = (Vec::new(), "void".to_owned());
        for ty in std::iter::successors(Some(*self), |ty| ty.base()).take(MOST_LAYERS) {
            if !ty.name().is_empty() {
                base = ty.name();
                break;
            }
            let length = |length: Option<u64>| format!("[{}]", length.map(|it| it.to_string()).unwrap_or_default());
            suffixes.push(match ty.kind() {
                TypeKind::Pointer | TypeKind::MemberPointer => "*".to_owned(),
                TypeKind::Reference => "&".to_owned(),
                TypeKind::RvalueReference => "&&".to_owned(),
                TypeKind::Const => " const".to_owned(),
                TypeKind::Volatile => " volatile".to_owned(),
                TypeKind::Restrict => " restrict".to_owned(),
                TypeKind::Atomic => " _Atomic".to_owned(),
                TypeKind::Array | TypeKind::Vector => ty.lengths().map(length).collect(),
                kind => {
                    base = if kind == TypeKind::Function { "(function)" } else { "(unnamed)" }.to_owned();
                    break;
                }
            });
        }
        f.write_str(&base)?;
        suffixes.iter().rev().try_for_each(|suffix| f.write_str(suffix))
    }
}
