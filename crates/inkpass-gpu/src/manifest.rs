//! What a runtime needs to know to launch a module's kernels.

use inkpass::ir::{Function, Module, Slot};
use inkpass::{Error, ErrorKind, Result};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::global_offset::TWIN_SUFFIX;
use crate::local_accessor::recorded_offsets;
use crate::target::{Target, Targets};

/// The kernels of a lowered module. It serializes as the JSON of `--kernel-manifest`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Manifest {
    /// The version of this format: 1.
    pub version: u32,
    /// The module's target triple.
    pub triple: String,
    /// The kernels, in module order. A twin is listed under its kernel.
    pub kernels: Vec<Kernel>,
}

/// One kernel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Kernel {
    /// Its symbol.
    pub name: String,
    /// Its parameters.
    pub parameters: Vec<Parameter>,
    /// The kernel to launch for a non-zero global offset. Without one, the offset makes no difference.
    pub twin: Option<Box<Kernel>>,
}

/// One parameter of a kernel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Parameter {
    /// What the host passes.
    #[serde(flatten)]
    pub kind: ParameterKind,
    /// How many bytes it passes.
    pub size: u64,
    /// Their alignment among the kernel's arguments.
    pub alignment: u64,
}

/// What the host passes for a parameter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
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
}

impl Manifest {
    /// Describes the kernels of `module`, which must be for one of `targets`.
    pub fn of(module: &inkpass::inkwell::module::Module<'_>, targets: &Targets) -> Result<Self> {
        Module::view(module, |module| {
            let triple = module.triple();
            let Some(target) = targets.find(&triple) else {
                let message =
                    format!("cannot list the kernels of `{}`: `{triple}` is no GPU that inkpass knows", module.name());
                return Err(Error::of_kind(ErrorKind::Target, message).help("describe it with `--target-file`"));
            };
            Ok(Self { version: 1, triple, kernels: kernels(module, target) })
        })
    }
}

fn kernels<'ir>(module: Module<'ir>, target: &dyn Target) -> Vec<Kernel> {
    let offsets: FxHashMap<_, _> =
        recorded_offsets(module).map(|(kernel, index, alignment)| ((kernel, index), alignment)).collect();
    let all: Vec<_> = module.definitions().filter(|&function| target.is_kernel(function)).collect();
    let twin_of = |kernel: Function<'ir>| {
        let twin = module.function([&kernel.name_bytes()[..], TWIN_SUFFIX.as_bytes()].concat())?;
        (target.is_kernel(twin) && twin.parameters().len() == kernel.parameters().len() + 1).then_some(twin)
    };
    let twins: rustc_hash::FxHashSet<_> = all.iter().filter_map(|&kernel| twin_of(kernel)).collect();
    // A twin that was cloned after the offsets were made has no record of its own.
    let describe = |function: Function<'ir>, original: Function<'ir>| {
        let parameter = |index| match (offsets.get(&(original, index)), parameter(module, function, index)) {
            (Some(&buffer_alignment), plain) => {
                Parameter { kind: ParameterKind::SharedOffset { buffer_alignment }, ..plain }
            }
            (None, plain) if index == original.parameters().len() => {
                Parameter { kind: ParameterKind::GlobalOffset, ..plain }
            }
            (None, plain) => plain,
        };
        Kernel {
            name: function.name(),
            parameters: (0..function.parameters().len()).map(parameter).collect(),
            twin: None,
        }
    };
    let with_twin = |kernel| Kernel {
        twin: twin_of(kernel).map(|twin| Box::new(describe(twin, kernel))),
        ..describe(kernel, kernel)
    };
    all.into_iter().filter(|kernel| !twins.contains(kernel)).map(with_twin).collect()
}

fn parameter<'ir>(module: Module<'ir>, kernel: Function<'ir>, index: usize) -> Parameter {
    let attribute = |name| kernel.attributes().get(Slot::Parameter(index), name);
    let pointee = attribute("byval").or(attribute("byref")).and_then(|it| it.as_type());
    let ty = pointee.unwrap_or(kernel.signature().members()[index]);
    let is_aggregate =
        pointee.is_some() || matches!(ty.kind(), inkpass::ir::TypeKind::Struct | inkpass::ir::TypeKind::Array);
    let kind = match ty.address_space() {
        _ if is_aggregate => ParameterKind::Aggregate,
        Some(address_space) => ParameterKind::Pointer { address_space },
        None => ParameterKind::Value,
    };
    // On a plain pointer, `align` speaks of what it points to.
    let stated = pointee.and(attribute("align")).and_then(|it| it.as_int());
    Parameter {
        kind,
        size: module.size_of(ty).unwrap_or(0),
        alignment: stated.or(module.alignment_of(ty).map(u64::from)).unwrap_or(1),
    }
}
