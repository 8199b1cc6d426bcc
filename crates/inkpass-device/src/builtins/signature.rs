//! A builtin's name and parameters, read from its symbol.
//!
//! Compilers spell one builtin in several ways: `Dh` and `DF16_`, `long` and `long long`, address space 0 stated or
//! not. So builtins are matched by what their symbols mean, and no symbol is ever made up.

use inkpass::Result;
use inkpass::ir::{self, Module, Type};

/// A number, or the element of a vector.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Element {
    Bool,
    Signed(u32),
    Unsigned(u32),
    Float(u32),
    /// `void`, an enumeration, or a type such as an image.
    Other(String),
}

/// One parameter's type, without qualifiers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Parameter {
    pub(crate) element: Element,
    /// 1 for a scalar.
    pub(crate) lanes: u32,
    /// If the parameter points to the above, into which address space.
    pub(crate) pointer: Option<u32>,
}

pub(crate) const HALF: Element = Element::Float(16);

/// The unqualified name in a mangled symbol.
pub(crate) fn base_name(symbol: &[u8]) -> Option<&str> {
    let rest = std::str::from_utf8(symbol.strip_prefix(b"_Z")?).ok()?;
    let (length, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
    rest.get(..length.parse().ok()?)
}

/// The parameters in a mangled symbol.
pub(crate) fn parameters(symbol: &str) -> Option<Vec<Parameter>> {
    let spelled = ir::demangle(symbol);
    let (_, list) = spelled.strip_suffix(')')?.split_once('(')?;
    list.split(", ").filter(|text| !text.is_empty()).map(Parameter::parse).collect()
}

impl Element {
    fn named(name: &str) -> Self {
        match name {
            "bool" => Self::Bool,
            "char" | "signed char" => Self::Signed(8),
            "short" => Self::Signed(16),
            "int" => Self::Signed(32),
            "long" | "long long" => Self::Signed(64),
            "unsigned char" => Self::Unsigned(8),
            "unsigned short" => Self::Unsigned(16),
            "unsigned int" => Self::Unsigned(32),
            "unsigned long" | "unsigned long long" => Self::Unsigned(64),
            "half" | "_Float16" => HALF,
            "float" => Self::Float(32),
            "double" => Self::Float(64),
            other => Self::Other(other.to_owned()),
        }
    }

    /// The element of the number or vector type `ty`, if it is one. An integer reads as signed or not.
    pub(crate) fn of<'ir>(module: Module<'ir>, ty: Type<'ir>, is_signed: bool) -> Option<Self> {
        let scalar = ty.scalar();
        if let Some(bits) = scalar.int_bits() {
            return Some(if bits == 1 { Self::Bool } else { Self::Unsigned(bits).with_sign(is_signed) });
        }
        let floats = [(16, module.f16_type()), (32, module.f32_type()), (64, module.f64_type())];
        floats.into_iter().find(|&(_, float)| float == scalar).map(|(bits, _)| Self::Float(bits))
    }

    /// The same, with an integer made signed or unsigned.
    pub(crate) fn with_sign(&self, is_signed: bool) -> Self {
        match *self {
            Self::Signed(bits) | Self::Unsigned(bits) if is_signed => Self::Signed(bits),
            Self::Signed(bits) | Self::Unsigned(bits) => Self::Unsigned(bits),
            _ => self.clone(),
        }
    }

    pub(crate) fn bits(&self) -> Option<u32> {
        match *self {
            Self::Bool => Some(1),
            Self::Signed(bits) | Self::Unsigned(bits) | Self::Float(bits) => Some(bits),
            Self::Other(_) => None,
        }
    }

    pub(crate) fn ty<'ir>(&self, module: Module<'ir>) -> Type<'ir> {
        match self {
            Self::Float(16) => module.f16_type(),
            Self::Float(32) => module.f32_type(),
            Self::Float(_) => module.f64_type(),
            _ => module.int_type(self.bits().unwrap_or(32)),
        }
    }
}

impl Parameter {
    pub(crate) fn scalar(element: Element) -> Self {
        Self { element, lanes: 1, pointer: None }
    }

    /// Reads what LLVM's demangler writes, such as `float vector[4] const AS1*`.
    fn parse(text: &str) -> Option<Self> {
        let (mut lanes, mut space, mut words) = (1, 0, Vec::new());
        for word in text.trim_end_matches('*').split(' ') {
            if let Some(count) = word.strip_prefix("vector[") {
                lanes = count.strip_suffix(']')?.parse().ok()?;
            } else if let Some(number) = word.strip_prefix("AS").and_then(|number| number.parse().ok()) {
                space = number;
            } else if !matches!(word, "const" | "volatile" | "restrict" | "_Atomic") {
                words.push(word);
            }
        }
        Some(Self { element: Element::named(&words.join(" ")), lanes, pointer: text.ends_with('*').then_some(space) })
    }

    /// The type of the number or vector, be it behind a pointer.
    pub(crate) fn value_type<'ir>(&self, module: Module<'ir>) -> Result<Type<'ir>> {
        let element = self.element.ty(module);
        Ok(if self.lanes == 1 { element } else { element.vector(self.lanes)? })
    }

    /// Whether a parameter of the IR type `ty` can be this one.
    pub(crate) fn fits<'ir>(&self, module: Module<'ir>, ty: Type<'ir>) -> bool {
        match self.pointer {
            Some(_) => ty.address_space().is_some(),
            None => self.element.bits().is_none() || self.value_type(module).is_ok_and(|own| own == ty),
        }
    }
}
