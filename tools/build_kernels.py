"""The command by which setup.py translates and compiles the kernels."""

import gc
import os
import shutil
import sys
import sysconfig
from concurrent.futures import Future
from concurrent.futures import ThreadPoolExecutor as Pool
from hashlib import sha256
from pathlib import Path

import Cython
import zig
from Cython.Build import cythonize
from setuptools import Extension
from setuptools.command.build_ext import build_ext

KERNELS = Path("sklearn_textrep/_kernels")
TRANSLATED = Path("build/translated")
COMPILED = Path("build/compiled")
# Cython writes this module, of the code that it would else repeat in every kernel.
SHARED = "sklearn_textrep._kernels.cython_shared"
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
    "auto_pickle": False,
}


class BuildKernels(build_ext):
    """Keeps each compiled kernel under a hash of all that went into it.

    pip builds in a new folder with a new copy of Cython each time, so by the files'
    dates every kernel would always be out of date.
    """

    def build_extensions(self) -> None:
        self.check_headers()
        self.force = self.compiler.force = True  # The hashes decide, and not the dates.
        self.kept = {kernel.name: self.place_of(kernel) for kernel in self.extensions}
        self.compile_all([k for k in self.extensions if not self.kept[k.name].exists()])
        for name, kept in self.kept.items():
            built = Path(self.get_ext_fullpath(name))
            built.parent.mkdir(parents=True, exist_ok=True)
            built.unlink(missing_ok=True)  # A running program may have it loaded.
            shutil.copy(kept, built)

    def check_headers(self) -> None:
        if not any(Path(folder, "Python.h").exists() for folder in self.include_dirs):
            python = f"python{sysconfig.get_python_version()}"
            sys.exit(
                f"Python's headers are missing. Install the package {python}-dev on "
                f"Debian or Ubuntu, or {python}-devel on Fedora, and try again."
            )

    def place_of(self, kernel: Extension) -> Path:
        scripts = [Path(__file__), Path(zig.__file__)]
        shared = sorted([*KERNELS.rglob("*.pxd"), *KERNELS.rglob("*.h")])
        own = [] if kernel.name == SHARED else map(Path, kernel.sources)
        compiler = self.compiler
        # The commands have what CC, CFLAGS, LDFLAGS and the like ask for.
        commands = [getattr(compiler, name) for name in sorted(compiler.executables)]
        ingredients = [
            [(file.name, file.read_bytes()) for file in [*scripts, *shared, *own]],
            zig.target() or commands,
            [kernel.extra_compile_args, kernel.extra_link_args],
            [compiler.macros, self.debug],
            [sys.version, sysconfig.get_platform(), Cython.__version__],
        ]
        key = sha256(repr(ingredients).encode()).hexdigest()[:16]
        # The path is short, as Windows allows only 260 characters.
        file = Path(self.get_ext_filename(kernel.name))
        return COMPILED / file.parent.name / file.name / key

    def compile_all(self, kernels: list[Extension]) -> None:
        """Cython, the compilers and the linker work at once, on different kernels."""
        shutil.rmtree(TRANSLATED, ignore_errors=True)  # It has copies of the headers.
        gc.set_threshold(100_000)  # Cython would spend a fifth of its time collecting.
        jobs = []
        with Pool(os.cpu_count()) as compilers, Pool(1) as linker:
            for kernel in kernels:
                (translated,) = cythonize(
                    [kernel],
                    build_dir=str(TRANSLATED),
                    compiler_directives=DIRECTIVES,
                    shared_utility_qualified_name=SHARED,
                    quiet=True,
                )
                kernel.sources = translated.sources
                compiling = compilers.submit(self.compile, kernel)
                jobs.append(linker.submit(self.link_and_keep, kernel, compiling))
        for job in jobs:
            job.result()

    def compile(self, kernel: Extension) -> Path:
        """Give the compiled file, which the machine's compiler has linked as well."""
        folder = self.kept[kernel.name].parent
        shutil.rmtree(folder, ignore_errors=True)  # Its earlier build.
        folder.mkdir(parents=True)
        if not zig.target():
            self.build_extension(kernel)
            return Path(shutil.copy(self.get_ext_fullpath(kernel.name), folder))
        arguments = kernel.extra_compile_args + kernel.sources
        zig.compile(arguments, kernel.include_dirs + self.include_dirs, folder / "c.o")
        return folder / "c.o"

    def link_and_keep(self, kernel: Extension, compiling: Future[Path]) -> None:
        kept = self.kept[kernel.name]
        built, compiled = kept.with_name(kept.parent.name), compiling.result()
        if zig.target():
            zig.link(compiled, self.library_dirs, built)
        built.replace(kept)  # Last, so that no half-made file is taken for a kernel.
        print(f"Compiled {kernel.name}", flush=True)
