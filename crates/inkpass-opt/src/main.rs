//! `inkpass-opt`, with the GPU passes and LLVM's.

inkpass::internal::llvm::leave_out_interpreter!();

fn main() {
    inkpass_opt::main(inkpass::Registry::new())
}
