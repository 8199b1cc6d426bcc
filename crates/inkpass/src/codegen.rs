//! From a module to bytes: text, bitcode, assembly or an object.
//!
//! ```
//! use inkpass::codegen::{FileType, Machine};
//! use inkpass::{OptLevel, Source};
//!
//! let context = inkpass::inkwell::context::Context::create();
//! let text = "target triple = \"nvptx64-nvidia-cuda\" define ptx_kernel void @k() { ret void }";
//! let mut module = Source::bytes("k.ll", text).load(&context)?;
//! let machine = Machine::new("nvptx64-nvidia-cuda", "sm_80", "+ptx80", OptLevel::O2)?;
//! let ptx = machine.emit(&mut module, FileType::Assembly)?.bytes;
//! assert!(String::from_utf8_lossy(&ptx).contains(".entry k"));
//! # Ok::<(), inkpass::Error>(())
//! ```

use std::io::{self, Write};

use inkpass_llvm::{modules, target};

use crate::diagnostic::{from_message, nearest};
use crate::inkwell::module::Module;
use crate::{Diagnostic, Error, ErrorKind, OptLevel, Result, Tuning, ir};

/// What a back end writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileType {
    /// Assembly, which for NVPTX is PTX.
    Assembly,
    /// A relocatable object. NVPTX has none.
    Object,
}

/// What a back end made of a module.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Code {
    /// The file's contents.
    pub bytes: Vec<u8>,
    /// The back end's warnings and remarks, in order.
    pub diagnostics: Vec<Diagnostic>,
}

/// A back end, set up for one processor.
pub struct Machine {
    triple: String,
    raw: target::Machine,
    tuning: Tuning,
}

impl Machine {
    /// A machine for `cpu`, with `features` as in `+ptx80,-foo`. Empty strings mean the back end's defaults.
    ///
    /// It fails if this build has no back end for `triple`, or the back end no such processor.
    pub fn new(triple: &str, cpu: &str, features: &str, level: OptLevel) -> Result<Self> {
        check_back_end(triple)?;
        check_cpu(triple, cpu, None)?;
        let level = match level {
            OptLevel::O0 => 0,
            OptLevel::O1 => 1,
            OptLevel::O2 | OptLevel::Os | OptLevel::Oz => 2,
            OptLevel::O3 => 3,
        };
        let raw = target::Machine::new(triple, cpu, features, level).ok_or_else(|| no_back_end(triple))?;
        Ok(Self { triple: triple.to_owned(), raw, tuning: Tuning::default() })
    }

    /// Has the back end know only the library functions that `tuning` allows.
    pub fn tune(&mut self, tuning: &Tuning) {
        self.tuning.clone_from(tuning);
    }

    /// Verifies and compiles `module`. The back end rewrites it as it goes, so take what you need from it first.
    ///
    /// IR that the back end cannot compile is one of LLVM's fatal errors, which ends the process as it ends llc.
    pub fn emit(&self, module: &mut Module<'_>, file_type: FileType) -> Result<Code> {
        crate::verify(module)?;
        self.emit_unverified(module, file_type)
    }

    /// [`emit`](Self::emit), for a module that is known to be valid. A back end may crash on one that is not.
    pub fn emit_unverified(&self, module: &mut Module<'_>, file_type: FileType) -> Result<Code> {
        let (name, own_triple) = ir::Module::view(module, |module| (module.name(), module.triple()));
        let triple = &self.triple;
        if architecture(&own_triple) != architecture(triple) {
            return Err(mismatch(format!("`{name}` is for `{own_triple}`, and the back end for `{triple}`")));
        }
        check_file_type(triple, file_type)?;
        let (bytes, messages) = self.raw.emit(module, file_type == FileType::Object, &self.tuning);
        let diagnostics = Error::check(messages.into_iter().map(from_message).collect())?;
        let bytes = bytes.ok_or_else(|| {
            mismatch(format!("the back end for `{triple}` cannot write that type of file")).help("give `-filetype=asm`")
        })?;
        Ok(Code { bytes, diagnostics })
    }

    /// Machine code as text: a line for each instruction, with its offset. Only AMDGPU's can be read.
    pub fn disassemble(&self, code: &[u8]) -> Result<String> {
        self.raw.disassemble(code).ok_or_else(|| mismatch(format!("there is no disassembler for `{}`", self.triple)))
    }
}

/// Writes `module` as text, as `opt -S` does.
pub fn write_text(module: &Module<'_>, mut to: impl Write) -> io::Result<()> {
    ir::Module::view(module, |module| modules::write(module, true, &mut to))
}

/// Writes `module` as bitcode, as opt does.
pub fn write_bitcode(module: &Module<'_>, mut to: impl Write) -> io::Result<()> {
    ir::Module::view(module, |module| modules::write(module, false, &mut to))
}

/// What is written with a module for link-time optimization. The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The index of its functions and their calls, as by opt's `-module-summary`.
    pub index: bool,
    /// In bitcode, a hash of it, as by `-module-hash`.
    pub hash: bool,
}

/// A valid module as text, with its `summary`.
pub fn summarized_text(module: &Module<'_>, summary: Summary) -> Vec<u8> {
    ir::Module::view(module, |module| modules::summarized(module, true, summary.index, false))
}

/// A valid module as bitcode, with its `summary`.
pub fn summarized_bitcode(module: &Module<'_>, summary: Summary) -> Vec<u8> {
    ir::Module::view(module, |module| modules::summarized(module, false, summary.index, summary.hash))
}

