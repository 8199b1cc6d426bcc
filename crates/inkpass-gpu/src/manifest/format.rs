//! The manifest as data. What is not known is left out of the JSON.

use serde::{Deserialize, Serialize};

/// The kernels of a lowered module. It serializes as the JSON of `--kernel-manifest`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Manifest {
    /// The version of this format: 1.
    pub version: u32,
    /// The module's target triple.
    pub triple: String,
    /// The processor that an image was built for, as in `gfx90a:xnack+`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub processor: Option<String>,
    /// The number of work-items in a full sub-group on it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sub_group_size: Option<u32>,
    /// How the kernels print, if any does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub printf: Option<Printf>,
    /// The values that SYCL's specialization constants were fixed at.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spec_constants: Vec<SpecConstant>,
    /// The kernels, in module order. A twin is listed under its kernel.
    pub kernels: Vec<Kernel>,
}

/// A driver's mechanism for `printf`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Printf {
    /// CUDA's `vprintf`.
    Vprintf,
    /// AMD's for OpenCL: a buffer that the runtime reads when the kernel ends, by the formats in the code object.
    Buffer,
    /// AMD's for HIP: a call to the host.
    HostCall,
}

/// A specialization constant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SpecConstant {
    /// The name of its `specialization_id`.
    pub name: String,
    /// Its value, as `--spec-constant` takes it.
    pub value: String,
    /// Whether that is the default from the source, as nobody gave one.
    pub is_default: bool,
}

impl SpecConstant {
    /// An entry for [`Manifest::spec_constants`].
    pub fn new(name: String, value: String, is_default: bool) -> Self {
        Self { name, value, is_default }
    }
}

/// One kernel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Kernel {
    /// Its symbol.
    pub name: String,
    /// The name of the image that holds it, where there are several. That lies in the same folder as the others.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Its parameters.
    pub parameters: Vec<Parameter>,
    /// The only size of group that it may be launched with, along x, y and z.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub required_group_size: Option<[u64; 3]>,
    /// The most work-items that a group may have.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_group_size: Option<u64>,
    /// The bytes of shared memory that it uses besides what the launch gives it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub static_shared_memory: Option<u64>,
    /// What its machine code needs, where that was generated.
    #[serde(flatten)]
    pub resources: Resources,
    /// The kernel to launch for a non-zero global offset. Without one, the offset is a parameter or makes no difference.
    pub twin: Option<Box<Kernel>>,
}

/// What one work-item of a kernel needs, as far as the vendor's tools say.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Resources {
    /// Its registers; on AMD, the vector ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub registers: Option<u64>,
    /// AMD's scalar registers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scalar_registers: Option<u64>,
    /// The bytes of registers that are spilled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spill_bytes: Option<u64>,
    /// The bytes of its stack.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stack_bytes: Option<u64>,
}

/// One parameter of a kernel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Parameter {
    /// What the host passes.
    #[serde(flatten)]
    pub kind: ParameterKind,
    /// How many bytes it passes.
    pub size: u64,
    /// Their alignment among the kernel's arguments.
    pub alignment: u64,
    /// Its name in the source, from OpenCL's argument information or from debug information.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Its type in the source, from the same.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub source_type: Option<String>,
}

/// What the host passes for a parameter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ParameterKind {
    /// A number or a vector.
    Value,
    /// A device pointer.
    Pointer {
        /// Its address space.
        address_space: u32,
    },
    /// The bytes of a structure or an array.
    Aggregate,
    /// A 32-bit byte offset into the launch's dynamic shared memory.
    SharedOffset {
        /// What the offset must be a multiple of, as far as the IR says.
        buffer_alignment: u64,
    },
    /// Three 32-bit words: the global offset's x, y and z.
    GlobalOffset,
    /// A device pointer to the descriptor of an OpenCL image.
    Image {
        /// Its address space.
        address_space: u32,
        /// What the kernel may do to the image.
        access: ImageAccess,
    },
    /// An OpenCL sampler, in the size of a pointer.
    Sampler {
        /// That pointer's address space.
        address_space: u32,
    },
}

/// What a kernel may do to an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ImageAccess {
    /// `read_only`.
    ReadOnly,
    /// `write_only`.
    WriteOnly,
    /// `read_write`.
    ReadWrite,
}
