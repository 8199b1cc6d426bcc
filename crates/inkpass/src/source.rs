//! Getting modules from files and bytes.

use std::borrow::Cow;
use std::io::Read;
use std::path::PathBuf;

use encoding_rs_io::DecodeReaderBytesBuilder;
use inkpass_llvm::modules::{self, Format, ParseFailure};

use crate::diagnostic::from_message;
use crate::inkwell::context::Context;
use crate::inkwell::module::Module;
use crate::versions::LLVM_MAJOR;
use crate::{Diagnostic, Error, ErrorKind, Result, Snippet};

/// The largest input that is read: 2 GiB, which as bitcode would take some 30 GiB once loaded.
pub const MAX_INPUT_BYTES: u64 = 2 << 30;

/// LLVM IR, as text or bitcode, in a file or in memory. The content decides which, never the name.
#[derive(Clone, Debug)]
pub struct Source {
    name: PathBuf,
    bytes: Option<Vec<u8>>,
}

/// How to read a module. Start from the default and set what you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoadOptions {
    /// The target triple to take in place of the module's, unless it is empty.
    pub triple: String,
    /// The data layout to take in place of the module's, unless it is empty.
    pub data_layout: String,
    /// Drop debug information, before any verification.
    pub strip_debug: bool,
    /// Drop all named metadata, with the module's flags.
    pub strip_named_metadata: bool,
    /// Verify the module. On by default: passes and back ends may crash on invalid IR.
    pub verify: bool,
}

impl Default for LoadOptions {
    fn default() -> Self {
        Self {
            triple: String::new(),
            data_layout: String::new(),
            strip_debug: false,
            strip_named_metadata: false,
            verify: true,
        }
    }
}

