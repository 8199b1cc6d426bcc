//! The files of a job whose units are all compiled.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use inkpass::Result;
use inkpass_device::Split;

use super::made::Finished;
use super::settings;
use crate::os;
use crate::output::{Staged, write_file};
use crate::task::Task;

/// Leaves room for the input's name in the 255 bytes that a file's may have.
const LONGEST_NAME: usize = 120;

/// Returns the image, and then the manifest, of those that the job asks for. Images of single kernels are written at
/// once: there may be more of them than a process can hold open.
pub(crate) fn stage(task: &Task<'_>, finished: &Finished) -> Result<Vec<Staged>> {
    let (units, _) = settings(&task.driver.recipe)?;
    let (mut staged, mut manifest) = (Vec::new(), finished.manifest.clone());
    match &task.job.output {
        Some(output) if units.split == Split::Kernel => {
            let paths: Vec<_> = finished.images.iter().map(|image| path_for(output, image.kernels.first())).collect();
            task.claims.check_more(task.job, &paths)?;
            // Running out of time from here on would leave some of the files of a failed run.
            os::cancel_alarm();
            let mut files = HashMap::new();
            for (image, path) in finished.images.iter().zip(&paths) {
                write_file(path, &image.bytes)?;
                files.extend(image.kernels.iter().map(|kernel| (kernel, path.file_name().unwrap_or_default())));
            }
            for kernel in &mut manifest.kernels {
                kernel.file = files.get(&kernel.name).map(|name| name.to_string_lossy().into_owned());
            }
        }
        Some(output) => {
            for image in &finished.images {
                staged.push(Staged::bytes(output, &image.bytes)?);
            }
        }
        None => {}
    }
    if let Some(path) = &task.job.manifest {
        staged.push(Staged::manifest(path, &manifest)?);
    }
    Ok(staged)
}

/// `STEM.KERNEL.EXT`. The middle has no dot, so that no two inputs can give one name.
fn path_for(output: &Path, kernel: Option<&String>) -> PathBuf {
    let Some(kernel) = kernel else { return output.to_owned() };
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mut name: String = kernel.chars().take(LONGEST_NAME).map(|c| if is_plain(c) { c } else { '_' }).collect();
    if name != *kernel || name.is_empty() {
        name = format!("{name}-{}", &blake3::hash(kernel.as_bytes()).to_hex()[..16]);
    }
    let parts: Vec<_> =
        [output.file_stem(), Some(OsStr::new(&name)), output.extension()].into_iter().flatten().collect();
    output.with_file_name(parts.join(OsStr::new(".")))
}
