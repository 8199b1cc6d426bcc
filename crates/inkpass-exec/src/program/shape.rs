//! A type as a row of scalars, each with its place in memory.

use std::rc::Rc;

use inkpass_llvm::ir::{FloatFormat, Module, Type, TypeView};
use rustc_hash::FxHashMap;

use crate::value::{Lane, Result, not_modelled};

/// The most scalars that one value may have.
const MOST_LEAVES: usize = 4096;

/// Decoding recurses on types and constants.
pub(super) const MOST_NESTING: usize = 64;

#[derive(Debug, Default, PartialEq, Hash)]
pub(crate) struct Shape {
    /// Each scalar, and its offset in bytes.
    pub(crate) leaves: Vec<(Lane, u64)>,
    /// The bytes that a store writes.
    pub(crate) size: u64,
    /// Whether it is a vector whose lanes are not whole bytes, so that the offsets mean nothing.
    pub(crate) is_packed: bool,
}

impl Shape {
    pub(crate) fn len(&self) -> usize {
        self.leaves.len()
    }

    pub(crate) fn lanes(&self) -> impl Iterator<Item = Lane> + '_ {
        self.leaves.iter().map(|leaf| leaf.0)
    }

    /// The first lane, which stands for all in a vector.
    pub(crate) fn lane(&self) -> Lane {
        self.lanes().next().unwrap_or(Lane::Int(1))
    }
}

/// The shapes and layouts of one module's types.
pub(super) struct Shapes<'ir> {
    pub(super) module: Module<'ir>,
    known: FxHashMap<Type<'ir>, Result<Rc<Shape>>>,
    fields: FxHashMap<Type<'ir>, Rc<[(Type<'ir>, u64)]>>,
}

impl<'ir> Shapes<'ir> {
    pub(super) fn new(module: Module<'ir>) -> Self {
        Self { module, known: FxHashMap::default(), fields: FxHashMap::default() }
    }

    pub(super) fn of(&mut self, ty: Type<'ir>) -> Result<Rc<Shape>> {
        self.nested(ty, 0)
    }

    pub(super) fn size(&self, ty: Type<'ir>) -> Result<u64> {
        self.module.size_of(ty).ok_or_else(|| not_modelled(format_args!("the type `{ty}`")))
    }

    /// The type and offset of each field of a structure.
    pub(super) fn fields(&mut self, ty: Type<'ir>) -> Rc<[(Type<'ir>, u64)]> {
        let list = || ty.members().into_iter().zip(self.module.field_offsets(ty).unwrap_or_default()).collect();
        self.fields.entry(ty).or_insert_with(list).clone()
    }

    fn nested(&mut self, ty: Type<'ir>, depth: usize) -> Result<Rc<Shape>> {
        if let Some(known) = self.known.get(&ty) {
            return known.clone();
        }
        let shape = self.flatten(ty, depth).map(Rc::new);
        self.known.insert(ty, shape.clone());
        shape
    }

    fn flatten(&mut self, ty: Type<'ir>, depth: usize) -> Result<Shape> {
        let refusal = || not_modelled(format_args!("the type `{ty}`"));
        let view = ty.view();
        if matches!(view, TypeView::Void | TypeView::Token | TypeView::Metadata) {
            return Ok(Shape::default());
        }
        let size = self.module.store_size_of(ty).filter(|_| depth < MOST_NESTING).ok_or_else(refusal)?;
        let mut shape = Shape { size, ..Shape::default() };
        let mut parts = Vec::new();
        match view {
            TypeView::Integer(bits) => {
                shape
                    .leaves
                    .extend((0..bits).step_by(128).map(|low| (Lane::Int((bits - low).min(128)), u64::from(low / 8))));
            }
            TypeView::Float(format) if format != FloatFormat::DoubleDouble => {
                shape.leaves.push((Lane::Float(format), 0))
            }
            TypeView::Pointer(space)
                if size <= 8 && self.module.index_type(space).int_bits() == Some(size as u32 * 8) =>
            {
                shape.leaves.push((Lane::Pointer(size as u32 * 8), 0));
            }
            TypeView::Vector { element, length, .. } if length as usize <= MOST_LEAVES => {
                let bits = self.module.bits_of(element).filter(|&bits| bits <= 128).ok_or_else(refusal)?;
                shape.is_packed = bits % 8 != 0;
                parts.extend((0..u64::from(length)).map(|lane| (element, lane * bits / 8)));
            }
            TypeView::Array { element, length } if length <= MOST_LEAVES as u64 => {
                let stride = self.size(element)?;
                parts.extend((0..length).map(|index| (element, index.saturating_mul(stride))));
            }
            TypeView::Struct { .. } => parts.extend(self.fields(ty).iter()),
            _ => return Err(refusal()),
        }
        for (part, start) in parts {
            let inner = self.nested(part, depth + 1)?;
            shape.is_packed |= inner.is_packed;
            shape.leaves.extend(inner.leaves.iter().map(|&(lane, offset)| (lane, start.saturating_add(offset))));
            if shape.len() > MOST_LEAVES {
                return Err(refusal());
            }
        }
        if shape.len() > MOST_LEAVES { Err(refusal()) } else { Ok(shape) }
    }
}
