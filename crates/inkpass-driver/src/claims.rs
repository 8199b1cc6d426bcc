//! Refuses a run in which one file would replace another, however the two are spelled or linked.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use inkpass::{Error, ErrorKind, Result};

use crate::driver::Driver;
use crate::job::{Job, is_standard_stream};
use crate::os::{self, FileId};

/// What two paths share if writing to one changes what the other gives.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Place {
    /// A regular file that exists, by any of its names.
    File(FileId),
    /// A name in a folder, which need not be taken yet.
    Entry(FileId, PathBuf),
    /// A name in a folder that does not exist yet.
    Unmade(PathBuf),
}

/// The name that writing to `path` would take over, if it leads to a regular file or to nothing.
fn entry_of(path: &Path) -> Option<Place> {
    let file = os::replaceable_file(path)?;
    Some(match (FileId::of_folder(os::folder_of(&file)), file.file_name()) {
        (Some(folder), Some(name)) => Place::Entry(folder, name.into()),
        _ => Place::Unmade(std::path::absolute(&file).unwrap_or(file)),
    })
}

/// Who reads or writes a path.
#[derive(Clone)]
struct Claim<'a> {
    path: PathBuf,
    job: Option<&'a Job>,
}

impl Claim<'_> {
    fn is_of_same_job(&self, other: &Self) -> bool {
        self.job.zip(other.job).is_some_and(|(one, other)| std::ptr::eq(one, other))
    }
}

#[derive(Clone, Default)]
pub(crate) struct Claims<'a> {
    read: HashMap<Place, Vec<Claim<'a>>>,
    written: HashMap<Place, Claim<'a>>,
    /// Files that lose a name to an output. Two hard links may each be replaced, and neither harms the other.
    replaced: HashMap<Place, Claim<'a>>,
}

/// Fails if anything that the run writes is also read, or written twice.
pub(crate) fn check<'a>(driver: &Driver, jobs: &'a [Job]) -> Result<Claims<'a>> {
    let mut claims = Claims::default();
    let libraries = driver.recipe.libraries.iter().filter_map(|library| library.path());
    let vendor_files = driver.recipe.device.as_ref().map(inkpass_device::vendor_files).unwrap_or_default();
    for path in libraries.chain(driver.other_inputs.iter().chain(&vendor_files).map(PathBuf::as_path)) {
        claims.read(Claim { path: path.to_owned(), job: None });
    }
    for path in driver.recipe.run_options.tuning.profile.inputs() {
        claims.read(Claim { path: path.to_owned(), job: None });
    }
    for job in jobs {
        for path in [&job.input].into_iter().chain(&job.validate_against).filter_map(|source| source.path()) {
            claims.read(Claim { path: path.to_owned(), job: Some(job) });
        }
    }
    for job in jobs {
        refuse_shared_stream(job)?;
        refuse_wrong_comparison(job)?;
        let claim = |path: &Path| Claim { path: path.to_owned(), job: Some(job) };
        if let Some(path) = &job.output {
            claims.write(claim(path), job.may_replace_input)?;
        }
        for path in job.side_files() {
            claims.write(claim(path), false)?;
        }
        if let Some(reproducers) = &driver.reproducers {
            for extension in ["sh", "ll", "bc"] {
                claims.write(claim(&reproducers.path(job, extension)), false)?;
            }
        }
    }
    for path in &driver.other_outputs {
        claims.write(Claim { path: path.clone(), job: None }, false)?;
    }
    Ok(claims)
}

impl<'a> Claims<'a> {
    /// The same check for outputs whose names were not known at the start.
    pub(crate) fn check_more(&self, job: &'a Job, paths: &[PathBuf]) -> Result<()> {
        let mut claims = self.clone();
        for path in paths.iter().filter(|&path| Some(path) != job.output.as_ref()) {
            claims.write(Claim { path: path.clone(), job: Some(job) }, false)?;
        }
        Ok(())
    }

