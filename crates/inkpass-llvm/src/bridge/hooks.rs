//! The functions that the shim calls back.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;

use rustc_hash::FxHashMap;

use super::host::{Host, Resolved, Subject};
use super::loop_upkeep::Standing;
use super::stack::{Frame, Stack, group_name};
use crate::analysis::{Cache, Freshness, LoopRun, Manager};
use crate::changes::Changes;
use crate::enums::{Changed, ExtensionPoint, Level};
use crate::ffi::{self, Sink, Str};
use crate::ir::{Block, Function, Module};
use crate::messages::Message;

pub(super) type Opaque = NonNull<c_void>;

#[repr(C)]
pub(super) struct Unit<'ir> {
    level: Level,
    module: Option<Module<'ir>>,
    functions: *const Function<'ir>,
    count: usize,
}

#[repr(C)]
struct Hooks {
    bridge: *const c_void,
    parse: unsafe extern "C" fn(*const c_void, Opaque, Level, Opaque, Str<'_>) -> bool,
    run: for<'ir> unsafe extern "C" fn(
        *const c_void,
        usize,
        Module<'ir>,
        Option<Function<'ir>>,
        Manager<'ir>,
        Option<LoopRun>,
    ) -> Changed,
    halted: unsafe extern "C" fn(*const c_void) -> bool,
    may_start: unsafe extern "C" fn(*const c_void, Str<'static>, &Unit<'static>) -> bool,
    before: unsafe extern "C" fn(*const c_void, Str<'static>, &Unit<'static>) -> bool,
    after: unsafe extern "C" fn(*const c_void, Option<&Unit<'static>>, bool) -> bool,
    skipped: for<'ir> unsafe extern "C" fn(*const c_void, Str<'_>, Block<'ir>),
    unsettled: unsafe extern "C" fn(*const c_void, u32),
}

unsafe extern "C" {
    fn ink_install_hooks(builder: Opaque, hooks: Hooks, root: Option<Opaque>) -> bool;
    fn ink_pass_name(callbacks: Opaque, class: Str<'_>) -> Str<'static>;
    fn ink_callbacks(builder: Opaque) -> Option<Opaque>;
    pub(super) fn ink_extend(builder: Opaque, point: ExtensionPoint, text: Str<'_>);
    fn ink_add_pipeline(builder: Opaque, level: Level, to: Opaque, text: Str<'_>, errors: Sink<'_>) -> bool;
    fn ink_add_fixpoint(
        builder: Opaque,
        hooks: Hooks,
        level: Level,
        to: Opaque,
        rounds: u32,
        body: Str<'_>,
        errors: Sink<'_>,
    ) -> bool;
    fn ink_add_pass(
        builder: Opaque,
        hooks: Hooks,
        level: Level,
        to: Opaque,
        id: usize,
        name: Str<'_>,
        text: Str<'_>,
        required: bool,
    );
}

/// # Safety
/// `builder` is a live `PassBuilder`, and `to` a pass manager of `level`.
pub(super) unsafe fn add_pipeline(builder: Opaque, level: Level, to: Opaque, text: &str) -> Result<(), String> {
    // SAFETY: the caller's promise.
    ffi::checked(|errors| unsafe { ink_add_pipeline(builder, level, to, Str::new(text), errors) })
}

/// What is known about one pass class. Its name lives as long as the bridge, not for `'static`.
#[derive(Clone, Copy)]
struct Class {
    name: &'static str,
    text: &'static str,
    id: Option<usize>,
    is_group: bool,
    /// Whether Rust analyses may be stale once it has run. LLVM's passes are not taken at their word.
    may_edit: bool,
}

/// The state behind the hooks. Its `'static` handles and names never leave it with that lifetime.
pub(super) struct Bridge<H> {
    pub(super) host: H,
    callbacks: Cell<Option<Opaque>>,
    /// Whether the pass managers are someone else's, who may do anything between two outermost passes.
    pub(super) is_guest: Cell<bool>,
    /// Before `llvm`, which its results point to.
    pub(super) cache: Cache,
    pub(super) llvm: Freshness,
    /// The names and texts of Rust passes, which LLVM points into.
    strings: RefCell<Vec<String>>,
    /// By the address and length of the class name.
    classes: RefCell<FxHashMap<(usize, usize), Class>>,
    /// By the host's number.
    pub(super) loop_passes: RefCell<FxHashMap<usize, Standing>>,
    /// For each running pass, its `may_edit`. None for one that was stopped as it was about to start.
    open: RefCell<Vec<Option<bool>>>,
    pub(super) frames: RefCell<Vec<Frame<'static>>>,
    module: Cell<Option<Module<'static>>>,
}

impl<H: Deref<Target: Host + Sized>> Bridge<H> {
    pub(super) fn new(host: H) -> Self {
        let (callbacks, is_guest, cache, llvm, strings, classes, loop_passes, open, frames, module) =
            Default::default();
        Self { host, callbacks, is_guest, cache, llvm, strings, classes, loop_passes, open, frames, module }
    }

    fn hooks(&self) -> Hooks {
        Hooks {
            bridge: std::ptr::from_ref(self).cast(),
            parse: Self::parse,
            run: Self::run,
            halted: Self::halted,
            may_start: Self::may_start,
            before: Self::before,
            after: Self::after,
            skipped: Self::skipped,
            unsettled: Self::unsettled,
        }
    }

    /// Returns false if the builder has no instrumentation.
    ///
    /// # Safety
    /// `builder` is a live `PassBuilder`; the bridge stays put and outlives all that it builds. `root` is
    /// the module pass manager that will run it all, if that is ours.
    pub(super) unsafe fn install(&self, builder: Opaque, root: Option<Opaque>) -> bool {
        self.is_guest.set(root.is_none());
        // SAFETY: the caller's promise.
        unsafe {
            self.callbacks.set(ink_callbacks(builder));
            ink_install_hooks(builder, self.hooks(), root)
        }
    }

    /// Calls the host, with any panic caught before it reaches C++.
    pub(super) fn guarded<'ir, T>(&self, unit: Option<&Unit<'ir>>, call: impl FnOnce(Stack<'ir>) -> T) -> Option<T> {
        let frames = self.frames.borrow();
        // SAFETY: the frames' functions are those of passes still running, and the host's methods take any `'ir`,
        // so nothing in the stack outlives this call.
        let stack = unsafe {
            let frames: &'ir [Frame<'ir>] = std::slice::from_raw_parts(frames.as_ptr().cast(), frames.len());
            let functions = match unit {
                Some(unit) if unit.count > 0 => std::slice::from_raw_parts(unit.functions, unit.count),
                _ => frames.last().map_or(&[][..], |frame| frame.function.as_slice()),
            };
            Stack { frames, functions, module: self.module.get().and_then(|module| Module::maybe(module.raw())) }
        };
        match catch_unwind(AssertUnwindSafe(|| call(stack))) {
            Ok(result) => Some(result),
            Err(payload) => {
                // Reporting a panic runs observers, which may panic again; nobody is left to tell.
                let _ = catch_unwind(AssertUnwindSafe(|| self.host.panicked(payload, stack)));
                None
            }
        }
    }

    pub(super) fn message(&self, message: Message) {
        self.guarded(None, |stack| self.host.message(message, stack));
    }

    /// Keeps `text` for as long as the bridge.
    fn keep(&self, text: String) -> &'static str {
        // SAFETY: a string's bytes do not move, and the list only grows.
        let kept = unsafe { &*std::ptr::from_ref(text.as_str()) };
        self.strings.borrow_mut().push(text);
        kept
    }

    fn key_of(class: Str<'_>) -> (usize, usize) {
        (class.bytes().as_ptr() as usize, class.bytes().len())
    }

    fn classify(&self, class: Str<'static>) -> Class {
        *self.classes.borrow_mut().entry(Self::key_of(class)).or_insert_with(|| {
            let full = class.text();
            let group = group_name(&full);
            // SAFETY: the callbacks are live, as they are what calls us.
            let short = self.callbacks.get().map(|callbacks| unsafe { ink_pass_name(callbacks, class) }.text());
            let name = group.unwrap_or_else(|| self.keep(short.filter(|name| !name.is_empty()).unwrap_or(full)));
            let may_edit = !matches!(class.bytes(), b"ModuleToFunctionPassAdaptor" | b"FixpointPassAdaptor");
            Class { name, text: name, id: None, is_group: group.is_some(), may_edit }
        })
    }

    /// # Safety
    /// `bridge` came from `hooks`.
    unsafe fn at<'a>(bridge: *const c_void) -> &'a Self {
        // SAFETY: the caller's promise, and `install`'s that the bridge outlives its hooks.
        unsafe { &*bridge.cast() }
    }

    pub(super) fn drop_analyses_if(&self, may_edit: bool) {
        if may_edit && !self.cache.is_empty() {
            // SAFETY: no Rust pass is running, so no result is borrowed.
            self.guarded(None, |_| unsafe { self.cache.invalidate(Changes::all()) });
        }
    }

    unsafe extern "C" fn parse(
        bridge: *const c_void,
        builder: Opaque,
        level: Level,
        to: Opaque,
        element: Str<'_>,
    ) -> bool {
        // SAFETY: the shim passes back what `hooks` gave it, with a builder and a manager of `level`.
        unsafe {
            let this = Self::at(bridge);
            match this.guarded(None, |_| this.host.resolve(&element.text(), level)).flatten() {
                Some(Resolved::Pipeline(text)) => text.is_empty() || add_pipeline(builder, level, to, &text).is_ok(),
                Some(_) if level == Level::Cgscc => false,
                Some(Resolved::Fixpoint { .. }) if level == Level::Loop => false,
                Some(Resolved::Fixpoint { rounds, body }) => ffi::checked(|errors| {
                    ink_add_fixpoint(builder, this.hooks(), level, to, rounds, Str::new(&body), errors)
                })
                .is_ok(),
                Some(Resolved::Pass { id, name, text, required, shares_manager }) => {
                    if level == Level::Loop {
                        this.loop_passes.borrow_mut().insert(id, Standing { is_required: required, shares_manager });
                    }
                    let (name, text) = (this.keep(name), this.keep(text));
                    let class = Class { name, text, id: Some(id), is_group: false, may_edit: false };
                    this.classes.borrow_mut().insert(Self::key_of(Str::new(name)), class);
                    ink_add_pass(builder, this.hooks(), level, to, id, Str::new(name), Str::new(text), required);
                    true
                }
                None => false,
            }
        }
    }

    unsafe extern "C" fn run<'ir>(
        bridge: *const c_void,
        id: usize,
        module: Module<'ir>,
        function: Option<Function<'ir>>,
        manager: Manager<'ir>,
        loop_run: Option<LoopRun>,
    ) -> Changed {
        // SAFETY: the shim passes back what `hooks` gave it.
        let this = unsafe { Self::at(bridge) };
        // SAFETY: the pass is ended just below, and nothing in between unwinds.
        unsafe { this.llvm.begin_pass(manager, function) };
        let changes = match (function, loop_run) {
            // SAFETY: the shim's record lasts until this call returns.
            (Some(function), Some(run)) => unsafe { this.run_on_loop(id, module, function, run) },
            _ => {
                let changes = this.run_on(id, module, function, function.map_or(Subject::Module, Subject::Function));
                match function {
                    _ if !changes.needs_verifying() => {}
                    Some(function) => this.llvm.unverified.add_function(function, changes),
                    None => this.llvm.unverified.add_module(),
                }
                changes
            }
        };
        this.llvm.end_pass();
        match changes {
            changes if changes.is_empty() => Changed::Nothing,
            changes if changes.contains(Changes::CONTROL_FLOW) => Changed::Everything,
            _ => Changed::Instructions,
        }
    }

