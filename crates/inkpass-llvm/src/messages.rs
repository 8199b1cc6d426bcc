//! LLVM's diagnostics and remarks.

use std::cell::RefCell;
use std::ffi::{c_char, c_void};
use std::ptr::NonNull;

use inkwell::llvm_sys::prelude::LLVMContextRef;

pub use crate::enums::{RemarkKind, Severity as Level};
use crate::ffi::{self, Sink, Str};
use crate::ir::{Instruction, Location, Module};

#[repr(C)]
struct RawMessage<'a> {
    severity: Level,
    text: Str<'a>,
    pass: Str<'a>,
    function: Str<'a>,
    file: Str<'a>,
    line: u32,
    column: u32,
    kind: RemarkKind,
}

type Report = unsafe extern "C" fn(*mut c_void, &RawMessage<'_>);

unsafe extern "C" {
    fn ink_push_handler(context: LLVMContextRef, state: *mut c_void, report: Report, remarks: bool, analyses: bool);
    fn ink_pop_handler(context: LLVMContextRef);
    fn ink_diagnose(context: LLVMContextRef, severity: Level, text: Str<'_>);
    fn ink_remarks_enabled(context: LLVMContextRef, pass: Str<'_>) -> bool;
    fn ink_remark(kind: RemarkKind, pass: *const c_char, name: Str<'_>, at: Instruction<'_>, text: Str<'_>);
    fn ink_remark_file_open(
        context: LLVMContextRef,
        filter: Str<'_>,
        format: Str<'_>,
        hotness: bool,
        to: Sink<'_>,
        errors: Sink<'_>,
    ) -> Option<NonNull<c_void>>;
    fn ink_remark_file_close(file: NonNull<c_void>);
}

/// One of LLVM's diagnostics.
#[derive(Debug)]
pub struct Message {
    /// How serious it is.
    pub level: Level,
    /// What it says.
    pub text: String,
    /// The pass that a remark names.
    pub pass: Option<String>,
    /// The function that it is about.
    pub function: Option<String>,
    /// The source line that it is about.
    pub location: Option<Location>,
    /// For a remark, what sort.
    pub remark: Option<RemarkKind>,
}

/// Calls `run` with the context's diagnostics going to `report`, which must not panic.
///
/// Without a handler, LLVM would end the process on an error.
pub(crate) fn redirect<T>(
    context: LLVMContextRef,
    (all_remarks, all_analyses): (bool, bool),
    report: &dyn Fn(Message),
    run: impl FnOnce() -> T,
) -> T {
    unsafe extern "C" fn forward(state: *mut c_void, raw: &RawMessage<'_>) {
        let present = |text: Str<'_>| Some(text.text()).filter(|text| !text.is_empty());
        // SAFETY: the state is `report` below.
        let report = unsafe { *state.cast::<&dyn Fn(Message)>() };
        report(Message {
            level: raw.severity,
            text: raw.text.text().trim_end().to_owned(),
            pass: present(raw.pass),
            function: present(raw.function),
            location: present(raw.file).map(|file| Location { file, line: raw.line, column: raw.column }),
            remark: (raw.severity == Level::Remark).then_some(raw.kind),
        });
    }
    struct Restore(LLVMContextRef);
    impl Drop for Restore {
        fn drop(&mut self) {
            // SAFETY: this undoes the push below.
            unsafe { ink_pop_handler(self.0) }
        }
    }
    // SAFETY: `report` outlives the handler, which `Restore` removes.
    unsafe { ink_push_handler(context, (&raw const report).cast_mut().cast(), forward, all_remarks, all_analyses) };
    let _restore = Restore(context);
    run()
}

/// Calls `run`, and returns the diagnostics that the context gave meanwhile.
pub(crate) fn collect<T>(context: LLVMContextRef, run: impl FnOnce() -> T) -> (T, Vec<Message>) {
    let messages = RefCell::new(Vec::new());
    let result = redirect(context, (false, false), &|message| messages.borrow_mut().push(message), run);
    (result, messages.into_inner())
}

/// Hands a diagnostic to whoever owns the module's context: in a plugin, the host.
pub fn diagnose(module: Module<'_>, level: Level, text: &str) {
    // SAFETY: the context is live, and the severity is one of LLVM's.
    unsafe { ink_diagnose(module.context(), level, Str::new(text)) }
}

/// Emits an optimization remark. `text` is called only if someone is listening.
pub fn remark(kind: RemarkKind, pass: &str, at: Instruction<'_>, text: impl FnOnce() -> String) {
    // SAFETY: the context is live.
    if !at.is_erased() && unsafe { ink_remarks_enabled(at.ty().context(), Str::new(pass)) } {
        // SAFETY: the instruction is in a module, and the strings outlive the call.
        unsafe { ink_remark(kind, ffi::c_string(pass).as_ptr(), Str::new(&format!("{kind:?}")), at, Str::new(&text())) }
    }
}

/// Calls `run`, and returns the remarks that it emitted as opt's `-pass-remarks-output` writes them.
pub fn record_remarks<T>(
    context: &inkwell::context::Context,
    (filter, format, hotness): (&str, &str, bool),
    run: impl FnOnce() -> T,
) -> Result<(T, Vec<u8>), String> {
    struct Close(NonNull<c_void>);
    impl Drop for Close {
        fn drop(&mut self) {
            // SAFETY: the file is open, and its buffer is still alive.
            unsafe { ink_remark_file_close(self.0) }
        }
    }
    let mut recorded = Vec::new();
    // SAFETY: `recorded` stays put until `Close` is dropped.
    let (file, cause) = ffi::with_text(|errors| unsafe {
        ink_remark_file_open(
            context.raw(),
            Str::new(filter),
            Str::new(format),
            hotness,
            Sink::new(&mut recorded),
            errors,
        )
    });
    let close = Close(file.ok_or(cause)?);
    let result = run();
    drop(close);
    Ok((result, recorded))
}
