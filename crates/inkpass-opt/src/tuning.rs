//! opt's flags for what LLVM's passes may assume and do.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use inkpass::{ColdFunctions, ProfileAction, Result, Tuning};

use crate::usage::usage;

#[derive(Debug, Args)]
#[command(next_help_heading = "LLVM's passes")]
pub(crate) struct TuningFlags {
    /// The alias analyses to ask, as in `basic-aa,tbaa`
    #[arg(long, value_name = "LIST", default_value = "default")]
    aa_pipeline: String,
    /// Unroll only the loops that ask for it
    #[arg(long)]
    disable_loop_unrolling: bool,
    /// Know no library function by its name
    #[arg(long)]
    disable_simplify_libcalls: bool,
    /// Take this library function for an ordinary one; may be repeated
    #[arg(long, value_name = "NAME")]
    disable_builtin: Vec<String>,
    /// Take the target to have this library function; may be repeated
    #[arg(long, value_name = "NAME")]
    enable_builtin: Vec<String>,
    /// Use the pipelines, and write the bitcode, that suit both kinds of LTO
    #[arg(long)]
    pub(crate) unified_lto: bool,
    /// Add counters, or go by a profile
    #[arg(long, value_name = "KIND", default_value = "nopgo")]
    pgo_kind: Pgo,
    /// The profile to read, or for the program to write
    #[arg(long, value_name = "FILE")]
    profile_file: Option<PathBuf>,
    /// The same after inlining
    #[arg(long, value_name = "KIND", default_value = "nocspgo")]
    cspgo_kind: ContextSensitivePgo,
    /// Where those later counts go
    #[arg(long, value_name = "FILE")]
    cs_profilegen_file: Option<PathBuf>,
    /// The names that have changed since the profile was made
    #[arg(long, value_name = "FILE")]
    profile_remapping_file: Option<PathBuf>,
    /// A profile of the heap
    #[arg(long, value_name = "FILE")]
    memory_profile_file: Option<PathBuf>,
    /// The attribute for functions that a profile shows to be cold
    #[arg(long, value_name = "ATTRIBUTE", default_value = "default")]
    pgo_cold_func_opt: Cold,
    /// Keep the debug information that a sampling profiler needs
    #[arg(long)]
    debug_info_for_profiling: bool,
    /// Add pseudo probes for a sampling profiler
    #[arg(long)]
    pseudo_probe_for_profiling: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Pgo {
    Nopgo,
    #[value(name = "pgo-instr-gen-pipeline")]
    Instrument,
    #[value(name = "pgo-instr-use-pipeline")]
    UseCounts,
    #[value(name = "pgo-sample-use-pipeline")]
    UseSamples,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum ContextSensitivePgo {
    Nocspgo,
    #[value(name = "cspgo-instr-gen-pipeline")]
    Instrument,
    #[value(name = "cspgo-instr-use-pipeline")]
    UseCounts,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Cold {
    Default,
    Optsize,
    Minsize,
    Optnone,
}

impl TuningFlags {
    pub(crate) fn tuning(&self) -> Result<Tuning> {
        let mut tuning = Tuning::default();
        tuning.alias_analyses.clone_from(&self.aa_pipeline);
        tuning.unrolls_loops = !self.disable_loop_unrolling;
        tuning.unified_lto = self.unified_lto;
        tuning.knows_library = !self.disable_simplify_libcalls;
        tuning.disabled_builtins.clone_from(&self.disable_builtin);
        tuning.enabled_builtins.clone_from(&self.enable_builtin);
        let profile = &mut tuning.profile;
        profile.action = match self.pgo_kind {
            Pgo::Nopgo if self.profile_file.is_some() => {
                return Err(usage("nothing is to be done with `-profile-file`").help("give `-pgo-kind`"));
            }
            Pgo::Nopgo => ProfileAction::None,
            Pgo::Instrument => ProfileAction::Instrument,
            Pgo::UseCounts => ProfileAction::UseCounts,
            Pgo::UseSamples => ProfileAction::UseSamples,
        };
        profile.late_action = match self.cspgo_kind {
            ContextSensitivePgo::Nocspgo => ProfileAction::None,
            ContextSensitivePgo::Instrument => ProfileAction::Instrument,
            ContextSensitivePgo::UseCounts => ProfileAction::UseCounts,
        };
        profile.cold_functions = match self.pgo_cold_func_opt {
            Cold::Default => ColdFunctions::Default,
            Cold::Optsize => ColdFunctions::OptSize,
            Cold::Minsize => ColdFunctions::MinSize,
            Cold::Optnone => ColdFunctions::OptNone,
        };
        profile.file = self.profile_file.clone().unwrap_or_default();
        profile.late_file = self.cs_profilegen_file.clone().unwrap_or_default();
        profile.remapping_file = self.profile_remapping_file.clone().unwrap_or_default();
        profile.memory_file = self.memory_profile_file.clone().unwrap_or_default();
        (profile.debug_info, profile.pseudo_probes) = (self.debug_info_for_profiling, self.pseudo_probe_for_profiling);
        match tuning.mistake() {
            Some(mistake) => Err(usage(mistake)),
            None => Ok(tuning),
        }
    }
}