    unsafe extern "C" fn halted(bridge: *const c_void) -> bool {
        // SAFETY: the shim passes back what `hooks` gave it.
        let this = unsafe { Self::at(bridge) };
        this.guarded(None, |_| this.host.halted()).unwrap_or(true)
    }

    /// Whether LLVM's code may run on the module. If not, the host has been told.
    fn is_fit_for_llvm(&self, module: Option<Module<'_>>) -> bool {
        let Some(module) = module.filter(|_| !self.llvm.unverified.is_empty()) else { return true };
        let check = |stack| {
            if !self.host.verifies_edits() || self.host.halted() || self.llvm.unverified.verify(module) {
                return true;
            }
            self.host.found_invalid(stack);
            false
        };
        self.guarded(None, check).unwrap_or(false)
    }

    unsafe extern "C" fn may_start(bridge: *const c_void, class: Str<'static>, unit: &Unit<'static>) -> bool {
        // SAFETY: the shim passes back what `hooks` gave it.
        let (this, is_halted) = unsafe { (Self::at(bridge), Self::halted(bridge)) };
        let outer = this.module.replace(unit.module);
        let may_start = !is_halted && (!this.classify(class).may_edit || this.is_fit_for_llvm(unit.module));
        this.module.set(outer);
        may_start
    }

