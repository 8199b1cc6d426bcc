//! Compiles an integer expression in `x` with inkwell, runs a pass of its own between LLVM's, and
//! executes the result with the JIT.
//!
//! `cargo run --bin expression-compiler`

use std::error::Error;

use inkpass::ir::Opcode;
use inkpass::{FunctionCx, Registry};
use inkwell::OptimizationLevel;
use inkwell::builder::Builder;
use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::values::{FunctionValue, IntValue};

/// The front end knows nothing about the exponent, so `^` is a call of this.
const POWER: &str = "power";

/// Turns a power with a constant exponent into multiplications, by repeated squaring.
fn expand_powers(f: &mut FunctionCx) -> inkpass::Result<()> {
    for call in f.calls_to(POWER) {
        let [base, exponent] = call.arguments().as_slice()[..] else { continue };
        let Some(exponent) = exponent.as_u64() else {
            return Err(inkpass::Error::new("the exponent is not a constant").at(call));
        };
        let mut builder = f.edit().before(call)?;
        let mut product = base.ty().int(1)?;
        for bit in (0..u64::BITS - exponent.leading_zeros()).rev() {
            product = builder.binary(Opcode::Mul, product, product)?;
            if exponent >> bit & 1 == 1 {
                product = builder.binary(Opcode::Mul, product, base)?;
            }
        }
        f.edit().replace(call, product)?;
        f.count("powers expanded", 1);
    }
    Ok(())
}

/// Builds `i64 evaluate(i64 x)` from an expression in postfix notation.
fn compile<'c>(context: &'c Context, expression: &str) -> Result<Module<'c>, Box<dyn Error>> {
    let (module, builder, int) = (context.create_module(expression), context.create_builder(), context.i64_type());
    let power = module.add_function(POWER, int.fn_type(&[int.into(), int.into()], false), None);
    let function = module.add_function("evaluate", int.fn_type(&[int.into()], false), None);
    builder.position_at_end(context.append_basic_block(function, "entry"));
    let mut stack = Vec::new();
    for word in expression.split_whitespace() {
        let value = match (word, word.parse()) {
            (_, Ok(number)) => int.const_int(number, false),
            ("x", _) => function.get_params()[0].into_int_value(),
            (operator, _) => {
                let (right, left) = stack.pop().zip(stack.pop()).ok_or("an operand is missing")?;
                build_operation(&builder, power, operator, left, right)?
            }
        };
        stack.push(value);
    }
    builder.build_return(Some(&stack.pop().ok_or("the expression is empty")?))?;
    Ok(module)
}

fn build_operation<'c>(
    builder: &Builder<'c>,
    power: FunctionValue<'c>,
    operator: &str,
    left: IntValue<'c>,
    right: IntValue<'c>,
) -> Result<IntValue<'c>, Box<dyn Error>> {
    Ok(match operator {
        "+" => builder.build_int_add(left, right, "sum")?,
        "-" => builder.build_int_sub(left, right, "difference")?,
        "*" => builder.build_int_mul(left, right, "product")?,
        "^" => {
            let call = builder.build_call(power, &[left.into(), right.into()], "power")?;
            call.try_as_basic_value().unwrap_basic().into_int_value()
        }
        _ => return Err(format!("`{operator}` is no operator").into()),
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut registry = Registry::new();
    registry.function_pass("expand-powers", "Multiply out constant powers", |_| Ok(expand_powers))?;
    // `instcombine` finds that `x x - 5 +` is 5, and `default<O2>` tidies up after our pass.
    let pipeline = registry.pipeline("function(instcombine,expand-powers),default<O2>")?;

    let context = Context::create();
    let mut module = compile(&context, "x 1 + x x - 5 + ^ 3 x 2 ^ * -")?;
    let outcome = pipeline.run(&mut module)?;
    print!("{}", module.to_string());
    assert_eq!(outcome.counters().collect::<Vec<_>>(), [("expand-powers", "powers expanded", 2)]);

    let engine = module.create_jit_execution_engine(OptimizationLevel::None)?;
    for x in -3..=3_i64 {
        // SAFETY: `evaluate` was built with this signature, and only does arithmetic.
        #[allow(unsafe_code)]
        let result = unsafe { engine.get_function::<unsafe extern "C" fn(i64) -> i64>("evaluate")?.call(x) };
        println!("f({x}) = {result}");
        assert_eq!(result, (x + 1).pow(5) - 3 * x.pow(2));
    }

    let error = pipeline.run(&mut compile(&context, "2 x ^")?).expect_err("`x` is no constant");
    println!("{error}");
    Ok(())
}
