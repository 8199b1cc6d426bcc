"""Runs the tests here against the tool and the plugin in the folder ACME_BUILD, by default target/debug."""

import os
import subprocess
from pathlib import Path

import lit.formats

config = globals()["config"]
here = Path(__file__).resolve().parent
build = Path(os.environ.get("ACME_BUILD", here.parent / "target/debug")).resolve()
llvm_tools = subprocess.check_output(["llvm-config-22", "--bindir"], text=True).strip()

config.name = "acme"
config.test_format = lit.formats.ShTest()
config.suffixes = [".cl", ".rs"]
config.test_source_root = str(here)
config.test_exec_root = str(build / "lit")
config.environment["PATH"] = os.pathsep.join([str(build), llvm_tools, os.environ["PATH"]])
config.substitutions.append(("%plugin", str(build / "libacme.so")))

# rustup's stand-in for rustc needs the environment, which lit clears.
rustc = Path(subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip(), "bin/rustc")
config.substitutions.append(("%rustc", str(rustc)))
if "LLVM version: 22." in subprocess.check_output([rustc, "-vV"], text=True):
    config.available_features.add("rustc-with-llvm-22")
