//! Keeps LLVM's interpreter out of a program.

/// For a program that never interprets IR. inkwell's mere mention of this function would link the
/// interpreter, whose static constructor keeps it alive, and make the program need libffi.
#[doc(hidden)]
#[macro_export]
macro_rules! leave_out_interpreter {
    () => {
        // SAFETY: LLVM's function of this name has this type, and is empty too.
        #[unsafe(no_mangle)]
        extern "C" fn LLVMLinkInInterpreter() {}
    };
}
