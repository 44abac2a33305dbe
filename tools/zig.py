"""Zig is Clang with its own libraries, in a wheel. With it, pip needs no compiler."""

import os
import platform
import subprocess
import sys
import sysconfig
from functools import cache
from pathlib import Path

REQUIREMENT = "ziglang>=0.17.1,<0.18"


@cache
def target() -> str | None:
    """Name the system for Zig, or give None where the machine's compiler will do."""
    if other_system := os.environ.get("TEXTREP_TARGET"):
        return other_system
    # On Windows, Python for x86-64 also runs on Arm, so the machine does not tell.
    machine = sysconfig.get_platform().rpartition("-")[2]
    if sys.platform == "win32":
        system = "windows-gnu"
    elif os.environ.get("CC") or os.environ.get("CXX") or has_compiler():
        return None
    elif sys.platform == "darwin":  # One Python may be built for both kinds of Mac.
        machine, system = platform.machine(), "macos.11.0"
    else:
        system = "linux-gnu.2.28" if platform.libc_ver()[0] == "glibc" else "linux-musl"
    machine = {"amd64": "x86_64", "arm64": "aarch64"}.get(machine, machine)
    return f"{machine}-{system}"


def has_compiler() -> bool:
    """Try it, as the command may be there without C++'s headers."""
    command = f"{sysconfig.get_config_var('CXX')} -fsyntax-only -x c++ -"
    if sys.platform == "darwin":  # Without Apple's tools, the command opens a window.
        command = f"xcode-select -p && {command}"
    program = b"#include <algorithm>"
    trial = subprocess.run(command, shell=True, input=program, capture_output=True)
    return trial.returncode == 0


def compile(arguments: list[str], headers: list[str], output: Path) -> None:
    defines = ["-DMS_WIN64"] if "windows" in target() else []
    includes = [f"-I{folder}" for folder in headers]
    run("c++", "-c", "-fPIC", "-w", *defines, *includes, *arguments, "-o", str(output))


def link(compiled: Path, library_folders: list[str], output: Path) -> None:
    """The first link builds Zig's own libraries, so two must not run at once."""
    arguments = [str(compiled), "-shared", "-s", "-O3"]
    if "windows" in target():
        arguments += [f"-L{path}" for path in library_folders if Path(path).is_dir()]
        arguments += ["-lpython{}{}".format(*sys.version_info)]
    if "macos" in target():  # Python's functions are found when the module is loaded.
        arguments += ["-undefined", "dynamic_lookup"]
    # The kernels need only the headers of C++'s library. Linking as C spares Zig the
    # building of it, which takes longer than all the kernels.
    run("cc", *arguments, "-o", str(output))


def run(language: str, *arguments: str) -> None:
    # Without a target, Zig would use all that the processor at hand can do.
    command = [
        sys.executable,
        "-m",
        "ziglang",
        language,
        "-target",
        target(),
        *arguments,
    ]
    # Its cache stays out of the user's home, which may be small or read-only.
    caches = {f"ZIG_{kind}_CACHE_DIR": "build/zig" for kind in ("GLOBAL", "LOCAL")}
    if subprocess.run(command, env=caches | os.environ).returncode:
        sys.exit(f"Zig failed. Its command was {command}.")
