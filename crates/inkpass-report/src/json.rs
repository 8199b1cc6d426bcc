//! The run, as the page holds it.

use serde::Serialize;

/// JSON that can stand in a `script` element, where only `<` can begin anything but text.
pub(crate) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default().replace('<', "\\u003c")
}