impl Source {
    /// The file at `path`, which is read when it is needed.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self { name: path.into(), bytes: None }
    }

    /// Bytes in memory. `name` becomes the module's, and stands in messages.
    pub fn bytes(name: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: Some(bytes.into()) }
    }

    /// All that `reader` gives, up to [`MAX_INPUT_BYTES`].
    pub fn read(name: impl Into<PathBuf>, reader: impl Read) -> Result<Self> {
        let mut source = Self::file(name);
        source.bytes = Some(source.read_limited(reader, 0)?);
        Ok(source)
    }

    /// The name.
    pub fn name(&self) -> &std::path::Path {
        &self.name
    }

    /// The file, if the bytes are not in memory.
    pub fn path(&self) -> Option<&std::path::Path> {
        self.bytes.is_none().then_some(&self.name)
    }

    /// Whether it is bitcode, by its first bytes.
    pub fn is_bitcode(&self) -> Result<bool> {
        Ok(modules::identify(&self.contents()?) == Format::Bitcode)
    }

    /// The size in bytes, or 0 if it cannot be told.
    pub fn size(&self) -> u64 {
        self.bytes.as_ref().map_or_else(|| self.name.metadata().map_or(0, |it| it.len()), |bytes| bytes.len() as u64)
    }

    /// The bytes, as they are.
    pub fn contents(&self) -> Result<Cow<'_, [u8]>> {
        match &self.bytes {
            Some(bytes) => Ok(bytes.into()),
            None => Ok(self
                .read_limited(std::fs::File::open(&self.name).map_err(|it| self.error(it))?, self.size())?
                .into()),
        }
    }

    fn read_limited(&self, reader: impl Read, expected: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if expected <= MAX_INPUT_BYTES {
            bytes.try_reserve_exact(expected as usize).map_err(|cause| self.error(cause))?;
            reader.take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes).map_err(|cause| self.error(cause))?;
        }
        if expected.max(bytes.len() as u64) > MAX_INPUT_BYTES {
            return Err(self.error(format!("it is larger than the limit of {} GiB", MAX_INPUT_BYTES >> 30)));
        }
        Ok(bytes)
    }

    /// Reads and verifies the module. A missing data layout is taken from the triple, as opt does.
    ///
    /// LLVM's bitcode reader can crash on damaged input, which only a separate process contains.
    pub fn load<'c>(&self, context: &'c Context) -> Result<Module<'c>> {
        self.load_with(context, &LoadOptions::default()).map(|(module, _)| module)
    }

    /// [`load`](Self::load), with options. It also returns the reader's warnings.
    pub fn load_with<'c>(&self, context: &'c Context, options: &LoadOptions) -> Result<(Module<'c>, Vec<Diagnostic>)> {
        let (mut module, warnings) = self.parse(context, options)?;
        if options.strip_debug {
            module.strip_debug_info();
        }
        if options.strip_named_metadata {
            modules::strip_named_metadata(&mut module);
        }
        if options.verify
            && let Err(error) = crate::verify(&module)
        {
            return Err(error.with_others(warnings));
        }
        Ok((module, warnings))
    }

    fn parse<'c>(&self, context: &'c Context, options: &LoadOptions) -> Result<(Module<'c>, Vec<Diagnostic>)> {
        let contents = self.contents()?;
        let name = self.name.as_os_str().as_encoded_bytes();
        let (parsed, messages) =
            modules::parse(context, &self.decode(&contents)?, name, (&options.triple, &options.data_layout));
        let module = parsed.map_err(|failure| self.parse_error(failure))?;
        let input = Some(self.name.display().to_string());
        let said = messages.into_iter().map(|message| Diagnostic { input: input.clone(), ..from_message(message) });
        Ok((module, Error::check(said.collect())?))
    }

    fn error(&self, cause: impl std::fmt::Display) -> Error {
        let name = self.name.display().to_string();
        Error::of_kind(ErrorKind::Input, format!("cannot read `{name}`: {cause}"))
            .map(|it| Diagnostic { input: Some(name), ..it })
    }

    /// The bytes for LLVM: text without its byte-order mark, or bitcode that is not too new.
    fn decode<'a>(&self, bytes: &'a [u8]) -> Result<Cow<'a, [u8]>> {
        let not_ir = |what: &str, cure: &str| Err(self.error(format!("it is {what}, not LLVM IR")).help(cure));
        match modules::identify(bytes) {
            Format::SpirV => not_ir("SPIR-V", "translate it with `llvm-spirv -r`, or have the compiler write bitcode"),
            Format::FatBinary => not_ir(
                "a fat binary",
                "take the device bitcode out with `clang-offload-bundler` or `llvm-offload-binary`",
            ),
            Format::Archive => not_ir("an archive", "unpack it with `llvm-ar x`, or join its bitcode with `llvm-link`"),
            Format::MachineCode => not_ir("an object file or another binary format", "compile with `-emit-llvm`"),
            Format::Bitcode => {
                let producer = modules::bitcode_producer(bytes);
                let major =
                    producer.strip_prefix("LLVM").and_then(|version| version.split('.').next()?.parse::<u32>().ok());
                if major.is_some_and(|major| major > LLVM_MAJOR) {
                    return Err(self
                        .error(format!("{producer} wrote it, and this is LLVM {}", crate::llvm_version()))
                        .help(format!(
                            "bitcode cannot be read by an older LLVM; use a compiler built on {LLVM_MAJOR} or earlier"
                        )));
                }
                Ok(bytes.into())
            }
            Format::Unknown => {
                let mut text = Vec::with_capacity(bytes.len());
                let mut decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
                decoder.read_to_end(&mut text).map_err(|cause| self.error(cause))?;
                Ok(text.into())
            }
        }
    }

    fn parse_error(&self, ParseFailure { text, place }: ParseFailure) -> Error {
        let Some((line, column, bytes)) = place else {
            return self.error(format!("the bitcode is truncated or damaged: {text}"));
        };
        let start = String::from_utf8_lossy(&bytes[..column.min(bytes.len())]).len();
        let shown = String::from_utf8_lossy(&bytes).into_owned();
        let end = start + shown.get(start..).and_then(|rest| rest.chars().next()).map_or(0, char::len_utf8);
        let path = Some(self.name.display().to_string());
        let snippet = Some(Snippet { path, line: line as usize, text: shown, span: start..end });
        let error = self.error(format!("line {line}: {text}")).map(|diagnostic| Diagnostic { snippet, ..diagnostic });
        match self.name.extension().and_then(|it| it.to_str()) {
            Some("c" | "cc" | "cl" | "clcpp" | "cpp" | "cu" | "cxx" | "hip") => {
                error.help("if this is source code, compile it to IR first, as `clang -emit-llvm -c` does")
            }
            _ => error,
        }
    }
}
