//! What is done to each module.

use std::time::Duration;

use inkpass::codegen::{FileType, Summary, ThinLto};
use inkpass::record::RemarkOptions;
use inkpass::{LoadOptions, OptLevel, Pipeline, RunOptions, Source};
use inkpass_gpu::Targets;
use inkpass_report::Functions;

use crate::units::Units;

/// What a worker does to its module: read, verify, link, run the pipeline, verify, write.
#[derive(Clone)]
#[non_exhaustive]
pub struct Recipe {
    /// How the input and the libraries are read.
    pub load_options: LoadOptions,
    /// What the module needs from these is linked in before the pipeline runs.
    pub libraries: Vec<Source>,
    /// If set, the module is lowered for this GPU and given its builtins before the pipeline, and checked after it.
    ///
    /// Without `units` the pipeline does the optimizing, so end it with `default<On>`. [`Product::Image`] makes the
    /// image.
    pub device: Option<inkpass_device::Options>,
    /// If set, that image is compiled in units, on all cores.
    pub units: Option<Units>,
    /// The passes.
    pub pipeline: Pipeline,
    /// How they run. Whether the input is verified is up to `load_options`.
    ///
    /// The processor and features are given to the functions, and to the back end. Without them, a GPU's are those
    /// that its kernels agree on. With `remarks` set, a job that has a report shows them only there.
    /// With `validate` set, a miscompile fails the job, and the counts are in its [`Ending`](crate::Ending).
    pub run_options: RunOptions,
    /// The GPUs whose kernels the manifest, the report and the back end look for.
    pub targets: Targets,
    /// What is made of the result.
    pub product: Product,
    /// If set, a job's report [follows](inkpass_report::Report::follow) these functions.
    pub report_functions: Option<Functions>,
    /// Which remarks go to [`Job::remarks`](crate::Job::remarks), and in what form.
    pub remarks: RemarkOptions,
    /// The shortest event that goes to [`Job::trace`](crate::Job::trace).
    pub trace_granularity: Duration,
}

impl Recipe {
    /// A recipe that runs `pipeline`, verifies before and after, and makes bitcode.
    pub fn new(pipeline: Pipeline) -> Self {
        Self {
            load_options: LoadOptions::default(),
            libraries: Vec::new(),
            device: None,
            units: None,
            pipeline,
            run_options: RunOptions::default(),
            targets: Targets::built_in(),
            product: Product::Bitcode,
            report_functions: None,
            remarks: RemarkOptions::default(),
            trace_granularity: Duration::from_micros(500),
        }
    }
}

/// What a job's output holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Product {
    /// The module as bitcode.
    Bitcode,
    /// The module as text.
    Text,
    /// The module as bitcode, with what link-time optimization needs.
    SummarizedBitcode(Summary),
    /// The same as text.
    SummarizedText(Summary),
    /// The module as bitcode for ThinLTO. [`Job::thin_link`](crate::Job::thin_link) may take a smaller copy.
    ThinLto(ThinLto),
    /// What the back end makes of the module, at this level. It runs even for a job with no output.
    Code(FileType, OptLevel),
    /// The image that [`Recipe::device`] describes. It is made even for a job with no output.
    Image,
    /// The pipeline as it would run on the module, written out in full. No pass runs.
    ExpandedPipeline,
}
