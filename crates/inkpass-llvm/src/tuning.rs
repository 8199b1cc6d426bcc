//! What opt's own flags tell LLVM's passes.

use std::path::{Path, PathBuf};

use crate::enums::{ColdFunctions, ProfileAction};
use crate::ffi::Str;

unsafe extern "C" {
    safe fn ink_is_library_function(name: Str<'_>) -> bool;
    safe fn ink_parses_as_alias_analyses(text: Str<'_>) -> bool;
}

/// What LLVM's passes may assume and do. The default is opt's.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tuning {
    /// The alias analyses that are asked, as in `basic-aa,tbaa`; `default`; or empty for none.
    pub alias_analyses: String,
    /// Whether `default<On>` unrolls loops that do not ask for it.
    pub unrolls_loops: bool,
    /// Whether the LTO pipelines are those whose result suits both kinds of LTO.
    pub unified_lto: bool,
    /// Whether C's library functions are known by their names at all.
    pub knows_library: bool,
    /// Those that are taken for ordinary functions, and that no pass may call.
    pub disabled_builtins: Vec<String>,
    /// Those that the target is taken to have, whatever LLVM thinks.
    pub enabled_builtins: Vec<String>,
    /// Optimization by a profile.
    pub profile: Profile,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            alias_analyses: "default".to_owned(),
            unrolls_loops: true,
            unified_lto: false,
            knows_library: true,
            disabled_builtins: Vec::new(),
            enabled_builtins: Vec::new(),
            profile: Profile::default(),
        }
    }
}

/// How `default<On>` and the LTO pipelines make or use profiles. An empty path is none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Profile {
    /// What is done before inlining.
    pub action: ProfileAction,
    /// The profile that is read, or that the program will write.
    pub file: PathBuf,
    /// What is done after inlining, where counts depend on the caller. It cannot use samples.
    pub late_action: ProfileAction,
    /// The profile that the late counters will go to.
    pub late_file: PathBuf,
    /// The names that have changed since the profile was made.
    pub remapping_file: PathBuf,
    /// A profile of the heap.
    pub memory_file: PathBuf,
    /// What becomes of cold functions.
    pub cold_functions: ColdFunctions,
    /// Whether debug information tells apart what a sampling profiler needs.
    pub debug_info: bool,
    /// Whether blocks get pseudo probes, to the same end.
    pub pseudo_probes: bool,
}

impl Profile {
    /// The files that the passes read.
    pub fn inputs(&self) -> Vec<&Path> {
        let used = matches!(self.action, ProfileAction::UseCounts | ProfileAction::UseSamples).then_some(&self.file);
        let all = used.into_iter().chain([&self.remapping_file, &self.memory_file]);
        all.map(PathBuf::as_path).filter(|path| !path.as_os_str().is_empty()).collect()
    }

    /// LLVM asserts these, and a release build goes on regardless.
    fn mistake(&self) -> Option<&'static str> {
        use ProfileAction::*;
        let lacks = |path: &Path| path.as_os_str().is_empty();
        Some(match (self.action, self.late_action) {
            (UseCounts | UseSamples, _) if lacks(&self.file) => "a profile is to be used, and none is named",
            (_, UseSamples) => "samples cannot be context-sensitive counts",
            (Instrument | UseSamples, Instrument | UseCounts) => {
                "context-sensitive counts go with no profile, or with a profile of counts"
            }
            (None, UseCounts) => "context-sensitive counts can only be used together with the others",
            (_, Instrument) if lacks(&self.late_file) => "context-sensitive counts need a file to go to",
            (Instrument, _) if !lacks(&self.memory_file) => {
                "a profile of the heap cannot be used while adding counters"
            }
            _ if self.debug_info && self.pseudo_probes => {
                "pseudo probes cannot go with debug information for profiling"
            }
            _ => return Option::None,
        })
    }
}

/// A [`Tuning`] for the shim.
#[repr(C)]
pub(crate) struct RawTuning<'a> {
    alias_analyses: Str<'a>,
    /// Each has a comma between two names.
    disabled_builtins: Str<'a>,
    enabled_builtins: Str<'a>,
    files: [Str<'a>; 4],
    action: ProfileAction,
    late_action: ProfileAction,
    cold_functions: ColdFunctions,
    debug_info: bool,
    pseudo_probes: bool,
    unrolls_loops: bool,
    unified_lto: bool,
    knows_library: bool,
}

impl Tuning {
    /// What is wrong with it, if anything. A pipeline refuses to run with such a one.
    pub fn mistake(&self) -> Option<String> {
        let mut builtins = self.disabled_builtins.iter().chain(&self.enabled_builtins);
        if let Some(name) = builtins.find(|name| !ink_is_library_function(Str::new(name))) {
            return Some(format!("`{name}` is no library function that LLVM knows"));
        }
        if self.alias_analyses != "default" && !ink_parses_as_alias_analyses(Str::new(&self.alias_analyses)) {
            return Some(format!("`{}` is no list of alias analyses, such as `basic-aa,tbaa`", self.alias_analyses));
        }
        self.profile.mistake().map(str::to_owned)
    }

    pub(crate) fn with_raw<T>(&self, call: impl FnOnce(&RawTuning<'_>) -> T) -> T {
        let (disabled, enabled, profile) =
            (self.disabled_builtins.join(","), self.enabled_builtins.join(","), &self.profile);
        let files = [&profile.file, &profile.late_file, &profile.remapping_file, &profile.memory_file];
        call(&RawTuning {
            alias_analyses: Str::new(&self.alias_analyses),
            disabled_builtins: Str::new(&disabled),
            enabled_builtins: Str::new(&enabled),
            files: files.map(|path| Str::new(path.as_os_str().as_encoded_bytes())),
            action: profile.action,
            late_action: profile.late_action,
            cold_functions: profile.cold_functions,
            debug_info: profile.debug_info,
            pseudo_probes: profile.pseudo_probes,
            unrolls_loops: self.unrolls_loops,
            unified_lto: self.unified_lto,
            knows_library: self.knows_library,
        })
    }
}
