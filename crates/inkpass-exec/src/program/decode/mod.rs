//! Decoding a function: its blocks in turn, and a row of registers for each value.

mod call;
mod control;
mod hints;
mod instruction;
mod memory;
mod parts;

use std::rc::Rc;

use inkpass_llvm::ir::{self, Block, Flags, Function, Instruction, Memory, Node, Slot, Type, TypeKind, Value};
use rustc_hash::FxHashMap;

use super::code::{Action, CONSTANT, Code, Constant, Input, Operand, Operation, Step};
use super::constants::Decoder;
use super::shape::Shape;
use crate::arithmetic::float::Licence;
use crate::value::{Result, Scalar, Stop, digest, not_modelled};

/// The most registers that one function may have.
const MOST_REGISTERS: u32 = 1 << 20;

/// One function, while it is being decoded.
struct Body<'d, 'ir> {
    decoder: &'d mut Decoder<'ir>,
    code: Code,
    operands: FxHashMap<Value<'ir>, Operand>,
    blocks: FxHashMap<Block<'ir>, u32>,
    /// For each edge into a block with phis, each phi and what it takes.
    incoming: FxHashMap<(Block<'ir>, Block<'ir>), Vec<(Value<'ir>, Value<'ir>)>>,
    flushes: bool,
    /// The parameters that the function promises not to write through.
    unwritten: Vec<Value<'ir>>,
    may_write_globals: bool,
    /// Those of the instruction at hand.
    attachments: Vec<(String, Node<'ir>)>,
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

    fn shape(&mut self, ty: Type<'ir>) -> Result<Rc<Shape>> {
        self.decoder.shapes.of(ty)
    }

    fn operand(&mut self, value: Value<'ir>) -> Result<Operand> {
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

    fn literal(&mut self, value: Scalar) -> Operand {
        self.code.constants.push(Constant { value, symbol: None });
        CONSTANT | (self.code.constants.len() as u32 - 1)
    }

    /// A scalar, or a vector that is read lane by lane.
    fn input(&mut self, value: Value<'ir>) -> Result<Input> {
        let (shape, is_vector) = (self.shape(value.ty())?, value.ty().kind() == TypeKind::Vector);
        if !is_vector && shape.len() != 1 {
            return Err(not_modelled(format_args!("this operation on a `{}`", value.ty())));
        }
        Ok(Input { first: self.operand(value)?, stride: is_vector.into(), lane: shape.lane() })
    }

    fn lanes(&mut self, operation: Operation, values: &[Value<'ir>]) -> Result<Action> {
        Ok(Action::Lanes(operation, values.iter().map(|&it| self.input(it)).collect::<Result<_>>()?))
    }

    /// Each scalar of `value`.
    fn scalars(&mut self, value: Value<'ir>) -> Result<Vec<Operand>> {
        let first = self.operand(value)?;
        Ok((first..first + self.shape(value.ty())?.len() as u32).collect())
    }

    fn emit(&mut self, instruction: Instruction<'ir>, action: Action) -> Result<()> {
        let (result, count) = (self.operand(*instruction)?, self.shape(instruction.ty())?.len() as u32);
        self.code.steps.push(Step { result, count, action });
        Ok(())
    }

    fn licence(&self, instruction: Instruction<'ir>) -> Licence {
        let is_inexact = self.attachments.iter().any(|it| it.0 == "fpmath");
        let mut flags = instruction.flags();
        if self.code.ignores_zero_signs && instruction.ty().scalar().float_format().is_some() {
            flags |= Flags::NO_SIGNED_ZEROS;
        }
        Licence { flags, is_inexact, flushes: self.flushes }
    }
}

fn number_in(constant: Value<'_>) -> Option<u128> {
    match constant.as_u64() {
        Some(small) => Some(small.into()),
        None => constant.as_float().map(|it| it.to_bits()).or_else(|| constant.as_int()?.unsigned().try_into().ok()),
    }
}

fn format_of(ty: Type<'_>) -> Result<inkpass_llvm::ir::FloatFormat> {
    ty.scalar().float_format().ok_or_else(|| not_modelled(format_args!("fast-math on a `{ty}`")))
}
