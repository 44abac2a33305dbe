"""Compile the kernels. Everything else is in pyproject.toml."""

import os
import shutil
import sys
import sysconfig
from hashlib import sha256
from pathlib import Path

import Cython
from Cython.Build import cythonize
from setuptools import Extension, setup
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
FLAGS = ["-O3", "-g0", "-std=c++14", "-fno-math-errno"]
LINKER_FLAGS = []
if sys.platform == "win32":
    FLAGS = ["/O2"]
elif os.environ.get("TEXTREP_SANITIZE"):  # For .ci/sanitize.
    LINKER_FLAGS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    FLAGS += [*LINKER_FLAGS, "-Og", "-g1", "-fno-wrapv"]


class BuildOnce(build_ext):
    """Keeps each compiled kernel under a hash of all that went into it.

    pip builds in a new folder with a new copy of Cython each time, so by the files'
    dates every kernel would always be out of date.
    """

    def build_extensions(self) -> None:
        self.force = self.compiler.force = True  # The hashes decide, and not the dates.
        self.kept = {
            kernel.name: COMPILED
            / self.get_ext_filename(kernel.name)
            / self.key(kernel)
            for kernel in self.extensions
        }
        shutil.rmtree(TRANSLATED, ignore_errors=True)  # It has copies of the headers.
        for kernel in self.extensions:
            if not self.kept[kernel.name].exists():
                (translated,) = cythonize(
                    [kernel],
                    build_dir=str(TRANSLATED),
                    compiler_directives=DIRECTIVES,
                    shared_utility_qualified_name=SHARED,
                )
                kernel.sources = translated.sources
        super().build_extensions()

    def build_extension(self, kernel: Extension) -> None:
        kept, built = self.kept[kernel.name], Path(self.get_ext_fullpath(kernel.name))
        if kept.exists():
            built.parent.mkdir(parents=True, exist_ok=True)
            built.unlink(missing_ok=True)  # A running program may have it loaded.
            shutil.copy(kept, built)
            return
        super().build_extension(kernel)
        shutil.rmtree(kept.parent, ignore_errors=True)  # Its earlier build.
        kept.parent.mkdir(parents=True)
        # In two steps, so that an interrupted copy is never taken for a kernel.
        os.replace(shutil.copy(built, kept.with_suffix(".part")), kept)

    def key(self, kernel: Extension) -> str:
        compiler = self.compiler
        shared = sorted([*KERNELS.glob("*.pxd"), *KERNELS.glob("*.h")])
        files = [
            Path("setup.py"),
            *KERNELS.glob(f"{kernel.name.split('.')[-1]}.pyx"),
            *shared,
        ]
        ingredients = [
            [(file.name, file.read_bytes()) for file in files],
            # The commands have what CC, CFLAGS, LDFLAGS and the like ask for.
            [getattr(compiler, name) for name in sorted(compiler.executables)],
            [FLAGS, LINKER_FLAGS, compiler.macros, self.debug],
            [sys.version, sysconfig.get_platform(), Cython.__version__],
        ]
        return sha256(repr(ingredients).encode()).hexdigest()[:32]


SOURCES = {SHARED: ["cython_shared.cpp"]} | {
    f"sklearn_textrep._kernels.{source.stem}": [source.as_posix()]
    for source in sorted(KERNELS.glob("*.pyx"))
}

setup(
    ext_modules=[
        Extension(
            name,
            sources,
            language=None if name == SHARED else "c++",  # Cython refuses it there.
            include_dirs=[KERNELS.as_posix()],
            extra_compile_args=FLAGS,
            extra_link_args=LINKER_FLAGS,
        )
        for name, sources in SOURCES.items()
    ],
    cmdclass={"build_ext": BuildOnce},
    options={"build_ext": {"parallel": os.cpu_count()}},
)
