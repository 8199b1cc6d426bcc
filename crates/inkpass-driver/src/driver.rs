//! What holds for all the jobs of a run.

use std::ffi::{OsStr, OsString};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use crate::job::Job;
use crate::recipe::Recipe;

/// Runs [`Job`]s, each in a worker process of its own. Set what you need, and call [`run`](Self::run).
#[non_exhaustive]
pub struct Driver {
    /// What is done to each module.
    pub recipe: Recipe,
    /// What the workers may use.
    pub limits: Limits,
    /// Whether, and how, failures are saved.
    pub reproducers: Option<Reproducers>,
    /// Folders to make for the outputs. They stay, whatever becomes of the run.
    pub folders: Vec<PathBuf>,
    /// Files that the tool reads by itself, such as target files. Like inputs, they are never written.
    pub other_inputs: Vec<PathBuf>,
    /// Files that LLVM or the tool writes by itself. Like outputs, they may be no input and no other output.
    pub other_outputs: Vec<PathBuf>,
}

impl Driver {
    /// A driver with no limits and no reproducers.
    pub fn new(recipe: Recipe) -> Self {
        let (limits, reproducers, folders, other_inputs, other_outputs) = Default::default();
        Self { recipe, limits, reproducers, folders, other_inputs, other_outputs }
    }
}

/// What workers may use. The default sets no limit.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Limits {
    /// How many workers run at once. By default, one for each core. The jobserver of make or cargo may allow fewer.
    pub workers: Option<NonZeroUsize>,
    /// Wall-clock time for each job, with the wait for an input that is a pipe.
    pub timeout: Option<Duration>,
    /// Bytes of address space for each worker, the program's own included.
    pub memory: Option<u64>,
}

type Command = Box<dyn Fn(Option<&str>) -> std::io::Result<Vec<OsString>>>;

/// Saves each failure as `STEM.repro.sh`, one command that shows it again, and the IR for that command.
///
/// The IR is the module just before the failing pass, if that pass alone fails the same way; else the whole input.
#[non_exhaustive]
pub struct Reproducers {
    /// Where they go. It is made if need be.
    pub folder: PathBuf,
    /// Shrink the IR with this LLVM's `llvm-reduce`, such as `llvm-reduce-22`.
    pub reduce: bool,
    pub(crate) command: Command,
}

impl Reproducers {
    /// `command` gives the words of a command that runs your tool, writes nothing, and works from any folder.
    /// The input is added as its last word.
    ///
    /// Given a pipeline, the command runs just that, on a module that is linked and has its target already.
    /// Given none, it follows the whole recipe. The driver tries it with `INKPASS_EXPECT_FAILURE` set, under which
    /// [`Driver::run`] counts a job as a success only if it fails in that way. So end with [`Status::exit`].
    ///
    /// [`Status::exit`]: crate::Status::exit
    pub fn new(
        folder: impl Into<PathBuf>,
        command: impl Fn(Option<&str>) -> std::io::Result<Vec<OsString>> + 'static,
    ) -> Self {
        Self { folder: folder.into(), reduce: false, command: Box::new(command) }
    }

    pub(crate) fn path(&self, job: &Job, extension: &str) -> PathBuf {
        self.folder.join([job.stem(), OsStr::new("repro"), OsStr::new(extension)].join(OsStr::new(".")))
    }
}
