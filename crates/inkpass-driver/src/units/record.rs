//! Files that one process leaves for another. One that is damaged, or is for another key, is as good as absent.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::keys::Key;
use crate::os::Draft;

fn checksum(key: &Key, body: &[u8]) -> Key {
    blake3::keyed_hash(key.as_bytes(), body)
}

pub(super) fn read<T: DeserializeOwned>(path: &Path, key: &Key) -> Option<T> {
    let bytes = path.is_file().then(|| fs::read(path).ok())??;
    let (body, sum) = bytes.split_last_chunk()?;
    if checksum(key, body) == Key::from_bytes(*sum) { rmp_serde::from_slice(body).ok() } else { None }
}

/// The file appears whole or not at all.
pub(super) fn write(path: &Path, key: &Key, value: &impl Serialize) -> io::Result<()> {
    let mut bytes = rmp_serde::to_vec_named(value).map_err(io::Error::other)?;
    bytes.extend(*checksum(key, &bytes).as_bytes());
    fs::create_dir_all(crate::os::folder_of(path))?;
    let draft = Draft::of(path.to_owned())?;
    draft.file().write_all(&bytes)?;
    draft.place()
}
