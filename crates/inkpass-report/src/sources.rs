//! The lines of source that messages point to. Only those get into the page, which people pass on.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::bounds::{self, shortened};

pub(crate) struct Sources<'a> {
    /// Where the compiler ran, and then where the files may have moved to.
    folders: Vec<PathBuf>,
    files: FxHashMap<&'a str, Vec<String>>,
}

impl<'a> Sources<'a> {
    pub(crate) fn new(directories: &[String], input: &str) -> Self {
        let elsewhere = [Path::new(""), Path::new(input).parent().unwrap_or(Path::new(""))];
        // Clang names a file outside its folder from the ancestor that the two have in common.
        let folders =
            directories.iter().flat_map(|it| Path::new(it).ancestors()).chain(elsewhere).map(Path::to_owned).collect();
        Self { folders, files: FxHashMap::default() }
    }

    pub(crate) fn line(&mut self, file: &'a str, line: u32) -> Option<String> {
        let lines = self.files.entry(file).or_insert_with(|| {
            let is_readable = |path: &PathBuf| {
                path.metadata().is_ok_and(|it| it.is_file() && (1..=bounds::SOURCE_FILE).contains(&it.len()))
            };
            let path = self.folders.iter().map(|folder| folder.join(file)).find(is_readable);
            let bytes = path.and_then(|path| std::fs::read(path).ok()).unwrap_or_default();
            String::from_utf8_lossy(&bytes).lines().map(shortened).collect()
        });
        lines.get((line as usize).checked_sub(1)?).cloned()
    }
}