    fn read(&mut self, claim: Claim<'a>) {
        let place = if is_standard_stream(&claim.path) {
            FileId::of_stream(std::io::stdin()).map(Place::File)
        } else {
            FileId::of_file(&claim.path).map(Place::File).or_else(|| entry_of(&claim.path))
        };
        if let Some(place) = place {
            self.read.entry(place).or_default().push(claim);
        }
    }

    fn write(&mut self, claim: Claim<'a>, may_replace_input: bool) -> Result<()> {
        let is_standard = is_standard_stream(&claim.path);
        let (file, entry) = if is_standard {
            (FileId::of_stream(std::io::stdout()).map(Place::File), None)
        } else {
            (FileId::of_file(&claim.path).map(Place::File), entry_of(&claim.path))
        };
        for reader in [&file, &entry].into_iter().flatten().filter_map(|place| self.read.get(place)).flatten() {
            if !(may_replace_input && reader.is_of_same_job(&claim)) {
                return Err(replaces_input(reader, &claim));
            }
        }
        let rival = match (entry, file) {
            (Some(entry), None) => self.written.insert(entry, claim.clone()),
            (Some(entry), Some(file)) => {
                let writes_into_it = self.written.get(&file).cloned();
                self.replaced.insert(file, claim.clone());
                self.written.insert(entry, claim.clone()).or(writes_into_it)
            }
            // A file behind a descriptor is written into. Those who share the descriptor follow one another.
            (None, Some(file)) => {
                let replaces_it = self.replaced.get(&file).cloned();
                let other = self.written.insert(file, claim.clone());
                other.filter(|other| !(is_standard && is_standard_stream(&other.path))).or(replaces_it)
            }
            (None, None) => None,
        };
        match rival {
            Some(rival) => Err(written_twice(&rival, &claim)),
            None => Ok(()),
        }
    }
}

/// A stream loses nothing, but nobody could tell one job's outputs apart in it.
fn refuse_shared_stream(job: &Job) -> Result<()> {
    let paths: Vec<_> =
        job.output.iter().chain(job.side_files()).filter(|path| *path != Path::new("/dev/null")).collect();
    for (index, path) in paths.iter().enumerate() {
        if paths[..index].contains(path) {
            return Err(usage(format!("two outputs would both be `{}`", path.display())));
        }
    }
    Ok(())
}

fn refuse_wrong_comparison(job: &Job) -> Result<()> {
    let Some(other) = &job.validate_against else { return Ok(()) };
    if let Some(path) = job.output.iter().chain(job.side_files()).next() {
        return Err(usage(format!("two modules are only compared, so nothing would go to `{}`", path.display())));
    }
    if [&job.input, other].iter().all(|source| source.path().is_some_and(is_standard_stream)) {
        return Err(usage("only one of the two modules can be standard input".to_owned()));
    }
    Ok(())
}

fn replaces_input(reader: &Claim<'_>, writer: &Claim<'_>) -> Error {
    let read = if is_standard_stream(&reader.path) { "<stdin>".into() } else { reader.path.to_string_lossy() };
    let is_own_output =
        reader.is_of_same_job(writer) && writer.job.and_then(|job| job.output.as_ref()) == Some(&writer.path);
    let message = if is_own_output {
        format!("`{read}` would be replaced by its own output")
    } else {
        format!("`{read}` is an input, and would be replaced by the output `{}`", writer.path.display())
    };
    usage(message).help("give the output another name or folder")
}

fn written_twice(first: &Claim<'_>, second: &Claim<'_>) -> Error {
    let path = second.path.display();
    match (first.job, second.job) {
        (Some(one), Some(other)) if !first.is_of_same_job(second) => {
            let (one, other) = (one.input.name().display(), other.input.name().display());
            usage(format!("`{one}` and `{other}` would both be written to `{path}`"))
                .help("rename one, or give each a run and a folder of its own")
        }
        _ => usage(format!("the outputs `{}` and `{path}` would be one file", first.path.display())),
    }
}

fn usage(message: String) -> Error {
    Error::of_kind(ErrorKind::Usage, message)
}
