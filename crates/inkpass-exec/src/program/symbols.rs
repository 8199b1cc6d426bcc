//! The functions and variables of a module, by name.

use std::rc::Rc;

use inkpass_llvm::ir::{self, Function, Global, GlobalKind, Location, Module, Value};
use rustc_hash::FxHashMap;

use super::code::{Code, SymbolId};
use super::constants::{Decoder, symbol_id};
use super::header::Header;
use super::on_device::{DYNAMIC_SHARED_SIZE, Launched, OnDevice};
use super::variable::Variable;
use crate::device::{Builtin, Device};
use crate::value::{Result, digest, not_modelled};

/// A module, decoded so that it can be run. It holds nothing of LLVM's.
#[derive(Debug, Default)]
pub struct Program {
    pub(crate) symbols: Symbols,
    /// The defined functions, in the module's order.
    pub(crate) order: Vec<SymbolId>,
    pub(crate) device: Option<Rc<dyn Device>>,
}

pub(crate) type Symbols = FxHashMap<SymbolId, Rc<Symbol>>;

#[derive(Debug)]
pub(crate) struct Symbol {
    pub(crate) id: SymbolId,
    pub(crate) name: Rc<str>,
    pub(crate) is_local: bool,
    /// It differs if what the symbol does or holds may differ.
    pub(crate) fingerprint: u64,
    pub(crate) content: Content,
    pub(crate) on_device: Option<OnDevice>,
}

#[derive(Debug)]
pub(crate) enum Content {
    Routine(Box<Routine>),
    Variable(Variable),
}

#[derive(Debug)]
pub(crate) struct Routine {
    pub(crate) header: Result<Header>,
    pub(crate) code: Option<Code>,
    pub(crate) is_variadic: bool,
    /// Whether LLVM knows more of what it does than its attributes say.
    pub(crate) is_known_to_llvm: bool,
    /// The name of the intrinsic that it is, without `llvm.` and type suffixes.
    pub(crate) intrinsic: Option<&'static str>,
    pub(crate) location: Option<Location>,
}

impl Symbol {
    pub(crate) fn routine(&self) -> Option<&Routine> {
        match &self.content {
            Content::Routine(routine) => Some(routine),
            Content::Variable(_) => None,
        }
    }

    pub(crate) fn variable(&self) -> Option<&Variable> {
        match &self.content {
            Content::Variable(variable) => Some(variable),
            Content::Routine(_) => None,
        }
    }

    pub(crate) fn code(&self) -> Option<&Code> {
        self.routine()?.code.as_ref()
    }

    pub(crate) fn builtin(&self) -> Option<&Builtin> {
        if let Some(OnDevice::Builtin(builtin)) = &self.on_device { Some(builtin) } else { None }
    }

    pub(crate) fn launched(&self) -> Option<&Launched> {
        if let Some(OnDevice::Function(launched)) = &self.on_device { Some(launched) } else { None }
    }

    /// The symbols that its code or its contents name.
    pub(crate) fn references(&self) -> impl Iterator<Item = SymbolId> + '_ {
        let contents = self.variable().and_then(|it| it.contents.as_ref()?.as_ref().ok());
        let held = contents.into_iter().flat_map(|it| it.addresses.iter().map(|address| address.1));
        self.code().into_iter().flat_map(Code::symbols).chain(held)
    }
}

impl Program {
    /// Decodes `module`, which is valid. What the executor does not model stops only the runs that reach it.
    pub fn of(module: Module<'_>) -> Self {
        Self::on(module, None)
    }

    /// [`of`](Self::of), for a module that may be for a GPU.
    pub fn on(module: Module<'_>, device: Option<Rc<dyn Device>>) -> Self {
        let (mut decoder, mut symbols) = (Decoder::new(module, device.clone()), Symbols::default());
        for global in module.globals().filter(|it| it.kind() != GlobalKind::Alias) {
            let symbol = decoder.symbol(global, None);
            symbols.insert(symbol.id, Rc::new(symbol));
        }
        Self { symbols, order: module.definitions().map(|it| symbol_id(*it)).collect(), device }
    }

    /// What a pass on `functions` may have changed: those, all that is new, and the declarations and variables that
    /// they use. Where a signature has changed, so have the callers.
    pub(crate) fn decode_again<'ir>(&self, module: Module<'ir>, functions: &[Function<'ir>]) -> Vec<Symbol> {
        let (mut decoder, mut wanted, mut decoded) =
            (Decoder::new(module, self.device.clone()), functions.to_vec(), Vec::new());
        for &function in functions {
            let known = self.symbols.get(&symbol_id(*function)).and_then(|it| it.routine()?.header.as_ref().ok());
            let fits = |old: &Header| decoder.header(function).is_ok_and(|new| new.fits(old, false));
            if !known.is_some_and(fits) {
                wanted.extend(function.call_sites().map(|call| call.function()));
            }
        }
        for function in &wanted {
            decoder.meet(**function);
        }
        let wanted: rustc_hash::FxHashSet<Value<'ir>> = wanted.into_iter().map(Value::from).collect();
        while let Some(global) = decoder.pending.pop() {
            let earlier = self.symbols.get(&symbol_id(global));
            let has_body = global.as_function().is_some() && !global.is_declaration();
            if !has_body || earlier.is_none() || wanted.contains(&global) {
                decoded.push(decoder.symbol(global, earlier.and_then(|it| it.variable())));
            }
        }
        decoded
    }
}

impl<'ir> Decoder<'ir> {
    fn header(&mut self, function: Function<'ir>) -> Result<Header> {
        if self.shapes.module.is_big_endian() {
            return Err(not_modelled("a big-endian target"));
        }
        let signature = function.signature();
        let result = signature.result().unwrap_or(signature);
        let convention = function.calling_convention();
        Header::new(&mut self.shapes, function.attributes(), convention, result, signature.members().into_iter())
    }

    fn symbol(&mut self, global: Global<'ir>, earlier: Option<&Variable>) -> Symbol {
        let name = global.name();
        let on_device = self.device.as_deref().and_then(|device| OnDevice::of(device, self.shapes.module, global));
        let mut content = match global.as_function() {
            Some(function) => Content::Routine(Box::new(Routine {
                header: self.header(function),
                code: (!function.is_declaration()).then(|| self.function(function)),
                is_variadic: function.signature().is_variadic(),
                is_known_to_llvm: function.is_intrinsic()
                    || ir::is_library_name(&name)
                    || (on_device.is_none() && self.device.as_ref().is_some_and(|it| it.is_library_name(&name)))
                    || name.starts_with("__nvvm_reflect"),
                intrinsic: function.intrinsic().and_then(|it| it.strip_prefix("llvm.")),
                location: function.location(),
            })),
            None => Content::Variable(self.variable(global, earlier)),
        };
        if let (Content::Variable(variable), Some(OnDevice::SharedVariable)) = (&mut content, &on_device)
            && global.is_declaration()
        {
            variable.size = variable.size.max(DYNAMIC_SHARED_SIZE);
        }
        let fingerprint = match &content {
            Content::Routine(it) => digest((
                it.header.as_ref().ok(),
                it.code.as_ref().map(|it| {
                    (
                        &it.marks,
                        it.steps
                            .iter()
                            .flat_map(|it| it.action.edges())
                            .fold(0, |all, edge| digest((all, edge.target))),
                    )
                }),
            )),
            Content::Variable(it) => it.fingerprint,
        };
        Symbol {
            id: symbol_id(global),
            name: name.into(),
            is_local: global.is_local(),
            fingerprint,
            content,
            on_device,
        }
    }
}
