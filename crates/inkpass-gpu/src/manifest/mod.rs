//! What a runtime needs to know to launch a module's kernels.

mod format;
mod parameters;

use inkpass::analysis::CallGraph;
use inkpass::ir::{Function, Module};
use inkpass::{Error, ErrorKind, Result};
use rustc_hash::FxHashMap;

pub use self::format::{ImageAccess, Kernel, Manifest, Parameter, ParameterKind, Printf, Resources, SpecConstant};
use crate::global_offset::{clone_of, original_of};
use crate::local_accessor::recorded_offsets;
use crate::target::{Target, Targets};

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
            let (processor, sub_group_size, spec_constants) = Default::default();
            let (printf, kernels) = (Printf::used_by(module), kernels(module, target));
            Ok(Self { version: 1, triple, processor, sub_group_size, printf, spec_constants, kernels })
        })
    }

    /// Puts each of `newer` in the place of the kernel that has its name, or at the end.
    pub fn update_kernels(&mut self, newer: impl IntoIterator<Item = Kernel>) {
        let places: FxHashMap<_, _> = self.kernels.iter().map(|kernel| kernel.name.clone()).zip(0..).collect();
        for kernel in newer {
            match places.get(&kernel.name) {
                Some(&place) => self.kernels[place] = kernel,
                None => self.kernels.push(kernel),
            }
        }
    }

    /// Calls `visit` with each kernel and each twin.
    pub fn for_each_kernel_mut(&mut self, mut visit: impl FnMut(&mut Kernel)) {
        for kernel in &mut self.kernels {
            visit(kernel);
            if let Some(twin) = &mut kernel.twin {
                visit(twin);
            }
        }
    }
}

impl Printf {
    /// The mechanism that `module` prints by, while the calls of it are still to be seen.
    pub fn used_by(module: Module<'_>) -> Option<Self> {
        let is_called = |name| module.function(name).is_some_and(|it| it.is_used());
        if module.named_metadata("llvm.printf.fmts").is_some_and(|formats| !formats.is_empty()) {
            Some(Self::Buffer)
        } else if is_called("__ockl_printf_begin") {
            Some(Self::HostCall)
        } else {
            is_called("vprintf").then_some(Self::Vprintf)
        }
    }
}

fn kernels<'ir>(module: Module<'ir>, target: &dyn Target) -> Vec<Kernel> {
    let offsets: FxHashMap<_, _> =
        recorded_offsets(module).map(|(kernel, index, alignment)| ((kernel, index), alignment)).collect();
    let shared = static_shared_memory(module, target);
    let describe = |function: Function<'ir>, parameters| {
        let bounds = target.launch_bounds(function);
        let required_items = bounds.required.and_then(|sizes| sizes.into_iter().try_fold(1, u64::checked_mul));
        Kernel {
            name: function.name(),
            file: None,
            parameters,
            required_group_size: bounds.required,
            max_group_size: required_items.or(bounds.most_items),
            static_shared_memory: shared.get(&function).copied(),
            resources: Resources::default(),
            twin: None,
        }
    };
    let mut all = Vec::new();
    for kernel in module.definitions().filter(|&it| target.is_kernel(it)) {
        if original_of(module, kernel).is_some_and(|original| clone_of(module, original) == Some(kernel)) {
            continue;
        }
        let own = parameters::of_kernel(module, kernel, |index| offsets.get(&(kernel, index)).copied());
        // A twin that was cloned after the offsets were made has no record of its own.
        let twin = clone_of(module, kernel).map(|twin| describe(twin, parameters::of_twin(module, twin, &own)));
        all.push(Kernel { twin: twin.map(Box::new), ..describe(kernel, own) });
    }
    all
}

/// For each function that reaches any variable in shared memory, the bytes that those take in module order.
fn static_shared_memory<'ir>(module: Module<'ir>, target: &dyn Target) -> FxHashMap<Function<'ir>, u64> {
    let graph = CallGraph::with_entry_conventions(module, target.kernel_conventions());
    let mut totals: FxHashMap<_, u64> = FxHashMap::default();
    for variable in module.variables().filter(|it| it.ty().address_space() == Some(target.address_spaces().shared)) {
        let ty = variable.value_type();
        let Some(size) = module.size_of(ty).filter(|_| !variable.is_declaration()) else { continue };
        let alignment = variable.alignment().or(module.alignment_of(ty)).unwrap_or(1).into();
        let users = variable.users_through_constants().map(|user| user.function());
        for &function in graph.leading_to(users).functions() {
            let total = totals.entry(function).or_default();
            *total = total.checked_next_multiple_of(alignment).unwrap_or(u64::MAX).saturating_add(size);
        }
    }
    totals
}
