//! Pipes, terminals and devices, which whoever started us may have made non-blocking.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::Instant;

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

/// Reads and writes a descriptor as if it blocked. Its mode is shared with other processes, so that is left alone.
pub(crate) struct Waiting<F> {
    stream: F,
    deadline: Option<Instant>,
}

impl<F: AsFd> Waiting<F> {
    pub(crate) fn new(stream: F) -> Self {
        Self { stream, deadline: None }
    }

    /// Makes reads fail after `deadline`.
    pub(crate) fn until(self, deadline: Option<Instant>) -> Self {
        Self { deadline, ..self }
    }

    pub(crate) fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    fn wait(&self, for_what: PollFlags) -> io::Result<()> {
        while !self.is_late() {
            let left = self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
            let timeout = left.map_or(PollTimeout::NONE, |left| left.try_into().unwrap_or(PollTimeout::MAX));
            match poll(&mut [PollFd::new(self.stream.as_fd(), for_what)], timeout) {
                Ok(0) | Err(Errno::EINTR) => {}
                Ok(_) => return Ok(()),
                Err(cause) => return Err(cause.into()),
            }
        }
        Err(io::ErrorKind::TimedOut.into())
    }
}

impl<F: AsFd> Read for Waiting<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            // First, as a read may block past the deadline, and gives "the end" of a FIFO that has had no writer yet.
            self.wait(PollFlags::POLLIN)?;
            match nix::unistd::read(&self.stream, buffer) {
                Err(Errno::EAGAIN) => {}
                result => return Ok(result?),
            }
        }
    }
}

impl<F: AsFd> Write for Waiting<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        loop {
            match nix::unistd::write(&self.stream, bytes) {
                Err(Errno::EAGAIN) => self.wait(PollFlags::POLLOUT)?,
                result => return Ok(result?),
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Opens `path` for [`Waiting`] to read. Opening a FIFO plainly would wait for its writer, past any deadline.
pub(crate) fn open_without_waiting(path: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path)
}

pub(crate) fn redirect_standard_error(to: &File) -> io::Result<()> {
    Ok(nix::unistd::dup2_stderr(to)?)
}

pub(crate) fn redirect_standard_output(to: &File) -> io::Result<()> {
    Ok(nix::unistd::dup2_stdout(to)?)
}
