//! Decoding a function's instructions, but for calls.

use std::rc::Rc;

use inkpass_llvm::ir::{
    self, AccessMode, Block, Clause, Flags, Function, Gep, Instruction, Kind, Memory, Node, Opcode, Slot, Type,
    TypeKind, Value, ValueKind,
};
use rustc_hash::FxHashMap;

use super::code::{Access, Action, Address, CONSTANT, Code, Constant, Edge, Input, Operand, Operation, Step};
use super::constants::{Decoder, block_address};
use super::header::Promise;
use super::shape::Shape;
use crate::arithmetic::float::Licence;
use crate::arithmetic::float_functions::FloatFunction;
use crate::value::{Lane, Result, Scalar, Stop, digest, not_modelled};

/// The most registers that one function may have.
const MOST_REGISTERS: u32 = 1 << 20;

/// One function, while it is being decoded.
pub(super) struct Body<'d, 'ir> {
    pub(super) decoder: &'d mut Decoder<'ir>,
    pub(super) code: Code,
    operands: FxHashMap<Value<'ir>, Operand>,
    blocks: FxHashMap<Block<'ir>, u32>,
    /// For each edge into a block with phis, each phi and what it takes.
    incoming: FxHashMap<(Block<'ir>, Block<'ir>), Vec<(Value<'ir>, Value<'ir>)>>,
    flushes: bool,
    /// The parameters that the function promises not to write through.
    unwritten: Vec<Value<'ir>>,
    may_write_globals: bool,
    /// Those of the instruction at hand.
    pub(super) attachments: Vec<(String, Node<'ir>)>,
}

impl<'ir> Decoder<'ir> {
    pub(super) fn function(&mut self, function: Function<'ir>) -> Code {
        let attributes = function.attributes();
        let flushes = |key| attributes.string(key).is_some_and(|mode| mode.split(',').any(|it| it != "ieee"));
        let triple = self.shapes.module.triple();
        let has_system_v_lists = triple.starts_with("x86_64") && !triple.contains("windows");
        let (memory, mut unwritten) = (attributes.memory().unwrap_or(Memory::ANY), Vec::new());
        for (index, parameter) in function.parameters().enumerate() {
            let has = |name| attributes.has(Slot::Parameter(index), name);
            let is_unwritten = !memory.arguments().contains(ir::Access::WRITE) || has("readonly") || has("readnone");
            if is_unwritten && !has("byval") {
                unwritten.push(parameter);
            }
        }
        let mut body = Body {
            decoder: self,
            code: Code {
                allows_null: attributes.has(Slot::Function, "null_pointer_is_valid"),
                ignores_zero_signs: attributes.string("no-signed-zeros-fp-math").is_some_and(|it| it == "true"),
                has_system_v_lists,
                ..Code::default()
            },
            operands: FxHashMap::default(),
            blocks: function.blocks().zip(0..).collect(),
            incoming: FxHashMap::default(),
            flushes: flushes("denormal-fp-math") || flushes("denormal-fp-math-f32"),
            unwritten,
            may_write_globals: memory.other().contains(ir::Access::WRITE),
            attachments: Vec::new(),
        };
        for (index, parameter) in function.parameters().enumerate() {
            let name = parameter.name();
            body.code.parameter_names.push(if name.is_empty() { format!("%{index}") } else { format!("%{name}") });
            drop(body.operand(parameter));
        }
        body.decode_blocks(function);
        body.code.hints.sort_unstable();
        body.code
    }
}

impl<'ir> Body<'_, 'ir> {
    fn decode_blocks(&mut self, function: Function<'ir>) {
        for block in function.blocks() {
            for phi in block.phis() {
                for (value, from) in phi.incoming() {
                    let moves = self.incoming.entry((from, block)).or_default();
                    if moves.last().is_none_or(|last| last.0 != *phi) {
                        moves.push((*phi, value));
                    }
                }
            }
        }
        let mut starts = Vec::new();
        for block in function.blocks() {
            starts.push(self.code.steps.len() as u32);
            for instruction in block.instructions() {
                self.attachments = instruction.attachments();
                let (steps, constants) = (self.code.steps.len(), self.code.constants.len());
                if let Err(stop) = self.decode(instruction) {
                    let reason = if let Stop::Unknown(reason) = stop { reason.into_owned() } else { String::new() };
                    self.code.steps.push(Step { result: 0, count: 0, action: Action::NotModelled(reason) });
                }
                self.code.marks.resize(
                    self.code.steps.len(),
                    digest((&self.code.steps[steps..], &self.code.constants[constants..])),
                );
                self.code.locations.resize(self.code.steps.len(), instruction.location());
            }
        }
        for edge in self.code.steps.iter_mut().flat_map(|step| step.action.edges_mut()) {
            edge.target = starts[edge.target as usize];
        }
    }

