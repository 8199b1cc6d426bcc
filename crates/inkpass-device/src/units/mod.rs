//! Divides a lowered module into units, each of which is optimized and compiled by itself.

mod assembly;
mod bundles;
mod copies;
mod graph;
mod names;

use inkpass::inkwell::context::Context;
use inkpass::inkwell::module::Module;
use inkpass::{Result, Source, codegen, ir};
use serde::{Deserialize, Serialize};
use tracing::debug;

pub(crate) use self::assembly::pinned_globals;
use self::graph::Graph;
use crate::gpu::Vendor;
use crate::limits;
use crate::machine::Machine;
use crate::options::{Format, Options};

/// Into which images a module is compiled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Split {
    /// One. Its units are bundles of kernels.
    #[default]
    None,
    /// One for each kernel with its twin. Kernels that share a variable stay together.
    Kernel,
}

/// Some kernels with all that they reach, from [`Build::divide`](crate::Build::divide).
///
/// Equal units give equal code, and a unit does not change when the kernels of another do. It can be serialized
/// for another process of the same program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unit {
    /// Its kernels, without their twins. One unit may have none, and hold what no kernel uses.
    pub kernels: Vec<String>,
    /// Its module.
    #[serde(with = "serde_bytes")]
    pub bitcode: Vec<u8>,
    /// Whether its code is only a part of an image, for [`join`](crate::join).
    pub is_part: bool,
    /// What the whole module has decided.
    pub(crate) features: String,
    pub(crate) lacking: Vec<String>,
}

/// What front ends and libraries add to the kinds of metadata that LLVM knows.
const METADATA_KINDS: &str = "srcloc kernel_arg_addr_space kernel_arg_access_qual kernel_arg_type kernel_arg_base_type \
    kernel_arg_type_qual kernel_arg_name reqd_work_group_size work_group_size_hint vec_type_hint \
    intel_reqd_sub_group_size kernel_arg_buffer_location kernel_arg_runtime_aligned kernel_arg_exclusive_ptr \
    sycl_fixed_targets sycl_kernel_omit_args sycl_used_aspects sycl_declared_aspects work_group_num_dim \
    amdgpu.no.fine.grained.memory amdgpu.no.remote.memory amdgpu.ignore.denormal.mode amdgpu.uniform amdgpu.noclobber \
    heapallocsite max_work_group_size";
const SCOPES: &str = "block cluster device agent workgroup wavefront one-as agent-one-as workgroup-one-as \
    wavefront-one-as singlethread-one-as cluster-one-as";

/// Readies a new context for a module that will be [divided](crate::Build::divide).
///
/// Bitcode lists every kind of metadata and every scope that its context has met, in that order. Without this,
/// the first use of one in any kernel changes all the units.
pub fn prepare_for_units(context: &Context) -> Result<()> {
    for kind in METADATA_KINDS.split(' ') {
        context.get_kind_id(kind);
    }
    let fences: String = SCOPES.split(' ').map(|scope| format!("fence syncscope(\"{scope}\") acquire\n")).collect();
    Source::bytes("scopes", format!("define void @scopes() {{\n{fences}ret void\n}}")).load(context).map(drop)
}

