//! `@file`s: lists of inputs, flags and further lists.

use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use inkpass::{Error, Result};

use crate::usage::usage;

/// How deep lists may name each other, which also ends a cycle.
const MOST_NESTED: usize = 16;

/// A command line with each `@file` replaced by its words.
#[derive(Default)]
pub(crate) struct Expanded {
    pub(crate) words: Vec<OsString>,
    /// The lists that were read.
    pub(crate) lists: Vec<PathBuf>,
    /// The first that could not be. The words after it still say how to report that.
    pub(crate) mistake: Option<Error>,
}

impl Expanded {
    /// `before_list` is given the words so far, and what it returns is held while a list is read.
    pub(crate) fn of<T>(words: &[OsString], before_list: impl Fn(&[OsString]) -> T) -> Self {
        let mut expanded = Self::default();
        for word in words {
            if let Err(mistake) = expanded.add(word.clone(), 0, &before_list) {
                expanded.mistake.get_or_insert(mistake);
            }
        }
        expanded
    }

    fn add<T>(&mut self, word: OsString, depth: usize, before_list: &impl Fn(&[OsString]) -> T) -> Result<()> {
        let list = word.as_bytes().strip_prefix(b"@").map(|name| Path::new(OsStr::from_bytes(name)));
        let Some(path) = list.filter(|_| !Path::new(&word).exists()) else {
            self.words.push(word);
            return Ok(());
        };
        if depth == MOST_NESTED {
            let path = path.display();
            return Err(usage(format!("the list `{path}` names itself, or lies more than {depth} lists deep")));
        }
        // Only a pipe can keep us waiting.
        let guard = (!path.is_file()).then(|| before_list(&self.words));
        let listed = read(path)?;
        drop(guard);
        self.lists.push(path.to_owned());
        for word in listed {
            self.add(word, depth + 1, before_list)?;
        }
        Ok(())
    }
}

/// A line that names a file is one word; any other splits as in a shell.
fn read(path: &Path) -> Result<Vec<OsString>> {
    let mut text = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| {
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file).read_to_end(&mut text)
        })
        .map_err(|cause| usage(format!("cannot read the list `{}`: {cause}", path.display())))?;
    let mut words = Vec::new();
    for line in text.split(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii).filter(|line| !line.is_empty()) {
        let is_file = Path::new(OsStr::from_bytes(line)).exists();
        let split = if is_file { None } else { shlex::bytes::split(line) };
        words.extend(split.unwrap_or_else(|| vec![line.to_vec()]).into_iter().map(OsString::from_vec));
    }
    if words.is_empty() {
        // With no input at all, the tool would wait on standard input.
        return Err(usage(format!("the list `{}` is empty", path.display())));
    }
    Ok(words)
}
