//! Outputs that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use inkpass::internal::llvm::process;
use inkpass::{Error, ErrorKind, Result};
use nix::fcntl::{AT_FDCWD, AtFlags, OFlag};
use nix::unistd::AccessFlags;
use tempfile::NamedTempFile;

/// What a shell shows for `SIGPIPE`, which ends opt when its reader has gone.
pub(crate) const CLOSED_PIPE_STATUS: u8 = 141;
const MOST_LINKS: usize = 40;

enum Staging {
    /// For standard output, a device or a FIFO, which cannot be replaced.
    Memory(Vec<u8>),
    /// A file that has no name yet, so that not even `kill -9` leaves it behind.
    Unnamed(File),
    /// For file systems that have no such files.
    Named(NamedTempFile),
}

/// An output that has been written, but that nobody can see yet.
pub(crate) struct Staged {
    as_typed: PathBuf,
    destination: PathBuf,
    staging: Staging,
}

pub(crate) fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The regular file that `path` is or will be, through any links. None for anything else.
fn replaceable_file(path: &Path) -> Option<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        match fs::symlink_metadata(&path) {
            Ok(found) if !found.is_symlink() => return found.is_file().then_some(path),
            // `/dev/stdout` leads to a descriptor, and whoever opened that expects to see the bytes.
            Ok(_) if folder_of(&path).canonicalize().is_ok_and(|folder| folder.starts_with("/proc")) => return None,
            Ok(_) => path = folder_of(&path).join(fs::read_link(&path).ok()?),
            Err(_) => return Some(path),
        }
    }
    None
}

fn hidden_names() -> tempfile::Builder<'static, 'static> {
    let mut names = tempfile::Builder::new();
    names.prefix(".inkpass-");
    names
}

fn stage_beside(destination: &Path) -> io::Result<Staging> {
    let existing = fs::metadata(destination).ok();
    if existing.is_some() {
        nix::unistd::access(destination, AccessFlags::W_OK)?;
    }
    let folder = folder_of(destination);
    let unnamed = File::options().write(true).custom_flags(OFlag::O_TMPFILE.bits()).open(folder);
    let staging = match unnamed {
        Ok(file) if Path::new("/proc/self/fd").exists() => Staging::Unnamed(file),
        _ => {
            // tempfile's own error would name its random file.
            nix::unistd::access(folder, AccessFlags::W_OK)?;
            Staging::Named(hidden_names().permissions(PermissionsExt::from_mode(0o666)).tempfile_in(folder)?)
        }
    };
    match (&staging, existing) {
        (Staging::Unnamed(file), Some(old)) => file.set_permissions(old.permissions())?,
        (Staging::Named(file), Some(old)) => file.as_file().set_permissions(old.permissions())?,
        _ => {}
    }
    Ok(staging)
}

fn failure(path: &Path, cause: io::Error) -> Error {
    Error::of_kind(ErrorKind::Output, format!("cannot write `{}`: {cause}", path.display()))
}

impl Staged {
    pub(crate) fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Self> {
        let file = Some(path).filter(|path| !is_standard_stream(path)).and_then(replaceable_file);
        let staged = file.as_deref().map_or(Ok(Staging::Memory(Vec::new())), stage_beside).and_then(|mut staging| {
            fill(match &mut staging {
                Staging::Memory(bytes) => bytes,
                Staging::Unnamed(file) => file,
                Staging::Named(file) => file.as_file_mut(),
            })?;
            Ok(staging)
        });
        let staging = staged.map_err(|cause| failure(path, cause))?;
        Ok(Self { as_typed: path.to_owned(), destination: file.unwrap_or_else(|| path.to_owned()), staging })
    }

    pub(crate) fn bytes(path: &Path, bytes: &[u8]) -> Result<Self> {
        Self::write(path, |to| to.write_all(bytes))
    }

    /// Puts the output in its place.
    pub(crate) fn commit(self) -> Result<()> {
        let destination = &self.destination;
        let result = match self.staging {
            Staging::Memory(bytes) if is_standard_stream(destination) => {
                io::stdout().write_all(&bytes).and_then(|()| io::stdout().flush())
            }
            Staging::Memory(bytes) => fs::write(destination, bytes),
            Staging::Named(file) => file.persist(destination).map(drop).map_err(|refused| refused.error),
            Staging::Unnamed(file) => {
                let descriptor = format!("/proc/self/fd/{}", file.as_raw_fd());
                let link = |to: &Path| {
                    Ok(nix::unistd::linkat(AT_FDCWD, descriptor.as_str(), AT_FDCWD, to, AtFlags::AT_SYMLINK_FOLLOW)?)
                };
                // A link cannot replace a file; a rename can.
                link(destination).or_else(|_: io::Error| {
                    hidden_names()
                        .make_in(folder_of(destination), link)?
                        .persist(destination)
                        .map_err(|refused| refused.error)
                })
            }
        };
        match result {
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => process::end_by_closed_pipe(),
            other => other.map_err(|cause| failure(&self.as_typed, cause)),
        }
    }
}
