//! The calls that read the offset.

use indexmap::IndexMap;
use inkpass::edit::Builder;
use inkpass::ir::{Call, Function, IntPredicate, Module, Opcode, Type, Value};
use inkpass::{Error, Result};
use rustc_hash::FxBuildHasher;

use crate::builtins::{self, Builtin, Quantity};
use crate::target::{Axis, Target};

/// The intrinsics that give a pointer to the offset.
pub(crate) fn pointer_intrinsics(target: &dyn Target) -> impl Iterator<Item = &str> {
    ["llvm.nvvm.implicit.offset", "llvm.amdgcn.implicit.offset"].into_iter().chain(target.offset_intrinsic())
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Read {
    /// One word: along this axis, or along the dimension in the argument.
    Word(Option<Axis>),
    /// A pointer to all three.
    Pointer,
}

/// `[3 x i32]`.
pub(super) fn offset_type(module: Module<'_>) -> Result<Type<'_>> {
    Ok(module.int_type(32).array(3)?)
}

/// The reading builtins that a module declares.
pub(super) struct Reads<'ir>(IndexMap<Function<'ir>, Read, FxBuildHasher>);

impl<'ir> Reads<'ir> {
    pub(super) fn find(module: Module<'ir>, target: &dyn Target) -> Result<Self> {
        let size = target.size_type(module);
        let mut candidates = Vec::new();
        for (name, axis) in builtins::spellings(Quantity::GlobalOffset) {
            let signature = Builtin::Along(Quantity::GlobalOffset, axis).signature(module, size)?;
            candidates.push((name, signature, Read::Word(axis)));
        }
        let pointer = module.pointer_type(target.address_spaces().private).function(&[]);
        candidates.extend(pointer_intrinsics(target).map(|name| (name, pointer, Read::Pointer)));
        let mut found = IndexMap::default();
        for (name, signature, read) in candidates {
            let Some(declaration) = builtins::undefined(module, name, signature)? else { continue };
            if declaration.is_address_taken() {
                let error =
                    Error::new(format!("the address of `{name}` is taken, so its reads of the offset cannot be found"));
                let holder = declaration
                    .users()
                    .rfind(|user| user.as_call().is_none_or(|call| call.callee() != Some(declaration)));
                return Err(holder
                    .into_iter()
                    .fold(error, Error::at)
                    .help("call it from a function, and take that one's address"));
            }
            found.insert(declaration, read);
        }
        Ok(Self(found))
    }

    pub(super) fn declarations(&self) -> impl Iterator<Item = Function<'ir>> {
        self.0.keys().copied()
    }

    pub(super) fn kind_of(&self, callee: Function<'ir>) -> Option<Read> {
        self.0.get(&callee).copied()
    }

    /// Every read in the module.
    pub(super) fn calls(&self) -> Vec<(Call<'ir>, Read)> {
        self.0
            .iter()
            .flat_map(|(declaration, &read)| declaration.call_sites().rev().map(move |call| (call, read)))
            .collect()
    }

    pub(super) fn has_pointer_reads(&self) -> bool {
        self.0.iter().any(|(declaration, &read)| read == Read::Pointer && declaration.is_used())
    }
}

/// Builds what `call` would return, from `offset`, a pointer to the three words.
pub(super) fn load<'ir>(
    at: &mut Builder<'_, 'ir>,
    call: Call<'ir>,
    read: Read,
    offset: Value<'ir>,
) -> Result<Value<'ir>> {
    let word = at.module().int_type(32);
    let dimension = match (read, call.arguments().next()) {
        (Read::Pointer, _) => return Ok(offset),
        (Read::Word(_), Some(argument)) => argument,
        (Read::Word(axis), None) => word.int(axis.map_or(0, |axis| axis as i64))?,
    };
    let load_word = |at: &mut Builder<'_, 'ir>, index| {
        let address = at.gep_in_bounds(word, offset, &[index])?;
        at.load(word, address)
    };
    let value = match dimension.as_u64() {
        Some(0..=2) => load_word(at, dimension)?,
        Some(_) => word.zero()?,
        None => {
            let is_valid = at.compare(IntPredicate::ULT, dimension, word.int(3)?)?;
            let clamped = at.select(is_valid, dimension, word.zero()?)?;
            let loaded = load_word(at, clamped)?;
            at.select(is_valid, loaded, word.zero()?)?
        }
    };
    Ok(at.cast(Opcode::ZExt, value, call.ty())?)
}
