//! Reading, verifying and writing whole modules.

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use inkwell::context::Context;
use inkwell::llvm_sys::prelude::{LLVMContextRef, LLVMModuleRef};
use inkwell::module::Module as OwnedModule;

pub use crate::enums::Format;
use crate::enums::Verdict;
use crate::ffi::{self, Sink, Str};
use crate::ir::{Function, Module};
use crate::messages::{self, Message};

#[repr(C)]
struct RawFailure<'a> {
    text: Sink<'a>,
    source_line: Sink<'a>,
    line: i32,
    column: i32,
}

unsafe extern "C" {
    safe fn ink_write_summarized(module: Module<'_>, as_text: bool, summary: bool, hash: bool, to: Sink<'_>);
    fn ink_write_thin_lto(module: LLVMModuleRef, splits: bool, is_unified: bool, to: Sink<'_>, for_thin_link: Sink<'_>);
    fn ink_strip_named_metadata(module: LLVMModuleRef);
    safe fn ink_identify(bytes: Str<'_>) -> Format;
    safe fn ink_bitcode_producer(bytes: Str<'_>, to: Sink<'_>);
    safe fn ink_verify<'ir>(module: Module<'ir>, function: Option<Function<'ir>>, to: Sink<'_>) -> Verdict;
    safe fn ink_write_text(module: Module<'_>, to: Sink<'_>);
    safe fn ink_write_bitcode(module: Module<'_>, to: Sink<'_>);
    fn ink_parse(
        context: LLVMContextRef,
        bytes: Str<'_>,
        name: Str<'_>,
        triple: Str<'_>,
        layout: Str<'_>,
        failure: &mut RawFailure<'_>,
    ) -> LLVMModuleRef;
}

/// What a file is, by its first bytes.
pub fn identify(bytes: &[u8]) -> Format {
    ink_identify(Str::new(bytes))
}

/// What wrote some bitcode, such as `LLVM22.1.8`. Empty if it does not say.
pub fn bitcode_producer(bytes: &[u8]) -> String {
    ffi::with_text(|to| ink_bitcode_producer(Str::new(bytes), to)).1
}

/// Why a module cannot be read.
#[derive(Debug)]
pub struct ParseFailure {
    /// The reader's words.
    pub text: String,
    /// For text: the line, the byte in it counted from 0, and the line's bytes.
    pub place: Option<(u32, usize, Vec<u8>)>,
}

/// Reads text or bitcode, without verifying. An empty `triple` or `layout` keeps the module's.
pub fn parse<'c>(
    context: &'c Context,
    bytes: &[u8],
    name: &[u8],
    (triple, layout): (&str, &str),
) -> (Result<OwnedModule<'c>, ParseFailure>, Vec<Message>) {
    let terminated;
    let source = if identify(bytes) == Format::Bitcode {
        bytes
    } else {
        // The lexer reads one byte past the end, and wants a NUL there.
        terminated = [bytes, b"\0"].concat();
        &terminated[..bytes.len()]
    };
    let (mut text, mut source_line) = (Vec::new(), Vec::new());
    let mut failure =
        RawFailure { text: Sink::new(&mut text), source_line: Sink::new(&mut source_line), line: 0, column: 0 };
    // SAFETY: text ends in a NUL, and the module keeps no pointer into the source.
    let (raw, messages) = messages::collect(context.raw(), || unsafe {
        ink_parse(context.raw(), Str::new(source), Str::new(name), Str::new(triple), Str::new(layout), &mut failure)
    });
    if !raw.is_null() {
        // SAFETY: the module is new and belongs to `context`.
        return (Ok(unsafe { OwnedModule::new(raw) }), messages);
    }
    let (line, column) = (failure.line, failure.column);
    let place = (line > 0).then(|| (line as u32, column.max(0) as usize, source_line));
    (Err(ParseFailure { text: String::from_utf8_lossy(&text).into_owned(), place }), messages)
}

/// What the verifier found.
#[derive(Debug)]
pub struct Broken {
    /// Whether the module is valid but for its debug information.
    pub only_debug_info: bool,
    /// Whether the fault kept the verifier from looking at any function.
    pub only_flags: bool,
    /// The verifier's words.
    pub report: String,
}

/// Verifies `function`, or with `None` the whole module.
pub fn verify<'ir>(module: Module<'ir>, function: Option<Function<'ir>>) -> Result<(), Broken> {
    if let Some(index) = module.named_metadata("llvm.module.flags").iter().flatten().position(|it| !it.is_module_flag())
    {
        let report = format!("entry {index} of `!llvm.module.flags` is not a behaviour, a name and a value");
        return Err(Broken { only_debug_info: false, only_flags: true, report });
    }
    match ffi::with_text(|to| ink_verify(module, function, to)) {
        (Verdict::Valid, _) => Ok(()),
        (verdict, report) => {
            Err(Broken { only_debug_info: verdict == Verdict::BrokenDebugInfo, only_flags: false, report })
        }
    }
}

/// Remembers the first failure of a writer that LLVM cannot be stopped from writing to.
struct Latch<'a> {
    to: &'a mut dyn Write,
    /// The outer error is a panic, which must not unwind through LLVM.
    result: std::thread::Result<io::Result<()>>,
}

impl Write for Latch<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if matches!(self.result, Ok(Ok(()))) {
            self.result = catch_unwind(AssertUnwindSafe(|| self.to.write_all(bytes)));
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.to.flush()
    }
}

/// A valid module as text or bitcode, with its summary for link-time optimization and a hash of it, as asked.
pub fn summarized(module: Module<'_>, as_text: bool, summary: bool, hash: bool) -> Vec<u8> {
    let mut bytes = Vec::new();
    ink_write_summarized(module, as_text, summary, hash, Sink::new(&mut bytes));
    bytes
}

/// A valid module as bitcode for ThinLTO, and as much of that as the thin link needs. The writer changes the module.
pub fn for_thin_lto(module: &mut inkwell::module::Module<'_>, splits: bool, is_unified: bool) -> (Vec<u8>, Vec<u8>) {
    let (mut whole, mut least) = Default::default();
    // SAFETY: the module is live, and no view of it is open.
    unsafe {
        ink_write_thin_lto(module.as_mut_ptr(), splits, is_unified, Sink::new(&mut whole), Sink::new(&mut least))
    };
    (whole, least)
}

/// Erases all of a module's named metadata.
pub fn strip_named_metadata(module: &mut inkwell::module::Module<'_>) {
    // SAFETY: the module is live, and no view of it is open.
    unsafe { ink_strip_named_metadata(module.as_mut_ptr()) }
}

/// Writes `module` as text or as bitcode.
pub fn write(module: Module<'_>, as_text: bool, to: &mut dyn Write) -> io::Result<()> {
    let mut latch = Latch { to, result: Ok(Ok(())) };
    let write = if as_text { ink_write_text } else { ink_write_bitcode };
    write(module, Sink::new(&mut latch));
    latch.result.unwrap_or_else(|panic| resume_unwind(panic))
}
