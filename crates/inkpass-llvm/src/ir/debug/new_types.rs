//! Making the types of the source. One is part of the module only once a variable or function has it.

use inkwell::llvm_sys::target::{LLVMGetModuleDataLayout, LLVMOffsetOfElement};
use rustc_hash::FxHashMap;

use super::handles::Type;
use super::types::{Encoding, Member, TypeKind, tag};
use crate::edit_error::{Result, refuse};
use crate::ffi::Str;
use crate::ir::handles::{Module, Node, Type as IrType};
use crate::ir::metadata::Metadata;
use crate::ir::types::TypeKind as IrKind;

#[repr(C)]
struct NewType<'a, 'ir> {
    name: Str<'a>,
    base: Option<Type<'ir>>,
    /// A tuple.
    elements: Option<Node<'ir>>,
    bits: u64,
    offset: u64,
    tag: u32,
    encoding: u32,
}

impl<'a> NewType<'a, '_> {
    fn new(tag: u32, name: &'a str, bits: u64) -> Self {
        Self { name: Str::new(name), base: None, elements: None, bits, offset: 0, tag, encoding: 0 }
    }
}

unsafe extern "C" {
    safe fn ink_new_basic_type<'ir>(module: Module<'ir>, new: &NewType<'_, 'ir>) -> Type<'ir>;
    safe fn ink_new_derived_type<'ir>(module: Module<'ir>, new: &NewType<'_, 'ir>) -> Type<'ir>;
    safe fn ink_new_composite_type<'ir>(module: Module<'ir>, new: &NewType<'_, 'ir>) -> Type<'ir>;
    safe fn ink_new_subroutine_type<'ir>(module: Module<'ir>, new: &NewType<'_, 'ir>) -> Type<'ir>;
    safe fn ink_new_subrange(module: Module<'_>, count: i64) -> Node<'_>;
    safe fn ink_new_enumerator<'ir>(module: Module<'ir>, name: Str<'_>, value: i64, is_unsigned: bool) -> Node<'ir>;
}

/// LLVM writes types recursively. Deeper ones are shown as bytes.
const DEEPEST: usize = 32;

fn list<'ir>(module: Module<'ir>, nodes: impl IntoIterator<Item = Option<Node<'ir>>>) -> Option<Node<'ir>> {
    // Only a value among the operands is ever refused.
    module.node(nodes.into_iter().map(|node| node.map_or(Metadata::Null, Metadata::Node))).ok()
}

impl<'ir> Type<'ir> {
    /// A number, a character or a truth value.
    pub fn basic(module: Module<'ir>, name: &str, bits: u64, encoding: Encoding) -> Self {
        ink_new_basic_type(module, &NewType { encoding: encoding as u32, ..NewType::new(tag::BASIC, name, bits) })
    }

    /// A pointer of the default address space to `target`, or to `void`.
    pub fn pointer(module: Module<'ir>, target: Option<Self>) -> Self {
        Self::pointer_like(module, module.pointer_type(0), target)
    }

    fn pointer_like(module: Module<'ir>, pointer: IrType<'ir>, target: Option<Self>) -> Self {
        let bits = module.size_of(pointer).unwrap_or(0) * 8;
        ink_new_derived_type(module, &NewType { base: target, ..NewType::new(tag::POINTER, "", bits) })
    }

    /// `base`, `const`.
    pub fn constant(module: Module<'ir>, base: Self) -> Self {
        ink_new_derived_type(module, &NewType { base: Some(base), ..NewType::new(tag::CONST, "", 0) })
    }

    /// Another name for `base`.
    pub fn typedef(module: Module<'ir>, name: &str, base: Self) -> Self {
        ink_new_derived_type(module, &NewType { base: Some(base), ..NewType::new(tag::TYPEDEF, name, 0) })
    }

    /// An array of `length` elements.
    pub fn array(module: Module<'ir>, element: Self, length: u64) -> Self {
        let bits = element.bits().and_then(|bits| bits.checked_mul(length)).unwrap_or(0);
        let elements = list(module, [Some(ink_new_subrange(module, i64::try_from(length).unwrap_or(-1)))]);
        ink_new_composite_type(module, &NewType { base: Some(element), elements, ..NewType::new(tag::ARRAY, "", bits) })
    }

