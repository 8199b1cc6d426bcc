//! What LLVM keeps for the whole process: its options, and what happens on a fatal error.
//!
//! Nothing else in inkpass's libraries sets these. They are for the program that owns the process, and
//! `inkpass-driver` uses them for its workers.

pub use inkpass_llvm::fatal::{Fatal, llvm_activity, on_fatal_error};
pub use inkpass_llvm::leave_out_interpreter;
pub use inkpass_llvm::options::{
    has_llvm_options, llvm_option_needs_value, llvm_options, load_pass_plugin, pass_plugins, set_llvm_options,
};
