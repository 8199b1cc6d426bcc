//! Keeps the workers busy, the largest job's steps first, and reports on the jobs in their own order.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::process::ExitStatus;
use std::time::Duration;

use inkpass::{Diagnostic, Result};
use tracing::debug;

use crate::child::{Child, system_error};
use crate::conclusion::{conclude, report};
use crate::console::Console;
use crate::ending::Ending;
use crate::flow::Flow;
use crate::os::{self, Pid, Recorder};
use crate::task::{Purpose, Step};

/// How often make is asked for a token while there is work for one.
const TOKEN_INTERVAL: Duration = Duration::from_millis(10);

/// A job's place in the queue, and its index.
type Rank = (Reverse<u64>, usize);

pub(crate) struct Pool {
    most: usize,
    jobserver: Option<jobserver::Client>,
    /// One for each worker after the first, which runs on the token that this process was started with.
    tokens: Vec<jobserver::Acquired>,
    running: HashMap<Pid, (Rank, Step, Child)>,
    spare_recorders: Vec<&'static Recorder>,
    /// The jobs that have a step to take.
    ready: BTreeSet<Rank>,
}

impl Pool {
    pub(crate) fn new(most: usize, jobserver: Option<jobserver::Client>) -> Self {
        let (tokens, running, spare_recorders, ready) = Default::default();
        Self { most, jobserver, tokens, running, spare_recorders, ready }
    }

    /// A flow is an `Err` if its input never came.
    pub(crate) fn run(
        mut self,
        flows: &mut [Result<Flow<'_>, Diagnostic>],
        console: &mut dyn Console,
    ) -> Result<Vec<Ending>> {
        self.ready
            .extend((0..).zip(&*flows).filter_map(|(index, flow)| Some((Reverse(flow.as_ref().ok()?.size()), index))));
        let (total, mut count) = (flows.len(), flows.len() - self.ready.len());
        let mut endings = Vec::new();
        loop {
            // Says what can be said so far. A replay borrows the recorder of the worker that has just ended.
            while let Some(flow) = flows.get_mut(endings.len()) {
                endings.push(match (flow, self.spare_recorders.last()) {
                    (Ok(flow), Some(recorder)) if flow.has_ended() => conclude(flow, recorder, console),
                    (Ok(_), _) => break,
                    (Err(error), _) => report(vec![error.clone()], console),
                });
            }
            let lacks_token = self.start_all(flows, console)?;
            self.tokens.truncate(self.running.len().saturating_sub(1));
            if self.running.is_empty() {
                return Ok(endings);
            }
            let Some((pid, status)) = wait(lacks_token).map_err(system_error)? else { continue };
            let Some((rank, step, child)) = self.running.remove(&pid) else { continue };
            let Ok(flow) = &mut flows[rank.1] else { continue };
            self.spare_recorders.push(child.recorder);
            let ended = child.finish(&flow.task(step), status, console);
            flow.record(step, ended);
            self.queue(rank, flow);
            count += usize::from(flow.has_ended());
            match flow.progress() {
                (ended, units) if total == 1 && units > 1 => console.unit_progress(ended.min(units), units),
                _ if flow.has_ended() => console.progress(count, total),
                _ => {}
            }
        }
    }

    fn queue(&mut self, rank: Rank, flow: &Flow<'_>) {
        if flow.has_work() {
            self.ready.insert(rank);
        } else {
            self.ready.remove(&rank);
        }
    }

    /// Starts as many workers as it may. Returns whether one more would start if make had a token for it.
    fn start_all(&mut self, flows: &mut [Result<Flow<'_>, Diagnostic>], console: &dyn Console) -> Result<bool> {
        while let Some(&rank) = self.ready.first().filter(|_| self.running.len() < self.most) {
            if let Some(jobserver) = self.jobserver.as_ref().filter(|_| self.tokens.len() < self.running.len()) {
                match jobserver.try_acquire() {
                    Ok(Some(token)) => self.tokens.push(token),
                    Ok(None) => return Ok(true),
                    Err(cause) => {
                        debug!(%cause, "the jobserver cannot be asked");
                        break;
                    }
                }
            }
            let Ok(flow) = &mut flows[rank.1] else { break };
            let recorder = self.spare_recorders.pop().map_or_else(Recorder::shared, Ok).map_err(system_error)?;
            let Some(step) = flow.take() else { break };
            match Child::start(&flow.task(step), Purpose::Compile, recorder, console) {
                Ok(child) => self.running.insert(child.pid, (rank, step, child)),
                Err(cause) if !self.running.is_empty() => {
                    debug!(%cause, "out of processes or descriptors until a worker ends");
                    self.spare_recorders.push(recorder);
                    flow.put_back(step);
                    break;
                }
                Err(cause) => return Err(system_error(cause)),
            };
            self.queue(rank, flow);
        }
        Ok(false)
    }
}

/// Waits for a worker to end, or only for a moment. A thread could wait for a token too, but nothing could fork then.
fn wait(is_brief: bool) -> std::io::Result<Option<(Pid, ExitStatus)>> {
    if !is_brief {
        return os::wait_for_any().map(Some);
    }
    let ended = os::any_ended()?;
    if ended.is_none() {
        std::thread::sleep(TOKEN_INTERVAL);
    }
    Ok(ended)
}
