//! Taking from libraries only the definitions that a module needs.
//!
//! Names are resolved here first, across all libraries. LLVM's mover then takes from each exactly what it won,
//! so the libraries may need each other in any order, and each is visited once.

use std::ffi::c_void;
use std::ptr::NonNull;

use inkwell::context::ContextRef;
use inkwell::llvm_sys::bit_reader::LLVMGetBitcodeModuleInContext2;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMContextRef, LLVMModuleRef};
use inkwell::llvm_sys::{LLVMAttributeFunctionIndex, LLVMLinkage};
use inkwell::module::Module as OwnedModule;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ffi::{self, Sink};
use crate::ir::{Global, Linkage, Module, Slot};
use crate::messages::{self, Message};

unsafe extern "C" {
    fn ink_materialize(global: Global<'_>, errors: Sink<'_>) -> bool;
    fn ink_adopt_target(library: LLVMModuleRef, like: LLVMModuleRef, errors: Sink<'_>) -> bool;
    fn ink_mover_new(into: LLVMModuleRef) -> NonNull<c_void>;
    fn ink_mover_free(mover: NonNull<c_void>);
    fn ink_move(
        mover: NonNull<c_void>,
        from: LLVMModuleRef,
        chosen: *const Global<'_>,
        count: usize,
        errors: Sink<'_>,
    ) -> bool;
    fn ink_change_address_space(module: LLVMModuleRef, from: u32, to: u32);
}

/// Where a library's definitions come from. LLVM's mover consumes a module, so each link takes a fresh copy.
pub enum Origin<'c> {
    /// A whole module.
    Loaded(OwnedModule<'c>),
    /// Trusted bitcode, whose functions are read when needed and get these string attributes where they lack them.
    Builtins {
        /// Where it is read.
        context: ContextRef<'c>,
        /// The library.
        bitcode: Vec<u8>,
        /// Each attribute's key and value.
        attributes: Vec<(String, String)>,
    },
}

/// A module that may have unread functions, which no handle outside this file may see.
struct Copy(LLVMModuleRef);

impl Drop for Copy {
    fn drop(&mut self) {
        // SAFETY: the module is ours.
        unsafe { LLVMDisposeModule(self.0) }
    }
}

struct Library<'c> {
    origin: Origin<'c>,
    copy: Option<Copy>,
    has_been_linked: bool,
}

/// How a definition fares against a later one of the same name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Strength {
    /// It yields to a strong one.
    Weak,
    /// All definitions of the name are equal.
    Shared,
    Strong,
}

/// What a symbol becomes once no further link can need it.
struct Hidden {
    name: Vec<u8>,
    final_name: Vec<u8>,
}

/// What went wrong, with the index of the library.
pub type Failure = (usize, String);

/// Libraries in order, and which of them supplies each symbol.
#[derive(Default)]
pub struct Libraries<'c> {
    libraries: Vec<Library<'c>>,
    winners: FxHashMap<Vec<u8>, (usize, Strength)>,
    hidden: Vec<Hidden>,
}

/// A library's own state must exist once, though its users may arrive in several links. So it has a name until the end.
fn shared_name(library: usize, variable: usize) -> Vec<u8> {
    format!("inkpass.library.{library}.{variable}").into_bytes()
}

fn rename(global: Global<'_>, name: &[u8], linkage: LLVMLinkage) {
    // SAFETY: any global has a name and a linkage, and any global object a comdat or none.
    unsafe {
        LLVMSetValueName2(global.raw(), name.as_ptr().cast(), name.len());
        LLVMSetLinkage(global.raw(), linkage);
        if global.is_a(LLVMIsAGlobalObject).is_some() {
            inkwell::llvm_sys::comdat::LLVMSetComdat(global.raw(), std::ptr::null_mut());
        }
    }
}

impl Library<'_> {
    fn context(&self) -> LLVMContextRef {
        match &self.origin {
            Origin::Loaded(module) => module.get_context().raw(),
            Origin::Builtins { context, .. } => context.raw(),
        }
    }

    fn read(&self) -> Result<Copy, String> {
        let bitcode = match &self.origin {
            // SAFETY: the module is live, and its clone is ours.
            Origin::Loaded(module) => return Ok(Copy(unsafe { LLVMCloneModule(module.as_mut_ptr()) })),
            Origin::Builtins { bitcode, .. } => bitcode,
        };
        let mut raw = std::ptr::null_mut();
        // SAFETY: the buffer is a copy, which the module owns if there is one.
        let (_, said) = messages::collect(self.context(), || unsafe {
            let buffer =
                LLVMCreateMemoryBufferWithMemoryRangeCopy(bitcode.as_ptr().cast(), bitcode.len(), c"".as_ptr());
            if LLVMGetBitcodeModuleInContext2(self.context(), buffer, &mut raw) != 0 {
                LLVMDisposeMemoryBuffer(buffer);
            }
        });
        if raw.is_null() { Err(said.into_iter().map(|message| message.text).collect()) } else { Ok(Copy(raw)) }
    }

    /// The copy to take from next. `index` is the library's own.
    ///
    /// # Safety
    /// The handle is dead by the time that the copy is moved or dropped.
    unsafe fn open<'ir>(&mut self, index: usize, hidden: &mut Vec<Hidden>) -> Result<Module<'ir>, Failure> {
        let is_new = self.copy.is_none();
        let copy = match self.copy.take() {
            Some(copy) => copy,
            None => self.read().map_err(|cause| (index, cause))?,
        };
        // SAFETY: the caller's promise.
        let module = unsafe { Module::maybe(self.copy.insert(copy).0) }.ok_or((index, String::new()))?;
        if is_new {
            for (number, variable) in
                module.variables().enumerate().filter(|&(_, it)| it.is_local() && !it.is_read_only())
            {
                let (name, final_name) = (shared_name(index, number), variable.name_bytes());
                rename(variable, &name, LLVMLinkage::LLVMExternalLinkage);
                hidden.push(Hidden { name, final_name });
            }
        }
        Ok(module)
    }
}

