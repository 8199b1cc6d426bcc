//! Results that are kept from one run to the next.

use std::fs::{File, FileTimes};
use std::io;
use std::path::PathBuf;
use std::time::SystemTime;

use inkpass::pruning::{CACHE_ENTRY_PREFIX, prune_cache};

use super::keys::Key;
use super::record;
use crate::child::Ended;

/// A folder of compiled units, each under a hash of all that decides it. Any number of runs may share one.
///
/// A damaged entry is a miss, a hit repeats the warnings, and an entry that cannot be written is a warning.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cache {
    /// It is made if need be. Only files whose names begin with `llvmcache-` are ever removed from it.
    pub folder: PathBuf,
    /// The bytes that it is pruned to after a run has added to it. What was used longest ago goes first.
    pub size: u64,
}

impl Cache {
    /// A cache of 2 GiB.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), size: 2 << 30 }
    }

    fn path(&self, key: &Key) -> PathBuf {
        self.folder.join(format!("{CACHE_ENTRY_PREFIX}{key}"))
    }

    pub(super) fn get(&self, key: &Key) -> Option<Ended> {
        let path = self.path(key);
        let entry = record::read(&path, key)?;
        // Most file systems do not note each read. Someone else's entry may only be pruned a little early.
        drop(File::open(path).and_then(|file| file.set_times(FileTimes::new().set_accessed(SystemTime::now()))));
        Some(entry)
    }

    pub(super) fn put(&self, key: &Key, entry: &Ended) -> io::Result<()> {
        record::write(&self.path(key), key, entry)
    }

    pub(super) fn prune(&self) {
        prune_cache(&self.folder, self.size);
    }
}
