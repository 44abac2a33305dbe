"""setup.py, on two tiny kernels and with a stand-in for the compiler."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

# It notes each file that it is asked to compile, and writes a new output every time.
COMPILER = """#!/bin/sh
for argument; do
    case $argument in *.cpp) basename "$argument" .cpp >> compiled.txt;; esac
    [ "$previous" = -o ] && echo $$ > "$argument"
    previous=$argument
done
exit 0
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_a_kernel_is_compiled_again_only_after_a_change(tmp_path):
    pytest.importorskip("Cython")
    pytest.importorskip("setuptools")
    shutil.copy(Path(__file__).parents[1] / "setup.py", tmp_path)
    kernels = tmp_path / "sklearn_textrep" / "_kernels"
    kernels.mkdir(parents=True)
    for name in ("one.pyx", "two.pyx", "shared.pxd", "shared.h"):
        (kernels / name).write_text("\n")
    compiler, log = tmp_path / "compiler", tmp_path / "compiled.txt"
    compiler.write_text(COMPILER)
    compiler.chmod(0o755)
    names = "CC", "CXX", "LDSHARED", "LDCXXSHARED"
    environment = os.environ | dict.fromkeys(names, str(compiler))

    def compiled():
        log.write_text("")
        command = [sys.executable, "setup.py", "--quiet", "build_ext", "--inplace"]
        subprocess.run(command, cwd=tmp_path, env=environment, check=True)
        return sorted(log.read_text().split())

    def edit(name):  # The date stays, as it may when a file is restored.
        before = (kernels / name).stat()
        (kernels / name).write_text("\n\n")
        os.utime(kernels / name, ns=(before.st_atime_ns, before.st_mtime_ns))

    assert compiled() == ["cython_shared", "one", "two"]
    (one,), (two,) = kernels.glob("one.*.so"), kernels.glob("two.*.so")
    first = one.read_text(), two.read_text()
    # pip starts each time with neither of these.
    shutil.rmtree(*tmp_path.glob("build/lib.*"))
    two.unlink()
    edit("one.pyx")
    assert compiled() == ["one"]
    assert one.read_text() != first[0]
    assert two.read_text() == first[1]

    (kernels / "two.pyx").unlink()
    for name in ("shared.pxd", "shared.h"):
        edit(name)
        assert compiled() == ["cython_shared", "one"]
    environment["CPPFLAGS"] = "-DOTHER"
    assert compiled() == ["cython_shared", "one"]
    assert compiled() == []
