//! Turning numbers into the arguments of an edit.

use std::collections::HashSet;

use inkpass::ir::*;

/// Every value that the pass has ever seen.
#[derive(Default)]
pub struct Pool<'ir> {
    values: Vec<Value<'ir>>,
    seen: HashSet<Value<'ir>>,
}

/// Things that lie near each other, so that some edits fit.
pub struct Picks<'ir> {
    pub module: Module<'ir>,
    pub instruction: Instruction<'ir>,
    /// The block and function of `instruction`.
    pub block: Block<'ir>,
    pub function: Function<'ir>,
    pub successor: Block<'ir>,
    /// A value of the type of `instruction`.
    pub alike: Value<'ir>,
    pub other_instruction: Instruction<'ir>,
    pub other_block: Block<'ir>,
    pub call: Call<'ir>,
    pub callee: Function<'ir>,
    pub global: Global<'ir>,
    pub constant: Value<'ir>,
    pub pointer: Value<'ir>,
    /// These three are of any kind, if the module has none of theirs.
    pub vector: Value<'ir>,
    pub aggregate: Value<'ir>,
    pub atomic: Instruction<'ir>,
    pub x: Value<'ir>,
    pub y: Value<'ir>,
    pub n: usize,
    near: Vec<Value<'ir>>,
}

impl<'ir> Pool<'ir> {
    pub fn refill(&mut self, module: Module<'ir>) {
        let mut found = Vec::new();
        for variable in module.variables() {
            found.extend(variable.initializer().into_iter().flat_map(|it| it.operands().chain([it])));
            found.push(variable.into());
        }
        for f in module.functions() {
            found.extend(f.parameters());
            found.extend(f.instructions().flat_map(|it| it.operands().chain([it.into(), it.ty().poison()])));
            found.extend(f.blocks().map(Value::from).chain([f.into()]));
        }
        self.values.extend(found.into_iter().filter(|&it| self.seen.insert(it)));
    }

