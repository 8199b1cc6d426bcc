//! `inkpass-opt` with passes that go wrong in each way that a pass can, most at a call of `@trigger`.

use std::hint::black_box;

use inkpass::edit::Editor;
use inkpass::inkwell::targets::TargetData;
use inkpass::ir::{Call, Instruction, Opcode};
use inkpass::{ChangesBehaviour, Diagnostic, Error, FunctionCx, LoopCx, ModuleCx, Result};
use nix::sys::signal::{Signal, raise};

type Fault = for<'ir> fn(&mut FunctionCx<'ir>, Call<'ir>) -> Result<()>;

const FAULTS: [(&str, Fault); 13] = [
    ("warn", warn),
    ("fail", fail),
    ("panic", panic),
    ("break-ir", break_ir),
    ("crash", crash),
    ("overflow", overflow),
    ("fatal", fatal),
    ("exit", exit),
    ("quit", quit),
    ("dangle", dangle),
    ("spin", spin),
    ("announce", announce),
    ("eat", eat),
];

fn warn<'ir>(f: &mut FunctionCx<'ir>, call: Call<'ir>) -> Result<()> {
    f.report(Diagnostic::warning("this looks odd").at(call));
    Ok(())
}

fn fail<'ir>(_: &mut FunctionCx<'ir>, call: Call<'ir>) -> Result<()> {
    Err(Error::new("cannot go on").at(call).help("remove the trigger"))
}

fn panic(_: &mut FunctionCx, _: Call) -> Result<()> {
    panic!("out of luck")
}

/// Makes the call its own argument.
fn break_ir<'ir>(f: &mut FunctionCx<'ir>, call: Call<'ir>) -> Result<()> {
    let raw = f.edit().inkwell();
    raw.instruction(call)?.set_operand(0, raw.value(call)?);
    Ok(())
}

fn crash(_: &mut FunctionCx, _: Call) -> Result<()> {
    raise(Signal::SIGSEGV).map_err(Error::new)
}

fn overflow(_: &mut FunctionCx, _: Call) -> Result<()> {
    fn descend(above: &[u8; 1 << 16]) {
        if black_box(true) {
            descend(black_box(&{ *above }));
        }
        black_box(above);
    }
    descend(&[0; 1 << 16]);
    Ok(())
}

/// A data layout that does not parse is one of LLVM's fatal errors.
fn fatal(_: &mut FunctionCx, _: Call) -> Result<()> {
    drop(TargetData::create("z"));
    Ok(())
}

fn exit(_: &mut FunctionCx, _: Call) -> Result<()> {
    std::process::exit(3)
}

fn quit(_: &mut FunctionCx, _: Call) -> Result<()> {
    std::process::exit(0)
}

/// Frees the function's first instruction, which is still used.
fn dangle<'ir>(f: &mut FunctionCx<'ir>, _: Call<'ir>) -> Result<()> {
    let first = f.function().instructions().next().ok_or_else(|| Error::new("no instruction"))?;
    f.edit().inkwell().instruction(first)?.erase_from_basic_block();
    Ok(())
}

fn spin(_: &mut FunctionCx, _: Call) -> Result<()> {
    loop {
        std::thread::yield_now();
    }
}

/// Tells a test that a worker has got this far.
fn announce(_: &mut FunctionCx, _: Call) -> Result<()> {
    println!("here");
    Ok(())
}

/// Takes address space without touching it, so that the machine does not suffer.
fn eat(_: &mut FunctionCx, _: Call) -> Result<()> {
    loop {
        std::mem::forget(black_box(Vec::<u8>::with_capacity(64 << 20)));
    }
}

/// Leaves valid IR that computes something else.
fn swap<'ir>(editor: &mut Editor<'ir>, code: impl Iterator<Item = Instruction<'ir>>) -> Result<()> {
    for difference in code.filter(|it| it.opcode() == Opcode::Sub) {
        for (index, operand) in Vec::from_iter(difference.operands()).into_iter().rev().enumerate() {
            editor.set_operand(difference, index, operand)?;
        }
    }
    Ok(())
}

fn swap_in_function(f: &mut FunctionCx) -> Result<()> {
    let code = f.function().instructions();
    swap(f.edit(), code)
}

fn swap_in_loop(l: &mut LoopCx) -> Result<()> {
    let code = l.current()?.instructions();
    swap(l.edit(), code)
}

fn swap_in_module(m: &mut ModuleCx) -> Result<()> {
    let code = m.module().definitions().flat_map(|function| function.instructions());
    swap(m.edit(), code)
}

fn main() {
    inkpass_opt::main_with(|registry, _| {
        let help = "Swap the operands of each `sub`";
        registry.function_pass("swap", help, |_| Ok(swap_in_function))?;
        registry.function_pass("swap-on-purpose", help, |_| Ok(ChangesBehaviour(swap_in_function)))?;
        registry.loop_pass("swap-in-loop", help, |_| Ok(swap_in_loop))?;
        registry.module_pass("swap-in-module", help, |_| Ok(swap_in_module))?;
        registry.loop_pass("crash-in-loop", "Crash at the first loop", |_| {
            Ok(|_: &mut LoopCx| raise(Signal::SIGSEGV).map_err(Error::new))
        })?;
        FAULTS.into_iter().try_for_each(|(name, fault)| {
            registry.function_pass(name, "Go wrong at a call of @trigger", move |_| {
                Ok(move |f: &mut FunctionCx| f.calls_to("trigger").try_for_each(|call| fault(f, call)))
            })
        })
    })
}
