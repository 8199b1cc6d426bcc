//! The tool's own flags. Their doc comments are the text of `--help`.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::BoolishValueParser;
use clap::{ArgAction, Parser, ValueEnum};
use inkpass::{CallStackLevel, ExtensionPoint, Logging, Validate};

use crate::generated::Generated;
use crate::tuning::TuningFlags;

/// Runs passes on LLVM IR, as opt does, and lowers SYCL and OpenCL kernels for NVIDIA and AMD GPUs.
///
/// Every flag takes one dash or two. LLVM's own options, such as -print-after-all, -print-changed,
/// -time-passes, -pass-remarks, -opt-bisect-limit and -inline-threshold, reach LLVM.
#[derive(Debug, Parser)]
#[command(
    args_override_self = true,
    after_help = "Examples:\n  inkpass-opt --gpu=sm_80 kernels.bc -o kernels.ptx\n  inkpass-opt -passes='function(sroa),default<O2>' in.bc -o out.bc"
)]
pub(crate) struct Flags {
    /// Text or bitcode; `-` or none for standard input; @FILE for a list of inputs and flags
    #[arg(value_name = "INPUT")]
    pub(crate) inputs: Vec<PathBuf>,

    /// Print the manual page, or a shell's completions
    #[arg(long, value_name = "WHAT")]
    pub(crate) generate: Option<Generated>,

