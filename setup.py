"""Compile the kernels. Everything else is in pyproject.toml."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

KERNELS = Path("sklearn_textrep/_kernels")
FLAGS = ["-O3", "-g0", "-std=c++14", "-fno-math-errno"]
LINKER_FLAGS = []
if sys.platform == "win32":
    FLAGS = ["/O2"]
elif os.environ.get("TEXTREP_SANITIZE"):  # For .ci/sanitize.
    LINKER_FLAGS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    FLAGS += [*LINKER_FLAGS, "-O1", "-g1", "-fno-wrapv"]

extensions = [
    Extension(
        f"sklearn_textrep._kernels.{source.stem}",
        [source.as_posix()],
        language="c++",
        include_dirs=[KERNELS.as_posix()],
        depends=[header.as_posix() for header in KERNELS.glob("*.h")],
        extra_compile_args=FLAGS,
        extra_link_args=LINKER_FLAGS,
    )
    for source in sorted(KERNELS.glob("*.pyx"))
]

setup(
    ext_modules=cythonize(
        extensions,
        build_dir="build",
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "wraparound": False,
            "initializedcheck": False,
            "cdivision": True,
            "auto_pickle": False,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
