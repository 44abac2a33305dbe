"""Which kernels to compile, and how. Everything else is in pyproject.toml."""

import os
import sys
from pathlib import Path

from setuptools import Extension, setup

sys.path.insert(0, str(Path("tools").resolve()))
import zig
from build_kernels import KERNELS, SHARED, BuildKernels

FLAGS = "-O3 -g0 -DNDEBUG -std=c++14 -fwrapv -fno-math-errno -fno-exceptions".split()
LINKER_FLAGS = []
if os.environ.get("TEXTREP_SANITIZE"):  # For .ci/sanitize.
    LINKER_FLAGS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    FLAGS += [*LINKER_FLAGS, "-Og", "-g1", "-fno-wrapv"]

shared = Extension(
    SHARED,
    ["cython_shared.cpp"],
    extra_compile_args=[*FLAGS, "-O1"],  # It is long, and has no hot loop.
    extra_link_args=LINKER_FLAGS,
)
kernels = [
    Extension(
        ".".join(source.with_suffix("").parts),
        [source.as_posix()],
        language="c++",
        include_dirs=[KERNELS.as_posix()],
        extra_compile_args=FLAGS,
        extra_link_args=LINKER_FLAGS,
    )
    for source in sorted(KERNELS.rglob("*.pyx"))
]

setup(
    ext_modules=[shared, *kernels],
    cmdclass={"build_ext": BuildKernels},
    setup_requires=[zig.REQUIREMENT] if zig.target() else [],
)
