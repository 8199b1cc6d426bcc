//! The objects that pointers point into.

use super::freshness::Manager;
use super::subject::subject_analysis;
use crate::ir::{Function, Slot, Value};

unsafe extern "C" {
    fn ink_object_behind(pointer: Value<'_>) -> Value<'_>;
    fn ink_objects_behind<'ir>(pointer: Value<'ir>, to: *mut Value<'ir>, room: usize) -> usize;
    fn ink_object_extent<'ir>(
        manager: Manager<'ir>,
        function: Function<'ir>,
        pointer: Value<'ir>,
        size: &mut u64,
        offset: &mut i64,
    ) -> bool;
    fn ink_bytes_left<'ir>(
        manager: Manager<'ir>,
        function: Function<'ir>,
        pointer: Value<'ir>,
        at_most: bool,
        bytes: &mut u64,
    ) -> bool;
}

/// Where a pointer is in its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Extent {
    /// The bytes of the whole object.
    pub size: u64,
    /// The bytes from its start to the pointer, which may lie outside it.
    pub offset: i64,
}

subject_analysis! {
    /// The objects that a function's pointers point into, and their sizes.
    ///
    /// It knows nothing in unreachable code, or while edits have left the function invalid.
    Objects
}

/// Whether `value` is a parameter that may point into something larger than the type that it names, as `sret` does.
fn is_borrowed(value: Value<'_>) -> bool {
    let Some(function) = value.parameter_of() else { return false };
    let index = function.parameters().take_while(|&it| it != value).count();
    function.attributes().get(Slot::Parameter(index), "byval").is_none()
}

impl<'ir> Objects<'ir> {
    fn manager(&self, pointer: Value<'ir>) -> Option<Manager<'ir>> {
        pointer.ty().address_space()?;
        let can_run = || pointer.as_instruction().is_none_or(|it| self.0.dominators().is_reachable(it.block()));
        self.0.manager().filter(|_| self.0.holds(pointer) && can_run())
    }

    /// What `pointer` is derived from by offsets and casts, and by phis and selects that all lead to one value.
    ///
    /// That is a variable, an `alloca`, a parameter, or the instruction at which LLVM stopped, such as a load or a call.
    pub fn underlying(&self, pointer: Value<'ir>) -> Option<Value<'ir>> {
        self.manager(pointer)?;
        // SAFETY: the value is a pointer in a valid function.
        Some(unsafe { ink_object_behind(pointer) })
    }

    /// [`underlying`](Self::underlying), for each way through phis and selects.
    pub fn all_underlying(&self, pointer: Value<'ir>) -> Option<Vec<Value<'ir>>> {
        self.manager(pointer)?;
        // SAFETY: the value is a pointer in a valid function, and the list has the room that is stated.
        unsafe {
            let mut objects = vec![pointer; ink_objects_behind(pointer, std::ptr::null_mut(), 0)];
            ink_objects_behind(pointer, objects.as_mut_ptr(), objects.len());
            Some(objects)
        }
    }

    /// Whether the size that LLVM sees behind `pointer` may be that of a part only.
    fn may_be_larger(&self, pointer: Value<'ir>) -> bool {
        // LLVM's search stops at an offset that is too many steps from its object.
        let is_unclear = |object: Value<'ir>| is_borrowed(object) || self.underlying(object) != Some(object);
        self.all_underlying(pointer).is_none_or(|objects| objects.into_iter().any(is_unclear))
    }

    /// The size of the object and the offset of `pointer` in it, if both are constant and certain.
    ///
    /// They are not for null, for a variable that is only declared or that the linker may replace, or for a parameter
    /// that is not `byval`.
    pub fn extent(&self, pointer: Value<'ir>) -> Option<Extent> {
        let (manager, mut size, mut offset) = (self.manager(pointer)?, 0, 0);
        // SAFETY: the value is a pointer in a valid function, and the manager is current.
        let is_known = unsafe { ink_object_extent(manager, self.0.function, pointer, &mut size, &mut offset) };
        (is_known && !self.may_be_larger(pointer)).then_some(Extent { size, offset })
    }

    fn bytes_left(&self, pointer: Value<'ir>, at_most: bool) -> Option<u64> {
        let (manager, mut bytes) = (self.manager(pointer)?, 0);
        // SAFETY: as in `extent`.
        unsafe { ink_bytes_left(manager, self.0.function, pointer, at_most, &mut bytes) }.then_some(bytes)
    }

    /// The fewest bytes that there can be from `pointer` to the end of its object.
    pub fn min_bytes_left(&self, pointer: Value<'ir>) -> Option<u64> {
        self.bytes_left(pointer, false)
    }

    /// The most bytes that there can be from `pointer` to the end of its object.
    pub fn max_bytes_left(&self, pointer: Value<'ir>) -> Option<u64> {
        self.bytes_left(pointer, true).filter(|_| !self.may_be_larger(pointer))
    }
}
