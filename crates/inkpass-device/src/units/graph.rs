//! What refers to what, and which globals must therefore stay in one unit.

use inkpass::ir::{Function, Global, GlobalKind, Module};
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::assembly::{self, pinned_globals};
use super::copies::may_copy_variable;
use crate::address_spaces::CONSTANT;
use crate::gpu::Vendor;
use crate::passes::{is_kernel, is_supplied};

/// The globals, numbered in the module's order.
pub(super) struct Graph<'ir> {
    module: Module<'ir>,
    pub(super) globals: Vec<Global<'ir>>,
    references: Vec<Vec<usize>>,
    instructions: Vec<usize>,
    /// Whether the image may have only one of it. Of the others each unit gets a copy.
    is_single: Vec<bool>,
    /// Sets that belong together, though none need refer to another.
    ties: Vec<Vec<usize>>,
}

/// Whether `function` is a kernel that the user wrote, and no twin.
fn is_own_kernel<'ir>(module: Module<'ir>, function: Function<'ir>) -> bool {
    is_kernel(function) && !function.is_declaration() && inkpass_gpu::original_of(module, function).is_none()
}

pub(super) fn all_kernels(module: Module<'_>) -> Vec<String> {
    module.definitions().filter(|&it| is_own_kernel(module, it)).map(|it| it.name()).collect()
}

impl<'ir> Graph<'ir> {
    pub(super) fn new(module: Module<'ir>, vendor: Vendor) -> Self {
        // Each unit gets its own share of these lists.
        let lists = ["llvm.used", "llvm.compiler.used"].map(|name| module.global(name));
        let globals: Vec<_> = module.globals().filter(|&it| !lists.contains(&Some(it))).collect();
        let numbers: FxHashMap<_, _> = globals.iter().copied().zip(0..).collect();
        let listed = pinned_globals(module);
        let (references, instructions, is_single, ties) = Default::default();
        let mut graph = Self { module, globals: globals.clone(), references, instructions, is_single, ties };
        // A pointer to a function may pass from one kernel to another, and a back end must see all that a call may
        // reach. And one message should list all that nothing defines.
        let (mut by_pointer, mut undefined) = (Vec::new(), Vec::new());
        for (number, global) in globals.into_iter().enumerate() {
            let (function, mut references) = (global.as_function(), global.references());
            let named = function.map(|function| assembly::named_in(module, function)).unwrap_or_default();
            references.extend(named.into_iter().filter(|it| !it.is_local() || listed.contains(it)));
            graph.references.push(references.iter().filter_map(|it| numbers.get(it).copied()).collect());
            graph.instructions.push(function.map_or(0, |it| it.instructions().len()));
            if function.is_some_and(|it| it.is_address_taken() || it.calls().any(|call| call.is_indirect())) {
                by_pointer.push(number);
            }
            if global.is_declaration() && !is_supplied(global, vendor) {
                undefined.push(number);
            }
            let twin = function.filter(|&it| is_kernel(it)).and_then(|it| inkpass_gpu::clone_of(module, it));
            if let Some(&twin) = twin.and_then(|twin| numbers.get(&*twin)) {
                graph.ties.push(vec![number, twin]);
            }
            graph.is_single.push(match global.kind() {
                _ if global.is_declaration() => false,
                _ if !global.is_local() || listed.contains(&global) => true,
                GlobalKind::Function => function.is_some_and(is_kernel),
                GlobalKind::Variable => !may_copy_variable(global),
                _ => true,
            });
        }
        graph.ties.extend([by_pointer, undefined]);
        for &number in graph.ties.iter().flatten() {
            graph.is_single[number] = true;
        }
        graph
    }

    pub(super) fn keep_constants_whole(&mut self) {
        for (global, is_single) in self.globals.iter().zip(&mut self.is_single) {
            *is_single |= global.ty().address_space() == Some(CONSTANT);
        }
    }

    /// The sets of single globals that must stay together and have a kernel; and all the other single ones.
    pub(super) fn clusters(&self) -> (Vec<Vec<usize>>, Vec<usize>) {
        let count = self.globals.len();
        let mut users = vec![Vec::new(); count];
        for (user, references) in self.references.iter().enumerate() {
            for &used in references {
                users[used].push(user);
            }
        }
        // All that leads to a single global goes where that goes.
        let (mut sets, mut is_bound) = (UnionFind::new(count), self.is_single.clone());
        let mut pending: Vec<_> = (0..count).filter(|&number| is_bound[number]).collect();
        while let Some(used) = pending.pop() {
            for &user in &users[used] {
                sets.union(user, used);
                if !std::mem::replace(&mut is_bound[user], true) {
                    pending.push(user);
                }
            }
        }
        for pair in self.ties.iter().flat_map(|tie| tie.windows(2)) {
            sets.union(pair[0], pair[1]);
        }
        let (mut clusters, mut places, mut rest) = (Vec::new(), FxHashMap::default(), Vec::new());
        // Kernels first, as the order of the rest depends on which kernel was the first to need it.
        let (kernels, others): (Vec<_>, Vec<_>) =
            (0..count).filter(|&it| self.is_single[it]).partition(|&it| self.kernel(it).is_some());
        for number in kernels {
            let place = *places.entry(sets.find_mut(number)).or_insert(clusters.len());
            clusters.resize(clusters.len().max(place + 1), Vec::new());
            clusters[place].push(number);
        }
        for number in others {
            match places.get(&sets.find_mut(number)) {
                Some(&place) => clusters[place].push(number),
                None => rest.push(number),
            }
        }
        (clusters, rest)
    }

    fn kernel(&self, number: usize) -> Option<Function<'ir>> {
        self.globals[number].as_function().filter(|&it| is_kernel(it) && !it.is_declaration())
    }

    /// The names of the user's kernels among `roots`.
    pub(super) fn kernels(&self, roots: &[usize]) -> Vec<String> {
        let kernels = roots.iter().filter_map(|&number| self.kernel(number));
        kernels.filter(|&it| is_own_kernel(self.module, it)).map(|it| it.name()).collect()
    }

    /// `roots` and all that they lead to, in an order that nothing else in the module decides.
    pub(super) fn reached_from(&self, roots: &[usize]) -> Vec<usize> {
        let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending: Vec<_> = roots.iter().rev().copied().collect();
        while let Some(number) = pending.pop() {
            if seen.insert(number) {
                order.push(number);
                pending.extend(self.references[number].iter().rev());
            }
        }
        order
    }

    /// The number of instructions in a unit that has these `roots`.
    pub(super) fn weight(&self, roots: &[usize]) -> usize {
        self.reached_from(roots).into_iter().map(|number| self.instructions[number]).sum()
    }
}
