//! Which function another is a clone of.

use inkpass_gpu::TWIN_SUFFIX;

/// The name of the function that `name` would be a clone of. A number follows the suffix if the name was taken.
pub(crate) fn original_name(name: &str) -> Option<&str> {
    let (original, rest) = name.rsplit_once(TWIN_SUFFIX)?;
    rest.bytes().all(|byte| byte == b'.' || byte.is_ascii_digit()).then_some(original)
}