/// How a module is written for ThinLTO.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ThinLto {
    /// Put what has type metadata in a second module, for full LTO, as by opt's `-thinlto-split-lto-unit`.
    pub splits: bool,
    /// Mark it as fit for both kinds of LTO.
    pub is_unified: bool,
}

/// What [`thin_lto_bitcode`] makes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ThinBitcode {
    /// The module, with its summary and hash.
    pub whole: Vec<u8>,
    /// As much of that as the thin link reads.
    pub for_thin_link: Vec<u8>,
}

/// A valid module as opt's `-thinlto-bc` writes it. That changes the module.
pub fn thin_lto_bitcode(module: &mut Module<'_>, options: ThinLto) -> ThinBitcode {
    let (whole, for_thin_link) = modules::for_thin_lto(module, options.splits, options.is_unified);
    ThinBitcode { whole, for_thin_link }
}

/// LLVM's name for the architecture of `triple`, such as `nvptx64` or `amdgcn`, if it knows it.
pub fn architecture(triple: &str) -> Option<String> {
    target::architecture(triple)
}

/// The processors that the back end for `triple` knows. None if this build has no such back end.
pub fn cpus(triple: &str) -> Vec<String> {
    target::cpus(triple)
}

/// Gives the functions `"target-cpu"` and `"target-features"`, as opt and llc do for `-mcpu` and `-mattr`.
///
/// A function that names a processor keeps it, and the features are added to its own. Those of
/// [LLVM's options](crate::process) that stand for an attribute, such as `-frame-pointer`, are applied too.
pub fn set_function_attributes(module: &mut Module<'_>, cpu: &str, features: &str) {
    target::set_function_attributes(module, cpu, features);
}

/// Fails, saying how to get one, if this build has no back end for `triple`.
pub fn check_back_end(triple: &str) -> Result<()> {
    if target::has_back_end(triple) { Ok(()) } else { Err(no_back_end(triple)) }
}

/// Fails if the back end for `triple` is known not to write `file_type`.
pub fn check_file_type(triple: &str, file_type: FileType) -> Result<()> {
    if file_type == FileType::Object && architecture(triple).is_some_and(|name| name.starts_with("nvptx")) {
        return Err(mismatch(format!("LLVM writes no objects for `{triple}`, only PTX"))
            .help("give `-filetype=asm`, and assemble the output with `ptxas`"));
    }
    Ok(())
}

/// Fails if the back end for `triple` has no processor `cpu`. LLVM would only warn, and build for its oldest.
///
/// If the user named it with a flag, such as `-mcpu`, give that for the message. An empty `cpu` passes, and so does
/// any where this build has no back end to ask.
pub fn check_cpu(triple: &str, cpu: &str, flag: Option<&str>) -> Result<()> {
    if cpu.is_empty() {
        return Ok(());
    }
    let known = cpus(triple);
    if known.is_empty() || known.iter().any(|name| name == cpu) {
        return Ok(());
    }
    let spelled = |name: &str| as_typed(flag, name);
    let owner = target::built_in_triples().into_iter().find(|other| cpus(other).iter().any(|name| name == cpu));
    let error = mismatch(match owner.as_deref().and_then(architecture) {
        Some(other) => format!("{} is a processor of {other}, and the module is for `{triple}`", spelled(cpu)),
        None => format!("{} is no processor of `{triple}`", spelled(cpu)),
    });
    Err(error.help(match nearest(cpu, known.iter().map(String::as_str)) {
        Some(name) if owner.is_none() => format!("did you mean {}?", spelled(name)),
        _ => {
            let choose = flag.map_or_else(|| "choose".to_owned(), |flag| format!("give `{flag}`"));
            format!("{choose} one of {}; or compile the source for the other target", known.join(", "))
        }
    }))
}

/// Fails if `layout` is no data layout. `flag` is as for [`check_cpu`].
pub fn check_data_layout(layout: &str, flag: Option<&str>) -> Result<()> {
    let context = crate::inkwell::context::Context::create();
    let (parsed, _) = modules::parse(&context, b"", b"", ("", layout));
    match parsed {
        Ok(_) => Ok(()),
        Err(refusal) => {
            let message = format!("{} is no data layout: {}", as_typed(flag, layout), refusal.text);
            Err(Error::of_kind(ErrorKind::Usage, message))
        }
    }
}

/// Says that this build cannot compile for `triple`, and how to get one that can.
pub(crate) fn missing_back_end(triple: &str, consequence: &str) -> Diagnostic {
    let host = target::built_in_triples().last().and_then(|host| architecture(host)).unwrap_or_default();
    Diagnostic::warning(format!("this build has no back end for `{triple}`, so {consequence}")).help(format!(
        "every build has nvptx, amdgcn and {host}; the cargo feature `all-targets` adds the rest of LLVM's"
    ))
}

fn no_back_end(triple: &str) -> Error {
    Diagnostic { kind: Some(ErrorKind::Target), ..missing_back_end(triple, "it cannot compile for it") }.into()
}

fn as_typed(flag: Option<&str>, value: &str) -> String {
    match flag {
        Some(flag) => format!("`{flag}={value}`"),
        None => format!("`{value}`"),
    }
}

fn mismatch(message: String) -> Error {
    Error::of_kind(ErrorKind::Target, message)
}
