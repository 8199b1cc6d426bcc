//! Finds the vendors' libraries and programs, in the places where clang looks and where `scripts/setup` puts them.

use std::env;
use std::path::{Path, PathBuf};

use inkpass::versions::LLVM_MAJOR;
use inkpass::{Error, ErrorKind, Result};
use tracing::debug;

use crate::gpu::Vendor;
use crate::machine::{FloatMode, Machine};
use crate::options::Options;

const LIBCLC: &str = "nvptx64--nvidiacl.bc";
const LIBDEVICE: &str = "nvvm/libdevice/libdevice.10.bc";
/// Where ROCm's bitcode lies in an installation. A `*` stands for any ending, the latest version first.
const ROCM_FOLDERS: [&str; 8] = [
    "",
    "amdgcn/bitcode",
    "lib/amdgcn/bitcode",
    "lib64/amdgcn/bitcode",
    "lib/llvm/lib/clang/*/lib/amdgcn/bitcode",
    "lib/llvm-*/lib/clang/*/amdgcn/bitcode",
    "lib/clang/*/amdgcn/bitcode",
    "lib/x86_64-linux-gnu/amdgcn/bitcode",
];

pub(crate) const GET_LIBCLC: &str = "install Debian's `libclc-22`, or name its folder with `--libclc-path`";
pub(crate) const GET_CUDA: &str =
    "install the CUDA toolkit or PyPI's `nvidia-cuda-nvcc-cu12`, and name it with `--cuda-path` or `CUDA_PATH`";
pub(crate) const GET_ROCM: &str =
    "install ROCm, or conda-forge's `rocm-device-libs`, and name it with `--rocm-path` or `ROCM_PATH`";

/// The libraries for one module.
#[derive(Default)]
pub(crate) struct Found {
    /// In the order of linking.
    pub(crate) paths: Vec<PathBuf>,
    /// For each that is absent or too old, what is wrong and what to do. It matters only if a builtin is missed.
    pub(crate) lacking: Vec<String>,
}

/// The existing paths that `pattern` matches below `root`.
fn expand(root: &Path, pattern: &str) -> Vec<PathBuf> {
    let mut paths = vec![root.to_owned()];
    for part in pattern.split('/').filter(|part| !part.is_empty()) {
        let Some(start) = part.strip_suffix('*') else {
            paths = paths.into_iter().map(|path| path.join(part)).collect();
            continue;
        };
        let entries = paths.iter().flat_map(|folder| folder.read_dir()).flatten().flatten();
        paths = entries.filter(|it| it.file_name().to_string_lossy().starts_with(start)).map(|it| it.path()).collect();
        paths.sort_by_cached_key(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let numbers: Vec<u32> =
                name.split(|c: char| !c.is_ascii_digit()).filter_map(|it| it.parse().ok()).collect();
            std::cmp::Reverse((numbers, path.clone()))
        });
    }
    paths.retain(|path| path.exists());
    paths
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Where `scripts/setup` puts what no system package has.
fn data_folder(name: &str) -> Option<PathBuf> {
    let data = variable("XDG_DATA_HOME").or_else(|| Some(env::home_dir()?.join(".local/share")))?;
    Some(data.join("inkpass").join(name))
}

/// Where the tarball has what it brings of LLVM: libclc and `ld.lld`.
fn beside_program() -> Option<PathBuf> {
    Some(env::current_exe().ok()?.parent()?.parent()?.join("lib/inkpass")).filter(|folder| folder.is_dir())
}

fn on_path(program: &str) -> Option<PathBuf> {
    // The default is that of `execvp`, for a launcher that clears the environment.
    env::split_paths(&env::var_os("PATH").unwrap_or("/bin:/usr/bin".into()))
        .map(|folder| folder.join(program))
        .find(|path| path.is_file())
}

/// A place that the user has named is the only one: another version from elsewhere would be a surprise.
fn roots(named: Option<PathBuf>, usual: impl FnOnce() -> Vec<PathBuf>) -> Vec<PathBuf> {
    named.map_or_else(usual, |root| vec![root])
}

fn system(patterns: &[&str]) -> Vec<PathBuf> {
    let active = variable("CONDA_PREFIX");
    active.into_iter().chain(patterns.iter().flat_map(|pattern| expand(Path::new("/"), pattern))).collect()
}

fn cuda_roots(options: &Options) -> Vec<PathBuf> {
    roots(options.cuda_path.clone().or_else(|| variable("CUDA_PATH")), || {
        let of_ptxas = on_path("ptxas").and_then(|it| Some(it.canonicalize().ok()?.parent()?.parent()?.to_owned()));
        let installed = system(&["usr/local/cuda", "usr/local/cuda-*", "opt/cuda", "usr/lib/cuda"]);
        of_ptxas.into_iter().chain(data_folder("cuda")).chain(installed).collect()
    })
}

/// The first of the files `patterns` below one of `roots`, or a sentence on where it was looked for.
fn search(what: &str, roots: &[PathBuf], patterns: &[impl AsRef<str>]) -> Result<PathBuf, String> {
    let mut all = roots.iter().flat_map(|root| patterns.iter().flat_map(move |pattern| expand(root, pattern.as_ref())));
    let found = all.find(|path| path.is_file());
    debug!(what, ?roots, ?found, "searched");
    found.ok_or_else(|| {
        let places: Vec<_> = roots.iter().map(|root| format!("`{}`", root.display())).collect();
        format!(
            "found no {what} in {}",
            if places.is_empty() { "the usual places".to_owned() } else { places.join(", ") }
        )
    })
}