/// Why the parts of `module` could not be joined without loss, if that is so.
fn obstacle(module: ir::Module<'_>, options: &Options, split: Split) -> Option<&'static str> {
    if !module.assembly().is_empty() {
        return Some("it has assembly outside its functions");
    }
    if module.definitions().flat_map(|function| function.blocks()).any(|block| block.is_address_taken()) {
        return Some("it takes the address of a block");
    }
    let has_sections = module.compile_units().any(|unit| unit.is_emitted() && !unit.is_directives_only());
    match (split, options.gpu.vendor()) {
        (Split::None, Vendor::Nvidia) if has_sections => Some("PTX has one set of debug sections"),
        (Split::None, Vendor::Amd) if options.format == Format::Assembly => Some("AMD's assembly cannot be linked"),
        _ => None,
    }
}

/// A unit's kernels, and its globals in the order that it reaches them.
struct Contents {
    kernels: Vec<String>,
    nodes: Vec<usize>,
}

fn contents(graph: &Graph<'_>, split: Split) -> Vec<Contents> {
    let (clusters, rest) = graph.clusters();
    let mut groups = match split {
        Split::None => bundles::of(graph, clusters),
        Split::Kernel => clusters,
    };
    match groups.first_mut() {
        Some(first) if split == Split::Kernel => first.extend(rest),
        _ => groups.push(rest),
    }
    let of_group = |roots: Vec<usize>| Contents { kernels: graph.kernels(&roots), nodes: graph.reached_from(&roots) };
    groups.into_iter().map(of_group).collect()
}

/// A unit's kernels and bitcode, if it is wanted.
type Written = Option<(Vec<String>, Vec<u8>)>;

/// Nothing if the module is best left whole.
fn parts(
    module: ir::Module<'_>,
    options: &Options,
    split: Split,
    is_wanted: &dyn Fn(usize) -> bool,
) -> Result<Vec<Written>> {
    if let Some(reason) = obstacle(module, options, split) {
        debug!(reason, "the module is one unit");
        return Ok(Vec::new());
    }
    let vendor = options.gpu.vendor();
    let mut graph = Graph::new(module, vendor);
    let mut all = contents(&graph, split);
    let copies = all.iter().flat_map(|unit| &unit.nodes).map(|&node| graph.globals[node]);
    if split == Split::None && vendor == Vendor::Nvidia && !limits::fit_constant_bank(module, copies) {
        debug!("copies of the constants would not fit their bank, so each stays one");
        graph.keep_constants_whole();
        all = contents(&graph, split);
    }
    if all.iter().filter(|unit| !unit.kernels.is_empty()).count() < 2 {
        return Ok(Vec::new());
    }
    let has_other_debug_info = module.compile_units().any(|unit| unit.describes_variables());
    all.retain(|unit| !unit.nodes.is_empty() || has_other_debug_info);
    let printer = module.function("__printf_alloc").map(|function| *function);
    let (pinned, mut parts) = (pinned_globals(module), Vec::new());
    for (_, unit) in all.iter().enumerate().filter(|&(index, _)| is_wanted(index)) {
        let globals: Vec<_> = unit.nodes.iter().map(|&node| graph.globals[node]).collect();
        let mut part = ir::Part::default();
        part.left_out.push(inkpass_gpu::OFFSET_RECORD.to_owned());
        if printer.is_some_and(|printer| !globals.contains(&printer)) {
            part.left_out.push("llvm.printf.fmts".to_owned());
        }
        part.takes_other_debug_info = unit.kernels.is_empty();
        part.globals = names::stable(module, vendor, &globals, &pinned);
        parts.push(part);
    }
    let mut bitcodes = module.extract(&parts)?.into_iter();
    let written = |(index, unit): (usize, Contents)| Some((unit.kernels, is_wanted(index).then(|| bitcodes.next())??));
    Ok(all.into_iter().enumerate().map(written).collect())
}

pub(crate) fn divide(
    module: &Module<'_>,
    options: &Options,
    machine: &Machine,
    lacking: &[String],
    split: Split,
    is_wanted: &dyn Fn(usize) -> bool,
) -> Result<Vec<Option<Unit>>> {
    let mut all = ir::Module::view(module, |module| parts(module, options, split, is_wanted))?;
    let is_part = split == Split::None && !all.is_empty();
    if all.is_empty() && !is_wanted(0) {
        all.push(None);
    } else if all.is_empty() {
        let mut bitcode = Vec::new();
        codegen::write_bitcode(module, &mut bitcode).map_err(inkpass::Error::new)?;
        all.push(Some((ir::Module::view(module, graph::all_kernels), bitcode)));
    }
    let features = machine.features.join(",");
    let unit =
        |(kernels, bitcode)| Unit { kernels, bitcode, is_part, features: features.clone(), lacking: lacking.into() };
    Ok(all.into_iter().map(|written| written.map(unit)).collect())
}
