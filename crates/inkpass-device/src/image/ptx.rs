//! Joins the PTX of several units, whose internal symbols differ already.

use std::io::Write;

use inkpass::{Error, ErrorKind, Result};
use rustc_hash::{FxHashMap, FxHashSet};

const END_OF_HEADER: &str = ".address_size 64\n";
const FILE: &str = "\t.file\t";
const LOCATION: &str = "\t.loc\t";

/// The files that `.loc` lines name by number.
#[derive(Default)]
struct Files<'a> {
    numbers: FxHashMap<&'a str, usize>,
    names: Vec<&'a str>,
}

fn mismatch() -> Error {
    Error::of_kind(ErrorKind::Target, "the parts of the image are not PTX for one target")
}

pub(super) fn join(parts: &[&[u8]]) -> Result<Vec<u8>> {
    let mut joined = Vec::with_capacity(parts.iter().map(|part| part.len()).sum());
    let (mut files, mut declared, mut first_header) = (Files::default(), FxHashSet::default(), None);
    let texts: Vec<_> = parts.iter().map(|part| String::from_utf8_lossy(part)).collect();
    for text in &texts {
        let (header, body) = text.split_once(END_OF_HEADER).ok_or_else(mismatch)?;
        if first_header.is_none() {
            joined.extend([header, END_OF_HEADER].concat().bytes());
        }
        if *first_header.get_or_insert(header) != header {
            return Err(mismatch());
        }
        let numbers = files.add(body);
        for line in body.split_inclusive('\n') {
            if let Some((file, place)) = line.strip_prefix(LOCATION).and_then(|rest| rest.split_once(' ')) {
                joined.extend_from_slice(LOCATION.as_bytes());
                joined.extend_from_slice(numbers.get(file).ok_or_else(mismatch)?.as_bytes());
                joined.push(b' ');
                joined.extend_from_slice(place.as_bytes());
            } else if !line.starts_with(FILE) && (!line.starts_with(".extern .shared") || declared.insert(line)) {
                joined.extend_from_slice(line.as_bytes());
            }
        }
    }
    for (number, name) in (1..).zip(files.names) {
        writeln!(joined, "{FILE}{number} {name}").map_err(Error::new)?;
    }
    Ok(joined)
}

impl<'a> Files<'a> {
    /// Adds the files of one part, and gives the new number for each of its own.
    fn add(&mut self, body: &'a str) -> FxHashMap<&'a str, String> {
        let mut renumbered = FxHashMap::default();
        for (own, name) in body.lines().filter_map(|line| line.strip_prefix(FILE)?.split_once(' ')) {
            let number = *self.numbers.entry(name).or_insert_with(|| {
                self.names.push(name);
                self.names.len()
            });
            renumbered.insert(own, number.to_string());
        }
        renumbered
    }
}
