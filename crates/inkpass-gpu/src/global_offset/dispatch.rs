//! Indirect calls in clones.
//!
//! A function's address never changes, so a pointer always names an original. One look-up function
//! for each prototype maps readers to their clones, which keeps the code linear in calls plus readers.

use inkpass::Result;
use inkpass::analysis::{CallGraph, Prototype};
use inkpass::edit::{Clones, Editor, Terminator};
use inkpass::ir::{Call, Function, IntPredicate, Linkage, Memory, Opcode, Slot, Value};
use rustc_hash::FxHashMap;

pub(super) struct Dispatch<'a, 'ir> {
    graph: &'a CallGraph<'ir>,
    clones: &'a Clones<'ir>,
    /// The address-taken readers that have no look-up function yet.
    readers: FxHashMap<Prototype<'ir>, Vec<Function<'ir>>>,
    lookups: FxHashMap<Prototype<'ir>, Function<'ir>>,
}

impl<'a, 'ir> Dispatch<'a, 'ir> {
    pub(super) fn new(graph: &'a CallGraph<'ir>, clones: &'a Clones<'ir>, address_taken: &[Function<'ir>]) -> Self {
        let mut readers: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for &reader in address_taken {
            readers.entry(graph.prototype_of(reader)).or_default().push(reader);
        }
        Self { graph, clones, readers, lookups: FxHashMap::default() }
    }

    /// If `call` can reach a reader, leaves it to run only when it does, and returns the pointer to that
    /// reader's clone. A copy of the call takes every other pointer.
    pub(super) fn split(&mut self, editor: &mut Editor<'ir>, call: Call<'ir>) -> Result<Option<Value<'ir>>> {
        let Some(lookup) = self.lookup_for(editor, self.graph.prototype_at(call))? else { return Ok(None) };
        let pointer = call.called_value();
        let mut at = editor.before(call)?;
        // AMDGPU's virtual calls go through another address space than its functions are in.
        let address = at.cast(Opcode::AddrSpaceCast, pointer, lookup.ty())?;
        let found = at.call(lookup, &[address])?.into();
        let comparable = at.cast(Opcode::AddrSpaceCast, found, pointer.ty())?;
        editor.version_call(call, comparable)?;
        Ok(Some(found))
    }

    fn lookup_for(&mut self, editor: &mut Editor<'ir>, prototype: Prototype<'ir>) -> Result<Option<Function<'ir>>> {
        if let Some(readers) = self.readers.remove(&prototype) {
            let lookup = self.define_lookup(editor, &readers)?;
            self.lookups.insert(prototype, lookup);
        }
        Ok(self.lookups.get(&prototype).copied())
    }

    /// A function from each of `readers` to its clone, and from any other pointer to itself.
    fn define_lookup(&self, editor: &mut Editor<'ir>, readers: &[Function<'ir>]) -> Result<Function<'ir>> {
        let module = editor.module();
        let pointer = readers.first().map_or(module.pointer_type(0), |reader| reader.ty());
        let name = module.free_name(format!("__global_offset_lookup.{}", self.lookups.len()));
        let lookup = editor.declare(name, pointer.function(&[pointer]))?;
        let block = editor.add_block(lookup, "")?;
        editor.set_linkage(*lookup, Linkage::Internal)?;
        let plain = ["nounwind", "willreturn"].map(|name| module.attribute(name));
        for attribute in plain.into_iter().chain([module.memory_attribute(Memory::NONE)]) {
            editor.add_attribute(lookup.attributes(), Slot::Function, attribute?)?;
        }
        // A back end drops a function that was built for another processor than its callers.
        for key in ["target-cpu", "target-features"] {
            if let Some(attribute) = readers.first().and_then(|reader| reader.attributes().get(Slot::Function, key)) {
                editor.add_attribute(lookup.attributes(), Slot::Function, attribute)?;
            }
        }
        let asked = lookup.parameters().next().unwrap_or(pointer.poison());
        let mut answer = asked;
        for (&reader, clone) in readers.iter().filter_map(|reader| Some((reader, self.clones.of(*reader)?))) {
            keep_address_distinct(editor, reader)?;
            let mut at = editor.at_end(block)?;
            let (from, to) = (
                at.cast(Opcode::AddrSpaceCast, reader.into(), pointer)?,
                at.cast(Opcode::AddrSpaceCast, clone.into(), pointer)?,
            );
            let is_reader = at.compare(IntPredicate::EQ, asked, from)?;
            answer = at.select(is_reader, to, answer)?;
        }
        editor.set_terminator(block, Terminator::Return(Some(answer)))?;
        Ok(lookup)
    }
}

/// Once zeroed, a reader may equal another function. If `mergefunc` gave the two one address, they would share a clone.
fn keep_address_distinct<'ir>(editor: &mut Editor<'ir>, reader: Function<'ir>) -> Result<()> {
    editor.set_unnamed_address(*reader, false)?;
    // The other may be `unnamed_addr`, and is not ours to touch. This outlasts optimization, and compiles to nothing.
    let mut at = editor.at_entry(reader)?;
    at.intrinsic("llvm.sideeffect", at.module().void_type(), &[])?;
    Ok(())
}
