//! Compiles the C++ shim against the headers of the LLVM that llvm-sys links.

const SOURCES: &[&str] =
    &["analyses", "cloning", "constants", "copy_body", "editing", "linking", "modules", "passes", "targets", "views"];

fn main() {
    println!("cargo::rerun-if-changed=shim");
    let mut build = cc::Build::new();
    build
        .cpp(true)
        .std("c++17")
        .flag("-isystem")
        .flag(inkpass_find_llvm::INCLUDE_DIR)
        .flags(["-fno-exceptions", "-fno-rtti", "-fvisibility-inlines-hidden"])
        .define("NDEBUG", None)
        // The linker may pick our copy of an inline function for LLVM's own use, so it is always optimized.
        .opt_level(2)
        .debug(false)
        .files(SOURCES.iter().map(|name| format!("shim/{name}.cpp")));
    if std::env::var_os("CARGO_FEATURE_ALL_TARGETS").is_some() {
        build.define("INKPASS_ALL_TARGETS", None);
    }
    build.compile("inkpass_shim");
}