    /// Make an image that this GPU loads, as in sm_80, gfx90a or gfx90a:xnack+: lower, link the builtins, run any
    /// passes, optimize and compile. NVIDIA's is PTX, or a cubin if the output is named so
    #[arg(long, value_name = "GPU", conflicts_with = "mcpu", help_heading = "GPU images")]
    pub(crate) gpu: Option<String>,
    /// Stop before code generation, and write bitcode; with -S, text
    #[arg(long, conflicts_with = "filetype", help_heading = "GPU images")]
    pub(crate) emit_llvm: bool,
    /// Fix a SYCL specialization constant; a structure's numbers have commas between them; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment, requires = "gpu", help_heading = "GPU images")]
    pub(crate) spec_constant: Vec<(String, String)>,
    /// The number of dimensions of every launch, for get_work_dim
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=3), help_heading = "GPU images")]
    pub(crate) work_dim: Option<u32>,
    /// Where libdevice and ptxas are [default: $CUDA_PATH, or the usual places]
    #[arg(long, value_name = "DIR", requires = "gpu", help_heading = "GPU images")]
    pub(crate) cuda_path: Option<PathBuf>,
    /// Where ROCm's device libraries are [default: $ROCM_PATH, or the usual places]
    #[arg(long, value_name = "DIR", requires = "gpu", help_heading = "GPU images")]
    pub(crate) rocm_path: Option<PathBuf>,
    /// Where libclc is [default: the usual places]
    #[arg(long, value_name = "DIR", requires = "gpu", help_heading = "GPU images")]
    pub(crate) libclc_path: Option<PathBuf>,
    /// Say which libraries and programs are used; when validating, why each function was not checked
    #[arg(long, short, help_heading = "GPU images")]
    pub(crate) verbose: bool,

    /// Give each kernel that reads the global offset a parameter for it, and no twin: half the code and the wait
    #[arg(long, help_heading = "Many kernels")]
    pub(crate) single_entry: bool,
    /// With `kernel`, write an image for each kernel into --out-dir
    #[arg(long, value_name = "BY", requires = "gpu", help_heading = "Many kernels")]
    pub(crate) split: Option<SplitBy>,
    /// Keep compiled kernels here, and compile only those that have changed [default: $INKPASS_CACHE_DIR]
    #[arg(long, value_name = "DIR", requires = "gpu", help_heading = "Many kernels")]
    pub(crate) cache_dir: Option<OsString>,
    /// What the cache is pruned to, as in 512M or 20G
    #[arg(long, value_name = "SIZE", env = "INKPASS_CACHE_SIZE", value_parser = bytes, default_value = "2G")]
    #[arg(help_heading = "Many kernels")]
    pub(crate) cache_size: u64,
    /// Compile each unit of kernels through this command, as in 'srun -n1'; -j says how many at once
    #[arg(long, value_name = "COMMAND", requires = "gpu", help_heading = "Many kernels")]
    pub(crate) launcher: Option<OsString>,
    /// A folder that the launcher's machines share [default: OUTPUT.units, or inkpass.units in --out-dir]
    #[arg(long, value_name = "DIR", requires = "launcher", help_heading = "Many kernels")]
    pub(crate) launcher_dir: Option<PathBuf>,
    /// What a launcher runs
    #[arg(long, value_name = "REQUEST", requires = "gpu", hide = true)]
    pub(crate) compile_unit: Option<PathBuf>,

    /// The pipeline, as in `gpu-lower,function(sroa),default<O2>`
    #[arg(long, short, value_name = "PIPELINE", help_heading = "Passes")]
    pub(crate) passes: Option<String>,
    /// Run `default<O…>` after any other passes; also the level of code generation
    #[arg(short = 'O', value_name = "LEVEL", value_parser = ["0", "1", "2", "3", "s", "z"])]
    #[arg(help_heading = "Passes")]
    pub(crate) level: Option<String>,
    /// List the passes and their options
    #[arg(long, help_heading = "Passes")]
    pub(crate) print_passes: bool,
    /// Print the pipeline, written out in full, and run nothing
    #[arg(long, help_heading = "Passes")]
    pub(crate) print_pipeline_passes: bool,
    /// With `false`, globaloffset only zeroes the reads
    #[arg(long, value_name = "BOOL", action = ArgAction::Set, value_parser = BoolishValueParser::new())]
    #[arg(default_value = "true", default_missing_value = "true", num_args = 0..=1, require_equals = true)]
    #[arg(hide_possible_values = true, help_heading = "Passes")]
    pub(crate) enable_global_offset: bool,
    /// Run passes inside `default<O…>`; write it as `-passes-ep-POINT=PIPELINE`, as for opt
    #[arg(long, value_name = "POINT=PIPELINE", value_parser = extension, help_heading = "Passes")]
    pub(crate) passes_ep: Vec<(ExtensionPoint, String)>,
    /// Load C++ passes, as opt does; may be repeated
    #[arg(long, value_name = "FILE.so", help_heading = "Passes")]
    pub(crate) load_pass_plugin: Vec<PathBuf>,
    /// What `-globaloffset` and its like are rewritten to
    #[arg(long, hide = true)]
    pub(crate) pass_flag: Vec<String>,

    /// Link in what the module needs from FILE first; may be repeated
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    pub(crate) link: Vec<PathBuf>,
    /// Drop debug information before verifying
    #[arg(long, help_heading = "Input")]
    pub(crate) strip_debug: bool,
    /// Drop all named metadata, with the module's flags
    #[arg(long, help_heading = "Input")]
    pub(crate) strip_named_metadata: bool,
    /// Override the module's triple
    #[arg(long, value_name = "TRIPLE", default_value = "", hide_default_value = true, help_heading = "Target")]
    pub(crate) mtriple: String,
    /// The processor; code generation otherwise takes the kernels' own
    #[arg(long, value_name = "CPU", help_heading = "Target")]
    pub(crate) mcpu: Option<String>,
    /// Its features, as in `+ptx80`
    #[arg(long, value_name = "FEATURES", allow_hyphen_values = true, help_heading = "Target")]
    pub(crate) mattr: Vec<String>,
    /// Override the module's data layout
    #[arg(long, value_name = "LAYOUT", default_value = "", hide_default_value = true, help_heading = "Target")]
    pub(crate) data_layout: String,
    /// Describe another vendor's GPU; may be repeated
    #[arg(long, value_name = "FILE.toml", help_heading = "Target")]
    pub(crate) target_file: Vec<PathBuf>,

    /// The output; `-` or none for standard output
    #[arg(short, value_name = "FILE", conflicts_with = "out_dir", help_heading = "Output")]
    pub(crate) output: Option<PathBuf>,
    /// Write text, not bitcode
    #[arg(short = 'S', conflicts_with = "filetype", help_heading = "Output")]
    pub(crate) text: bool,
    /// Compile the result, as llc does
    #[arg(long, value_name = "TYPE", help_heading = "Output")]
    pub(crate) filetype: Option<FileType>,
    /// Add the index that link-time optimization reads
    #[arg(long, conflicts_with_all = NOT_FOR_LTO, help_heading = "Output")]
    pub(crate) module_summary: bool,
    /// Add a hash of the module to its bitcode
    #[arg(long, conflicts_with_all = NOT_FOR_LTO, help_heading = "Output")]
    pub(crate) module_hash: bool,
    /// Write bitcode for ThinLTO
    #[arg(long, conflicts_with_all = NOT_FOR_LTO, conflicts_with = "text", help_heading = "Output")]
    pub(crate) thinlto_bc: bool,
    /// Put what has type metadata in a module of its own there
    #[arg(long, requires = "thinlto_bc", help_heading = "Output")]
    pub(crate) thinlto_split_lto_unit: bool,
    /// Also write as much of that bitcode as the thin link reads
    #[arg(long, value_name = "FILE", requires = "thinlto_bc", help_heading = "Output")]
    pub(crate) thin_link_bitcode_file: Option<PathBuf>,
    /// Write no module
    #[arg(long, help_heading = "Output")]
    pub(crate) disable_output: bool,
    /// Write binary output even to a terminal
    #[arg(short, help_heading = "Output")]
    pub(crate) force: bool,
    /// List the kernels, their twins and their parameters as JSON
    #[arg(long, value_name = "FILE.json", help_heading = "Output")]
    pub(crate) kernel_manifest: Option<PathBuf>,

    /// Write each output here, named after its input
    #[arg(long, value_name = "DIR", help_heading = "Many inputs")]
    pub(crate) out_dir: Option<PathBuf>,
    /// How many modules, or units of one, at once [default: one for each core]
    #[arg(long, short, value_name = "N", help_heading = "Many inputs")]
    pub(crate) jobs: Option<NonZeroUsize>,

    /// Write a page on each function and pass: diffs, remarks, times and generated code
    #[arg(long, value_name = "FILE.html", help_heading = "Watching")]
    pub(crate) report: Option<PathBuf>,
    /// Have the report record all about the functions that match, mangled or not, and little about the rest
    #[arg(long, value_name = "REGEX", requires = "report", help_heading = "Watching")]
    pub(crate) report_function: Vec<String>,
    /// Verify after each pass
    #[arg(long, help_heading = "Watching")]
    pub(crate) verify_each: bool,
    /// Verify neither the input nor the result
    #[arg(long, help_heading = "Watching")]
    pub(crate) disable_verify: bool,
    /// List each pass and analysis as it runs
    #[arg(long, value_name = "DETAIL", num_args = 0..=1, require_equals = true, default_missing_value = "normal")]
    #[arg(help_heading = "Watching")]
    pub(crate) debug_pass_manager: Option<Detail>,
    /// Check what each pass does to made-up debug information
    #[arg(long, help_heading = "Watching")]
    pub(crate) debugify_each: bool,
    /// Check what the whole pipeline does to it
    #[arg(long, conflicts_with = "debugify_each", help_heading = "Watching")]
    pub(crate) enable_debugify: bool,
    /// Print the counters that Rust passes keep
    #[arg(long, help_heading = "Watching")]
    pub(crate) stats: bool,
    /// Write a trace that Perfetto opens
    #[arg(long, help_heading = "Watching")]
    pub(crate) time_trace: bool,
    /// Where [default: the output's name with `.time-trace` added]
    #[arg(long, value_name = "FILE", help_heading = "Watching")]
    pub(crate) time_trace_file: Option<PathBuf>,
    /// The shortest event to keep
    #[arg(long, value_name = "MICROSECONDS", default_value_t = 500, help_heading = "Watching")]
    pub(crate) time_trace_granularity: u32,
    /// Write every remark to FILE
    #[arg(long, value_name = "FILE", help_heading = "Watching")]
    pub(crate) pass_remarks_output: Option<PathBuf>,
    /// Only those of passes that match
    #[arg(long, value_name = "REGEX", default_value = "", hide_default_value = true, help_heading = "Watching")]
    pub(crate) pass_remarks_filter: String,
    /// As `yaml` or `bitstream`
    #[arg(long, value_name = "FORMAT", default_value = "yaml", help_heading = "Watching")]
    pub(crate) pass_remarks_format: String,
    /// With profile counts
    #[arg(long, help_heading = "Watching")]
    pub(crate) pass_remarks_with_hotness: bool,

    /// Run what each pass changed, before and after, and fail if it does something else; `rust` leaves out LLVM's passes
    #[arg(long, value_name = "PASSES", num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    #[arg(help_heading = "Validation")]
    pub(crate) validate: Option<Validated>,
    /// Run no pass, and check that each function of AFTER does what it does in the input
    #[arg(long, value_name = "AFTER", conflicts_with_all = NOT_FOR_COMPARING, help_heading = "Validation")]
    pub(crate) validate_against: Option<PathBuf>,

    /// 0: the message; 1: with input, pass, function and source line; 2: with a backtrace
    #[arg(long, value_name = "LEVEL", env = "INKPASS_CALL_STACK_LEVEL", default_value = "1", value_parser = call_stack_level)]
    #[arg(help_heading = "Failures")]
    pub(crate) call_stack_level: CallStackLevel,
    /// How to print errors and warnings
    #[arg(long, value_name = "FORMAT", default_value = "human", help_heading = "Failures")]
    pub(crate) error_format: ErrorFormat,
    /// For each failure, save the IR before the failing pass and a command that fails the same way
    #[arg(long, value_name = "DIR", help_heading = "Failures")]
    pub(crate) reproducer_dir: Option<PathBuf>,
    /// Shrink that IR with llvm-reduce
    #[arg(long, requires = "reproducer_dir", help_heading = "Failures")]
    pub(crate) reduce: bool,
    /// The most time for each module
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Failures")]
    pub(crate) timeout: Option<Duration>,
    /// The most address space for each module, or unit of one, as in 512M or 2G
    #[arg(long, value_name = "SIZE", value_parser = bytes, help_heading = "Failures")]
    pub(crate) memory_limit: Option<u64>,

    #[command(flatten)]
    pub(crate) tuning: TuningFlags,
}