pub(crate) fn find(options: &Options, machine: &Machine, floats: FloatMode) -> Found {
    let mut found = Found::default();
    let mut take = |paths: Result<Vec<PathBuf>, String>, cure: &str| match paths {
        Ok(paths) => found.paths.extend(paths),
        Err(problem) => found.lacking.push(format!("{problem}; {cure}")),
    };
    match machine.vendor() {
        Vendor::Nvidia => {
            take(libclc(options).map(|path| vec![path]), GET_LIBCLC);
            take(libdevice(options).map(|path| vec![path]), GET_CUDA);
        }
        Vendor::Amd => take(rocm(options, machine, floats), GET_ROCM),
    }
    found
}

/// The vendor's libraries and programs that a build with `options` may read, whatever its module.
///
/// A tool can so refuse to write over one.
pub fn vendor_files(options: &Options) -> Vec<PathBuf> {
    match options.gpu.vendor() {
        Vendor::Nvidia => {
            [libclc(options).ok(), libdevice(options).ok(), ptxas(options).ok()].into_iter().flatten().collect()
        }
        Vendor::Amd => {
            let mut files = rocm_folder(options).map(|folder| expand(&folder, "o*")).unwrap_or_default();
            files.retain(|path| path.extension().is_some_and(|it| it == "bc"));
            files.extend(lld(options));
            files
        }
    }
}

fn libclc(options: &Options) -> Result<PathBuf, String> {
    let roots = roots(options.libclc_path.clone(), || {
        beside_program().into_iter().chain(system(&["usr/local", "usr"])).collect()
    });
    search("libclc", &roots, &["", "lib/clc/", "lib64/clc/", "share/clc/"].map(|folder| format!("{folder}{LIBCLC}")))
}

fn libdevice(options: &Options) -> Result<PathBuf, String> {
    search("libdevice", &cuda_roots(options), &[LIBDEVICE])
}

fn rocm_folder(options: &Options) -> Result<PathBuf, String> {
    let named = options.rocm_path.clone().or_else(|| variable("HIP_DEVICE_LIB_PATH")).or_else(|| variable("ROCM_PATH"));
    let roots = roots(named, || {
        data_folder("rocm").into_iter().chain(system(&["opt/rocm", "opt/rocm-*", "usr/local", "usr"])).collect()
    });
    let mut folder =
        search("device libraries of ROCm", &roots, &ROCM_FOLDERS.map(|folder| format!("{folder}/ocml.bc")))?;
    folder.pop();
    Ok(folder)
}

/// ROCm's libraries, with the control libraries that fit. Those that do not fit would link just as well.
fn rocm(options: &Options, machine: &Machine, floats: FloatMode) -> Result<Vec<PathBuf>, String> {
    let folder = rocm_folder(options)?;
    let file = |name: &str| folder.join(format!("{name}.bc"));
    let switch = |name: &str, is_on: bool| file(&format!("oclc_{name}_{}", if is_on { "on" } else { "off" }));
    let processor = machine.gpu.processor();
    let isa = file(&format!("oclc_isa_version_{}", processor.trim_start_matches("gfx")));
    let abi = file(&format!("oclc_abi_version_{}", machine.code_object));
    for (path, need) in
        [(&isa, format!("`{processor}`")), (&abi, format!("code object version {}", machine.code_object / 100))]
    {
        if !path.is_file() {
            return Err(format!("the device libraries of ROCm in `{}` are too old for {need}", folder.display()));
        }
    }
    let mut paths =
        vec![file("opencl"), file("ocml"), file("ockl"), isa, abi, switch("wavefrontsize64", machine.lanes == 64)];
    // Later releases do without some of these.
    let modes = [
        switch("daz_opt", floats.flushes_denormals),
        switch("finite_only", floats.is_finite_only),
        switch("unsafe_math", floats.is_unsafe),
        switch("correctly_rounded_sqrt", !floats.is_unsafe),
    ];
    paths.extend(modes.into_iter().filter(|path| path.is_file()));
    Ok(paths)
}

fn missing_program(problem: String, cure: &str) -> Error {
    Error::of_kind(ErrorKind::Target, problem).help(cure)
}

pub(crate) fn ptxas(options: &Options) -> Result<PathBuf> {
    search("`ptxas`", &cuda_roots(options), &["bin/ptxas"]).map_err(|problem| missing_program(problem, GET_CUDA))
}

pub(crate) fn lld(options: &Options) -> Result<PathBuf> {
    let named = options.rocm_path.clone().or_else(|| variable("ROCM_PATH"));
    let of_rocm = || search("lld", &roots(named, || system(&["opt/rocm"])), &["llvm/bin/ld.lld", "bin/ld.lld"]).ok();
    let name = format!("lld-{LLVM_MAJOR}");
    let own = beside_program().map(|folder| folder.join("ld.lld")).filter(|path| path.is_file());
    own.or_else(|| on_path(&format!("ld.{name}"))).or_else(|| on_path("ld.lld")).or_else(of_rocm).ok_or_else(|| {
        missing_program(
            "found no `ld.lld`, which links AMD's code objects".to_owned(),
            &format!("install Debian's `{name}`"),
        )
    })
}
