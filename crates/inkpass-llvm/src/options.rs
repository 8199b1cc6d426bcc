//! LLVM's own command-line options, which belong to the whole process.

use std::ffi::{OsStr, OsString, c_char};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use crate::ffi::{self, Sink, Str};

unsafe extern "C" {
    fn ink_load_plugin(path: *const c_char, errors: Sink<'_>) -> bool;
    safe fn ink_has_option(name: Str<'_>, needs_value: &mut bool) -> bool;
    fn ink_parse_options(count: i32, arguments: *const *const c_char, errors: Sink<'_>) -> bool;
}

static HAS_OPTIONS: AtomicBool = AtomicBool::new(false);
static PLUGINS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
static GIVEN: Mutex<Vec<OsString>> = Mutex::new(Vec::new());

/// Whether LLVM's option `name`, such as `inline-threshold`, needs a value. `None` if LLVM has no such option.
pub fn llvm_option_needs_value(name: &str) -> Option<bool> {
    let mut needs_value = false;
    ink_has_option(Str::new(name), &mut needs_value).then_some(needs_value)
}

/// Sets LLVM's options, such as `-inline-threshold=500`, or says why not. `program` stands in LLVM's messages.
///
/// LLVM prints some complaints by itself, and ends the process over others. `inkpass_driver::set_llvm_options` is
/// safe, and contains both.
///
/// # Safety
/// No other thread may be using LLVM, which reads its options with no lock.
pub unsafe fn set_llvm_options(program: &str, options: &[impl AsRef<OsStr>]) -> Result<(), String> {
    GIVEN.lock().unwrap_or_else(PoisonError::into_inner).extend(options.iter().map(|it| it.as_ref().to_owned()));
    let options = options.iter().map(|option| ffi::c_string(option.as_ref().as_encoded_bytes()));
    let owned: Vec<_> = [ffi::c_string(program)].into_iter().chain(options).collect();
    // Some options keep pointers into their arguments.
    let pointers: Vec<_> = owned.leak().iter().map(|argument| argument.as_ptr()).collect();
    HAS_OPTIONS.store(true, Relaxed);
    // SAFETY: the arguments are C strings, passed with their count, and the caller has LLVM to itself.
    ffi::checked(|errors| unsafe { ink_parse_options(pointers.len() as i32, pointers.as_ptr(), errors) })
}

/// Whether [`set_llvm_options`] has been called. Some options make LLVM print as it shuts down.
pub fn has_llvm_options() -> bool {
    HAS_OPTIONS.load(Relaxed)
}

/// All that [`set_llvm_options`] has been given, in order.
pub fn llvm_options() -> Vec<OsString> {
    GIVEN.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

/// Loads a pass plugin for LLVM, whose passes every pipeline may then name. A second load of one does nothing.
///
/// The program must export LLVM's symbols, as `inkpass-opt` does.
///
/// # Safety
/// No other thread may be using LLVM, and the plugin's code must be sound and built for this LLVM.
pub unsafe fn load_pass_plugin(path: &Path) -> Result<(), String> {
    if pass_plugins().iter().any(|loaded| loaded == path) {
        return Ok(());
    }
    let name = ffi::c_string(path.as_os_str().as_encoded_bytes());
    // SAFETY: the name ends with a NUL; the rest is the caller's promise.
    ffi::checked(|errors| unsafe { ink_load_plugin(name.as_ptr(), errors) })?;
    PLUGINS.lock().unwrap_or_else(PoisonError::into_inner).push(path.to_owned());
    Ok(())
}

/// All that [`load_pass_plugin`] has loaded, in order.
pub fn pass_plugins() -> Vec<PathBuf> {
    PLUGINS.lock().unwrap_or_else(PoisonError::into_inner).clone()
}
