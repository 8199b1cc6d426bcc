//! Which functions can reach which, through direct and indirect calls.
//!
//! An indirect call can reach the address-taken functions of its own type.

use std::cell::OnceCell;

use indexmap::IndexSet;
use inkpass::ir::{Call, Function, Module, Type};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::target::Target;

pub(crate) type Functions<'ir> = IndexSet<Function<'ir>, FxBuildHasher>;

/// What a function and an indirect call must agree on. Only a call with a kernel's convention reaches a kernel.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Prototype<'ir> {
    signature: Type<'ir>,
    pub(crate) is_kernel: bool,
}

impl<'ir> Prototype<'ir> {
    pub(crate) fn of_function(function: Function<'ir>, target: &dyn Target) -> Self {
        Self { signature: function.signature(), is_kernel: target.is_kernel(function) }
    }

    pub(crate) fn of_call(call: Call<'ir>, target: &dyn Target) -> Self {
        Self {
            signature: call.signature(),
            is_kernel: target.kernel_conventions().contains(&call.calling_convention()),
        }
    }
}

/// Answers for the module as it is when first asked.
pub(crate) struct Reach<'t, 'ir> {
    module: Module<'ir>,
    target: &'t dyn Target,
    /// Finding these takes a walk over every instruction, which most modules never need.
    indirect_callers: OnceCell<FxHashMap<Prototype<'ir>, Vec<Function<'ir>>>>,
}

impl<'t, 'ir> Reach<'t, 'ir> {
    pub(crate) fn new(module: Module<'ir>, target: &'t dyn Target) -> Self {
        Self { module, target, indirect_callers: OnceCell::new() }
    }

    fn indirect_callers(&self, prototype: Prototype<'ir>) -> &[Function<'ir>] {
        let all = self.indirect_callers.get_or_init(|| {
            let mut callers: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for call in self.module.definitions().flat_map(Function::calls).filter(|call| call.is_indirect()) {
                callers.entry(Prototype::of_call(call, self.target)).or_default().push(call.function());
            }
            callers
        });
        all.get(&prototype).map_or(&[], Vec::as_slice)
    }

    /// `ends`, and every function that can reach one of them.
    pub(crate) fn leading_to(&self, ends: impl IntoIterator<Item = Function<'ir>>) -> Functions<'ir> {
        let mut prototypes = FxHashSet::default();
        close(ends, |function, found| {
            found.extend(function.call_sites().map(|call| call.function()));
            let prototype = Prototype::of_function(function, self.target);
            if !prototypes.contains(&prototype) && function.is_address_taken() {
                prototypes.insert(prototype);
                found.extend(self.indirect_callers(prototype));
            }
        })
    }

    /// `starts`, and every function that one of them can reach.
    pub(crate) fn reached_from(&self, starts: impl IntoIterator<Item = Function<'ir>>) -> Functions<'ir> {
        let mut address_taken = by_prototype(self.module.functions().filter(|it| it.is_address_taken()), self.target);
        close(starts, |function, found| {
            for call in function.calls() {
                found.extend(call.callee());
                if call.is_indirect() {
                    found.extend(address_taken.remove(&Prototype::of_call(call, self.target)).unwrap_or_default());
                }
            }
        })
    }
}

pub(crate) fn by_prototype<'ir>(
    functions: impl Iterator<Item = Function<'ir>>,
    target: &dyn Target,
) -> FxHashMap<Prototype<'ir>, Vec<Function<'ir>>> {
    let mut groups: FxHashMap<_, Vec<_>> = FxHashMap::default();
    functions.for_each(|function| groups.entry(Prototype::of_function(function, target)).or_default().push(function));
    groups
}

/// Visits each member of a growing set once, with no recursion.
fn close<'ir>(
    seeds: impl IntoIterator<Item = Function<'ir>>,
    mut expand: impl FnMut(Function<'ir>, &mut Functions<'ir>),
) -> Functions<'ir> {
    let mut found: Functions<'ir> = seeds.into_iter().collect();
    let mut next = 0;
    while let Some(&function) = found.get_index(next) {
        expand(function, &mut found);
        next += 1;
    }
    found
}
