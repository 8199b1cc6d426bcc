//! What the attributes of a function or of a call say, and the metadata that says the same of a load.

use std::ops::Range;
use std::rc::Rc;

use inkpass_llvm::ir::{Access, Attributed, Memory, Node, Slot, Type};
use inkpass_llvm::versions::CAPTURE_ATTRIBUTE;

use super::aliasing::{number, value};
use super::shape::{Shape, Shapes};
use crate::value::Result;

/// What is promised of a value. To break most of these is poison, and with `is_defined`, undefined behaviour.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub(crate) struct Promise {
    pub(crate) is_defined: bool,
    pub(crate) is_not_null: bool,
    pub(crate) alignment: u64,
    /// How many bytes can be read through the pointer, unless it may be null and is.
    pub(crate) readable: u64,
    pub(crate) may_be_null: bool,
    /// The start and end of each range that an integer may be in. They wrap round.
    pub(crate) ranges: Vec<(u128, u128)>,
    pub(crate) excluded_classes: u32,
}

impl Promise {
    /// Takes in the attribute or metadata `name`, with its number.
    pub(super) fn add(&mut self, name: &str, number: u64) {
        match name {
            "noundef" => self.is_defined = true,
            "nonnull" => self.is_not_null = true,
            "align" => self.alignment = number,
            "nofpclass" => self.excluded_classes = number as u32,
            "dereferenceable" => (self.readable, self.may_be_null, self.is_defined) = (number, false, true),
            "dereferenceable_or_null" if self.readable == 0 => {
                (self.readable, self.may_be_null, self.is_defined) = (number, true, true)
            }
            _ => {}
        }
    }