impl<'c> Libraries<'c> {
    /// Adds a library, less the names that `is_left_out` picks, and returns its triple.
    ///
    /// `on_duplicate` hears of each strong definition that an earlier library, whose index it is given, has too.
    pub fn add(
        &mut self,
        origin: Origin<'c>,
        is_left_out: &dyn Fn(&[u8]) -> bool,
        on_duplicate: &mut dyn FnMut(&[u8], usize),
    ) -> Result<String, Failure> {
        let index = self.libraries.len();
        let mut library = Library { origin, copy: None, has_been_linked: false };
        // SAFETY: the handle ends with this call.
        let module = unsafe { library.open(index, &mut self.hidden) }?;
        for global in module.globals().filter(|&it| !it.is_declaration() && !it.is_local()) {
            let (name, strength) = (
                global.name_bytes(),
                match global.linkage() {
                    Linkage::Appending => continue,
                    Linkage::External => Strength::Strong,
                    Linkage::LinkOnceODR | Linkage::WeakODR => Strength::Shared,
                    _ => Strength::Weak,
                },
            );
            if is_left_out(&name) {
                continue;
            }
            match self.winners.get(&name) {
                Some(&(first, Strength::Strong)) if strength == Strength::Strong => on_duplicate(&name, first),
                Some(&(_, earlier)) if earlier != Strength::Weak || strength != Strength::Strong => {}
                _ => drop(self.winners.insert(name, (index, strength))),
            }
        }
        let triple = module.triple();
        self.libraries.push(library);
        Ok(triple)
    }

    /// Each name that some library defines, with that library's index, in no particular order.
    pub fn definitions(&self) -> impl Iterator<Item = (&[u8], usize)> {
        self.winners.iter().map(|(name, &(library, _))| (name.as_slice(), library))
    }

    /// The index of a library that belongs to another context than `module`.
    pub fn foreign_to(&self, module: &OwnedModule<'_>) -> Option<usize> {
        self.libraries.iter().position(|library| library.context() != module.get_context().raw())
    }

