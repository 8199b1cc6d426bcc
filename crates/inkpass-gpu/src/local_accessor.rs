//! `localaccessortosharedmemory`: local-memory kernel parameters become offsets into shared memory.
//!
//! SYCL and OpenCL pass each local buffer as a pointer. CUDA and HIP give a launch one block of
//! dynamic shared memory and no way to point into it, so the host passes byte offsets instead.

use inkpass::edit::{Builder, CloneRequest, Editor, ParameterChange, Variable};
use inkpass::ir::{Function, Global, Linkage, Metadata, Module, Slot, Value};
use inkpass::{Error, ModuleCx, ModulePass, Result};

use crate::target::{Target, Targets};

/// Named metadata, `!{ptr @kernel, i32 parameter, i32 alignment}`: an `i32` no longer shows what it was.
const RECORD: &str = "inkpass.shared_offsets";

const C_CONVENTION: u32 = 0;
const LEAST_ALIGNMENT: u64 = 4;

pub(crate) struct LocalAccessors {
    pub(crate) targets: Targets,
}

impl ModulePass for LocalAccessors {
    fn run(&self, m: &mut ModuleCx<'_>) -> Result<()> {
        let Some(target) = self.targets.for_module(m) else { return Ok(()) };
        let module = m.module();
        let kernels: Vec<_> =
            module.functions().filter(|&it| target.is_kernel(it) && !local_parameters(it, target).is_empty()).collect();
        for &kernel in &kernels {
            check(module, kernel)?;
        }
        move_callers_to_copies(m.edit(), &kernels)?;
        let mut conversions = Vec::new();
        for kernel in kernels.into_iter().filter(|kernel| !kernel.is_declaration()) {
            let conversion = Conversion::prepare(m.edit(), kernel, target)?;
            m.count("parameters turned into offsets", conversion.parameters.len());
            conversions.push(conversion);
        }
        convert(m.edit(), &conversions)
    }

    fn is_required(&self) -> bool {
        true
    }
}

fn local_parameters(kernel: Function<'_>, target: &dyn Target) -> Vec<usize> {
    let shared = Some(target.address_spaces().shared);
    kernel
        .parameters()
        .enumerate()
        .filter(|(_, it)| it.ty().address_space() == shared)
        .map(|(index, _)| index)
        .collect()
}

fn block_name(kernel: Function<'_>) -> Vec<u8> {
    [&kernel.name_bytes()[..], b"_shared_mem"].concat()
}

fn check<'ir>(module: Module<'ir>, kernel: Function<'ir>) -> Result<()> {
    let refuse = |problem: String, help| {
        Err(Error::new(format!("kernel `{}` takes local memory, but {problem}", kernel.name())).at(kernel).help(help))
    };
    if kernel.is_declaration() {
        let is_called = kernel.call_sites().len() > 0;
        return if is_called {
            refuse("is called and only declared".to_owned(), "link the device program first")
        } else {
            Ok(())
        };
    }
    if let Some(taken) = module.global(block_name(kernel)) {
        return refuse(format!("the name `{}` is taken", taken.name()), "rename one of the two");
    }
    if kernel.is_address_taken() {
        return refuse(
            "its address is taken".to_owned(),
            "a call through the pointer would pass addresses for offsets; call it directly",
        );
    }
    Ok(())
}

/// Device code goes on passing pointers, so it calls a copy that is no kernel.
fn move_callers_to_copies<'ir>(editor: &mut Editor<'ir>, kernels: &[Function<'ir>]) -> Result<()> {
    let module = editor.module();
    let copy_of = |&kernel: &Function<'ir>| {
        CloneRequest::new(kernel, module.free_name([&kernel.name_bytes()[..], b"_callable"].concat()), &[])
    };
    let requests: Vec<_> = kernels.iter().filter(|kernel| kernel.call_sites().len() > 0).map(copy_of).collect();
    for &(kernel, copy) in editor.clone_functions(&requests)?.pairs() {
        for call in kernel.call_sites() {
            editor.redirect_call(call, copy, &[])?;
        }
        editor.set_linkage(*copy, Linkage::Internal)?;
        editor.set_calling_convention(copy, C_CONVENTION)?;
    }
    Ok(())
}

