"""setup.py, on two tiny kernels and with stand-ins for the compilers."""

import json
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
import venv
from importlib import import_module
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[1]
# It notes each command and when it ran, and writes a new output every time.
COMPILER = """
import json, sys, time, uuid
from pathlib import Path

arguments, start = sys.argv[1:], time.time()
time.sleep(1 if "cc" in arguments and "cython_shared" in arguments[-1] else 0)
Path(arguments[arguments.index("-o") + 1]).write_text(uuid.uuid4().hex)
note = json.dumps([start, time.time(), arguments])
Path("commands", uuid.uuid4().hex).write_text(note)
"""
COMPILER_NAMES = "CC", "CXX", "LDSHARED", "LDCXXSHARED"


class Project:
    def __init__(self, folder):
        self.folder, self.python = folder, sys.executable
        shutil.copytree(PROJECT / "tools", folder / "tools")
        shutil.copy(PROJECT / "setup.py", folder)
        self.kernels = folder / "sklearn_textrep" / "_kernels"
        self.kernels.mkdir(parents=True)
        for name in ("one.pyx", "two.pyx", "shared.pxd", "shared.h"):
            (self.kernels / name).write_text("\n")
        # An installed ziglang, as far as setuptools can tell.
        (folder / "ziglang.py").write_text(COMPILER)
        (folder / "ziglang-0.17.1.dist-info").mkdir()
        (folder / "ziglang-0.17.1.dist-info" / "METADATA").write_text(
            "Metadata-Version: 2.1\nName: ziglang\nVersion: 0.17.1\n"
        )
        inherited = os.environ.keys() - {*COMPILER_NAMES, "TEXTREP_TARGET"}
        self.environment = {name: os.environ[name] for name in inherited}

    def use_compiler(self):
        command = f"'{sys.executable}' ziglang.py"
        self.environment |= dict.fromkeys(COMPILER_NAMES, command)

    def hide_compilers(self):
        if sys.platform != "win32":  # There Zig is used whatever is on the PATH.
            self.environment["PATH"] = str(self.folder)

    def run(self, program):
        shutil.rmtree(self.folder / "commands", ignore_errors=True)
        (self.folder / "commands").mkdir()
        return subprocess.run(
            [self.python, "-c", program],
            cwd=self.folder,
            env=self.environment,
            input="",
            capture_output=True,
            text=True,
            errors="replace",
        )

    def build(self, before=""):
        arguments = "['setup.py', 'build_ext', '--inplace']"
        setup = f"import runpy, sys; sys.argv = {arguments}; runpy.run_path('setup.py')"
        return self.run(f"{before}\n{setup}")

    def commands(self):
        return sorted(json.loads(p.read_text()) for p in self.folder.glob("commands/*"))

    def compiled(self):
        result = self.build()
        assert result.returncode == 0, result.stderr
        arguments = [word for *_, command in self.commands() for word in command]
        return sorted(Path(word).stem for word in arguments if word.endswith(".cpp"))

    def asks_for_zig(self):
        hook = "from setuptools.build_meta import get_requires_for_build_wheel as asked"
        result = self.run(f"{hook}; print(asked())")
        assert result.returncode == 0, result.stderr
        return "ziglang" in result.stdout.splitlines()[-1]


@pytest.fixture
def project(tmp_path):
    pytest.importorskip("Cython")
    pytest.importorskip("setuptools", minversion="77")
    return Project(tmp_path / "我的 项目")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Zig is the only compiler there")
def test_a_kernel_is_compiled_again_only_after_a_change(project):
    def edit(name):  # The date stays, as it may when a file is restored.
        before = (kernels / name).stat()
        (kernels / name).write_text("\n\n")
        os.utime(kernels / name, ns=(before.st_atime_ns, before.st_mtime_ns))

    kernels = project.kernels
    project.use_compiler()
    assert project.compiled() == ["cython_shared", "one", "two"]
    (one,), (two,) = kernels.glob("one.*.so"), kernels.glob("two.*.so")
    first = one.read_text(), two.read_text()
    # pip starts each time with neither of these.
    shutil.rmtree(*project.folder.glob("build/lib.*"))
    two.unlink()
    edit("one.pyx")
    assert project.compiled() == ["one"]
    assert one.read_text() != first[0]
    assert two.read_text() == first[1]

    (kernels / "two.pyx").unlink()
    for name in ("shared.pxd", "shared.h"):
        edit(name)
        assert project.compiled() == ["cython_shared", "one"]
    project.environment["CPPFLAGS"] = "-DOTHER"
    assert project.compiled() == ["cython_shared", "one"]
    assert project.compiled() == []


