//! Decoding constants, and what decoding shares from one function to the next.

use std::rc::Rc;

use inkpass_llvm::ir::{Block, Expression, Global, Module, Opcode, TypeKind, Value, ValueKind};
use inkpass_llvm::versions::PTR_TO_ADDR;
use rustc_hash::FxHashSet;

use super::aliasing::Tags;
use super::code::{Constant, SymbolId};
use super::shape::{MOST_NESTING, Shapes};
use crate::arithmetic::wide;
use crate::device::Device;
use crate::value::{Result, Scalar, digest, mask, not_modelled};

pub(super) struct Decoder<'ir> {
    pub(super) shapes: Shapes<'ir>,
    pub(super) tags: Tags<'ir>,
    pub(super) device: Option<Rc<dyn Device>>,
    /// The globals that have been met and are yet to be looked at.
    pub(super) pending: Vec<Global<'ir>>,
    met: FxHashSet<Global<'ir>>,
}

pub(super) fn symbol_id(global: Global<'_>) -> SymbolId {
    match global.name_bytes() {
        name if name.is_empty() => digest(global),
        name => digest(name),
    }
}

/// Even, and far from every object.
pub(super) fn block_address(block: Block<'_>) -> u128 {
    u128::from(digest(block) as u32 | 1 << 31) & !1
}

impl<'ir> Decoder<'ir> {
    pub(super) fn new(module: Module<'ir>, device: Option<Rc<dyn Device>>) -> Self {
        Self {
            shapes: Shapes::new(module),
            tags: Tags::default(),
            device,
            pending: Vec::new(),
            met: FxHashSet::default(),
        }
    }

    pub(super) fn meet(&mut self, global: Global<'ir>) -> SymbolId {
        if self.met.insert(global) {
            self.pending.push(global);
        }
        symbol_id(global)
    }

    /// Appends the scalars of `value`.
    pub(super) fn constant(&mut self, value: Value<'ir>, to: &mut Vec<Constant>, depth: usize) -> Result<()> {
        let shape = self.shapes.of(value.ty())?;
        let plain = |value| Constant { value, symbol: None };
        match value.kind() {
            _ if shape.len() == 0 => {}
            _ if depth > MOST_NESTING => return Err(not_modelled("a constant that nests so deeply")),
            ValueKind::Integer(number) => match number.as_u64() {
                Some(small) => to.push(plain(Scalar::of(small.into()))),
                None => to.extend(wide::constant(number.unsigned(), number.bits()).into_iter().map(plain)),
            },
            ValueKind::Float(number) => to.push(plain(Scalar::of(number.to_bits()))),
            ValueKind::Null | ValueKind::Zero => to.extend(shape.lanes().map(|_| plain(Scalar::of(0)))),
            ValueKind::Undef => to.extend(shape.lanes().map(|lane| plain(Scalar::undef(lane)))),
            ValueKind::Poison => to.extend(shape.lanes().map(|_| plain(Scalar::POISON))),
            ValueKind::Splat(lane) => (0..shape.len()).try_for_each(|_| self.constant(lane, to, depth + 1))?,
            ValueKind::Aggregate(all) => all.elements().try_for_each(|part| self.constant(part, to, depth + 1))?,
            ValueKind::BlockAddress(block) => to.push(plain(Scalar::of(block_address(block)))),
            ValueKind::LocalEquivalent(function) | ValueKind::NoCfi(function) => {
                self.constant(function, to, depth + 1)?
            }
            ValueKind::Global(global) => match global.aliasee() {
                Some(aliasee) => self.constant(aliasee, to, depth + 1)?,
                None => to.push(Constant { value: Scalar::of(0), symbol: Some(self.meet(global)) }),
            },
            ValueKind::Expression(expression) if shape.len() == 1 => to.push(self.expression(expression, depth)?),
            _ => return Err(not_modelled(format_args!("the constant `{value:?}`"))),
        }
        Ok(())
    }

    /// An address with an offset, as a pointer or as an integer that is wide enough.
    fn expression(&mut self, expression: Expression<'ir>, depth: usize) -> Result<Constant> {
        let refusal = || not_modelled(format_args!("a constant {:?}", expression.opcode()));
        let first = expression.operand(0).filter(|it| it.ty().kind() != TypeKind::Vector).ok_or_else(refusal)?;
        let (base, offset) = match expression.opcode() {
            Opcode::GetElementPtr => self.shapes.module.strip_constant_offsets(*expression),
            Opcode::Add => (first, expression.operand(1).and_then(Value::as_i64).ok_or_else(refusal)?),
            Opcode::PtrToInt | Opcode::IntToPtr | Opcode::AddrSpaceCast => (first, 0),
            opcode if Some(opcode) == PTR_TO_ADDR => (first, 0),
            _ => return Err(refusal()),
        };
        let (mut scalars, bits) = (Vec::new(), self.shapes.of(expression.ty())?.lane().bits());
        self.constant(base, &mut scalars, depth + 1)?;
        let is_address = |it: &Constant| it.symbol.is_some() && bits >= 32;
        let is_number = |it: &Constant| it.symbol.is_none() && expression.opcode() != Opcode::AddrSpaceCast;
        match scalars[..] {
            [constant] if constant.value.is_known() && (is_address(&constant) || is_number(&constant)) => {
                let sum = constant.value.bits.wrapping_add(offset as u128) & mask(bits);
                // An address before its object would wrap, and one after it may break the expression's promises.
                let size =
                    base.as_global().and_then(|it| self.shapes.module.size_of(it.value_type())).filter(|&it| it > 0);
                let most = size.filter(|_| !expression.flags().is_empty()).unwrap_or(i32::MAX as u64);
                if is_address(&constant) && sum > most.into() {
                    return Err(refusal());
                }
                Ok(Constant { value: Scalar::of(sum), ..constant })
            }
            _ => Err(refusal()),
        }
    }
}
