//! All that is known about one function.

use inkpass_gpu::{Kernel, Resources};
use serde::{Deserialize, Serialize};

use crate::diff::Diff;
use crate::timeline::PassId;

/// How much of a function is recorded.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Interest {
    /// Only its size, as others were chosen.
    Ignored,
    /// As much as the bounds allow.
    #[default]
    Bounded,
    Chosen,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    Changed,
    /// New, and compared with its original.
    Cloned,
    Added,
    Removed,
}

/// What one run of a pass did to the function.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Step {
    pub(crate) pass: Option<PassId>,
    pub(crate) kind: Kind,
    /// In instructions, afterwards.
    pub(crate) size: usize,
    /// None if it was left out, or the function was removed.
    pub(crate) diff: Option<Diff>,
}

/// What a kernel needs of the GPU.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Needs {
    resources: Resources,
    shared_bytes: Option<u64>,
}

impl Needs {
    pub(crate) fn of(kernel: &Kernel) -> Self {
        Self { resources: kernel.resources.clone(), shared_bytes: kernel.static_shared_memory }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct History {
    pub(crate) name: String,
    pub(crate) former_names: Vec<String>,
    pub(crate) interest: Interest,
    pub(crate) is_kernel: bool,
    /// For a clone, its original's name.
    pub(crate) original: Option<String>,
    /// 0 if a pass made it.
    pub(crate) first_size: usize,
    /// 0 once it is gone.
    pub(crate) size: usize,
    /// Its text when it was first and last seen. Empty if that was left out.
    pub(crate) first: String,
    pub(crate) last: String,
    pub(crate) steps: Vec<Step>,
    pub(crate) code: String,
    pub(crate) needs: Option<Needs>,
    /// The unit in which it was optimized.
    pub(crate) unit: Option<usize>,
}

impl History {
    /// Goes on with what became of the function in a unit.
    pub(crate) fn append(&mut self, later: Self) {
        if later.name != self.name {
            self.former_names.push(std::mem::replace(&mut self.name, later.name));
        }
        self.steps.extend(later.steps);
        (self.size, self.last, self.code, self.needs, self.unit) =
            (later.size, later.last, later.code, later.needs, later.unit);
    }

    pub(crate) fn first_name(&self) -> &str {
        self.former_names.first().unwrap_or(&self.name)
    }
}
