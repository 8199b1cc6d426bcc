"""Runs the tests here against what INKPASS_OPT and INKPASS_PLUGIN name, by default the release builds."""

import os
import subprocess
from pathlib import Path

import lit.formats

config = globals()["config"]
root = Path(__file__).resolve().parent.parent
tool = Path(os.environ.get("INKPASS_OPT", root / "target/release/inkpass-opt")).resolve()
plugin = Path(os.environ.get("INKPASS_PLUGIN", root / "target/release/libinkpass_plugin.so")).resolve()
llvm = int(subprocess.check_output([tool, "--version"], text=True).split("LLVM ")[1].split(".")[0])


def ask_llvm(version, question):
    return subprocess.check_output([f"llvm-config-{version}", question], text=True).strip()


config.name = "inkpass"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ll", ".cl", ".cpp", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(root / "lit-tests")
config.test_exec_root = str(root / "target/lit")
config.environment["PATH"] = os.pathsep.join(
    # Not every LLVM comes with FileCheck and its kin.
    [str(tool.parent), ask_llvm(llvm, "--bindir"), ask_llvm(22, "--bindir"), str(root / "target/tools/bin")]
    + [os.environ["PATH"]]
)
# These decide where `scripts/setup` has put the vendors' libraries.
config.environment.update({name: os.environ[name] for name in ["HOME", "XDG_DATA_HOME"] if name in os.environ})
config.substitutions += [
    ("%root", str(root)),
    ("%llvm_include", ask_llvm(llvm, "--includedir")),
    ("%plugin", str(plugin)),
    ("%faulty", str(plugin.parent / "examples/libfaulty.so")),
    ("%nvptx", "--target=nvptx64-nvidia-cuda -march=sm_80 --cuda-feature=+ptx80 -nogpulib"),
    ("%amdgcn", "--target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib"),
]
config.environment["LLVM_MAJOR"] = str(llvm)
config.available_features.add(f"llvm-{llvm}")
config.available_features.update(f"llvm-{since}-or-later" for since in range(20, llvm + 1))
if subprocess.call(["unshare", "-rm", "mount", "-t", "tmpfs", "none", "/tmp"], stderr=subprocess.DEVNULL) == 0:
    config.available_features.add("mount-namespace")