    pub(super) fn of_metadata(attachments: &[(String, Node<'_>)]) -> Self {
        let mut promise = Self::default();
        for (kind, node) in attachments {
            match kind.as_str() {
                "range" => {
                    let bound = |operand| value(operand)?.as_int()?.unsigned().try_into().ok();
                    let operands = node.operands();
                    promise.ranges =
                        operands.as_slice().chunks_exact(2).filter_map(|it| bound(&it[0]).zip(bound(&it[1]))).collect();
                }
                "tbaa" | "llvm.loop" | "DIAssignID" => {}
                _ => promise.add(kind, node.operands().next().as_ref().and_then(number).unwrap_or(0)),
            }
        }
        promise
    }
}

/// A parameter or a result.
#[derive(Clone, Debug, Hash)]
pub(crate) struct Port {
    pub(crate) shape: Rc<Shape>,
    pub(crate) promise: Promise,
    /// The size of what `byval` copies.
    pub(crate) copied: Option<u64>,
    /// `noalias`.
    pub(crate) is_exclusive: bool,
    /// Whether what the pointer leads to is of no interest once the function has returned.
    pub(crate) is_dead_on_return: bool,
    /// Whether that is so once the function has unwound.
    pub(crate) is_dead_on_unwind: bool,
    pub(crate) may_read: bool,
    pub(crate) may_write: bool,
    /// Whether the callee may keep the pointer, for a later call to write through.
    pub(crate) may_keep: bool,
    /// The offsets from the pointer that the callee writes before it returns.
    pub(crate) initialized: Vec<Range<i64>>,
    pub(crate) is_returned: bool,
    pub(crate) is_freed: bool,
}

#[derive(Clone, Debug, Hash)]
pub(crate) struct Header {
    pub(crate) parameters: Vec<Port>,
    pub(crate) result: Port,
    pub(crate) convention: u32,
    pub(crate) through_arguments: Access,
    /// The access to globals and whatever has escaped.
    pub(crate) elsewhere: Access,
    /// Whether it may change what the module cannot see.
    pub(crate) has_hidden_effects: bool,
    pub(crate) may_unwind: bool,
    pub(crate) may_return: bool,
    pub(crate) will_return: bool,
    /// The arguments whose product is the size of what it allocates, and whether that is zeroed.
    pub(crate) allocation: Option<(usize, Option<usize>, bool)>,
}

// The bits of `allockind`.
const ALLOCATES: u64 = 1;
const FREES: u64 = 4;
const ZEROES: u64 = 16;

impl Header {
    pub(super) fn new<'ir>(
        shapes: &mut Shapes<'ir>,
        of: Attributed<'ir>,
        convention: u32,
        result: Type<'ir>,
        parameters: impl Iterator<Item = Type<'ir>>,
    ) -> Result<Self> {
        let number = |name| of.get(Slot::Function, name).and_then(|it| it.as_int());
        let (memory, kind) = (of.memory().unwrap_or(Memory::ANY), number("allockind").unwrap_or(0));
        let mut ports = Vec::new();
        for (index, ty) in parameters.enumerate() {
            let mut parameter = port(shapes, of, Slot::Parameter(index), ty)?;
            parameter.is_freed &= kind & FREES != 0;
            ports.push(parameter);
        }
        let sizes = number("allocsize").filter(|_| kind & ALLOCATES != 0);
        Ok(Self {
            parameters: ports,
            result: port(shapes, of, Slot::Result, result)?,
            convention,
            through_arguments: memory.arguments(),
            elsewhere: memory.other(),
            has_hidden_effects: (memory.inaccessible() | memory.errno()).contains(Access::WRITE),
            may_unwind: !of.has(Slot::Function, "nounwind"),
            may_return: !of.has(Slot::Function, "noreturn"),
            will_return: of.has(Slot::Function, "willreturn"),
            allocation: sizes.map(|both| {
                (
                    (both >> 32) as usize,
                    Some(both as u32 as usize).filter(|&it| it != u32::MAX as usize),
                    kind & ZEROES != 0,
                )
            }),
        })
    }

    pub(crate) fn may_write(&self) -> bool {
        (self.through_arguments | self.elsewhere).contains(Access::WRITE) || self.has_hidden_effects
    }

    /// Whether values of these types can be passed to the other, and its result taken.
    pub(crate) fn fits(&self, callee: &Self, is_variadic: bool) -> bool {
        let (given, taken) = (&self.parameters, &callee.parameters);
        let are_alike = |a: &Port, b: &Port| a.shape.lanes().eq(b.shape.lanes());
        (given.len() == taken.len() || (is_variadic && given.len() > taken.len()))
            && given.iter().zip(taken).all(|(a, b)| are_alike(a, b))
            && are_alike(&self.result, &callee.result)
    }
}

fn port<'ir>(shapes: &mut Shapes<'ir>, of: Attributed<'ir>, slot: Slot, ty: Type<'ir>) -> Result<Port> {
    let (promise, copied, is_exclusive, is_dead_on_return, is_dead_on_unwind, is_returned, is_freed) =
        Default::default();
    let (shape, may_read, may_write) = (shapes.of(ty)?, true, true);
    let mut port = Port {
        shape,
        promise,
        copied,
        is_exclusive,
        is_dead_on_return,
        is_dead_on_unwind,
        may_read,
        may_write,
        may_keep: true,
        initialized: Vec::new(),
        is_returned,
        is_freed,
    };
    for attribute in of.all(slot) {
        match attribute.name().as_str() {
            "range" => {
                let narrow = |bound: &inkpass_llvm::ir::BigUint| u128::try_from(bound).ok();
                port.promise.ranges =
                    attribute.as_ranges().iter().filter_map(|it| narrow(&it.start).zip(narrow(&it.end))).collect();
            }
            "byval" | "inalloca" | "preallocated" => {
                port.copied = attribute.as_type().map(|ty| shapes.size(ty)).transpose()?
            }
            "noalias" => port.is_exclusive = true,
            "sret" | "dead_on_unwind" => port.is_dead_on_unwind = true,
            "dead_on_return" => port.is_dead_on_return = true,
            "readonly" => port.may_write = false,
            "writeonly" => port.may_read = false,
            "initializes" => {
                let offset = |bound: &inkpass_llvm::ir::BigUint| u64::try_from(bound).ok().map(|it| it as i64);
                port.may_read = false;
                port.initialized =
                    attribute.as_ranges().iter().filter_map(|it| Some(offset(&it.start)?..offset(&it.end)?)).collect();
            }
            CAPTURE_ATTRIBUTE => port.may_keep = false,
            "readnone" => (port.may_read, port.may_write) = (false, false),
            "returned" => port.is_returned = true,
            "allocptr" => port.is_freed = true,
            name => port.promise.add(name, attribute.as_int().unwrap_or(0)),
        }
    }
    Ok(port)
}
