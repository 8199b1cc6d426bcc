//! The debug records between instructions.

use std::ffi::c_void;
use std::ptr::NonNull;

use super::handles::{Expression, Label, LocalVariable, Location};
use crate::enums::RecordClass;
use crate::ir::handles::{Function, Instruction, Node, Value};
use crate::ir::snapshot::{Snapshot, snapshot};

/// LLVM frees a record with no notice, so none of these is kept across an edit.
type RawRecord = NonNull<c_void>;

#[repr(C)]
struct RecordFields<'ir> {
    class: RecordClass,
    subject: Option<Node<'ir>>,
    expression: Option<Node<'ir>>,
    location: Option<Node<'ir>>,
    address_expression: Option<Node<'ir>>,
    assign_id: Option<Node<'ir>>,
    address: Option<Value<'ir>>,
    values: u32,
}

unsafe extern "C" {
    fn ink_next_record(instruction: Instruction<'_>, previous: Option<RawRecord>) -> Option<RawRecord>;
    fn ink_record_fields<'ir>(record: RawRecord) -> RecordFields<'ir>;
    fn ink_record_value<'ir>(record: RawRecord, index: u32) -> Value<'ir>;
}

/// A copy of what one debug record says. It holds from just before its instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Record<'ir> {
    /// `#dbg_value`: the variable has this value from here on.
    Value(Binding<'ir>),
    /// `#dbg_declare`: the variable is at this address all its life.
    Declare(Binding<'ir>),
    /// `#dbg_declare_value`: the variable has this value all its life.
    DeclareValue(Binding<'ir>),
    /// `#dbg_assign`: the source assigns this value here, which a store may also put in memory.
    Assign(Binding<'ir>, Assignment<'ir>),
    /// `#dbg_label`: a label of the source is here.
    Label(Label<'ir>, Location<'ir>),
}

/// A variable of the source, and how to compute it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Binding<'ir> {
    /// The variable.
    pub variable: LocalVariable<'ir>,
    /// What the expression starts from. Mostly one; poison or none where the variable was optimized out.
    pub values: Vec<Value<'ir>>,
    /// The way from the values to the variable.
    pub expression: Expression<'ir>,
    /// Its scope, and where that was inlined.
    pub location: Location<'ir>,
}

/// Where an assignment goes in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Assignment<'ir> {
    /// The address, unless it was optimized out.
    pub address: Option<Value<'ir>>,
    /// The way from that address to the variable's.
    pub expression: Expression<'ir>,
    /// The `!DIAssignID` of the instructions that make the assignment.
    pub id: Node<'ir>,
}

impl<'ir> Record<'ir> {
    /// What it says of a variable, unless it is of a label.
    pub fn binding(&self) -> Option<&Binding<'ir>> {
        match self {
            Self::Value(binding) | Self::Declare(binding) | Self::DeclareValue(binding) | Self::Assign(binding, _) => {
                Some(binding)
            }
            Self::Label(..) => None,
        }
    }

    /// The variable, unless it is of a label.
    pub fn variable(&self) -> Option<LocalVariable<'ir>> {
        self.binding().map(|binding| binding.variable)
    }

    /// `None` if the record is broken.
    ///
    /// # Safety
    /// `raw` is a record of an instruction of this run.
    unsafe fn read(raw: RawRecord) -> Option<Self> {
        // SAFETY: the caller's promise.
        let fields = unsafe { ink_record_fields(raw) };
        let location = Location::from_node(fields.location?)?;
        let binding = || {
            Some(Binding {
                variable: LocalVariable::from_node(fields.subject?)?,
                // SAFETY: the record is of a variable, and every index is in range.
                values: (0..fields.values).map(|index| unsafe { ink_record_value(raw, index) }).collect(),
                expression: Expression::from_node(fields.expression?)?,
                location,
            })
        };
        Some(match fields.class {
            RecordClass::Value => Self::Value(binding()?),
            RecordClass::Declare => Self::Declare(binding()?),
            RecordClass::DeclareValue => Self::DeclareValue(binding()?),
            RecordClass::Assign => {
                let expression = Expression::from_node(fields.address_expression?)?;
                Self::Assign(binding()?, Assignment { address: fields.address, expression, id: fields.assign_id? })
            }
            RecordClass::Label => Self::Label(Label::from_node(fields.subject?)?, location),
        })
    }
}

impl<'ir> Instruction<'ir> {
    /// Each record with LLVM's own pointer to it. Finish iterating before the next edit.
    pub(crate) fn linked_records(self) -> impl Iterator<Item = (RawRecord, Record<'ir>)> {
        // SAFETY: each record is one of this instruction's.
        unsafe {
            std::iter::successors(ink_next_record(self, None), move |&at| ink_next_record(self, Some(at)))
                .filter_map(|raw| Some((raw, Record::read(raw)?)))
        }
    }

    /// The debug records that stand just before the instruction, in order.
    pub fn debug_records(self) -> Snapshot<Record<'ir>> {
        snapshot(self.linked_records().map(|(_, record)| record))
    }
}

impl<'ir> Function<'ir> {
    /// Every debug record of the function, in order, with the instruction that it stands before.
    pub fn debug_records(self) -> Snapshot<(Record<'ir>, Instruction<'ir>)> {
        snapshot(self.instructions().flat_map(|at| at.linked_records().map(move |(_, record)| (record, at))))
    }
}
