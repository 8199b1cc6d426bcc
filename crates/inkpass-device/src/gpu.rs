//! The processor that an image is for.

use std::fmt;
use std::str::FromStr;

use inkpass::versions::LLVM_MAJOR;
use inkpass::{Error, ErrorKind, Result, codegen};

/// Who makes a GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Vendor {
    /// NVIDIA, whose driver loads PTX or a cubin.
    Nvidia,
    /// AMD, whose driver loads a code object.
    Amd,
}

impl Vendor {
    /// The triple that its images have.
    pub fn triple(self) -> &'static str {
        match self {
            Self::Nvidia => "nvptx64-nvidia-cuda",
            Self::Amd => "amdgcn-amd-amdhsa",
        }
    }

    /// The vendor whose GPUs run modules of this triple.
    pub fn of_triple(triple: &str) -> Option<Self> {
        match triple.split('-').next() {
            Some("nvptx64") => Some(Self::Nvidia),
            Some("amdgcn") => Some(Self::Amd),
            _ => None,
        }
    }
}

/// One processor, parsed from a name such as `sm_80`, `gfx1030` or `gfx90a:xnack+`. It prints as that name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gpu {
    vendor: Vendor,
    processor: String,
    /// AMD's settings, each as a feature: `+xnack`.
    settings: Vec<String>,
}

impl Gpu {
    /// Who makes it.
    pub fn vendor(&self) -> Vendor {
        self.vendor
    }

    /// LLVM's name for it, without settings.
    pub fn processor(&self) -> &str {
        &self.processor
    }

    pub(crate) fn settings(&self) -> &[String] {
        &self.settings
    }

    /// The 80 of `sm_80`. 0 for AMD.
    pub(crate) fn capability(&self) -> u32 {
        capability(&self.processor)
    }
}

/// The 80 of `sm_80`, or 0 if that is not the form of `processor`.
pub(crate) fn capability(processor: &str) -> u32 {
    let digits = processor.strip_prefix("sm_").unwrap_or_default().trim_end_matches(['a', 'f']);
    digits.parse().unwrap_or(0)
}

/// Whether one of AMD's processors has the setting `name`. LLVM would only warn, and ignore it.
fn has_setting(processor: &str, name: &str) -> bool {
    let starts: &[&str] = match name {
        "xnack" => &["gfx801", "gfx810", "gfx9", "gfx101", "gfx10-1", "gfx125"],
        "sramecc" => &["gfx906", "gfx908", "gfx90a", "gfx94", "gfx95", "gfx9-4", "gfx125"],
        _ => &[],
    };
    starts.iter().any(|start| processor.starts_with(start))
}

impl FromStr for Gpu {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refuse = |cause: String, help: &str| Err(Error::of_kind(ErrorKind::Target, cause).help(help));
        let mut parts = text.split(':');
        let processor = parts.next().unwrap_or_default().to_owned();
        let vendor = match processor.get(..2) {
            Some("sm") => Vendor::Nvidia,
            Some("gf") => Vendor::Amd,
            _ => {
                let help = "NVIDIA's are named like `sm_80`, and AMD's like `gfx90a`";
                return refuse(format!("`{text}` is no GPU that inkpass knows"), help);
            }
        };
        codegen::check_cpu(vendor.triple(), &processor, None).map_err(|error| match LLVM_MAJOR {
            22.. => error,
            _ => error.help(format!("this is LLVM {LLVM_MAJOR}; a recent processor needs a later one")),
        })?;
        if vendor == Vendor::Nvidia && capability(&processor) < 50 {
            return refuse(format!("`{processor}` is too old for CUDA 12"), "the oldest is `sm_50`");
        }
        let mut settings: Vec<String> = Vec::new();
        for part in parts {
            let name = part.strip_suffix(['+', '-']).filter(|name| has_setting(&processor, name));
            let Some(name) = name.filter(|name| settings.iter().all(|given| &given[1..] != *name)) else {
                let help = "some of AMD's take `xnack` and `sramecc`, each once, as in `gfx90a:sramecc-:xnack+`";
                return refuse(format!("`{processor}` cannot have the setting `{part}`"), help);
            };
            settings.push(format!("{}{name}", &part[name.len()..]));
        }
        settings.sort_by(|one, other| one[1..].cmp(&other[1..]));
        Ok(Self { vendor, processor, settings })
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.processor)?;
        for setting in &self.settings {
            write!(f, ":{}{}", &setting[1..], &setting[..1])?;
        }
        Ok(())
    }
}
