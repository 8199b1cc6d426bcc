//! `inkpass-opt`, with the example passes added.

#![forbid(unsafe_code)]

fn main() {
    inkpass_opt::main_with(|registry, _| example_passes::register(registry))
}
