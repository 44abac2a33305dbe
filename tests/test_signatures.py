"""Code that was written for a release must still run.

signatures.txt holds the released API. Names and the order of positional arguments must
stay. A default may change, or a parameter go, only if one entry of the changelog names
both the parameter and its class or function. After a release, record what it added with
`python tests/test_signatures.py > tests/signatures.txt`, and check that no line went.
"""

import ast
import inspect
import re
from importlib import import_module
from inspect import Parameter
from pathlib import Path
from pkgutil import resolve_name

import pytest

CHANGELOG = Path(__file__).parents[1] / "CHANGELOG.md"
MODULES = ["sklearn_textrep", "sklearn_textrep.dask", "sklearn_textrep.datasets"]
# What users write as `vectors[word]`, `len(vectors)` and so on.
OPERATORS = ["__call__", "__contains__", "__getitem__", "__iter__", "__len__"]
# The rest of what comes from scikit-learn changes with its version.
INHERITED = ["get_params", "set_params", "set_output"]
POSITIONAL = Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD
VARIADIC = Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD


def describe(value):
    """Give "property", "settable property" or a signature without annotations."""
    if isinstance(value, property):
        return "settable property" if value.fset else "property"
    if not callable(value):
        return "property"  # Any other attribute is read in the same way.
    if inspect.isclass(value) and issubclass(value, Exception):
        return "exception"
    parameters = inspect.signature(value).parameters.values()
    return str(inspect.Signature([p.replace(annotation=p.empty) for p in parameters]))


def members(cls):
    for name in dir(cls):
        owners = [base.__module__ for base in cls.__mro__ if name in vars(base)]
        is_ours = any(owner.startswith("sklearn_textrep") for owner in owners)
        is_public = name in OPERATORS or not name.startswith("_")
        # scikit-learn makes set_fit_request and the like in each of our classes.
        if name in INHERITED or (is_ours and is_public and "_request" not in name):
            yield name


def current_lines():
    for module in map(import_module, MODULES):
        for name in module.__all__:
            value = getattr(module, name)
            yield f"{module.__name__}:{name} {describe(value)}"
            for member in members(value) if inspect.isclass(value) else []:
                yield f"    {member} {describe(getattr(value, member))}"


def read_recorded():
    recorded = {}
    for line in Path(__file__).with_name("signatures.txt").read_text().splitlines():
        name, description = line.split(maxsplit=1)
        if not line.startswith(" "):
            owner = name
        recorded[f"{owner}.{name}" if line.startswith(" ") else name] = description
    return recorded


def parse(signature):
    """Give the parameters of a signature, with each default as its source text."""
    arguments = ast.parse(f"def f{signature}: pass").body[0].args
    positional = [(a, Parameter.POSITIONAL_ONLY) for a in arguments.posonlyargs]
    positional += [(a, Parameter.POSITIONAL_OR_KEYWORD) for a in arguments.args]
    named = positional + [(a, Parameter.KEYWORD_ONLY) for a in arguments.kwonlyargs]
    defaults = [None] * (len(positional) - len(arguments.defaults))
    defaults += arguments.defaults + arguments.kw_defaults
    parameters = [
        Parameter(a.arg, kind, default=ast.unparse(node) if node else Parameter.empty)
        for (a, kind), node in zip(named, defaults, strict=True)
    ]
    variadic = zip((arguments.vararg, arguments.kwarg), VARIADIC, strict=True)
    return parameters + [Parameter(a.arg, kind) for a, kind in variadic if a]


def announced(name, changelog):
    """Give the code words of the newest version's entries that mention `name`."""
    newest = changelog.split("\n## ")[1]
    entries = re.split(r"\n(?=[-|#])", newest)
    code = (" ".join(re.findall(r"`([^`]+)`", entry)) for entry in entries)
    words = (set(re.findall(r"\w+", text)) for text in code)
    return set().union(*(found for found in words if name in found))


def is_compatible(recorded, current, may_change=()):
    if "(" not in recorded or "(" not in current:
        return current in (recorded, f"settable {recorded}")
    old, new = parse(recorded), parse(current)
    names = {parameter.name for parameter in old}
    current_names = {parameter.name for parameter in new}
    defaults = {p.name: p.default for p in new if p.default is not p.empty}
    old = [
        p.replace(default=defaults.get(p.name, p.default))
        if p.name in may_change
        else p
        for p in old
        if p.name in current_names or p.name not in may_change
    ]
    added = [parameter for parameter in new if parameter.name not in names]
    n_positional = sum(parameter.kind in POSITIONAL for parameter in old)
    return (
        all(parameter in new for parameter in old)
        and new[:n_positional] == old[:n_positional]
        and all(p.default is not p.empty or p.kind in VARIADIC for p in added)
    )


def pytest_generate_tests(metafunc):
    if "path" in metafunc.fixturenames:
        recorded = read_recorded()
        metafunc.parametrize(("path", "recorded"), recorded.items(), ids=list(recorded))


def test_released_api_is_kept(path, recorded):
    module, name = path.split(":")
    assert name.split(".")[0] in import_module(module).__all__
    current = describe(resolve_name(path))
    may_change = announced(name.split(".")[-1], CHANGELOG.read_text("utf-8"))
    assert is_compatible(recorded, current, may_change), (
        f"It was {recorded}\nand is {current}"
    )


@pytest.mark.parametrize(
    ("current", "is_allowed"),
    [
        ("(X, k=1, *, a=None, b='x')", True),
        ("(X, k=1, new=0, *, a=None, other=0, b='x', **rest)", True),
        ("(X, new=0, k=1, *, a=None, b='x')", False),
        ("(X, k=1, *, a=None, b='x', new)", False),
        ("(X, k=1, *, a=None)", False),
        ("(X, k=1, *, b='x', a=None)", True),
        ("(X, *, k=1, a=None, b='x')", False),
        ("(X, k=1.0, *, a=None, b='x')", False),
        ("(texts, k=1, *, a=None, b='x')", False),
        ("property", False),
    ],
)
def test_only_additions_with_defaults_are_allowed(current, is_allowed):
    assert is_compatible("(X, k=1, *, a=None, b='x')", current) == is_allowed


@pytest.mark.parametrize(
    ("entries", "is_allowed"),
    [
        ("- `Thing` now has\n  `k=2`.", True),
        ("| `Thing(k=2)` | Better |", True),
        ("- `Thing` is faster.\n- `Other(k=2)` is new.", False),
        ("- Thing has a new k.", False),
        ("## 0.1.0\n- `Thing(k=2)`", False),
    ],
)
def test_a_default_may_change_only_if_the_changelog_says_so(entries, is_allowed):
    may_change = announced("Thing", f"# Changelog\n## 0.2.0\n{entries}")
    assert is_compatible("(X, k=1)", "(X, k=2)", may_change) == is_allowed
    assert is_compatible("(X, k=1)", "(X)", may_change) == is_allowed
    assert not is_compatible("(X, k=1)", "(X, k)", may_change)


if __name__ == "__main__":
    print(*current_lines(), sep="\n")
