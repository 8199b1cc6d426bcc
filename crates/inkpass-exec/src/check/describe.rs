//! Values and places in words.

use inkpass_llvm::ir::FloatFormat;

use crate::arithmetic::float;
use crate::run::Entry;
use crate::run::input::{Cell, Input, OBJECT_MIDDLE, Origin, address_of};
use crate::run::memory::{Home, Memory};
use crate::value::{FIRST_LOCAL, Lane, ObjectId, Scalar, signed};

/// The most lines of memory that a difference lists.
const MOST_LINES: usize = 24;

fn type_name(lane: Lane) -> String {
    match lane {
        Lane::Int(bits) => format!("i{bits}"),
        Lane::Pointer(_) => "ptr".to_owned(),
        Lane::Float(FloatFormat::Half) => "half".to_owned(),
        Lane::Float(FloatFormat::BFloat) => "bfloat".to_owned(),
        Lane::Float(FloatFormat::Single) => "float".to_owned(),
        Lane::Float(FloatFormat::Double) => "double".to_owned(),
        Lane::Float(FloatFormat::X87) => "x86_fp80".to_owned(),
        Lane::Float(_) => "fp128".to_owned(),
    }
}

fn with_offset(name: String, offset: i128) -> String {
    if offset == 0 { name } else { format!("{name}{offset:+}") }
}

/// The place at `offset` in an object. Those of the input are `obj1`, `obj2`…, counted from where a pointer leads.
pub(super) fn place(memory: Option<&Memory<'_>>, id: ObjectId, offset: i128) -> String {
    match memory.filter(|_| id >= FIRST_LOCAL).map(|it| it.object(id).home) {
        Some(Home::Global(symbol)) => with_offset(format!("@{}", symbol.name), offset),
        Some(Home::Heap) => with_offset("heap".to_owned(), offset),
        Some(_) => with_offset("stack".to_owned(), offset),
        None => with_offset(format!("obj{id}"), offset - i128::from(OBJECT_MIDDLE)),
    }
}

fn scalar(memory: Option<&Memory<'_>>, lane: Lane, value: Scalar) -> String {
    match lane {
        _ if value.is_poison => "poison".to_owned(),
        _ if value.unknown & lane.mask() == lane.mask() => "undef".to_owned(),
        _ if value.object != 0 => {
            let base = memory.map_or(address_of(value.object), |it| it.object(value.object).base);
            format!(
                "&{}",
                place(memory, value.object, signed(value.bits.wrapping_sub(base.into()) & lane.mask(), lane.bits()))
            )
        }
        Lane::Float(format) if float::classes(format, value) & !float::NAN == 0 => "NaN".to_owned(),
        _ if value.unknown != 0 => format!("{:#x}, with any bits at {:#x}", value.bounds().0, value.unknown),
        Lane::Float(FloatFormat::Single) => format!("{:?}", f32::from_bits(value.bits as u32)),
        Lane::Float(format) => format!("{:?}", float::to_f64(format, value.bits)),
        Lane::Pointer(_) if value.bits == 0 => "null".to_owned(),
        Lane::Pointer(_) => format!("{:#x}", value.bits),
        Lane::Int(1) => (value.bits != 0).to_string(),
        Lane::Int(bits) => signed(value.bits, bits).to_string(),
    }
}

/// Each value with its type, as in `i32 1, ptr null`.
pub(super) fn list(memory: Option<&Memory<'_>>, values: &[(Lane, Scalar)]) -> String {
    Vec::from_iter(values.iter().map(|&(lane, it)| format!("{} {}", type_name(lane), scalar(memory, lane, it))))
        .join(", ")
}

/// One value, which may be a vector or an aggregate.
pub(super) fn value(memory: Option<&Memory<'_>>, scalars: &[(Lane, Scalar)]) -> String {
    if scalars.len() == 1 { list(memory, scalars) } else { format!("<{}>", list(memory, scalars)) }
}

pub(super) fn arguments(entry: Entry<'_>, input: &Input) -> Vec<String> {
    let (mut lines, mut offset) = (Vec::new(), 0);
    for (port, name) in entry.header.parameters.iter().zip(&entry.code.parameter_names) {
        let offsets = offset..offset + 16 * port.shape.len() as u32;
        let mut cells: Vec<_> =
            input.cells.iter().filter(|it| it.source == Input::ARGUMENTS && offsets.contains(&it.offset)).collect();
        cells.sort_by_key(|it| it.offset);
        lines.push(match cells[..] {
            [only] => format!("{} {name} = {}", type_name(only.lane), scalar(None, only.lane, only.value)),
            _ => format!("{name} = {}", value(None, &Vec::from_iter(cells.iter().map(|it| (it.lane, it.value))))),
        });
        offset = offsets.end;
    }
    lines
}

/// `cells`, which are no arguments, in the order that they were first read.
pub(super) fn memory(input: &Input, cells: &[Cell]) -> Vec<String> {
    let mut lines = Vec::new();
    for cell in cells.iter().take(MOST_LINES) {
        let (held, offset) = (list(None, &[(cell.lane, cell.value)]), i128::from(cell.offset));
        lines.push(match &input.sources[usize::from(cell.source)].origin {
            Origin::Variable(name) => format!("{} holds {held}", with_offset(format!("@{name}"), offset)),
            Origin::Result(name) => format!("`{name}` gives {held}"),
            Origin::Written(name) => format!("`{name}` writes {held}"),
            Origin::Object | Origin::Arguments => format!("{} holds {held}", place(None, cell.source.into(), offset)),
        });
    }
    lines.extend((cells.len() > MOST_LINES).then(|| format!("and {} more", cells.len() - MOST_LINES)));
    lines
}
