//! Runs a unit through a command such as `srun`: a request and its result are files in a shared folder.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use inkpass::{Error, ErrorKind, Result, Source};
use inkpass_device::Unit;
use inkpass_report::Functions;
use serde::{Deserialize, Serialize};

use super::keys::{Key, Keys};
use super::{record, settings};
use crate::child::{Child, Ended, system_error};
use crate::claims::Claims;
use crate::console::Console;
use crate::driver::Driver;
use crate::job::Job;
use crate::os::{self, Recorder};
use crate::recipe::Recipe;
use crate::task::{Purpose, Stage, Task};

/// Enough of a launcher's last words to see what is wrong.
const SHOWN_LINES: usize = 20;
/// A request is read before its key is known.
const ANY_REQUEST: Key = Key::from_bytes([0; 32]);

/// A command that compiles one unit, perhaps on another machine.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Launcher {
    /// Its words, such as `srun -n1` and then your tool's. The path of a request is added as the last.
    ///
    /// It must run this very program, with the same recipe, and have that call [`Driver::run_unit`]. It must not end
    /// before the tool has. The tool reads nothing but the request and, for a whole image, the vendor's program.
    pub command: Vec<OsString>,
    /// Where requests and results go. Every machine must see it under one path.
    ///
    /// A job that succeeds removes its files. One that fails leaves its results, for the next run to use.
    pub folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Request {
    input: String,
    key: [u8; 32],
    unit: Unit,
    report: Option<Reporting>,
}

/// What a job with a report wants of a unit. The far end has only a recipe, and no job.
#[derive(Serialize, Deserialize)]
struct Reporting {
    remarks: bool,
    analysis_remarks: bool,
    functions: Option<Vec<String>>,
}

impl Launcher {
    /// A launcher with this [`command`](Self::command) and [`folder`](Self::folder).
    pub fn new(command: impl IntoIterator<Item = impl Into<OsString>>, folder: impl Into<PathBuf>) -> Self {
        Self { command: command.into_iter().map(Into::into).collect(), folder: folder.into() }
    }

    /// Two inputs may have a unit in common, and each removes its own files.
    fn request_path(&self, input: &Source, key: &Key) -> PathBuf {
        let name = blake3::keyed_hash(key.as_bytes(), input.name().as_os_str().as_encoded_bytes());
        self.folder.join(format!("{}.unit", &name.to_hex()[..32]))
    }

    /// What an earlier run has finished.
    pub(super) fn earlier(&self, input: &Source, key: &Key) -> Option<Ended> {
        record::read(&result_path(&self.request_path(input, key)), key).filter(|ended: &Ended| ended.errors.is_empty())
    }

    pub(super) fn forget(&self, input: &Source, key: &Key) {
        let request = self.request_path(input, key);
        for path in [result_path(&request), request] {
            // It may never have been there.
            drop(fs::remove_file(path));
        }
    }
}

fn result_path(request: &Path) -> PathBuf {
    request.with_extension("result")
}

fn failure(message: String) -> Error {
    Error::of_kind(ErrorKind::Launcher, message)
}

/// In a worker: has the launcher compile `unit`, and returns how that ended.
pub(crate) fn launch(task: &Task<'_>, launcher: &Launcher, unit: &Unit, key: &Key) -> Result<Ended> {
    let Some((program, arguments)) = launcher.command.split_first() else {
        return Err(Error::of_kind(ErrorKind::Usage, "the launcher's command is empty"));
    };
    launcher.forget(task.input, key);
    let Recipe { run_options, report_functions, .. } = &task.driver.recipe;
    let report = task.job.report.as_ref().map(|_| Reporting {
        remarks: run_options.remarks,
        analysis_remarks: run_options.analysis_remarks,
        functions: report_functions.as_ref().map(Functions::patterns),
    });
    let request = Request { input: task.name(), key: *key.as_bytes(), unit: unit.clone(), report };
    let path = std::path::absolute(launcher.request_path(task.input, key))
        .and_then(|path| record::write(&path, &ANY_REQUEST, &request).map(|()| path))
        .map_err(|cause| {
            Error::of_kind(ErrorKind::Output, format!("cannot write in `{}`: {cause}", launcher.folder.display()))
        })?;
    let name = program.display();
    let (status, said) = os::run_to_end(Command::new(program).args(arguments).arg(&path))
        .map_err(|cause| failure(format!("cannot run the launcher `{name}`: {cause}")))?;
    // NFS remembers that the result was not there, until its folder is opened again.
    drop(fs::read_dir(&launcher.folder));
    // Work that was finished counts, whatever became of the launcher afterwards.
    record::read(&result_path(&path), key).ok_or_else(|| {
        let mut error = failure(format!("the launcher `{name}` ended ({status}) and left no result"));
        if status.success() {
            let folder = launcher.folder.display();
            error = error.help(format!("it must wait for its command, on a machine that sees `{folder}`"));
        }
        let said = String::from_utf8_lossy(&said);
        let lines: Vec<_> = said.lines().collect();
        let last = lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n");
        error.diagnostic_mut().detail = Some(last).filter(|text| !text.is_empty());
        error
    })
}

impl Driver {
    /// The far end of a [`Launcher`]: compiles the unit in the file `request`, and writes how that ended beside it.
    ///
    /// A unit that fails, even by a crash, is no `Err`: the run that asked for it reports that.
    pub fn run_unit(&self, request: &Path, console: &dyn Console) -> Result<()> {
        settings(&self.recipe)?;
        let shown = request.display();
        let Some(Request { input, key, unit, report }) = record::read(request, &ANY_REQUEST) else {
            return Err(failure(format!("`{shown}` is missing, or is no request for a unit"))
                .help("every machine must see the launcher's folder under one path"));
        };
        let key = Key::from_bytes(key);
        let mut driver = Self { limits: self.limits.clone(), ..Self::new(self.recipe.clone()) };
        let (mut job, claims) = (Job::new(Source::bytes(input, [])), Claims::default());
        if let Some(Reporting { remarks, analysis_remarks, functions }) = report {
            let Recipe { run_options, report_functions, .. } = &mut driver.recipe;
            (run_options.remarks, run_options.analysis_remarks) = (remarks, analysis_remarks);
            *report_functions = functions.map(Functions::matching).transpose()?;
            // The worker of a unit writes no page.
            job.report = Some(PathBuf::new());
        }
        if Keys::new(&driver.recipe)?.of_units(std::slice::from_ref(&unit), job.report.is_some())? != [key] {
            return Err(failure(format!("`{shown}` is for another build of the tool, or for other options"))
                .help("every machine must have the same tool, and the same `ptxas` or `ld.lld`"));
        }
        let task = Task { stage: Stage::Unit(&unit), ..Task::new(&driver, &job, &claims) };
        let ended = Child::run(&task, Purpose::Compile, Recorder::shared().map_err(system_error)?, console)?;
        let result = result_path(request);
        record::write(&result, &key, &ended)
            .map_err(|cause| Error::of_kind(ErrorKind::Output, format!("cannot write `{}`: {cause}", result.display())))
    }
}
