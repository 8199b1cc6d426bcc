//! Holding values to their attributes and metadata.

use super::machine::Machine;
use super::version::Role;
use crate::arithmetic::float;
use crate::program::header::Promise;
use crate::program::shape::Shape;
use crate::value::{Lane, Result, Scalar, Stop};

impl Machine<'_, '_> {
    fn may_break(&self, promise: &Promise, lane: Lane, value: Scalar) -> bool {
        match lane {
            Lane::Float(format) => {
                promise.excluded_classes != 0 && float::classes(format, value) & promise.excluded_classes != 0
            }
            Lane::Pointer(_) => {
                let (least, most) = self.number(lane, value).bounds();
                let may_be_null = if value.object == 0 { least == 0 } else { value.bits == 0 };
                (promise.is_not_null && may_be_null) || most & u128::from(promise.alignment.max(1) - 1) != 0
            }
            Lane::Int(_) => {
                let (least, most) = self.number(lane, value).bounds();
                let holds = |&(start, end): &(u128, u128)| {
                    let [low, high, length] = [least, most, end].map(|it| it.wrapping_sub(start) & lane.mask());
                    low <= high && high < length
                };
                !promise.ranges.is_empty() && !promise.ranges.iter().any(holds)
            }
        }
    }

    /// `value`, or poison if it breaks the promise.
    pub(super) fn promised(&mut self, promise: &Promise, lane: Lane, mut value: Scalar) -> Result<Scalar> {
        if !value.is_poison && self.may_break(promise, lane, value) {
            let choice = if value.unknown != 0 && self.role == Role::After { self.choose(value) } else { value };
            if self.may_break(promise, lane, choice) {
                value = Scalar::POISON;
            }
        }
        if promise.is_defined && !value.is_known() {
            return Err(Stop::Undefined("a value that is `noundef` is poison or `undef`, or breaks another promise"));
        }
        if promise.readable > 0 && !(promise.may_be_null && value.bits == 0) {
            self.place(value, promise.readable, 1).map_err(|stop| match stop {
                Stop::Undefined(_) => Stop::Undefined("a pointer is not `dereferenceable` as promised"),
                other => other,
            })?;
        }
        Ok(value)
    }

    pub(super) fn hold_to(&mut self, promise: &Promise, shape: &Shape, values: &mut [Scalar]) -> Result<()> {
        for (lane, value) in shape.lanes().zip(values) {
            *value = self.promised(promise, lane, *value)?;
        }
        Ok(())
    }
}