const NOT_FOR_LTO: [&str; 3] = ["filetype", "gpu", "validate_against"];

/// The flags that would run a pass, change a module or write a file.
const NOT_FOR_COMPARING: [&str; 19] = [
    "enable_debugify",
    "passes",
    "level",
    "passes_ep",
    "pass_flag",
    "print_pipeline_passes",
    "validate",
    "gpu",
    "link",
    "output",
    "out_dir",
    "text",
    "filetype",
    "emit_llvm",
    "kernel_manifest",
    "report",
    "time_trace",
    "time_trace_file",
    "pass_remarks_output",
];

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(crate) enum Validated {
    All,
    Rust,
}

impl From<Validated> for Validate {
    fn from(passes: Validated) -> Self {
        match passes {
            Validated::All => Self::All,
            Validated::Rust => Self::Rust,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum SplitBy {
    None,
    Kernel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum FileType {
    Asm,
    Obj,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum ErrorFormat {
    Human,
    Json,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(crate) enum Detail {
    Normal,
    Quiet,
    Verbose,
}

impl From<Detail> for Logging {
    fn from(detail: Detail) -> Self {
        match detail {
            Detail::Normal => Self::Normal,
            Detail::Quiet => Self::Quiet,
            Detail::Verbose => Self::Verbose,
        }
    }
}

fn extension(text: &str) -> Result<(ExtensionPoint, String), String> {
    use ExtensionPoint::*;
    const POINTS: [(&str, ExtensionPoint); 13] = [
        ("pipeline-start", PipelineStart),
        ("pipeline-early-simplification", PipelineEarlySimplification),
        ("optimizer-early", OptimizerEarly),
        ("optimizer-last", OptimizerLast),
        ("full-link-time-optimization-early", FullLinkTimeOptimizationEarly),
        ("full-link-time-optimization-last", FullLinkTimeOptimizationLast),
        ("cgscc-optimizer-late", CgsccOptimizerLate),
        ("peephole", Peephole),
        ("scalar-optimizer-late", ScalarOptimizerLate),
        ("vectorizer-start", VectorizerStart),
        ("vectorizer-end", VectorizerEnd),
        ("late-loop-optimizations", LateLoopOptimizations),
        ("loop-optimizer-end", LoopOptimizerEnd),
    ];
    let (name, pipeline) = text.split_once('=').ok_or("a pipeline is missing")?;
    let point = POINTS.iter().find(|(known, _)| *known == name);
    let (_, point) = point.ok_or_else(|| format!("the points are {}", POINTS.map(|(name, _)| name).join(", ")))?;
    Ok((*point, pipeline.to_owned()))
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("it is a name, `=` and a value")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

fn call_stack_level(text: &str) -> Result<CallStackLevel, &'static str> {
    match text {
        "0" => Ok(CallStackLevel::Message),
        "1" | "" => Ok(CallStackLevel::Context),
        "2" => Ok(CallStackLevel::Backtrace),
        _ => Err("it is 0, 1 or 2"),
    }
}

pub(crate) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim_end_matches('s').parse().ok().and_then(|number| Duration::try_from_secs_f64(number).ok());
    seconds.filter(|limit| !limit.is_zero()).ok_or("it is a number of seconds above 0")
}

fn bytes(text: &str) -> Result<u64, &'static str> {
    let (number, unit) = text.split_at(text.find(|c: char| c.is_alphabetic()).unwrap_or(text.len()));
    let shift = match unit.to_ascii_uppercase().trim_end_matches('B').trim_end_matches('I') {
        "K" => 10,
        "M" => 20,
        "G" => 30,
        _ => return Err("it needs a unit, as in 512M or 2G"),
    };
    let number = number.trim().parse::<f64>().ok().filter(|&number| number > 0.0);
    number.map(|number| (number * (1_u64 << shift) as f64) as u64).ok_or("it is a size above 0, as in 512M or 2G")
}
