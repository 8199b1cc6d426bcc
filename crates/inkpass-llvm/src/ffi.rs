//! Passing text to and from the shim. Each module declares the shim functions that it calls.
//!
//! A declaration is `safe` where its parameter types are all that the shim needs: a handle always
//! points to a live LLVM object of its class.

use std::ffi::{CString, c_char, c_void};
use std::io::Write;
use std::marker::PhantomData;

/// Borrowed bytes.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct Str<'a> {
    data: *const u8,
    size: usize,
    borrow: PhantomData<&'a [u8]>,
}

impl<'a> Str<'a> {
    pub(crate) fn new(bytes: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        let bytes = bytes.as_ref();
        Self { data: bytes.as_ptr(), size: bytes.len(), borrow: PhantomData }
    }

    pub(crate) fn bytes(self) -> &'a [u8] {
        // SAFETY: a `Str` comes from a slice, or from a `StringRef` that lives for `'a`.
        unsafe { bytes(self.data.cast(), self.size) }
    }

    pub(crate) fn text(self) -> String {
        String::from_utf8_lossy(self.bytes()).into_owned()
    }
}

/// # Safety
/// `data` is null or points to `size` bytes that live for `'a`.
pub(crate) unsafe fn bytes<'a>(data: *const c_char, size: usize) -> &'a [u8] {
    // SAFETY: the caller's promise.
    if data.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(data.cast(), size) } }
}

/// Somewhere for the shim to write.
#[repr(C)]
pub(crate) struct Sink<'a> {
    state: *mut c_void,
    write: unsafe extern "C" fn(*mut c_void, Str<'_>),
    borrow: PhantomData<&'a mut ()>,
}

impl<'a> Sink<'a> {
    pub(crate) fn new<W: Write>(to: &'a mut W) -> Self {
        unsafe extern "C" fn write<W: Write>(state: *mut c_void, text: Str<'_>) {
            // SAFETY: `state` is the writer that the sink borrows.
            let to = unsafe { &mut *state.cast::<W>() };
            // LLVM cannot stop on a failed write; a writer that can fail remembers it.
            let _ = to.write_all(text.bytes());
        }
        Self { state: std::ptr::from_mut(to).cast(), write: write::<W>, borrow: PhantomData }
    }
}

/// What `call` returns, and the text that it wrote.
pub(crate) fn with_text<T>(call: impl FnOnce(Sink<'_>) -> T) -> (T, String) {
    let mut bytes = Vec::new();
    let result = call(Sink::new(&mut bytes));
    (result, String::from_utf8_lossy(&bytes).into_owned())
}

/// For shim functions that return false and write the cause.
pub(crate) fn checked(call: impl FnOnce(Sink<'_>) -> bool) -> Result<(), String> {
    match with_text(call) {
        (true, _) => Ok(()),
        (false, cause) => Err(cause),
    }
}

/// `text` up to its first NUL.
pub(crate) fn c_string(text: impl AsRef<[u8]>) -> CString {
    CString::new(text.as_ref().split(|&byte| byte == 0).next().unwrap_or_default()).unwrap_or_default()
}

/// # Safety
/// `message` is a string that LLVM's C API left to its caller.
pub(crate) unsafe fn take_message(message: *mut c_char) -> String {
    // SAFETY: the caller's promise; the string is copied before it is freed.
    unsafe {
        let text = std::ffi::CStr::from_ptr(message).to_string_lossy().into_owned();
        inkwell::llvm_sys::core::LLVMDisposeMessage(message);
        text
    }
}