    pub(super) fn shape(&mut self, ty: Type<'ir>) -> Result<Rc<Shape>> {
        self.decoder.shapes.of(ty)
    }

    pub(super) fn operand(&mut self, value: Value<'ir>) -> Result<Operand> {
        if let Some(&known) = self.operands.get(&value) {
            return Ok(known);
        }
        let count = self.shape(value.ty())?.len() as u32;
        if self.code.registers + self.code.constants.len() as u32 > MOST_REGISTERS {
            return Err(not_modelled("a function with so many values"));
        }
        let operand = if value.is_constant() {
            let first = self.code.constants.len() as u32;
            self.decoder.constant(value, &mut self.code.constants, 0)?;
            CONSTANT | first
        } else {
            self.code.registers += count;
            self.code.registers - count
        };
        Ok(*self.operands.entry(value).or_insert(operand))
    }

    pub(super) fn literal(&mut self, value: Scalar) -> Operand {
        self.code.constants.push(Constant { value, symbol: None });
        CONSTANT | (self.code.constants.len() as u32 - 1)
    }

    /// A scalar, or a vector that is read lane by lane.
    pub(super) fn input(&mut self, value: Value<'ir>) -> Result<Input> {
        let (shape, is_vector) = (self.shape(value.ty())?, value.ty().kind() == TypeKind::Vector);
        if !is_vector && shape.len() != 1 {
            return Err(not_modelled(format_args!("this operation on a `{}`", value.ty())));
        }
        Ok(Input { first: self.operand(value)?, stride: is_vector.into(), lane: shape.lane() })
    }

