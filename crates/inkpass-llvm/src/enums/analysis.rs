//! Of LLVM's analyses.

shared_enums! {
    /// What a node of scalar evolution is. The last two can be made, but read as others.
    #[derive(Clone, Copy, PartialEq)]
    pub(crate) enum ScevClass {
        Constant,
        Unknown,
        VScale,
        Truncate,
        ZeroExtend,
        SignExtend,
        PtrToInt,
        Add,
        Mul,
        UDiv,
        SMax,
        UMax,
        SMin,
        UMin,
        SequentialUMin,
        Recurrence,
        Sub,
        URem,
    }

    /// Which count of a loop's back edges is wanted.
    #[derive(Clone, Copy)]
    pub(crate) enum CountClass {
        Exact,
        ConstantMaximum,
        SymbolicMaximum,
    }

    /// What may be known about a value.
    #[derive(Clone, Copy)]
    pub(crate) enum ValueProperty {
        NonZero,
        NonNegative,
        PowerOfTwo,
        NotPoison,
        NotUndefOrPoison,
    }

    /// What a cost measures.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[non_exhaustive]
    pub enum CostKind {
        /// The reciprocal of the throughput.
        Throughput,
        /// The time until the result is ready.
        Latency,
        /// The size of the code.
        Size,
        /// A blend of size and latency, as the inliner and the unroller use.
        SizeAndLatency,
    }

    /// A class of a target's registers.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[non_exhaustive]
    pub enum RegisterKind {
        /// For single values.
        Scalar,
        /// For vectors of a fixed length.
        Vector,
        /// For vectors whose length is a multiple of `vscale`.
        ScalableVector,
    }
}