/// A kernel whose parameters are about to become offsets.
struct Conversion<'ir> {
    kernel: Function<'ir>,
    /// The index and alignment of each local parameter.
    parameters: Vec<(usize, u64)>,
    /// The shared memory that the offsets lead into.
    block: Global<'ir>,
}

impl<'ir> Conversion<'ir> {
    fn prepare(editor: &mut Editor<'ir>, kernel: Function<'ir>, target: &dyn Target) -> Result<Self> {
        let alignment_of =
            |index| kernel.attributes().get(Slot::Parameter(index), "align").and_then(|it| it.as_int()).unwrap_or(1);
        let parameters: Vec<_> =
            local_parameters(kernel, target).into_iter().map(|index| (index, alignment_of(index))).collect();
        let mut variable = Variable::declared(editor.module().int_type(8).array(0)?);
        variable.address_space = target.address_spaces().shared;
        let alignment = parameters.iter().map(|&(_, alignment)| alignment).fold(LEAST_ALIGNMENT, u64::max);
        variable.alignment =
            Some(u32::try_from(alignment).map_err(|_| Error::new("a local parameter is aligned to 4 GiB").at(kernel))?);
        Ok(Self { kernel, parameters, block: editor.add_variable(block_name(kernel), &variable)? })
    }

    /// Annotates `converted`, which has taken the kernel's place.
    fn record(&self, editor: &mut Editor<'ir>, converted: Function<'ir>) -> Result<()> {
        let (module, attributes) = (editor.module(), converted.attributes());
        // What the kernel did through those parameters, it now does to a global.
        if let Some(memory) = attributes.memory() {
            let widened = module.memory_attribute(memory.allow_other(memory.arguments()))?;
            editor.add_attribute(attributes, Slot::Function, widened)?;
        }
        let word = module.int_type(32);
        for &(index, alignment) in &self.parameters {
            let fields = [converted.into(), word.int(index as i64)?, word.int(alignment as i64)?];
            editor.add_named_metadata(RECORD, module.node(fields.map(Metadata::Value))?)?;
        }
        Ok(())
    }
}

/// Changes all the signatures at once, as `llvm.used` may list every kernel.
fn convert<'ir>(editor: &mut Editor<'ir>, conversions: &[Conversion<'ir>]) -> Result<()> {
    let (byte, word) = (editor.module().int_type(8), editor.module().int_type(32));
    let address_in = |block: Global<'ir>| {
        move |at: &mut Builder<'_, 'ir>, offset: Value<'ir>| at.gep_in_bounds(byte, block.into(), &[offset])
    };
    let addresses: Vec<_> = conversions.iter().map(|conversion| address_in(conversion.block)).collect();
    let mut changes: Vec<Vec<_>> = Vec::new();
    for (conversion, address) in conversions.iter().zip(&addresses) {
        changes.push(
            conversion.parameters.iter().map(|&(index, _)| ParameterChange::Retype(index, word, address)).collect(),
        );
    }
    let requests: Vec<_> =
        conversions.iter().zip(&changes).map(|(it, changes)| (it.kernel, changes.as_slice())).collect();
    for (conversion, converted) in conversions.iter().zip(editor.change_signatures(&requests)?) {
        conversion.record(editor, converted)?;
    }
    Ok(())
}

/// Each parameter that is an offset: its kernel, its index, and the alignment that its buffer needs.
pub(crate) fn recorded_offsets(module: Module<'_>) -> impl Iterator<Item = (Function<'_>, usize, u64)> {
    module.named_metadata(RECORD).into_iter().flatten().filter_map(|record| match *record.operands().as_slice() {
        [Metadata::Value(kernel), Metadata::Value(index), Metadata::Value(alignment)] => {
            Some((kernel.as_function()?, index.as_u64()? as usize, alignment.as_u64()?))
        }
        _ => None,
    })
}