def test_zig_is_asked_for_on_windows_and_where_no_compiler_is_found_or_named(project):
    project.hide_compilers()
    assert project.asks_for_zig()
    project.environment["CXX"] = "my-compiler"
    assert project.asks_for_zig() == (sys.platform == "win32")


def test_zig_gets_the_files_of_the_python_behind_a_virtual_environment(project):
    environment = project.folder.with_name("虚拟 环境")
    venv.create(environment, symlinks=os.name != "nt")
    project.python = environment / ("Scripts" if os.name == "nt" else "bin") / "python"
    project.environment["PYTHONPATH"] = sysconfig.get_path("purelib")
    project.hide_compilers()
    assert project.compiled() == ["cython_shared", "one", "two"]

    def folders(flag, command):
        return [Path(word[2:]) for word in command if word.startswith(flag)]

    commands = project.commands()
    compiling = next(command for *_, command in commands if "c++" in command)
    (_, end, linking), (next_start, *_), _ = (c for c in commands if "cc" in c[-1])
    assert any((path / "Python.h").exists() for path in folders("-I", compiling))
    assert all("-target" in command for *_, command in commands)
    assert end <= next_start  # The first link builds Zig's libraries.
    if sys.platform == "win32":
        (library,) = folders("-l", linking)
        assert any((p / f"{library}.lib").exists() for p in folders("-L", linking))


def test_missing_headers_are_named_before_anything_compiles(project):
    project.hide_compilers()
    result = project.build(
        "from pathlib import Path; exists = Path.exists; "
        "Path.exists = lambda path, **_: path.name != 'Python.h' and exists(path)"
    )
    assert result.returncode != 0
    assert "python{}.{}-dev".format(*sys.version_info) in result.stderr
    assert project.commands() == []


def test_a_failure_of_zig_fails_the_build_and_keeps_nothing(project):
    project.hide_compilers()
    (project.folder / "ziglang.py").write_text(f"{COMPILER}\nsys.exit(1)")
    assert project.build().returncode != 0
    (project.folder / "ziglang.py").write_text(COMPILER)
    assert project.compiled() == ["cython_shared", "one", "two"]


@pytest.mark.parametrize(
    ("system", "python", "machine", "libc", "target"),
    [
        ("win32", "win-amd64", "AMD64", "", "x86_64-windows-gnu"),
        ("win32", "win-amd64", "ARM64", "", "x86_64-windows-gnu"),
        ("win32", "win-arm64", "ARM64", "", "aarch64-windows-gnu"),
        ("darwin", "macosx-10.9-universal2", "arm64", "", "aarch64-macos.11.0"),
        ("darwin", "macosx-10.9-universal2", "x86_64", "", "x86_64-macos.11.0"),
        ("linux", "linux-aarch64", "aarch64", "glibc", "aarch64-linux-gnu.2.28"),
        ("linux", "linux-x86_64", "x86_64", "", "x86_64-linux-musl"),
    ],
)
def test_the_target_suits_python(system, python, machine, libc, target, monkeypatch):
    monkeypatch.syspath_prepend(PROJECT / "tools")
    zig = import_module("zig")
    with monkeypatch.context() as patch:
        patch.setattr(zig, "has_compiler", lambda: False)
        patch.setattr(os, "environ", {})
        patch.setattr(sys, "platform", system)
        patch.setattr(sysconfig, "get_platform", lambda: python)
        patch.setattr(platform, "machine", lambda: machine)
        patch.setattr(platform, "libc_ver", lambda: (libc, ""))
        assert zig.target.__wrapped__() == target
