//! Why an edit is refused. It lies below `ir`, whose makers of types and constants refuse too.

/// The result of an edit.
pub type Result<T, E = EditError> = std::result::Result<T, E>;

/// Why the editor refused. A refused edit leaves the IR as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)] // Each variant's message documents it and its fields.
pub enum EditError {
    #[error("cannot erase `{value}`: `{user}` still uses it; replace its uses first")]
    StillUsed { value: String, user: String },
    #[error("`{value}` was erased earlier in this pass")]
    Erased { value: String },
    #[error("`{value}` belongs to function `{owner}` and cannot be used in `{user}`; pass it as an argument")]
    OtherFunction { value: String, owner: String, user: String },
    #[error(
        "{thing} comes from another inkwell Context than module `{module}`; make it in that module's context, \
         or carry it over as bitcode"
    )]
    OtherContext { thing: String, module: String },
    #[error("`{value}` belongs to module `{owner}`, not to `{module}`; declare it here, or link the modules")]
    OtherModule { value: String, owner: String, module: String },
    #[error("a function pass on `{function}` cannot {action}; make it a module pass")]
    NeedsModulePass { function: String, action: String },
    #[error("`{value}` has type `{found}` where `{wanted}` is needed")]
    WrongType { value: String, found: String, wanted: String },
    #[error("found type `{found}` where {wanted} is needed")]
    WrongKindOfType { found: String, wanted: &'static str },
    #[error("`{value}` is not a constant")]
    NotConstant { value: String },
    #[error("the name `{name}` is taken")]
    NameTaken { name: String },
    #[error("{}", crate::known_names::explain_attribute(name))]
    UnknownAttribute { name: String },
    #[error("LLVM has no intrinsic `{name}` of type `{signature}`")]
    UnknownIntrinsic { name: String, signature: String },
    #[error("`{phi}` needs a value for the edge from `{from}`")]
    MissingPhiValue { phi: String, from: String },
    #[error("cannot {action}: {reason}")]
    Invalid { action: String, reason: String },
}

/// An [`EditError::Invalid`].
pub(crate) fn refuse<T>(action: impl Into<String>, reason: impl Into<String>) -> Result<T> {
    Err(EditError::Invalid { action: action.into(), reason: reason.into() })
}
