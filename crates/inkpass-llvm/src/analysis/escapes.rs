//! Who else can see the object behind a pointer, and whether it may be written.

use super::freshness::Manager;
use super::objects::Objects;
use crate::ir::{Function, Instruction, Value};

#[repr(C)]
struct Traits {
    /// An `alloca`, the result of a `noalias` call, or a `noalias` or `byval` parameter.
    is_local: bool,
    is_writable: bool,
    needs_dereferenceable: bool,
    dies_on_unwind: bool,
    needs_no_capture: bool,
}

unsafe extern "C" {
    fn ink_object_traits(object: Value<'_>) -> Traits;
    fn ink_may_be_captured<'ir>(manager: Manager<'ir>, object: Value<'ir>, by: Option<Instruction<'ir>>) -> bool;
    fn ink_is_dereferenceable<'ir>(function: Function<'ir>, pointer: Value<'ir>, bytes: u64) -> bool;
}

impl<'ir> Objects<'ir> {
    /// Whether the objects behind `pointer` are known, and each passes `test`.
    fn each_object(&self, pointer: Value<'ir>, test: impl Fn(Value<'ir>, Traits) -> bool) -> bool {
        // SAFETY: the objects are pointers in a valid function.
        let passes = |object| test(object, unsafe { ink_object_traits(object) });
        self.all_underlying(pointer).is_some_and(|objects| objects.into_iter().all(passes))
    }

    fn is_captured(&self, object: Value<'ir>, by: Option<Instruction<'ir>>) -> bool {
        let can_ask = object.owner().is_some() && by.is_none_or(|place| self.0.holds(*place));
        // SAFETY: the object is no constant, and it and the place are in the valid function.
        self.0.manager().filter(|_| can_ask).is_none_or(|manager| unsafe { ink_may_be_captured(manager, object, by) })
    }

    fn any_is_captured(&self, pointer: Value<'ir>, by: Option<Instruction<'ir>>) -> bool {
        // Of any other object, such as one that is loaded, the function may have copies that LLVM does not follow.
        !self.each_object(pointer, |object, traits| {
            (traits.is_local || object.parameter_of().is_some()) && !self.is_captured(object, by)
        })
    }

    /// Whether the function may store, return or otherwise give away the address of the object behind `pointer`.
    ///
    /// It can be false only for an `alloca`, a new allocation or a parameter, of which the caller may still have copies.
    pub fn may_be_captured(&self, pointer: Value<'ir>) -> bool {
        self.any_is_captured(pointer, None)
    }

    /// [`may_be_captured`](Self::may_be_captured), by `place` or by what can run before it.
    ///
    /// The terminator of a loop's header thus stands for all of the loop.
    pub fn may_be_captured_before(&self, pointer: Value<'ir>, place: impl Into<Instruction<'ir>>) -> bool {
        self.any_is_captured(pointer, Some(place.into()))
    }

    /// Whether no other thread can reach the object behind `pointer`, up to and including `place`.
    pub fn is_local_to_thread(&self, pointer: Value<'ir>, place: impl Into<Instruction<'ir>>) -> bool {
        let place = Some(place.into());
        self.each_object(pointer, |object, traits| traits.is_local && !self.is_captured(object, place))
    }

    /// Whether so many bytes at `pointer` can be stored to without a trap, given that they can be loaded.
    ///
    /// A store that the program did not make may still race: see [`is_local_to_thread`](Self::is_local_to_thread).
    pub fn is_writable(&self, pointer: Value<'ir>, bytes: u64) -> bool {
        self.each_object(pointer, |_, traits| {
            // SAFETY: the value is a pointer in the valid function.
            let is_dereferenceable = || unsafe { ink_is_dereferenceable(self.0.function, pointer, bytes) };
            traits.is_writable && (!traits.needs_dereferenceable || is_dereferenceable())
        })
    }

    /// Whether a caller may see what the object behind `pointer` holds, if `place` unwinds out of the function.
    pub fn is_visible_on_unwind(&self, pointer: Value<'ir>, place: impl Into<Instruction<'ir>>) -> bool {
        let place = Some(place.into());
        !self.each_object(pointer, |object, traits| {
            traits.dies_on_unwind && !(traits.needs_no_capture && self.is_captured(object, place))
        })
    }
}