    pub(super) fn lanes(&mut self, operation: Operation, values: &[Value<'ir>]) -> Result<Action> {
        Ok(Action::Lanes(operation, values.iter().map(|&it| self.input(it)).collect::<Result<_>>()?))
    }

    /// Each scalar of `value`.
    pub(super) fn scalars(&mut self, value: Value<'ir>) -> Result<Vec<Operand>> {
        let first = self.operand(value)?;
        Ok((first..first + self.shape(value.ty())?.len() as u32).collect())
    }

    pub(super) fn emit(&mut self, instruction: Instruction<'ir>, action: Action) -> Result<()> {
        let (result, count) = (self.operand(*instruction)?, self.shape(instruction.ty())?.len() as u32);
        self.code.steps.push(Step { result, count, action });
        Ok(())
    }

    pub(super) fn licence(&self, instruction: Instruction<'ir>) -> Licence {
        let is_inexact = self.attachments.iter().any(|it| it.0 == "fpmath");
        let mut flags = instruction.flags();
        if self.code.ignores_zero_signs && instruction.ty().scalar().float_format().is_some() {
            flags |= Flags::NO_SIGNED_ZEROS;
        }
        Licence { flags, is_inexact, flushes: self.flushes }
    }

    pub(super) fn edge(&mut self, from: Block<'ir>, to: Block<'ir>) -> Result<Edge> {
        let mut moves = Vec::new();
        for (phi, value) in self.incoming.get(&(from, to)).cloned().unwrap_or_default() {
            moves.extend(self.scalars(phi)?.into_iter().zip(self.scalars(value)?));
        }
        Ok(Edge { target: self.blocks[&to], moves })
    }

    fn decode(&mut self, instruction: Instruction<'ir>) -> Result<()> {
        let (opcode, flags, licence) = (instruction.opcode(), instruction.flags(), self.licence(instruction));
        let action = match instruction.kind() {
            _ if instruction.as_call().is_some() => return instruction.as_call().map_or(Ok(()), |it| self.call(it)),
            _ if instruction.is_terminator() => self.terminator(instruction)?,
            Kind::Binary(it) => match (it.ty().scalar().float_format(), it.ty().int_bits()) {
                (Some(format), _) => self.lanes(Operation::Float(opcode, licence, format), &[it.left(), it.right()])?,
                (_, Some(bits @ 129..)) => {
                    Action::WideBinary(opcode, flags, bits, self.operand(it.left())?, self.operand(it.right())?)
                }
                _ => self.lanes(Operation::Integer(opcode, flags), &[it.left(), it.right()])?,
            },
            Kind::Negate(it) => self
                .lanes(Operation::FloatFunction(FloatFunction::Negate, licence, format_of(it.ty())?), &[it.value()])?,
            Kind::IntCompare(it) => match it.left().ty().int_bits() {
                Some(bits @ 129..) => Action::WideCompare(
                    it.predicate(),
                    flags,
                    bits,
                    self.operand(it.left())?,
                    self.operand(it.right())?,
                ),
                _ => {
                    self.hint(it.left(), it.right());
                    self.lanes(Operation::Compare(it.predicate(), flags), &[it.left(), it.right()])?
                }
            },
            Kind::FloatCompare(it) => {
                let operation = Operation::CompareFloats(it.predicate(), licence, format_of(it.left().ty())?);
                self.hint(it.left(), it.right());
                self.lanes(operation, &[it.left(), it.right()])?
            }
            Kind::Cast(it) => self.cast(opcode, licence, it.value(), it.ty())?,
            Kind::Select(it) => {
                let (then, otherwise) = (self.operand(it.then())?, self.operand(it.otherwise())?);
                let condition = self.input(it.condition())?;
                self.emit(instruction, Action::Select { condition, then, otherwise })?;
                return self.apply_flags(instruction);
            }
            Kind::Phi(_) => return self.apply_flags(instruction),
            Kind::Freeze(it) => Action::Freeze(self.operand(it.value())?, self.shape(it.ty())?),
            Kind::Fence(_) => return Ok(()),
            Kind::LandingPad(it) => {
                let mut catches = Vec::new();
                for clause in it.clauses() {
                    let Clause::Catch(ty) = clause else { return Err(not_modelled("an exception filter")) };
                    catches.push(ty.strip_casts().as_global().map(|it| self.decoder.meet(it)));
                }
                Action::LandingPad { catches, is_cleanup: it.is_cleanup() }
            }
            _ => self.on_memory(instruction).transpose().unwrap_or_else(|| self.on_parts(instruction))?,
        };
        self.emit(instruction, action)
    }

    /// The fast-math flags of a `phi` or `select`, on what it has given.
    fn apply_flags(&mut self, instruction: Instruction<'ir>) -> Result<()> {
        if !instruction.flags().intersects(Flags::NO_NANS | Flags::NO_INFINITIES | Flags::NO_SIGNED_ZEROS) {
            return Ok(());
        }
        let action =
            self.lanes(Operation::PassOn(instruction.flags(), format_of(instruction.ty())?), &[*instruction])?;
        self.emit(instruction, action)
    }

    fn cast(&mut self, opcode: Opcode, licence: Licence, value: Value<'ir>, to: Type<'ir>) -> Result<Action> {
        let (source, target) = (self.shape(value.ty())?, self.shape(to)?);
        Ok(match (value.ty().int_bits(), to.int_bits()) {
            _ if opcode == Opcode::BitCast && source.lanes().eq(target.lanes()) => Action::Gather(self.scalars(value)?),
            _ if opcode == Opcode::BitCast => Action::Regroup(self.operand(value)?, source, target),
            (Some(from), Some(to)) if from.max(to) > 128 => {
                Action::WideResize(opcode, licence.flags, (from, to), self.operand(value)?)
            }
            (_, Some(129..)) => return Err(not_modelled(format_args!("a conversion to `{to}`"))),
            _ => self.lanes(Operation::Cast(opcode, licence, target.lane()), &[value])?,
        })
    }

    fn access(&mut self, pointer: Value<'ir>, ty: Type<'ir>, mode: &AccessMode) -> Result<Access> {
        let shape = self.shape(ty)?;
        if shape.is_packed && ty.kind() != TypeKind::Vector {
            return Err(not_modelled(format_args!("an access to a `{ty}`")));
        }
        Ok(Access {
            pointer: self.operand(pointer)?,
            shape,
            alignment: mode.alignment,
            is_volatile: mode.is_volatile,
            tag: self.decoder.tags.of(&self.attachments),
            promise: Some(Promise::of_metadata(&self.attachments)).filter(|it| *it != Promise::default()),
        })
    }

    /// Whether `pointer` is plainly made from something that the function has promised not to write.
    fn is_unwritable(&self, mut pointer: Value<'ir>) -> bool {
        if self.may_write_globals && self.unwritten.is_empty() {
            return false;
        }
        // In code that cannot be reached, an address may be made from itself.
        for _ in 0..16 {
            let Some(Kind::Gep(gep)) = pointer.as_instruction().map(Instruction::kind) else { break };
            pointer = gep.pointer();
        }
        let (base, _) = self.decoder.shapes.module.strip_constant_offsets(pointer);
        match base.kind() {
            ValueKind::Global(_) => !self.may_write_globals,
            _ => self.unwritten.contains(&base),
        }
    }

    fn on_memory(&mut self, instruction: Instruction<'ir>) -> Result<Option<Action>> {
        Ok(Some(match instruction.kind() {
            Kind::Alloca(it) => {
                let size = self.decoder.shapes.size(it.allocated_type())?;
                Action::Alloca { size, count: self.input(it.count())?, alignment: it.alignment() }
            }
            Kind::Gep(it) => Action::Address(self.address(it)?),
            Kind::Load(it) => Action::Load(self.access(it.pointer(), it.ty(), &it.mode())?),
            Kind::Store(it) if self.is_unwritable(it.pointer()) => Action::ForbiddenStore,
            Kind::Store(it) => {
                Action::Store(self.access(it.pointer(), it.value().ty(), &it.mode())?, self.operand(it.value())?)
            }
            Kind::AtomicUpdate(it) => {
                let access = self.access(it.pointer(), it.ty(), &it.mode())?;
                Action::Update(access, it.operation(), self.input(it.value())?.first, self.licence(instruction))
            }
            Kind::CompareExchange(it) => Action::Exchange {
                access: self.access(it.pointer(), it.desired().ty(), &it.mode())?,
                expected: self.input(it.expected())?.first,
                desired: self.operand(it.desired())?,
            },
            _ => return Ok(None),
        }))
    }

    fn address(&mut self, gep: Gep<'ir>) -> Result<Address> {
        let (mut ty, mut indices) = (gep.source_type(), Vec::new());
        for (place, index) in gep.indices().enumerate() {
            if place > 0 && ty.kind() == TypeKind::Struct {
                let field = index.splat().and_then(Value::as_u64).unwrap_or(0) as usize;
                let (inner, offset) =
                    *self.decoder.shapes.fields(ty).get(field).ok_or_else(|| not_modelled("a scalable structure"))?;
                indices.push((
                    Input { first: self.literal(Scalar::of(offset.into())), stride: 0, lane: Lane::Int(64) },
                    1,
                ));
                ty = inner;
            } else {
                ty = if place > 0 { ty.element().unwrap_or(ty) } else { ty };
                indices.push((self.input(index)?, self.decoder.shapes.size(ty)?));
            }
        }
        Ok(Address { pointer: self.input(gep.pointer())?, indices, flags: gep.flags() })
    }

    /// How many scalars come before the part of a `ty` that `path` leads to.
    fn position(&mut self, mut ty: Type<'ir>, path: &[u32]) -> Result<usize> {
        let mut position = 0;
        for &index in path {
            if let Some(element) = ty.element() {
                (position, ty) = (position + index as usize * self.shape(element)?.len(), element);
                continue;
            }
            let fields = ty.members();
            for &field in &fields[..index as usize] {
                position += self.shape(field)?.len();
            }
            ty = fields[index as usize];
        }
        Ok(position)
    }

    fn on_parts(&mut self, instruction: Instruction<'ir>) -> Result<Action> {
        Ok(match instruction.kind() {
            Kind::ExtractElement(it) => {
                let length = self.shape(it.vector().ty())?.len() as u32;
                Action::Extract { vector: self.operand(it.vector())?, length, index: self.input(it.index())? }
            }
            Kind::InsertElement(it) => {
                let (vector, element) = (self.operand(it.vector())?, self.operand(it.element())?);
                Action::Insert { vector, element, index: self.input(it.index())? }
            }
            Kind::Shuffle(it) => {
                let (lanes, poison) =
                    ([self.scalars(it.left())?, self.scalars(it.right())?].concat(), self.literal(Scalar::POISON));
                Action::Gather(it.mask().into_iter().map(|lane| lane.map_or(poison, |it| lanes[it as usize])).collect())
            }
            Kind::ExtractValue(it) => {
                let (all, start) = (self.scalars(it.aggregate())?, self.position(it.aggregate().ty(), &it.path())?);
                Action::Gather(all[start..start + self.shape(it.ty())?.len()].to_vec())
            }
            Kind::InsertValue(it) => {
                let (mut all, part) = (self.scalars(it.aggregate())?, self.scalars(it.part())?);
                let start = self.position(it.ty(), &it.path())?;
                all[start..start + part.len()].copy_from_slice(&part);
                Action::Gather(all)
            }
            _ => return Err(not_modelled(format_args!("`{:?}`", instruction.opcode()))),
        })
    }

    fn terminator(&mut self, instruction: Instruction<'ir>) -> Result<Action> {
        let block = instruction.block();
        Ok(match instruction.kind() {
            Kind::Jump(it) => Action::Jump(self.edge(block, it.target())?),
            Kind::Branch(it) => Action::Branch(
                self.operand(it.condition())?,
                self.edge(block, it.then())?,
                self.edge(block, it.otherwise())?,
            ),
            Kind::Switch(it) => {
                let (value, mut cases) = (self.input(it.value())?.first, Vec::new());
                for (case, target) in it.cases() {
                    self.hint(it.value(), case);
                    cases.push((number_in(case).unwrap_or(0), self.edge(block, target)?));
                }
                cases.sort_by_key(|case| case.0);
                Action::Switch(value, cases, self.edge(block, it.default())?)
            }
            Kind::IndirectJump(it) => {
                let cases =
                    it.targets().map(|to| Ok((block_address(to), self.edge(block, to)?))).collect::<Result<_>>()?;
                Action::IndirectJump(self.operand(it.address())?, cases)
            }
            Kind::Return(it) => Action::Return(it.value().map_or(Ok(0), |value| self.operand(value))?),
            Kind::Resume(it) => Action::Resume(self.operand(it.value())?),
            Kind::Unreachable => Action::Unreachable,
            _ => return Err(not_modelled(format_args!("`{:?}`", instruction.opcode()))),
        })
    }

    /// Notes that `constant` is worth trying for the input that `value` comes from.
    fn hint(&mut self, mut value: Value<'ir>, constant: Value<'ir>) {
        let Some(mut number) = number_in(constant) else { return };
        for _ in 0..4 {
            let Some(instruction) = value.as_instruction() else { break };
            let second = instruction.operand(1).and_then(number_in);
            number = match (instruction.opcode(), second) {
                (Opcode::ZExt | Opcode::SExt | Opcode::Trunc | Opcode::Freeze, _) => number,
                (Opcode::And, Some(bits)) if number == 0 => bits,
                (Opcode::And, Some(_)) => number,
                (Opcode::Add, Some(added)) => number.wrapping_sub(added),
                (Opcode::Xor, Some(flipped)) => number ^ flipped,
                (Opcode::Mul, Some(factor)) if factor % 2 == 1 => number.wrapping_mul(inverse(factor)),
                (Opcode::LShr | Opcode::AShr, Some(amount @ ..128)) => number << amount,
                _ => break,
            };
            value = instruction.operand(0).unwrap_or(value);
        }
        if let Ok(register) = self.operand(value) {
            self.code.hints.push((register, number));
        }
    }
}

/// What `odd` must be multiplied by to give 1. Each of Newton's steps doubles the bits that are right.
fn inverse(odd: u128) -> u128 {
    (0..6).fold(odd, |guess, _| guess.wrapping_mul(2_u128.wrapping_sub(odd.wrapping_mul(guess))))
}

fn number_in(constant: Value<'_>) -> Option<u128> {
    match constant.as_u64() {
        Some(small) => Some(small.into()),
        None => constant.as_float().map(|it| it.to_bits()).or_else(|| constant.as_int()?.unsigned().try_into().ok()),
    }
}

pub(super) fn format_of(ty: Type<'_>) -> Result<inkpass_llvm::ir::FloatFormat> {
    ty.scalar().float_format().ok_or_else(|| not_modelled(format_args!("fast-math on a `{ty}`")))
}