    /// A struct of `bits` bits, padding included.
    pub fn structure(module: Module<'ir>, name: &str, bits: u64, members: &[Member<'ir>]) -> Result<Self> {
        Self::aggregate(module, NewType::new(tag::STRUCT, name, bits), members)
    }

    /// A union of `bits` bits, padding included.
    pub fn union(module: Module<'ir>, name: &str, bits: u64, members: &[Member<'ir>]) -> Result<Self> {
        Self::aggregate(module, NewType::new(tag::UNION, name, bits), members)
    }

    fn aggregate(module: Module<'ir>, new: NewType<'_, 'ir>, members: &[Member<'ir>]) -> Result<Self> {
        let mut nodes = Vec::new();
        for member in members {
            let (action, bits) = (|| format!("make the member `{}`", member.name), member.ty.bits().unwrap_or(0));
            if member.bit_field.is_some() || member.offset % 8 != 0 {
                return refuse(action(), "a new member is no bit field, and begins at a whole byte");
            }
            if member.offset.checked_add(bits).is_none_or(|end| end > new.bits) {
                return refuse(action(), format!("it does not end within {} bits", new.bits));
            }
            let (base, offset) = (Some(member.ty), member.offset);
            let new_member = NewType { base, offset, ..NewType::new(tag::MEMBER, &member.name, bits) };
            nodes.push(Some(ink_new_derived_type(module, &new_member).into()));
        }
        Ok(ink_new_composite_type(module, &NewType { elements: list(module, nodes), ..new }))
    }

    /// An enumeration with these names and values, which the integer type `base` holds.
    pub fn enumeration(module: Module<'ir>, name: &str, base: Self, enumerators: &[(&str, i64)]) -> Result<Self> {
        let is_unsigned = match base.stripped().map(Self::kind) {
            Some(TypeKind::Basic(Encoding::Signed | Encoding::SignedChar)) => false,
            Some(TypeKind::Basic(Encoding::Unsigned | Encoding::UnsignedChar | Encoding::Boolean)) => true,
            _ => return refuse(format!("make the enumeration `{name}`"), format!("`{base}` is no integer type")),
        };
        let make = |&(name, value): &(&str, i64)| Some(ink_new_enumerator(module, Str::new(name), value, is_unsigned));
        let (elements, bits) = (list(module, enumerators.iter().map(make)), base.bits().unwrap_or(0));
        let new = NewType { base: Some(base), elements, ..NewType::new(tag::ENUMERATION, name, bits) };
        Ok(ink_new_composite_type(module, &new))
    }

    /// The type of a function that returns `result`, or `void`.
    pub fn function(module: Module<'ir>, result: Option<Self>, parameters: &[Self]) -> Self {
        Self::subroutine(module, [result].into_iter().chain(parameters.iter().copied().map(Some)))
    }

    fn subroutine(module: Module<'ir>, types: impl Iterator<Item = Option<Self>>) -> Self {
        let elements = list(module, types.map(|ty| ty.map(Node::from)));
        ink_new_subroutine_type(module, &NewType { elements, ..NewType::new(tag::FUNCTION, "", 0) })
    }

    /// A type that shows any value of the IR type `ty`. `None` for `void`, and for what has no fixed size.
    ///
    /// Integers are signed and named as in the IR, pointers are `void*`, and a struct's fields are `_0`, `_1` and so on.
    pub fn of(module: Module<'ir>, ty: IrType<'ir>) -> Option<Self> {
        let mut translator = Translator { module, known: FxHashMap::default() };
        if ty.kind() != IrKind::Function {
            return translator.translate(ty, 0);
        }
        let unknown = ink_new_basic_type(module, &NewType::new(tag::UNSPECIFIED, "unknown", 0));
        let mut types = vec![translator.translate(ty.result()?, 0)];
        types.extend(ty.members().into_iter().map(|it| translator.translate(it, 0).or(Some(unknown))));
        types.extend(ty.is_variadic().then_some(None));
        Some(Self::subroutine(module, types.into_iter()))
    }
}

struct Translator<'ir> {
    module: Module<'ir>,
    known: FxHashMap<IrType<'ir>, Type<'ir>>,
}

impl<'ir> Translator<'ir> {
    fn translate(&mut self, ty: IrType<'ir>, depth: usize) -> Option<Type<'ir>> {
        if let Some(&known) = self.known.get(&ty) {
            return Some(known);
        }
        let (module, bytes) = (self.module, self.module.size_of(ty)?);
        let bits = bytes.checked_mul(8)?;
        let exact = match ty.kind() {
            IrKind::Integer if ty.int_bits() == Some(1) => Some(Type::basic(module, "i1", bits, Encoding::Boolean)),
            IrKind::Integer => Some(Type::basic(module, &ty.to_string(), bits, Encoding::Signed)),
            IrKind::Float => Some(Type::basic(module, &ty.to_string(), bits, Encoding::Float)),
            IrKind::Pointer => Some(Type::pointer_like(module, ty, None)),
            _ if depth >= DEEPEST => None,
            IrKind::Struct => self.translate_struct(ty, bits, depth),
            _ => self.translate_sequence(ty, depth),
        };
        // A vector packs its elements, and may be padded.
        let as_bytes = || Type::array(module, Type::basic(module, "byte", 8, Encoding::UnsignedChar), bytes);
        let translated = exact.filter(|it| it.bits().unwrap_or(0) == bits).unwrap_or_else(as_bytes);
        self.known.insert(ty, translated);
        Some(translated)
    }

    fn translate_sequence(&mut self, ty: IrType<'ir>, depth: usize) -> Option<Type<'ir>> {
        Some(Type::array(self.module, self.translate(ty.element()?, depth + 1)?, ty.length()?))
    }

    fn translate_struct(&mut self, ty: IrType<'ir>, bits: u64, depth: usize) -> Option<Type<'ir>> {
        let mut members = Vec::new();
        for (index, field) in ty.members().into_iter().enumerate() {
            // SAFETY: the type is a struct of fixed size, and the index is in range.
            let bytes =
                unsafe { LLVMOffsetOfElement(LLVMGetModuleDataLayout(self.module.raw()), ty.raw(), index as u32) };
            members.push(Member::new(format!("_{index}"), self.translate(field, depth + 1)?, bytes.checked_mul(8)?));
        }
        Type::structure(self.module, "", bits, &members).ok()
    }
}
