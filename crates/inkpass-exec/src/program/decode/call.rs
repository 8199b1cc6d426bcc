//! Decoding calls. An intrinsic that only computes becomes an operation.

use inkpass_llvm::ir::{
    AsmOptions, Bundle, Call, Flags, IntPredicate, Kind, Opcode, Slot, Tail, TypeKind, Value, ValueKind,
};

use super::{Body, format_of};
use crate::arithmetic::float;
use crate::arithmetic::float_functions::FloatFunction;
use crate::arithmetic::integer_functions::IntegerFunction;
use crate::program::code::{Action, CallSite, Callee, Input, Interest, Operation, Step, selector};
use crate::program::header::{Header, Promise};
use crate::value::{Result, Scalar, not_modelled};

/// Intrinsics that do nothing that a run can see.
const IDLE: [&str; 11] = [
    "va_end",
    "donothing",
    "sideeffect",
    "fake.use",
    "prefetch",
    "pseudoprobe",
    "var.annotation",
    "stackrestore",
    "experimental.noalias.scope.decl",
    "invariant.end",
    "dbg.value",
];

/// Intrinsics that give their first argument.
const TRANSPARENT: [&str; 8] = [
    "expect",
    "expect.with.probability",
    "threadlocal.address",
    "launder.invariant.group",
    "strip.invariant.group",
    "annotation",
    "ptr.annotation",
    "arithmetic.fence",
];

/// The functions whose result is defined only in its sign, or in whether it is 0.
const COMPARISONS: [&str; 4] = ["strcmp", "strncmp", "memcmp", "bcmp"];

fn interest_in(call: Call<'_>) -> Interest {
    let callee = call.called_value().as_function().filter(|it| it.is_declaration());
    if !callee.is_some_and(|it| COMPARISONS.contains(&it.name().as_str())) {
        return Interest::Value;
    }
    let interests = call.users().map(|user| match user.kind() {
        Kind::IntCompare(it) => match (it.predicate(), it.right().as_u64()) {
            (IntPredicate::EQ | IntPredicate::NE, Some(0)) => Interest::WhetherZero,
            (IntPredicate::SLT | IntPredicate::SLE | IntPredicate::SGT | IntPredicate::SGE, Some(0)) => Interest::Sign,
            (IntPredicate::SLT, Some(1)) => Interest::Sign,
            _ => Interest::Value,
        },
        _ => Interest::Value,
    });
    interests.max().unwrap_or(Interest::WhetherZero)
}

