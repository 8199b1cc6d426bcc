//! How to run a pipeline.

use std::num::NonZeroUsize;

use crate::{CallStackLevel, Logging, Tuning, Validate};

/// How to run a pipeline. Start from the default and set what you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunOptions {
    /// Verify the module first. On by default: passes may crash on invalid IR.
    pub verify_input: bool,
    /// Verify the module at the end, if it may have changed. On by default.
    pub verify_output: bool,
    /// Verify what Rust passes have changed before one of LLVM's runs, and may crash, on it. On by default.
    pub verify_edits: bool,
    /// Verify after each pass, so that an error names the one that broke the module.
    pub verify_each: bool,
    /// Run what each pass changed, before and after, and fail if it does something else. Off by default.
    ///
    /// Only valid IR can be run, so the input and what those passes change are verified, whatever else is set.
    pub validate: Validate,
    /// How much errors say about where they came from.
    pub call_stack_level: CallStackLevel,
    /// Collect the remarks of every pass on what it did and missed.
    pub remarks: bool,
    /// Collect the remarks of analysis too, which often say why something was missed.
    pub analysis_remarks: bool,
    /// Have LLVM list each pass on standard error.
    pub logging: Logging,
    /// Have LLVM give the module made-up debug information before each pass, and say what the pass lost.
    pub debugify_each: bool,
    /// The processor to optimize for, where a function does not name its own.
    pub cpu: String,
    /// Its features, as in `+ptx80`.
    pub features: String,
    /// What LLVM's passes may assume and do: alias analyses, library functions and profiles.
    pub tuning: Tuning,
    /// The number of threads of [`Pipeline::run_batch`](crate::Pipeline::run_batch). By default, one for each core.
    pub threads: Option<NonZeroUsize>,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            verify_input: true,
            verify_output: true,
            verify_edits: true,
            verify_each: false,
            validate: Validate::Off,
            call_stack_level: CallStackLevel::default(),
            remarks: false,
            analysis_remarks: false,
            logging: Logging::Off,
            debugify_each: false,
            cpu: String::new(),
            features: String::new(),
            tuning: Tuning::default(),
            threads: None,
        }
    }
}
