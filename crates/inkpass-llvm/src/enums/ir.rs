//! Of instructions, constants, attributes and metadata.

shared_enums! {
    /// The kinds of value that LLVM's C API does not know.
    pub(crate) enum RareValue {
        LocalEquivalent,
        NoCfi,
        Other,
    }

    /// What sort of value a built-in attribute holds.
    #[derive(PartialEq)]
    pub(crate) enum AttributeClass {
        Plain,
        Integer,
        Type,
        Other,
    }

    /// What a piece of metadata is.
    #[derive(PartialEq)]
    pub(crate) enum MetadataClass {
        Tuple,
        Subprogram,
        Assignment,
        OtherNode,
        String,
        Value,
        Other,
    }
}
