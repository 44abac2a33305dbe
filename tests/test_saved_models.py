import inspect
import json
import os
import pickle
import re
import subprocess
import sys
from pathlib import Path

import jieba
import pytest
from estimators import CASES, build, outcome
from old_cosines import counting_unknown_terms
from save_models import UNSEEN, WITH_WEIGHTS, fit_all
from sklearn.base import clone
from support import REVIEWS, load_samples

import sklearn_textrep
from sklearn_textrep import Tokenizer
from sklearn_textrep._saved import FORMAT_VERSION

TESTS = Path(__file__).parent
LOADERS = {
    "pickle": "pickle.loads(path.read_bytes())",
    "joblib": "joblib.load(path, mmap_mode='r')",
    "skops.io": "skops.io.load(path, trusted=skops.io.get_untrusted_types(file=path))",
}


def run_python(*arguments, hash_seed=0):
    paths = [TESTS, TESTS.parent / "benchmarks", os.environ.get("PYTHONPATH", "")]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(map(str, paths)),
        "PYTHONHASHSEED": str(hash_seed),
    }
    return subprocess.check_output([sys.executable, *arguments], env=environment)


def assert_same_outcome(actual, expected):
    if isinstance(expected, list | tuple):
        assert len(actual) == len(expected)
        for pair in zip(actual, expected, strict=True):
            assert_same_outcome(*pair)
    else:
        assert actual == pytest.approx(expected, abs=1e-5)


def round_trip(models, libraries, folder):
    """Save the models with each library, and check them in another process."""
    program = "import json, pathlib, sys; from save_models import UNSEEN, outcome"
    for library in libraries:
        with (folder / library).open("wb") as file:
            pytest.importorskip(library).dump(models, file)
        program += f"""
import {library}
path = pathlib.Path(sys.argv[1], "{library}")
models = {LOADERS[library]}
print(json.dumps([outcome(model, UNSEEN) for model in models.values()]))
"""
    expected = [outcome(model, UNSEEN) for model in models.values()]
    lines = run_python("-c", program, folder).splitlines()
    assert_same_outcome(list(map(json.loads, lines)), [expected] * len(libraries))


@pytest.mark.parametrize("library", LOADERS)
def test_round_trip_with_the_word_lists_gone(library, tmp_path):
    models = fit_all(tmp_path)
    for path in tmp_path.iterdir():
        path.unlink()
    round_trip(models, [library], tmp_path)


@pytest.mark.slow
def test_round_trip_with_weights_outside(tmp_path):
    models = {name: build(name, tmp_path).fit(REVIEWS) for name in WITH_WEIGHTS}
    round_trip(models, LOADERS, tmp_path)


def test_the_same_fit_gives_the_same_bytes(tmp_path):
    for seed in (1, 2):
        run_python(TESTS / "save_models.py", tmp_path / str(seed), hash_seed=seed)
    first, second = (path.read_bytes() for path in tmp_path.glob("*/models.pickle"))
    assert first == second


@pytest.mark.parametrize("name", CASES)
def test_use_does_not_change_the_bytes(name, tmp_path):
    estimator = build(name, tmp_path).fit(REVIEWS)
    before = pickle.dumps(estimator)
    outcome(estimator, UNSEEN)
    assert pickle.dumps(estimator) == before


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_models_of_every_format_version_still_work(version, request):
    if version == 2:
        request.getfixturevalue("fusing_ranks")
    folder = TESTS / "saved" / f"v{version}"
    models = load_samples(folder / "models.pickle")
    expected = json.loads((folder / "expected.json").read_text())
    assert models.keys() == expected.keys()
    for name, model in models.items():
        if version <= 2:
            expected[name] = counting_unknown_terms(model, UNSEEN, expected[name])
        assert_same_outcome(outcome(model, UNSEEN), expected[name])
        assert model.get_params()  # Fails if a new parameter has no migration.


@pytest.mark.parametrize("name", CASES)
def test_a_parameter_that_was_added_later_gets_its_default(name, tmp_path):
    estimator = build(name, tmp_path)
    state, cls = estimator.__getstate__(), type(estimator)
    defaults = {
        parameter.name: parameter.default
        for parameter in inspect.signature(cls).parameters.values()
        if parameter.default is not parameter.empty
    }
    del state["checksum"]
    for parameter in defaults:
        del state["attributes"][parameter]
    loaded = cls.__new__(cls)
    loaded.__setstate__(state)
    assert cls.__name__ in repr(loaded)
    assert clone(loaded).get_params(deep=False).items() >= defaults.items()


def as_format_1(estimator):
    estimator.__setstate__(estimator.__getstate__() | {"format_version": 1})
    return estimator


def test_an_old_model_is_made_at_first_use_and_not_at_load(tmp_path):
    tokenizer = as_format_1(Tokenizer(user_words=tmp_path / "words.txt"))
    tokenizer = pickle.loads(pickle.dumps(tokenizer))
    (tmp_path / "words.txt").write_text("吃海参 9 n", encoding="utf-8")
    text = "吃海参，鐵路恢復通車"
    assert tokenizer(text) == ["吃海参", *jieba.lcut("鐵路恢復通車")]
    assert tokenizer.set_params(hmm=True)(text) == ["吃海参", "鐵路", "恢復", "通車"]


def test_format_1_had_no_names_of_files_among_its_words():
    assert as_format_1(Tokenizer(user_words=["a.txt"]))("a.txt") == ["a.txt"]


def test_only_the_migrations_know_of_formats():
    package = Path(sklearn_textrep.__file__).parent
    knowing = {
        path.relative_to(package).parts[0]
        for path in package.rglob("*.py")
        if re.search(r"(?i)format[_ ](\d|version)", path.read_text("utf-8"))
    }
    assert knowing == {"_saved"}
