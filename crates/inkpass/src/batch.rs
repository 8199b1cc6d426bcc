//! One pipeline over many inputs, on threads.

use std::cmp::Reverse;
use std::sync::Mutex;

use crate::call_stack::with_call_stack_level;
use crate::inkwell::context::Context;
use crate::inkwell::module::Module;
use crate::panic::catch_panic;
use crate::{Diagnostic, Error, Outcome, Pipeline, Result, RunOptions, Source};

/// LLVM's passes recurse, and are tested on a main thread's stack, not on Rust's default of 2 MiB.
const STACK_BYTES: usize = 64 << 20;

impl Pipeline {
    /// Loads each source in a `Context` of its own, runs the pipeline, and gives the module to `finish`.
    ///
    /// The largest inputs start first, on [`RunOptions::threads`] threads. The results are in the order
    /// of `sources`, and a failure or panic costs only its own.
    pub fn run_batch<T: Send>(
        &self,
        sources: &[Source],
        options: &RunOptions,
        finish: impl Fn(&Source, &mut Module<'_>, Outcome) -> Result<T> + Sync,
    ) -> Vec<Result<T>> {
        let options = &RunOptions { verify_input: false, ..options.clone() };
        let run_one = |source: &Source| {
            let work = || {
                let context = Context::create();
                let mut module = source.load(&context)?;
                let outcome = self.run_with(&mut module, options, &mut [])?;
                finish(source, &mut module, outcome)
            };
            with_call_stack_level(options.call_stack_level, || catch_panic(work)).map_err(|error: Error| {
                let input = Some(source.name().display().to_string());
                error.map(|diagnostic| Diagnostic { input, ..diagnostic }.trimmed(options.call_stack_level))
            })
        };
        let mut results: Vec<Option<Result<T>>> = sources.iter().map(|_| None).collect();
        let mut jobs: Vec<_> = sources.iter().zip(&mut results).collect();
        jobs.sort_by_cached_key(|(source, _)| Reverse(source.size()));
        let queue = Mutex::new(jobs.into_iter());
        let next = || queue.lock().ok()?.next();
        let drain = || {
            while let Some((source, slot)) = next() {
                *slot = Some(run_one(source));
            }
        };
        let threads = options.threads.or(std::thread::available_parallelism().ok()).map_or(1, usize::from);
        std::thread::scope(|scope| {
            for _ in 0..threads.min(sources.len()) {
                if std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, drain).is_err() {
                    drain();
                }
            }
        });
        drop(queue);
        results.into_iter().flatten().collect()
    }
}