    /// The definitions to take from each library, in the order that the libraries are first needed. `companion` names what comes along with a definition.
    ///
    /// # Safety
    /// The handles are dead by the time that their library's copy is moved.
    unsafe fn choose<'ir>(
        &mut self,
        module: Module<'ir>,
        companion: &dyn Fn(&[u8]) -> Option<Vec<u8>>,
    ) -> Result<Vec<(usize, Vec<Global<'ir>>)>, Failure> {
        let mut names: Vec<_> = module.globals().filter(|it| it.is_declaration()).map(|it| it.name_bytes()).collect();
        let mut chosen = vec![Vec::new(); self.libraries.len()];
        for (index, library) in self.libraries.iter_mut().enumerate() {
            // A library's constructors and its `llvm.used` always come, but once.
            if matches!(library.origin, Origin::Loaded(_)) && !library.has_been_linked {
                // SAFETY: the caller's promise.
                let variables = unsafe { library.open(index, &mut self.hidden) }?.variables();
                chosen[index].extend(variables.filter(|it| it.linkage() == Linkage::Appending));
            }
        }
        let mut unread: Vec<_> =
            (0..).zip(&chosen).flat_map(|(index, all)| all.iter().map(move |&it| (index, it))).collect();
        // Constructors keep the order of their libraries.
        let mut first_needed: Vec<_> = chosen.iter().map(|lists| (!lists.is_empty()).then_some(0)).collect();
        let (mut asked, mut read) = (FxHashSet::default(), FxHashSet::default());
        loop {
            if let Some((index, global)) = unread.pop() {
                if !read.insert(global) {
                    continue;
                }
                // SAFETY: the global is in a copy, which nothing else is reading.
                ffi::checked(|errors| unsafe { ink_materialize(global, errors) }).map_err(|cause| (index, cause))?;
                // An alias needs a definition, so the mover copies that even where another has won its name.
                let takes_copies = global.aliasee().is_some() || global.is_a(LLVMIsAGlobalIFunc).is_some();
                for used in global.references() {
                    if used.is_local() || takes_copies {
                        unread.push((index, used));
                    }
                    if !used.is_local() {
                        names.push(used.name_bytes());
                    }
                }
                self.give_attributes(index, global);
                continue;
            }
            let Some(name) = names.pop() else { break };
            let is_defined = module.global(&name).is_some_and(|it| !it.is_declaration() && !it.is_local());
            let Some(&(index, _)) = self.winners.get(&name).filter(|_| !is_defined) else { continue };
            // SAFETY: the caller's promise.
            let found = unsafe { self.libraries[index].open(index, &mut self.hidden) }?.global(&name);
            if let Some(global) = found.filter(|&it| asked.insert(it)) {
                chosen[index].push(global);
                first_needed[index].get_or_insert(asked.len());
                unread.push((index, global));
                names.extend(companion(&name));
                if matches!(self.libraries[index].origin, Origin::Builtins { .. }) {
                    self.hidden.push(Hidden { final_name: name.clone(), name });
                }
            }
        }
        let mut chosen: Vec<_> = chosen.into_iter().enumerate().collect();
        chosen.sort_by_key(|&(index, _)| first_needed[index]);
        Ok(chosen)
    }

    fn give_attributes(&self, index: usize, global: Global<'_>) {
        let (Origin::Builtins { attributes, .. }, Some(function), Some(module)) =
            (&self.libraries[index].origin, global.as_function(), global.parent())
        else {
            return;
        };
        for (key, value) in
            attributes.iter().filter(|(key, _)| function.attributes().get(Slot::Function, key).is_none())
        {
            if let Ok(attribute) = module.string_attribute(key, value) {
                // SAFETY: any function takes a string attribute.
                unsafe { LLVMAddAttributeAtIndex(function.raw(), LLVMAttributeFunctionIndex, attribute.raw()) };
            }
        }
    }

    /// Defines what `module` declares, as far as the libraries can. Returns what the mover said about each library.
    pub fn link(
        &mut self,
        module: &mut OwnedModule<'c>,
        companion: &dyn Fn(&[u8]) -> Option<Vec<u8>>,
    ) -> Result<Vec<(usize, Message)>, Failure> {
        struct Mover(NonNull<c_void>);
        impl Drop for Mover {
            fn drop(&mut self) {
                // SAFETY: the mover is ours.
                unsafe { ink_mover_free(self.0) }
            }
        }
        if let Some(index) = self.foreign_to(module) {
            return Err((index, "it belongs to another context".to_owned()));
        }
        // SAFETY: each library's handles go into the call that consumes its copy, and no further.
        let chosen = unsafe { self.choose(Module::of(module), companion) }?;
        let (mut mover, mut said) = (None, Vec::new());
        for (index, chosen) in chosen {
            let library = &mut self.libraries[index];
            let is_builtins = matches!(library.origin, Origin::Builtins { .. });
            if chosen.is_empty() && (is_builtins || library.has_been_linked) {
                continue;
            }
            let Some(copy) = library.copy.take() else { continue };
            library.has_been_linked = true;
            // SAFETY: the modules share a context, the chosen globals are the copy's, and the mover frees it.
            let (result, messages) = messages::collect(library.context(), || unsafe {
                if is_builtins {
                    ffi::checked(|errors| ink_adopt_target(copy.0, module.as_mut_ptr(), errors))?;
                }
                let mover = mover.get_or_insert_with(|| Mover(ink_mover_new(module.as_mut_ptr())));
                let copy = std::mem::ManuallyDrop::new(copy);
                ffi::checked(|errors| ink_move(mover.0, copy.0, chosen.as_ptr(), chosen.len(), errors))
            });
            result.map_err(|cause| (index, cause))?;
            said.extend(messages.into_iter().map(|message| (index, message)));
        }
        Ok(said)
    }

    /// Makes internal what came from a library of builtins, and what was a library's own state.
    pub fn finish(self, module: &mut OwnedModule<'c>) {
        Module::view(module, |module| {
            for Hidden { name, final_name } in &self.hidden {
                if let Some(global) = module.global(name).filter(|&it| !it.is_declaration() && !it.is_local()) {
                    rename(global, final_name, LLVMLinkage::LLVMInternalLinkage);
                }
            }
        });
    }
}

/// Gives every pointer and variable in the address space `from` the address space `to`.
///
/// Returns false, having done nothing, if functions lie in `from`.
pub fn change_address_space(module: &mut OwnedModule<'_>, from: u32, to: u32) -> bool {
    if Module::view(module, |module| module.functions().any(|it| it.ty().address_space() == Some(from))) {
        return false;
    }
    // SAFETY: no function lies in `from`, LLVM has 24 bits for an address space, and the borrow rules out any handle.
    unsafe { ink_change_address_space(module.as_mut_ptr(), from, to & 0xff_ffff) };
    true
}
