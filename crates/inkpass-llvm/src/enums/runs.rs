//! Of pipelines, files, messages and memory.

shared_enums! {
    /// What a pass runs on.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Level {
        /// The whole module.
        Module,
        /// A strongly connected component of the call graph.
        Cgscc,
        /// One function.
        Function,
        /// One loop.
        Loop,
    }

    /// A place inside LLVM's `default<On>` and LTO pipelines where passes can be added.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum ExtensionPoint {
        /// Module passes, before everything.
        PipelineStart,
        /// Module passes, after the first clean-up.
        PipelineEarlySimplification,
        /// Module passes, before the function optimizer.
        OptimizerEarly,
        /// Module passes, after everything.
        OptimizerLast,
        /// Module passes, at the start of full LTO.
        FullLinkTimeOptimizationEarly,
        /// Module passes, at the end of full LTO.
        FullLinkTimeOptimizationLast,
        /// CGSCC passes, after inlining and before function simplification.
        CgsccOptimizerLate,
        /// Function passes, after each `instcombine`.
        Peephole,
        /// Function passes, after the main scalar optimizations.
        ScalarOptimizerLate,
        /// Function passes, before the vectorizers.
        VectorizerStart,
        /// Function passes, after the vectorizers.
        VectorizerEnd,
        /// Loop passes, before loop deletion.
        LateLoopOptimizations,
        /// Loop passes, at the end of the loop optimizer.
        LoopOptimizerEnd,
    }

    /// What `default<On>` does about a profile, as opt's `-pgo-kind`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum ProfileAction {
        /// Nothing.
        #[default]
        None,
        /// Add counters, so that the program writes one.
        Instrument,
        /// Go by one that such counters gave.
        UseCounts,
        /// Go by one that a sampling profiler gave.
        UseSamples,
    }

    /// What a function that a profile shows to be cold is optimized for.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum ColdFunctions {
        /// The same as any other.
        #[default]
        Default,
        /// Size, as by `optsize`.
        OptSize,
        /// Size at any cost, as by `minsize`.
        MinSize,
        /// Nothing, as by `optnone`.
        OptNone,
    }

    /// How much LLVM says about each pass and analysis, as opt's `-debug-pass-manager`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub enum Logging {
        /// Nothing.
        #[default]
        Off,
        /// Passes and analyses.
        Normal,
        /// Passes only.
        Quiet,
        /// Adaptors and pass managers too.
        Verbose,
    }

    /// What a remark says about a transformation.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum RemarkKind {
        /// It was made. `-pass-remarks` shows these.
        Passed,
        /// It was not made, and why. `-pass-remarks-missed` shows these.
        Missed,
        /// A fact that bears on it. `-pass-remarks-analysis` shows these.
        Analysis,
    }

    /// How grave one of LLVM's diagnostics is. The shim checks the numbers against LLVM's.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Severity {
        /// The work has failed.
        Error,
        /// Something is suspect.
        Warning,
        /// What a pass did or missed.
        Remark,
        /// More on the diagnostic before.
        Note,
    }

    /// What a file is, by its first bytes.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Format {
        /// Text, or nothing that LLVM knows.
        Unknown,
        /// LLVM bitcode.
        Bitcode,
        /// SPIR-V.
        SpirV,
        /// Code for several targets.
        FatBinary,
        /// An archive of other files.
        Archive,
        /// An object file, or any other binary format.
        MachineCode,
    }

    /// How much of LLVM's knowledge a Rust pass has outdated.
    pub(crate) enum Changed {
        Nothing,
        Instructions,
        Everything,
    }

    /// Whether two locations in memory overlap.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum AliasResult {
        /// They never do.
        No,
        /// Nothing is known.
        May,
        /// They do, and begin at different addresses.
        Partial,
        /// They begin at the same address.
        Must,
    }

    /// How far a location extends from its pointer.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub(crate) enum Reach {
        Exactly,
        AtMost,
        Onwards,
        Anywhere,
    }

    /// A node of MemorySSA, or none.
    #[derive(Clone, Copy)]
    pub(crate) enum AccessKind {
        None,
        LiveOnEntry,
        Def,
        Use,
        Phi,
    }

    /// What the verifier says.
    #[derive(PartialEq)]
    pub(crate) enum Verdict {
        Valid,
        Broken,
        BrokenDebugInfo,
    }
}
