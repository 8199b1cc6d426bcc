//! Of instructions, constants, attributes and metadata.

shared_enums! {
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
        OtherNode,
        String,
        Value,
        Other,
    }
}
