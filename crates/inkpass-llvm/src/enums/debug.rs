//! Of debug information and globals.

shared_enums! {
    /// How the address of a thread-local variable is found, from the most general way to the fastest.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[non_exhaustive]
    pub enum ThreadLocal {
        /// `thread_local`, which works anywhere.
        GeneralDynamic,
        /// For a variable that is used only in its own shared library.
        LocalDynamic,
        /// For a variable in a module that is not loaded at run time.
        InitialExec,
        /// For a variable that is defined and used only in the executable.
        LocalExec,
    }

    /// How the linker chooses among comdats of one name.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[non_exhaustive]
    pub enum ComdatKind {
        /// It keeps any one.
        Any,
        /// It keeps one, and all must hold the same data.
        ExactMatch,
        /// It keeps the largest.
        Largest,
        /// It keeps all.
        NoDeduplicate,
        /// It keeps one, and all must have the same size.
        SameSize,
    }

    /// Which of LLVM's classes of debug information a node has.
    #[derive(Clone, Copy, PartialEq)]
    pub(crate) enum DebugClass {
        Location,
        File,
        CompileUnit,
        Subprogram,
        LexicalBlock,
        Namespace,
        Type,
        OtherScope,
        LocalVariable,
        GlobalVariable,
        GlobalExpression,
        Label,
        Expression,
        Enumerator,
        Subrange,
        Other,
    }

    /// What a debug record says.
    #[derive(Clone, Copy, PartialEq)]
    pub(crate) enum RecordClass {
        Value,
        Declare,
        DeclareValue,
        Assign,
        Label,
    }
}
