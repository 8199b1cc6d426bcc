//! Mistakes in how the tool was called.

use inkpass::{Error, ErrorKind};

pub(crate) fn usage(message: impl std::fmt::Display) -> Error {
    Error::of_kind(ErrorKind::Usage, message)
}
