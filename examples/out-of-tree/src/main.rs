//! `inkpass-opt` and all its flags, with our pass and our GPU.

fn main() {
    inkpass_opt::main_with(acme::set_up)
}
