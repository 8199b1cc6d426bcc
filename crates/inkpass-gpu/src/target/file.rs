//! Target files: a built-in target with some of its names and numbers replaced.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytes;
use inkpass::{Error, ErrorKind, Result, Snippet};
use serde::Deserialize;
use toml::Spanned;

use super::names::{AMDGPU_KERNEL, AXIS, Names, PTX_KERNEL, SPIR_KERNEL};
use super::{Target, amdgpu, nvptx};

const VERSION: i64 = 1;
const CONVENTIONS: [(&str, u32); 3] =
    [("ptx_kernel", PTX_KERNEL), ("spir_kernel", SPIR_KERNEL), ("amdgpu_kernel", AMDGPU_KERNEL)];

/// Read by itself first, so that a newer file is called that and not full of unknown keys.
#[derive(Deserialize)]
struct Header {
    version: Spanned<i64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct File {
    #[serde(rename = "version")]
    _version: i64,
    base: Base,
    triples: Spanned<Vec<Spanned<String>>>,
    kernel_calling_conventions: Option<Spanned<Vec<Spanned<toml::Value>>>>,
    #[serde(default)]
    address_spaces: Spaces,
    #[serde(default)]
    intrinsics: BTreeMap<Spanned<String>, Spanned<String>>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Base {
    Nvptx,
    Amdgpu,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Spaces {
    private: Option<Spanned<u32>>,
    kernel_argument: Option<Spanned<u32>>,
    shared: Option<Spanned<u32>>,
}

struct Reader<'a> {
    path: &'a Path,
    text: String,
}

pub(super) fn load(path: &Path) -> Result<Arc<dyn Target>> {
    let mut text = String::new();
    std::fs::File::open(path).and_then(|file| DecodeReaderBytes::new(file).read_to_string(&mut text)).map_err(
        |cause| Error::of_kind(ErrorKind::Usage, format!("cannot read target file `{}`: {cause}", path.display())),
    )?;
    Reader { path, text }.target()
}

impl Reader<'_> {
    fn mistake(&self, span: Range<usize>, cause: impl Display) -> Error {
        let line = self.text.get(..span.start).map_or(0, |before| before.matches('\n').count()) + 1;
        let path = self.path.display().to_string();
        let mut error = Error::of_kind(ErrorKind::Usage, format!("target file `{path}`, line {line}: {cause}"));
        error.diagnostic_mut().snippet = Some(Snippet { path: Some(path), line: 1, text: self.text.clone(), span });
        error
    }

    fn parse<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|cause| self.mistake(cause.span().unwrap_or(0..0), cause.message()))
    }

    fn target(&self) -> Result<Arc<dyn Target>> {
        let Header { version } = self.parse()?;
        if *version.get_ref() != VERSION {
            return Err(self
                .mistake(version.span(), format!("the file has version {version}, and this inkpass reads {VERSION}")));
        }
        let file: File = self.parse()?;
        Ok(match file.base {
            Base::Nvptx => Arc::new(nvptx::Nvptx(self.override_names(file, nvptx::names())?)),
            Base::Amdgpu => Arc::new(amdgpu::Amdgpu(self.override_names(file, amdgpu::names())?)),
        })
    }

    fn each<T, U>(&self, list: &Spanned<Vec<T>>, read: impl Fn(&T) -> Result<U>) -> Result<Vec<U>> {
        if list.get_ref().is_empty() {
            return Err(self.mistake(list.span(), "the list is empty"));
        }
        list.get_ref().iter().map(read).collect()
    }

    fn override_names(&self, file: File, mut names: Names) -> Result<Names> {
        names.triples =
            self.each(&file.triples, |triple| match triple.get_ref().trim_end_matches('*').contains('*') {
                true => Err(self.mistake(triple.span(), "a `*` may stand only at the end of a triple")),
                false => Ok(triple.get_ref().clone()),
            })?;
        if let Some(conventions) = &file.kernel_calling_conventions {
            names.kernel_conventions = self.each(conventions, |convention| self.convention(convention))?;
        }
        let (given, spaces) = (file.address_spaces, &mut names.address_spaces);
        for (given, space) in [
            (given.private, &mut spaces.private),
            (given.kernel_argument, &mut spaces.kernel_argument),
            (given.shared, &mut spaces.shared),
        ] {
            match given {
                Some(number) if *number.get_ref() >= 1 << 24 => {
                    return Err(self.mistake(number.span(), "an address space is below 2²⁴"));
                }
                Some(number) => *space = number.into_inner(),
                None => {}
            }
        }
        let keys = names.intrinsics.keys().map(|key| format!("`{key}`")).collect::<Vec<_>>().join(", ");
        for (key, name) in file.intrinsics {
            let Some(known) = names.intrinsics.get_mut(key.get_ref().as_str()) else {
                return Err(self.mistake(key.span(), format!("the base target has no intrinsic `{key}`, only {keys}")));
            };
            if name.get_ref().is_empty() || known.contains(AXIS) != name.get_ref().contains(AXIS) {
                let verb = if known.contains(AXIS) { "with" } else { "without" };
                return Err(self.mistake(name.span(), format!("`{key}` needs a name {verb} `{AXIS}`, like `{known}`")));
            }
            *known = name.into_inner();
        }
        Ok(names)
    }

    fn convention(&self, given: &Spanned<toml::Value>) -> Result<u32> {
        let by_name =
            CONVENTIONS.iter().find(|(name, _)| given.get_ref().as_str() == Some(name)).map(|&(_, number)| number);
        let by_number =
            given.get_ref().as_integer().filter(|number| (0..=1023).contains(number)).map(|number| number as u32);
        by_name.or(by_number).ok_or_else(|| {
            let names = CONVENTIONS.map(|(name, _)| format!("\"{name}\"")).join(", ");
            self.mistake(given.span(), format!("a calling convention is one of {names}, or a number up to 1023"))
        })
    }
}
