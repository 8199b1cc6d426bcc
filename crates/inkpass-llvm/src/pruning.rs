//! Keeping a folder of cached files within a size.

use std::path::Path;

use crate::ffi::Str;

unsafe extern "C" {
    safe fn ink_prune_cache(folder: Str<'_>, bytes: u64);
}

/// How the name of each file that [`prune_cache`] may remove begins.
pub const CACHE_ENTRY_PREFIX: &str = "llvmcache-";

/// Removes the entries that were read longest ago, until the rest fit `bytes` and three quarters of the disk's room.
pub fn prune_cache(folder: &Path, bytes: u64) {
    // To LLVM, 0 is no limit.
    ink_prune_cache(Str::new(folder.as_os_str().as_encoded_bytes()), bytes.max(1));
}
