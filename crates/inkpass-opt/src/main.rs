//! `inkpass-opt`, with the GPU passes and LLVM's.

inkpass::process::leave_out_interpreter!();

fn main() {
    inkpass_opt::main(inkpass::Registry::new())
}
