//! A plugin for tests: its passes fail on request, and `FAULT` makes its set-up fail.

#![forbid(unsafe_code)]

use inkpass::{Diagnostic, Error, ExtensionPoint, FunctionCx, LoopCx, Registry, Result};
use inkpass_gpu::Targets;
use inkpass_plugin::Plugin;

fn misbehave(f: &mut FunctionCx) -> Result<()> {
    match f.function().name().as_str() {
        "warns" => f.report(Diagnostic::warning("this looks odd")),
        "fails" => return Err(Error::new("this cannot be done")),
        "panics" => panic!("this is a bug"),
        "breaks" => {
            let (function, byte) = (f.function(), f.module().int_type(8));
            let knot = f.edit().at_entry(function)?.freeze(byte.poison())?;
            if let Some(instruction) = knot.as_instruction() {
                f.edit().set_operand(instruction, 0, knot)?;
            }
        }
        _ => {}
    }
    Ok(())
}

fn has_fault(name: &str) -> bool {
    std::env::var("FAULT").is_ok_and(|fault| fault == name)
}

fn set_up(registry: &mut Registry, _: &mut Targets) -> Result<()> {
    assert!(!has_fault("set-up"), "the set-up has a bug");
    registry.loop_pass("misbehave-in-loop", "The same, for each loop", |_| Ok(|l: &mut LoopCx| misbehave(l)))?;
    registry.function_pass("misbehave", "Do what the function's name says", |_| Ok(misbehave))
}

inkpass_plugin::export!({
    let pipeline = if has_fault("pipeline") { "misbehav" } else { "misbehave" };
    Plugin::new(set_up).extend(ExtensionPoint::PipelineStart, pipeline)
});
