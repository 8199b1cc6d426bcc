//! `inkpass-opt`, with the GPU passes and LLVM's.

fn main() -> std::process::ExitCode {
    inkpass_opt::main(inkpass::Registry::new())
}
