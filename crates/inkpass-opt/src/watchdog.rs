//! Ends a worker that is stuck on its input: a cycle of debug scopes keeps LLVM's verifier going for ever.

use inkpass::Source;
use nix::sys::resource::{Resource, getrlimit, setrlimit};

use crate::plan::{Job, Plan};

// Processor time, so that a busy machine changes nothing. Sound input needs about a hundredth of it.
const BASE_SECONDS: u64 = 4;
const SECONDS_PER_MIB: u64 = 2;

/// Calls `read`, with `SIGXCPU` if it takes far too long for the size of the input. `--timeout` replaces this.
pub(crate) fn guard<T>(plan: &Plan, job: &Job, read: impl FnOnce() -> T) -> T {
    let (None, Ok((usual, most))) = (plan.flags.timeout, getrlimit(Resource::RLIMIT_CPU)) else { return read() };
    let bytes = plan.libraries.iter().chain([&job.source]).map(Source::size).fold(0, u64::saturating_add);
    // Where a sandbox refuses, the work goes on unguarded.
    let _ = setrlimit(Resource::RLIMIT_CPU, usual.min(BASE_SECONDS + (bytes >> 20) * SECONDS_PER_MIB), most);
    let result = read();
    let _ = setrlimit(Resource::RLIMIT_CPU, usual, most);
    result
}
