//! Keeps LLVM's interpreter out of a program.

/// Keeps LLVM's interpreter out of a program that never interprets IR. Use it once, in the program's own crate.
///
/// inkwell's mere mention of the interpreter would link it, and make the program start later and need libffi.
#[macro_export]
macro_rules! leave_out_interpreter {
    () => {
        // SAFETY: LLVM's function of this name has this type, and is empty too.
        #[unsafe(no_mangle)]
        extern "C" fn LLVMLinkInInterpreter() {}
    };
}
