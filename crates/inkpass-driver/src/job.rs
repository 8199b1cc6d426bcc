//! One module's files.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use inkpass::Source;

/// One module to compile, and where its results go. A path of `-` is standard input or output.
///
/// The files appear together and whole, or not at all. A job that fails writes only its report, and one
/// whose worker dies, by a crash or a limit, writes nothing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Job {
    /// The module.
    pub input: Source,
    /// If set, no pass runs and there is no product: `input` is only [compared](inkpass::validate) with this module.
    ///
    /// It is read as `input` is, in a context of its own, and stands for what became of `input`.
    pub validate_against: Option<Source>,
    /// Where the recipe's [`Product`](crate::Product) goes.
    pub output: Option<PathBuf>,
    /// Whether `output` may be the input's own file. No other file that the driver reads is ever written.
    pub may_replace_input: bool,
    /// Where the [`Manifest`](inkpass_gpu::Manifest) of the kernels goes, as JSON.
    pub manifest: Option<PathBuf>,
    /// Where the part of a [`Product::ThinLto`](crate::Product::ThinLto) that the thin link reads goes.
    pub thin_link: Option<PathBuf>,
    /// Where the [`Report`](inkpass_report::Report) goes.
    pub report: Option<PathBuf>,
    /// Where the remarks go, as [`Recipe::remarks`](crate::Recipe::remarks) says.
    pub remarks: Option<PathBuf>,
    /// Where a trace of the passes goes, for Perfetto.
    pub trace: Option<PathBuf>,
}

impl Job {
    /// A job that writes nothing yet.
    pub fn new(input: Source) -> Self {
        let (validate_against, output, may_replace_input, manifest, thin_link, report, remarks, trace) =
            Default::default();
        Self { input, validate_against, output, may_replace_input, manifest, thin_link, report, remarks, trace }
    }

    /// The input's file name without its last extension, or `stdin`. Reproducers are named after it.
    pub fn stem(&self) -> &OsStr {
        let name = self.input.name();
        name.file_stem().filter(|_| !is_standard_stream(name)).unwrap_or(OsStr::new("stdin"))
    }

    pub(crate) fn side_files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.manifest, &self.thin_link, &self.report, &self.remarks, &self.trace].into_iter().flatten()
    }
}

/// Whether `path` is `-`, which stands for standard input or output.
pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}
