use std::ffi::c_void;
use std::ptr::NonNull;

unsafe extern "C" {
    safe fn ink_plain_tuples_new() -> NonNull<c_void>;
    fn ink_plain_tuples_free(known: NonNull<c_void>);
}

/// What the shim has learnt about which metadata the clones of one pass can share.
pub(crate) struct PlainTuples(pub(super) NonNull<c_void>);

impl Default for PlainTuples {
    fn default() -> Self {
        Self(ink_plain_tuples_new())
    }
}

impl Drop for PlainTuples {
    fn drop(&mut self) {
        // SAFETY: the object is ours.
        unsafe { ink_plain_tuples_free(self.0) }
    }
}