    unsafe extern "C" fn before(bridge: *const c_void, class: Str<'static>, unit: &Unit<'static>) -> bool {
        // SAFETY: the shim passes back what `hooks` gave it.
        let this = unsafe { Self::at(bridge) };
        let class = this.classify(class);
        this.module.set(unit.module.or(this.module.get()));
        this.drop_analyses_if(class.may_edit);
        if class.may_edit {
            if !this.is_fit_for_llvm(unit.module) {
                this.open.borrow_mut().push(None);
                return true;
            }
            // They are left only if nobody wants them verified, and the pass may erase them.
            this.llvm.unverified.widen_functions();
        }
        this.open.borrow_mut().push(Some(class.may_edit));
        // SAFETY: a function or loop unit has one function.
        let function = (unit.level >= Level::Function).then(|| unsafe { *unit.functions });
        let Class { name, text, id, is_group, .. } = class;
        this.frames.borrow_mut().push(Frame { name, text, id, is_group, level: unit.level, function });
        this.guarded(Some(unit), |stack| this.host.before_pass(stack));
        false
    }

    unsafe extern "C" fn after(bridge: *const c_void, unit: Option<&Unit<'static>>, changed: bool) -> bool {
        // SAFETY: the shim passes back what `hooks` gave it.
        let this = unsafe { Self::at(bridge) };
        let Some(may_edit) = this.open.borrow_mut().pop().flatten() else { return false };
        this.guarded(unit, |stack| this.host.after_pass(stack, changed));
        let level = this.frames.borrow_mut().pop().map(|frame| frame.level);
        let returns_to_host = this.is_guest.get() && this.frames.borrow().is_empty();
        this.drop_analyses_if(may_edit || returns_to_host);
        if level == Some(Level::Module) || returns_to_host {
            this.llvm.unverified.widen_to_module();
        }
        if returns_to_host {
            this.module.set(None);
        }
        // SAFETY: as above.
        unsafe { Self::halted(bridge) }
    }

    unsafe extern "C" fn skipped(bridge: *const c_void, class: Str<'_>, first: Block<'_>) {
        // SAFETY: the shim passes back what `hooks` gave it.
        let this = unsafe { Self::at(bridge) };
        let known = this.classes.borrow().get(&Self::key_of(class)).copied();
        if let Some(class) = known.filter(|class| class.id.is_some()) {
            this.guarded(None, |_| this.host.skipped(class.name, first));
        }
    }

    unsafe extern "C" fn unsettled(bridge: *const c_void, rounds: u32) {
        // SAFETY: the shim passes back what `hooks` gave it.
        let this = unsafe { Self::at(bridge) };
        this.guarded(None, |stack| this.host.unsettled(rounds, stack));
    }
}
