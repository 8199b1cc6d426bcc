//! The passes that are running.

use crate::enums::Level;
use crate::ir::{Function, Module};

/// One running pass, or a group such as `function(…)`.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'ir> {
    /// Its name in pipelines.
    pub name: &'ir str,
    /// Its name, with options if it is a Rust pass.
    pub text: &'ir str,
    /// The host's number for a Rust pass.
    pub id: Option<usize>,
    /// Whether it only runs other passes.
    pub is_group: bool,
    /// What it runs on.
    pub level: Level,
    /// The function of a function or loop pass.
    pub function: Option<Function<'ir>>,
}

/// The running passes, outermost first, and what the innermost one works on.
#[derive(Clone, Copy, Debug)]
pub struct Stack<'ir> {
    /// The passes and groups.
    pub frames: &'ir [Frame<'ir>],
    /// The module, once a pass has been given it.
    pub module: Option<Module<'ir>>,
    /// Empty for a module pass, and for a component that is gone.
    pub functions: &'ir [Function<'ir>],
}

/// The pipeline name of an LLVM class that only runs other passes.
pub(super) fn group_name(class: &str) -> Option<&'static str> {
    Some(match class {
        "ModuleToFunctionPassAdaptor" | "CGSCCToFunctionPassAdaptor" => "function",
        "ModuleToPostOrderCGSCCPassAdaptor" => "cgscc",
        "FunctionToLoopPassAdaptor" => "loop",
        "DevirtSCCRepeatedPass" => "devirt",
        "ModuleInlinerWrapperPass" => "inliner-wrapper",
        "FixpointPassAdaptor" => "fixpoint",
        _ => return None,
    })
}
