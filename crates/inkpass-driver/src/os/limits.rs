//! Limits on this process's time and memory.

use std::io::{self, Write};
use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};
use std::time::Duration;

use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::{SigSet, Signal};

use super::streams::Waiting;

pub(crate) fn most_open_files() -> u64 {
    getrlimit(Resource::RLIMIT_NOFILE).map_or(u64::MAX, |(limit, _)| limit)
}

/// Limits the address space, as far as the hard limit allows.
pub(crate) fn limit_memory(bytes: u64) -> io::Result<()> {
    let (_, most) = getrlimit(Resource::RLIMIT_AS)?;
    Ok(setrlimit(Resource::RLIMIT_AS, bytes.min(most), most)?)
}

/// A file that outgrows `ulimit -f` is then an error of the write, as on a full disk.
pub(crate) fn survive_large_files() {
    // SAFETY: ignoring a signal has no preconditions.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}

/// Calls `run`, with `SIGXCPU` once the process has used `seconds` of processor time.
pub(crate) fn with_processor_time<T>(seconds: u64, run: impl FnOnce() -> T) -> T {
    let Ok((usual, most)) = getrlimit(Resource::RLIMIT_CPU) else { return run() };
    // Where a sandbox refuses, the work goes on unguarded.
    let _ = setrlimit(Resource::RLIMIT_CPU, usual.min(seconds), most);
    let result = run();
    let _ = setrlimit(Resource::RLIMIT_CPU, usual, most);
    result
}

/// Sends this process `SIGALRM` after `limit`.
pub(crate) fn alarm_after(limit: Duration) {
    let _ = SigSet::from(Signal::SIGALRM).thread_unblock();
    set_timer(limit.clamp(Duration::from_micros(1), Duration::from_secs(1 << 30)));
}

pub(crate) fn cancel_alarm() {
    set_timer(Duration::ZERO);
}

fn set_timer(time: Duration) {
    let value = libc::timeval { tv_sec: time.as_secs() as _, tv_usec: time.subsec_micros() as _ };
    let timer = libc::itimerval { it_interval: libc::timeval { tv_sec: 0, tv_usec: 0 }, it_value: value };
    // SAFETY: the timer is valid, and the old one is not asked for.
    unsafe { libc::setitimer(libc::ITIMER_REAL, &timer, std::ptr::null_mut()) };
}

/// After `limit`, writes `last_words` to standard error and exits with status 1.
pub(crate) fn fail_after(limit: Duration, last_words: String) {
    static LAST_WORDS: AtomicPtr<String> = AtomicPtr::new(std::ptr::null_mut());
    extern "C" fn on_alarm(_: i32) {
        // SAFETY: the text was stored before the handler was installed, and is never freed. Polling, writing to a
        // descriptor and `_exit` take no lock and do not allocate.
        unsafe {
            drop(Waiting::new(io::stderr()).write_all((*LAST_WORDS.load(SeqCst)).as_bytes()));
            libc::_exit(1)
        }
    }
    LAST_WORDS.store(Box::into_raw(Box::new(last_words)), SeqCst);
    // SAFETY: the handler does only what a handler may.
    unsafe { libc::signal(libc::SIGALRM, on_alarm as *const () as libc::sighandler_t) };
    alarm_after(limit);
}

/// Has `malloc` take about `bytes` from the kernel at once, in huge pages, and never give any back.
///
/// For a process that is about to build one large module and exit: it would otherwise take a page fault
/// for each 4 KiB. Only what is touched becomes resident.
pub(crate) fn reserve_heap(bytes: u64) {
    #[cfg(target_env = "gnu")]
    // SAFETY: these only tune the allocator and advise the kernel about the heap that it has just grown.
    unsafe {
        const PAGE: usize = 4096;
        libc::mallopt(libc::M_TRIM_THRESHOLD, i32::MAX);
        libc::mallopt(libc::M_TOP_PAD, bytes.min(1 << 30) as i32);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        let start = libc::sbrk(0) as usize / PAGE * PAGE;
        libc::free(std::hint::black_box(libc::malloc(1 << 20)));
        libc::madvise(start as *mut _, (libc::sbrk(0) as usize).saturating_sub(start), libc::MADV_HUGEPAGE);
    }
}
