//! Memory that a child writes and its parent reads, however the child died.

use std::io;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU8, AtomicU64, AtomicUsize};

/// Text in shared memory.
#[repr(C)]
pub(crate) struct SharedText<const CAPACITY: usize> {
    length: AtomicUsize,
    bytes: [AtomicU8; CAPACITY],
}

impl<const CAPACITY: usize> SharedText<CAPACITY> {
    pub(crate) fn size(&self) -> usize {
        self.length.load(Relaxed).min(CAPACITY)
    }

    pub(crate) fn truncate(&self, size: usize) {
        self.length.store(size, Release);
    }

    /// Appends as much of `parts` as fits. A death meanwhile leaves none of them.
    pub(crate) fn push(&self, parts: &[&str]) {
        let mut end = self.size();
        for part in parts {
            for (slot, byte) in self.bytes[end..].iter().zip(part.bytes()) {
                slot.store(byte, Relaxed);
            }
            end = (end + part.len()).min(CAPACITY);
        }
        self.truncate(end);
    }

    pub(crate) fn text(&self) -> String {
        let bytes: Vec<_> = self.bytes[..self.size()].iter().map(|byte| byte.load(Relaxed)).collect();
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

/// What a child was doing, and its last words.
#[repr(C)]
pub(crate) struct Recorder {
    pub(crate) passes_started: AtomicU64,
    /// The first signal, as handling it may bring on another.
    pub(crate) signal: AtomicI32,
    pub(crate) lacks_memory: AtomicBool,
    pub(crate) activity: SharedText<{ 1 << 16 }>,
    pub(crate) fatal_error: SharedText<{ 1 << 16 }>,
    /// What LLVM said that it was doing.
    pub(crate) llvm_activity: SharedText<{ 1 << 12 }>,
    pub(crate) backtrace: SharedText<{ 1 << 18 }>,
}

impl Recorder {
    /// An empty recorder in memory that children will share. It is never unmapped, so reuse it.
    pub(crate) fn shared() -> io::Result<&'static Self> {
        let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANONYMOUS);
        // SAFETY: a fresh mapping is aligned and zeroed, which is a valid state for atomics.
        unsafe {
            let mapping = libc::mmap(std::ptr::null_mut(), size_of::<Self>(), access, flags, -1, 0);
            if mapping == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(&*mapping.cast()) }
        }
    }

    pub(crate) fn clear(&self) {
        self.passes_started.store(0, Relaxed);
        self.signal.store(0, Relaxed);
        self.lacks_memory.store(false, Relaxed);
        self.activity.truncate(0);
        self.fatal_error.truncate(0);
        self.llvm_activity.truncate(0);
        self.backtrace.truncate(0);
    }
}