impl<'ir> Body<'_, 'ir> {
    pub(super) fn call(&mut self, call: Call<'ir>) -> Result<()> {
        let arguments: Vec<_> = call.arguments().collect();
        let (convention, types) = (call.calling_convention(), arguments.iter().map(|it| it.ty()));
        let mut header = Header::new(&mut self.decoder.shapes, call.attributes(), convention, call.ty(), types)?;
        let ranges = Promise::of_metadata(&self.attachments).ranges;
        if !ranges.is_empty() {
            header.result.promise.ranges = ranges;
        }
        if call.opcode() == Opcode::Call && self.operation(call, &arguments)? {
            return self.keep_promises(call, &arguments, header);
        }
        header.result.promise.excluded_classes |= float::forbidden_classes(call.flags());
        let callee = match call.called_value().kind() {
            ValueKind::InlineAsm(it) => {
                let text = format!("asm {:?}, {:?}", String::from_utf8_lossy(&it.text()), it.constraints());
                Callee::Assembly(text.into(), it.options().contains(AsmOptions::SIDE_EFFECTS))
            }
            _ => Callee::Pointer(self.operand(call.called_value())?),
        };
        let exits = match call.kind() {
            Kind::Invoke(it) => Some((self.edge(it.block(), it.normal())?, self.edge(it.block(), it.unwind())?)),
            _ => None,
        };
        let arguments = arguments.into_iter().map(|it| self.operand(it)).collect::<Result<_>>()?;
        let tag = self.decoder.tags.of(&self.attachments);
        let (is_tail, interest) = (matches!(call.tail(), Tail::Tail | Tail::Must), interest_in(call));
        self.emit(*call, Action::Call(Box::new(CallSite { callee, arguments, header, tag, is_tail, interest, exits })))
    }

    /// An operation has no attributes of its own, so those of the call become steps.
    fn keep_promises(&mut self, call: Call<'ir>, arguments: &[Value<'ir>], header: Header) -> Result<()> {
        for (&argument, port) in arguments.iter().zip(header.parameters) {
            // To make the result poison, an argument would need a register of its own.
            if port.promise != Promise::default() {
                let action = Action::Constrain(
                    self.operand(argument)?,
                    port.shape,
                    Promise { is_defined: true, ..port.promise },
                );
                self.code.steps.push(Step { result: 0, count: 0, action });
            }
        }
        if header.result.promise != Promise::default() {
            let action = Action::Constrain(self.operand(call.into())?, header.result.shape, header.result.promise);
            self.emit(*call, action)?;
        }
        Ok(())
    }

    /// Decodes `call` as an operation, if it is one.
    fn operation(&mut self, call: Call<'ir>, arguments: &[Value<'ir>]) -> Result<bool> {
        let Some(name) = call.intrinsic().and_then(|it| it.strip_prefix("llvm.")) else {
            return self.library_operation(call, arguments);
        };
        let (licence, lane) = (self.licence(*call), self.shape(call.ty())?.lane());
        let action = match (name, arguments) {
            _ if IDLE.contains(&name) => return Ok(true),
            (_, &[first, ..]) if TRANSPARENT.contains(&name) => Action::Gather(self.scalars(first)?),
            ("stacksave", _) => Action::Gather(vec![self.literal(Scalar::of(0))]),
            ("lifetime.start" | "lifetime.end", &[.., object]) => {
                Action::Lifetime(self.operand(object)?, name == "lifetime.start")
            }
            ("assume", &[condition]) => {
                call.bundles().into_iter().try_for_each(|bundle| self.assume(&bundle))?;
                Action::Assume(self.operand(condition)?)
            }
            ("eh.typeid.for", &[ty]) => {
                let ty = ty.strip_casts().as_global().map(|it| self.decoder.meet(it));
                Action::Gather(vec![self.literal(Scalar::of(selector(ty)))])
            }
            ("is.constant", _) => Action::Lanes(Operation::Choice(0, lane), Vec::new()),
            ("objectsize", &[_, is_least, ..]) => {
                Action::Lanes(Operation::Choice(if is_least.is_zero() { lane.mask() } else { 0 }, lane), Vec::new())
            }
            ("is.fpclass", &[x, _]) => {
                self.lanes(Operation::IsClass(format_of(x.ty())?, licence.flushes), arguments)?
            }
            ("fptosi.sat" | "fptoui.sat", &[x]) if self.input(call.into()).is_ok() => {
                self.lanes(Operation::Saturate(format_of(x.ty())?, lane.bits(), name == "fptosi.sat"), arguments)?
            }
            _ if name.starts_with("vector.reduce.") => {
                self.reduction(call, &name["vector.reduce.".len()..], arguments)?
            }
            _ => match (IntegerFunction::named(name), FloatFunction::named(name)) {
                (Some(function @ IntegerFunction::Overflows(opcode, _)), _) => {
                    let (result, count) = (self.operand(call.into())?, self.shape(arguments[0].ty())?.len() as u32);
                    let value = self.lanes(Operation::Integer(opcode, Flags::empty()), arguments)?;
                    let overflow = self.lanes(Operation::IntegerFunction(function, 1), arguments)?;
                    self.code.steps.push(Step { result, count, action: value });
                    self.code.steps.push(Step { result: result + count, count, action: overflow });
                    return Ok(true);
                }
                (Some(function), _) if self.input(call.into()).is_ok() => {
                    self.lanes(Operation::IntegerFunction(function, lane.bits()), arguments)?
                }
                (_, Some((function, _)))
                    if !function.takes_integer() || arguments[1].ty().scalar().int_bits() == Some(32) =>
                {
                    self.lanes(Operation::FloatFunction(function, licence, format_of(call.ty())?), arguments)?
                }
                _ => return Ok(false),
            },
        };
        self.emit(*call, action).map(|()| true)
    }

    /// The mathematics of the C library, which LLVM folds and exchanges for intrinsics.
    fn library_operation(&mut self, call: Call<'ir>, arguments: &[Value<'ir>]) -> Result<bool> {
        let callee = call.called_value().as_function().filter(|it| it.is_declaration());
        let Some((name, format)) = callee.map(|it| it.name()).zip(call.ty().float_format()) else { return Ok(false) };
        let stem = if format.bits() == 64 { Some(&*name) } else { name.strip_suffix(['f', 'l']) };
        let licence = self.licence(*call);
        let (operation, count, takes_integer) = match stem.map(|stem| (stem, FloatFunction::named(stem))) {
            Some(("fmod", _)) => (Operation::Float(Opcode::FRem, licence, format), 2, false),
            Some((_, Some((function, count)))) => {
                (Operation::FloatFunction(function, licence, format), count, function.takes_integer())
            }
            _ => return Ok(false),
        };
        let fits = |(index, it): (usize, &Value<'ir>)| {
            if index == 1 && takes_integer { it.ty().int_bits() == Some(32) } else { it.ty() == call.ty() }
        };
        if arguments.len() != count
            || !arguments.iter().enumerate().all(fits)
            || call.attribute(Slot::Function, "strictfp").is_some()
        {
            return Ok(false);
        }
        let action = self.lanes(operation, arguments)?;
        self.emit(*call, action).map(|()| true)
    }

    fn reduction(&mut self, call: Call<'ir>, name: &str, arguments: &[Value<'ir>]) -> Result<Action> {
        let (licence, bits) = (self.licence(*call), self.shape(call.ty())?.lane().bits());
        let integer = |opcode| Operation::Integer(opcode, Flags::empty());
        let operation = match name {
            "add" => integer(Opcode::Add),
            "mul" => integer(Opcode::Mul),
            "and" => integer(Opcode::And),
            "or" => integer(Opcode::Or),
            "xor" => integer(Opcode::Xor),
            "fadd" => Operation::Float(Opcode::FAdd, licence, format_of(call.ty())?),
            "fmul" => Operation::Float(Opcode::FMul, licence, format_of(call.ty())?),
            _ => {
                match (IntegerFunction::named(name), FloatFunction::named(name).or(FloatFunction::named(&name[1..]))) {
                    (Some(function), _) => Operation::IntegerFunction(function, bits),
                    (_, Some((function, _))) => Operation::FloatFunction(function, licence, format_of(call.ty())?),
                    _ => return Err(not_modelled(format_args!("the reduction `{name}`"))),
                }
            }
        };
        let inputs: Vec<Input> = arguments.iter().map(|&it| self.input(it)).collect::<Result<_>>()?;
        let vector = arguments.iter().find(|it| it.ty().kind() == TypeKind::Vector);
        Ok(Action::Reduce(operation, inputs, vector.and_then(|it| it.ty().length()).unwrap_or(1) as u32))
    }

    fn assume(&mut self, Bundle { tag, operands }: &Bundle<'ir>) -> Result<()> {
        let (value, number) = match (tag.as_str(), &operands[..]) {
            ("ignore" | "cold", _) => return Ok(()),
            ("nonnull" | "noundef", &[value]) => (value, Some(0)),
            ("align" | "dereferenceable", &[value, number]) => (value, number.as_u64()),
            _ => return Err(not_modelled(format_args!("the assumption `{tag}`"))),
        };
        let mut promise = Promise { is_defined: true, ..Promise::default() };
        promise
            .add(tag, number.ok_or_else(|| not_modelled(format_args!("an assumption `{tag}` that is no constant")))?);
        let action = Action::Constrain(self.operand(value)?, self.shape(value.ty())?, promise);
        self.code.steps.push(Step { result: 0, count: 0, action });
        Ok(())
    }
}
