//! Which file a path is, and files that have no name.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use nix::fcntl::{AT_FDCWD, AtFlags};
use nix::sys::memfd::{MFdFlags, memfd_create};
use nix::unistd::{AccessFlags, access, linkat};
use tempfile::{NamedTempFile, TempPath};

/// As many as the kernel follows.
const MOST_LINKS: usize = 40;

/// A file or folder, whatever it is called.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct FileId {
    device: u64,
    inode: u64,
}

impl FileId {
    fn of(found: Metadata) -> Self {
        Self { device: found.dev(), inode: found.ino() }
    }

    /// The regular file that `path` leads to.
    pub(crate) fn of_file(path: &Path) -> Option<Self> {
        path.metadata().ok().filter(Metadata::is_file).map(Self::of)
    }

    pub(crate) fn of_folder(path: &Path) -> Option<Self> {
        path.metadata().ok().filter(Metadata::is_dir).map(Self::of)
    }

    /// The regular file that `stream` is redirected to or from.
    pub(crate) fn of_stream(stream: impl AsFd) -> Option<Self> {
        File::from(stream.as_fd().try_clone_to_owned().ok()?).metadata().ok().filter(Metadata::is_file).map(Self::of)
    }
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The regular file that `path` is or will be, through any links. None for anything else.
pub(crate) fn replaceable_file(path: &Path) -> Option<PathBuf> {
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

/// A file in memory, for a child to write to.
pub(crate) fn scratch_file() -> io::Result<File> {
    Ok(memfd_create("inkpass", MFdFlags::MFD_CLOEXEC)?.into())
}

/// All that was written to a scratch file.
pub(crate) fn contents(mut file: File) -> Vec<u8> {
    let mut bytes = Vec::new();
    // A file in memory that we hold open does not fail to read.
    drop(file.rewind().and_then(|()| file.read_to_end(&mut bytes)));
    bytes
}

fn hidden_names() -> tempfile::Builder<'static, 'static> {
    let mut names = tempfile::Builder::new();
    names.prefix(".inkpass-");
    names
}

enum Storage {
    /// It has no name yet, so that not even `kill -9` leaves it behind.
    Unnamed(File),
    /// For file systems that have no such files.
    Hidden(NamedTempFile),
}

/// The next version of a regular file, which nobody can see yet.
pub(crate) struct Draft {
    destination: PathBuf,
    storage: Storage,
}

impl Draft {
    /// An empty one, with the permissions of the file that it will replace.
    pub(crate) fn of(destination: PathBuf) -> io::Result<Self> {
        let existing = fs::metadata(&destination).ok();
        if existing.is_some() {
            access(&destination, AccessFlags::W_OK)?;
        }
        let folder = folder_of(&destination);
        let storage = match File::options().write(true).custom_flags(libc::O_TMPFILE).open(folder) {
            Ok(file) if Path::new("/proc/self/fd").exists() => Storage::Unnamed(file),
            _ => {
                // tempfile's own error would name its random file.
                access(folder, AccessFlags::W_OK)?;
                Storage::Hidden(hidden_names().permissions(PermissionsExt::from_mode(0o666)).tempfile_in(folder)?)
            }
        };
        let draft = Self { destination, storage };
        if let Some(old) = existing {
            draft.file().set_permissions(old.permissions())?;
        }
        Ok(draft)
    }

    pub(crate) fn file(&self) -> &File {
        match &self.storage {
            Storage::Unnamed(file) => file,
            Storage::Hidden(file) => file.as_file(),
        }
    }

    pub(crate) fn make_executable(&self) -> io::Result<()> {
        self.file().set_permissions(PermissionsExt::from_mode(0o755))
    }

    /// Keeps what is at the destination now, for as long as the result lives.
    pub(crate) fn keep_previous(&self) -> Previous {
        let link = hidden_names().make_in(folder_of(&self.destination), |name| fs::hard_link(&self.destination, name));
        Previous { destination: self.destination.clone(), link: link.ok().map(NamedTempFile::into_temp_path) }
    }

    /// Gives it its name, in one step.
    pub(crate) fn place(self) -> io::Result<()> {
        let destination = &self.destination;
        let file = match self.storage {
            Storage::Hidden(file) => return file.persist(destination).map(drop).map_err(|refused| refused.error),
            Storage::Unnamed(file) => file,
        };
        let descriptor = format!("/proc/self/fd/{}", file.as_raw_fd());
        let link = |to: &Path| Ok(linkat(AT_FDCWD, descriptor.as_str(), AT_FDCWD, to, AtFlags::AT_SYMLINK_FOLLOW)?);
        // A link cannot replace a file; a rename can.
        link(destination).or_else(|_: io::Error| {
            hidden_names().make_in(folder_of(destination), link)?.persist(destination).map_err(|refused| refused.error)
        })
    }
}

/// What a [`Draft`] replaced.
pub(crate) struct Previous {
    destination: PathBuf,
    /// None if nothing was there, or the file system has no hard links.
    link: Option<TempPath>,
}

impl Previous {
    /// Takes the draft away again. This is for a run that has an error to report already.
    pub(crate) fn restore(self) {
        match self.link {
            Some(link) => drop(link.persist(self.destination)),
            None => drop(fs::remove_file(self.destination)),
        }
    }
}
