//! Hands the offset from each clone to its reads and to the clones that it calls.

use inkpass::analysis::CallGraph;
use inkpass::edit::{Clones, Editor};
use inkpass::ir::{Call, Function, Opcode, Slot, Tail, Value};
use inkpass::{Error, Result};

use super::dispatch::Dispatch;
use super::reads::{self, Reads, offset_type};
use super::twins::admit_reading_the_offset;
use crate::target::{Passing, Target};

pub(super) fn offset_through<'ir>(
    editor: &mut Editor<'ir>,
    target: &dyn Target,
    graph: &CallGraph<'ir>,
    reads: &Reads<'ir>,
    clones: &Clones<'ir>,
    address_taken: &[Function<'ir>],
) -> Result<()> {
    let mut dispatch = Dispatch::new(graph, clones, address_taken);
    let has_pointer_reads = reads.has_pointer_reads();
    for &(original, clone) in clones.pairs() {
        let mut body = Body { target, original, clone, is_kernel: target.is_kernel(original), offset: None };
        for call in clone.calls() {
            let callee = call.callee();
            if let Some(read) = callee.and_then(|callee| reads.kind_of(callee)) {
                if call.is_used() {
                    let offset = body.offset(editor)?;
                    let value = reads::load(&mut editor.before(call)?, call, read, offset)?;
                    editor.replace(call, value)?;
                } else {
                    editor.erase(call)?;
                }
            } else if let Some(twin) = callee.and_then(|callee| clones.of(callee)) {
                body.pass_on(editor, call, twin.into(), target.is_kernel(twin))?;
            } else if call.tail() == Tail::Must {
                return Err(body.musttail_error(call));
            } else {
                // The pointer that an intrinsic gave may come back from a helper, or out of memory.
                if body.is_kernel && has_pointer_reads && call.tail() == Tail::Tail {
                    editor.set_tail(call, Tail::None)?;
                }
                if call.is_indirect()
                    && let Some(twin) = dispatch.split(editor, call)?
                {
                    body.pass_on(editor, call, twin, target.kernel_conventions().contains(&call.calling_convention()))?;
                }
            }
        }
    }
    Ok(())
}

/// One clone.
struct Body<'t, 'ir> {
    target: &'t dyn Target,
    original: Function<'ir>,
    clone: Function<'ir>,
    is_kernel: bool,
    offset: Option<Value<'ir>>,
}

impl<'ir> Body<'_, 'ir> {
    /// The pointer to the three words in the private address space, copied there when first needed.
    fn offset(&mut self, editor: &mut Editor<'ir>) -> Result<Value<'ir>> {
        if let Some(offset) = self.offset {
            return Ok(offset);
        }
        let module = editor.module();
        let private = self.target.address_spaces().private;
        let mut offset =
            self.clone.parameters().next_back().ok_or_else(|| Error::new("a clone has no offset parameter"))?;
        if offset.ty().address_space() != Some(private) {
            let mut at = editor.at_entry(self.clone)?;
            let copy = at.alloca_in(offset_type(module)?, private)?;
            let (size, volatile) = (module.int_type(64).int(12)?, module.int_type(1).zero()?);
            let memcpy = at.intrinsic("llvm.memcpy", module.void_type(), &[copy, offset, size, volatile])?;
            for slot in [Slot::Parameter(0), Slot::Parameter(1)] {
                editor.add_attribute(memcpy.attributes(), slot, module.int_attribute("align", 4)?)?;
            }
            offset = copy;
        }
        Ok(*self.offset.insert(offset))
    }

    /// Sends `call` to `twin`, with the offset.
    fn pass_on(&mut self, editor: &mut Editor<'ir>, call: Call<'ir>, twin: Value<'ir>, to_kernel: bool) -> Result<()> {
        let module = editor.module();
        // A kernel's offset lies in its own frame, and so does the copy that `byval` makes.
        let is_in_frame = self.is_kernel || to_kernel;
        if is_in_frame && call.tail() == Tail::Must {
            return Err(self.musttail_error(call));
        }
        if let Some(callee) = call.callee().filter(|callee| callee.signature() != call.signature()) {
            let (name, defined, called) = (callee.name(), callee.signature(), call.signature());
            return Err(
                self.error(call, format!("calls `{name}`, a `{defined}` that reads the offset, as a `{called}`"))
            );
        }
        let mut offset = self.offset(editor)?;
        if to_kernel {
            if self.target.passing() == Passing::ByReference {
                return Err(
                    self.error(call, "calls a kernel that reads the offset, which only a launch can pass to it")
                );
            }
            let pointer = module.pointer_type(self.target.address_spaces().kernel_argument);
            offset = editor.before(call)?.cast(Opcode::AddrSpaceCast, offset, pointer)?;
        }
        let slot = Slot::Parameter(call.signature().members().len());
        let call = editor.redirect_call(call, twin, &[offset])?;
        if to_kernel {
            editor.add_attribute(call.attributes(), slot, module.type_attribute("byval", offset_type(module)?)?)?;
        }
        if is_in_frame && call.tail() == Tail::Tail {
            editor.set_tail(call, Tail::None)?;
        }
        if call.is_indirect() {
            // It lists the originals, and would let the optimizer rule the clones out.
            editor.set_metadata(call, "callees", None)?;
        }
        admit_reading_the_offset(editor, call.attributes())
    }

    fn musttail_error(&self, call: Call<'ir>) -> Error {
        self.error(
            call,
            "reads the offset and makes a `musttail` call, whose prototype its clone would no longer match",
        )
        .help("drop the `musttail`")
    }

    /// Names the function that the user wrote, and not its clone.
    fn error(&self, call: Call<'ir>, problem: impl std::fmt::Display) -> Error {
        let mut error = Error::new(format!("`{}` {problem}", self.original.name())).at(call);
        error.diagnostic_mut().function = Some(self.original.name());
        error
    }
}
