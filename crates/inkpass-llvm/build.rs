//! Compiles the C++ shim against the headers of the LLVM that llvm-sys links.

use std::path::PathBuf;
use std::{env, fs, io};

/// LLVM's headers take longer to compile than the shim does, so its files are compiled in a few groups.
const GROUPS: usize = 4;

/// Turns the enums of `src/enums` into C++.
macro_rules! shared_enums {
    ($($(#[$about:meta])* $visibility:vis enum $name:ident { $($(#[$doc:meta])* $variant:ident,)* })*) => {
        pub const IN_CPP: &str =
            concat!($("enum class ", stringify!($name), " : int { ", $(stringify!($variant), ", ",)* "}; ",)*);
    };
}

#[path = "src/enums"]
mod enums {
    mod analysis;
    mod debug;
    mod ir;
    mod runs;

    pub const IN_CPP: &[&str] = &[analysis::IN_CPP, debug::IN_CPP, ir::IN_CPP, runs::IN_CPP];
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=shim");
    let mut sources = fs::read_dir("shim")?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    sources.retain(|path| path.extension().is_some_and(|extension| extension == "cpp"));
    sources.sort();
    let folder = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    let mut groups = Vec::new();
    for (number, members) in sources.chunks(sources.len().div_ceil(GROUPS)).enumerate() {
        let includes: Vec<_> = members.iter().map(|path| format!("#include \"{}\"\n", path.display())).collect();
        groups.push(folder.join(format!("group{number}.cpp")));
        fs::write(&groups[number], includes.concat())?;
    }

    let mut build = cc::Build::new();
    build
        .cpp(true)
        .std("c++17")
        .flag("-isystem")
        .flag(inkpass_find_llvm::INCLUDE_DIR)
        .flags(["-fno-exceptions", "-fno-rtti", "-fvisibility-inlines-hidden", "-Werror=switch"])
        // Some of these change the layout of LLVM's classes.
        .flags(inkpass_find_llvm::CXXFLAGS.split(' ').filter(|flag| flag.starts_with("-D")))
        .define("NDEBUG", None)
        .define("INKPASS_ENUMS", enums::IN_CPP.concat().as_str())
        // The linker may pick our copy of an inline function for LLVM's own use, so it is always optimized.
        .opt_level(2)
        .debug(false)
        .include(".")
        .files(groups);
    if env::var_os("CARGO_FEATURE_ALL_TARGETS").is_some() {
        build.define("INKPASS_ALL_TARGETS", None);
    }
    build.compile("inkpass_shim");
    Ok(())
}