    pub fn pick(&self, module: Module<'ir>, [at, a, b, n]: [usize; 4]) -> Option<Picks<'ir>> {
        let from = |index: usize| {
            let (before, after) = self.values.split_at(index % self.values.len());
            after.iter().chain(before).copied()
        };
        let instruction = from(at).find_map(Value::as_instruction)?;
        let (block, other_block) = (instruction.block(), from(at + b).find_map(Value::as_block)?);
        let of_kind = |kind| from(at).find(|value| value.ty().kind() == kind).unwrap_or(*instruction);
        Some(Picks {
            module,
            instruction,
            block,
            function: instruction.function(),
            successor: block.successors().cycle().nth(n).unwrap_or(other_block),
            alike: from(at + a).find(|value| value.ty() == instruction.ty())?,
            other_instruction: from(at + a).find_map(Value::as_instruction)?,
            other_block,
            call: from(at).find_map(Value::as_call)?,
            callee: from(at + a).find_map(Value::as_function)?,
            global: from(at + b).find_map(Value::as_global)?,
            constant: from(at + a).find(|value| value.is_constant())?,
            pointer: from(at + b).find(|value| value.ty().kind() == TypeKind::Pointer)?,
            vector: of_kind(TypeKind::Vector),
            aggregate: of_kind(TypeKind::Struct),
            atomic: from(at).filter_map(Value::as_instruction).find(|it| it.atomic().is_some()).unwrap_or(instruction),
            x: from(at + a).next()?,
            y: from(at + b).next()?,
            n,
            near: from(at + b).collect(),
        })
    }

    /// Reads through every handle, which valgrind objects to if one points to freed memory.
    pub fn read_all(&self) {
        for value in &self.values {
            std::hint::black_box((value.name(), value.ty(), value.operands(), value.uses(), value.strip_casts()));
            std::hint::black_box((value.kind(), value.ty().view()));
            if let Some(instruction) = value.as_instruction() {
                std::hint::black_box((instruction.has_side_effects(), instruction.location(), instruction.incoming()));
                read_view(instruction);
            }
        }
    }
}

impl<'ir> Picks<'ir> {
    /// One of `choices`. Another `salt` chooses independently.
    pub fn one_of<T: Copy>(&self, salt: usize, choices: &[T]) -> T {
        let mixed = (self.n as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(7 * salt as u32 + 20);
        choices[mixed as usize % choices.len()]
    }

    /// A value of this type.
    pub fn of_type(&self, ty: Type<'ir>) -> Value<'ir> {
        self.near.iter().copied().find(|value| value.ty() == ty).unwrap_or(ty.poison())
    }

    /// A node of any shape, or one that the module has.
    pub fn node(&self) -> inkpass::edit::Result<Node<'ir>> {
        let existing =
            |value: &Value<'ir>| ["tbaa", "range", "llvm.loop", "dbg"].iter().find_map(|it| value.metadata(it));
        let inner = self.near.iter().find_map(existing).unwrap_or(self.module.node([Metadata::String(b"")])?);
        if self.n.is_multiple_of(8) {
            return Ok(inner);
        }
        let number = |bits, value| self.module.int_type(bits).int(value).map(Metadata::Value);
        let text =
            self.one_of(9, &[&b"branch_weights"[..], b"function_entry_count", b"VP", b"wchar_size", b"PIC Level"]);
        let parts = [
            Metadata::Null,
            Metadata::String(text),
            Metadata::Node(inner),
            Metadata::Value(self.constant),
            number(32, 1)?,
            number(32, 7)?,
            number(64, 8)?,
        ];
        self.module.node((0..self.one_of(1, &[0, 1, 1, 2, 2, 3, 4])).map(|index| self.one_of(2 + index, &parts)))
    }

    pub fn attribute(&self) -> inkpass::edit::Result<Attribute<'ir>> {
        let plain = "noundef nonnull immarg returned noreturn alwaysinline optnone naked swifterror nest speculatable";
        let with_number = "align alignstack memory allocsize allockind dereferenceable nofpclass captures vscale_range";
        let with_type = "byval sret elementtype inalloca preallocated byref";
        let name = |names: &'static str| self.one_of(1, &Vec::from_iter(names.split(' ')));
        match self.one_of(2, &[0, 0, 1, 1, 2, 3, 4]) {
            0 => self.module.attribute(name(plain)),
            1 => self.module.int_attribute(name(with_number), self.one_of(3, &[0, 1, 2, 3, 64, 1 << 40, u64::MAX])),
            2 => self.module.type_attribute(name(with_type), self.x.ty()),
            3 => self.module.string_attribute(name("denormal-fp-math frame-pointer alloc-family no-builtins"), "junk"),
            _ => match self.callee.attributes().all(self.one_of(4, &[Slot::Result, Slot::Parameter(0)])).next_back() {
                Some(existing) => Ok(existing),
                None => self.module.attribute("nounwind"),
            },
        }
    }

    pub fn attributed(&self) -> (Attributed<'ir>, Slot) {
        let holder = self.one_of(5, &[self.call.attributes(), self.function.attributes(), self.callee.attributes()]);
        (holder, self.one_of(6, &[Slot::Function, Slot::Result, Slot::Parameter(0), Slot::Parameter(1)]))
    }
}

/// Reads `instruction` through its view.
fn read_view(instruction: Instruction<'_>) {
    let it = instruction;
    std::hint::black_box((it.flags(), it.may_throw(), it.will_return(), it.may_read_memory(), it.attachments()));
    std::hint::black_box(match it.kind() {
        Kind::Call(it) => it.bundles().len() + usize::from(it.memory() == Memory::ANY),
        Kind::Invoke(it) => it.normal().name().len() + it.unwind().name().len(),
        Kind::CallBr(it) => it.labels().len() + it.normal().name().len(),
        Kind::Switch(it) => it.cases().len(),
        Kind::Alloca(it) => usize::from(it.is_static() && it.size().is_some()),
        Kind::LandingPad(it) => it.clauses().len(),
        Kind::CatchSwitch(it) => it.handlers().len(),
        Kind::CatchPad(it) => it.arguments().len(),
        _ => 0,
    });
}
