//! A global variable and its first contents.

use std::ops::Range;
use std::rc::Rc;

use inkpass_llvm::ir::{AddressSignificance, Global, TypeKind, Value, ValueKind};

use super::code::SymbolId;
use super::constants::Decoder;
use super::shape::MOST_NESTING;
use crate::value::{Result, digest, not_modelled};

/// How far into a variable there may be bytes that are not 0.
const MOST_BYTES: u64 = 1 << 24;

/// What is assumed of a variable whose declaration gives no size.
const UNKNOWN_SIZE: u64 = 1 << 12;

#[derive(Debug, Default, Hash)]
pub(crate) struct Contents {
    /// All that follows is 0.
    pub(crate) bytes: Vec<u8>,
    /// In order: where an address is added to the offset that `bytes` has there.
    pub(crate) addresses: Vec<(Range<u64>, SymbolId)>,
    /// In order: what is `undef`, or if the flag is set, poison.
    pub(crate) holes: Vec<(Range<u64>, bool)>,
    /// Whether it holds a `blockaddress`, which a pass on the function may change.
    pub(super) has_labels: bool,
}

#[derive(Debug)]
pub(crate) struct Variable {
    pub(crate) size: u64,
    pub(crate) alignment: u64,
    pub(crate) is_constant: bool,
    /// Whether it may share its address with another.
    pub(crate) may_merge: bool,
    /// None if they are another module's to say.
    pub(crate) contents: Option<Result<Rc<Contents>>>,
    pub(crate) fingerprint: u64,
    initializer: Option<u64>,
}

impl<'ir> Decoder<'ir> {
    /// `earlier` is the same variable before a pass on functions, which leaves its initializer alone.
    pub(super) fn variable(&mut self, global: Global<'ir>, earlier: Option<&Variable>) -> Variable {
        let (module, ty) = (self.shapes.module, global.value_type());
        let initializer =
            global.initializer().filter(|_| !global.is_interposable() && !global.is_externally_initialized());
        let is_current = |it: &&Variable| {
            it.initializer == initializer.map(digest) && !matches!(&it.contents, Some(Ok(it)) if it.has_labels)
        };
        let (contents, fingerprint) = match earlier.filter(is_current) {
            Some(earlier) => (earlier.contents.clone(), earlier.fingerprint),
            None => {
                let contents = initializer.map(|value| {
                    let mut contents = Contents::default();
                    self.lay_out(value, 0, &mut contents, 0).map(|()| Rc::new(contents))
                });
                let fingerprint = digest(contents.as_ref().map(|it| it.as_ref().ok()));
                (contents, fingerprint)
            }
        };
        let natural = if global.is_declaration() { module.alignment_of(ty) } else { module.preferred_alignment_of(ty) };
        let size = module.size_of(ty).filter(|&size| size > 0 || !global.is_declaration()).unwrap_or(UNKNOWN_SIZE);
        Variable {
            size,
            // LLVM gives a large variable that states no alignment one of 16.
            alignment: global.alignment().map_or_else(|| u64::from(natural.unwrap_or(1)).max(16), u64::from),
            is_constant: global.is_read_only(),
            may_merge: global.address_significance() != AddressSignificance::Significant,
            contents,
            fingerprint,
            initializer: initializer.map(digest),
        }
    }

    fn lay_out(&mut self, value: Value<'ir>, start: u64, to: &mut Contents, depth: usize) -> Result<()> {
        let (ty, kind) = (value.ty(), value.kind());
        match kind {
            ValueKind::Zero | ValueKind::Null => {}
            ValueKind::Undef | ValueKind::Poison => {
                to.holes.push((start..start.saturating_add(self.shapes.size(ty)?), value.is_poison()))
            }
            _ if start > MOST_BYTES || depth > MOST_NESTING => return Err(not_modelled("an initializer so large")),
            ValueKind::Aggregate(all) if ty.kind() == TypeKind::Struct => {
                for (field, &(_, offset)) in all.elements().zip(self.shapes.fields(ty).iter()) {
                    self.lay_out(field, start.saturating_add(offset), to, depth + 1)?;
                }
            }
            ValueKind::Aggregate(all) if ty.kind() == TypeKind::Array => match all.bytes() {
                Some(bytes) => to.write(start, &bytes),
                None => {
                    let stride = self.shapes.size(ty.element().unwrap_or(ty))?;
                    for (element, index) in all.elements().zip(0_u64..) {
                        self.lay_out(element, start.saturating_add(index.saturating_mul(stride)), to, depth + 1)?;
                    }
                }
            },
            _ => {
                let (shape, mut scalars) = (self.shapes.of(ty)?, Vec::new());
                if shape.is_packed {
                    return Err(not_modelled(format_args!("a variable that holds a `{ty}`")));
                }
                self.constant(value, &mut scalars, depth)?;
                to.has_labels |= matches!(kind, ValueKind::BlockAddress(_));
                for (&(lane, offset), constant) in shape.leaves.iter().zip(scalars) {
                    let place = start + offset..start + offset + lane.bytes() as u64;
                    to.write(place.start, &constant.value.bits.to_le_bytes()[..lane.bytes()]);
                    to.addresses.extend(constant.symbol.map(|symbol| (place.clone(), symbol)));
                    to.holes.extend((!constant.value.is_known()).then_some((place, constant.value.is_poison)));
                }
            }
        }
        Ok(())
    }
}

impl Contents {
    /// Nothing has been written at or after `start`.
    fn write(&mut self, start: u64, bytes: &[u8]) {
        self.bytes.resize(start as usize, 0);
        self.bytes.extend(bytes);
    }
}
