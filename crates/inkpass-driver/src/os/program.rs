//! This program's own file, and how it was started.

use std::fs::File;

use object::read::elf::ElfFile64;
use object::{NativeEndian, Object, ReadCache};

/// It leads to the file that is running, even once that has been replaced.
pub(crate) const OWN_PROGRAM: &str = "/proc/self/exe";

/// The linker's hash of this program, if it made one.
pub(crate) fn build_id() -> Option<Vec<u8>> {
    let file = ReadCache::new(File::open(OWN_PROGRAM).ok()?);
    ElfFile64::<NativeEndian, _>::parse(&file).ok()?.build_id().ok()?.map(<[u8]>::to_vec)
}

/// The jobserver of the make or cargo that started this process.
pub(crate) fn jobserver() -> Option<jobserver::Client> {
    // SAFETY: the crate checks that the descriptors are pipes, and uses copies of them.
    unsafe { jobserver::Client::from_env_ext(true) }.client.ok()
}
