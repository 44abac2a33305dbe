"""What differs on Windows, and models that move between systems."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from estimators import CASES, VECTORS, build
from support import REVIEWS

from sklearn_textrep import PretrainedVectors, Tokenizer
from sklearn_textrep.contextual import hub
from sklearn_textrep.text.offsets import _match


@pytest.mark.parametrize("name", CASES)
def test_a_saved_model_names_no_class_of_one_system(name, tmp_path):
    estimator = build(name, tmp_path).fit(REVIEWS)
    saved = pickle.dumps(estimator)
    assert b"pathlib" not in saved
    loaded = pickle.loads(saved).get_params()
    for parameter, value in estimator.get_params().items():
        if isinstance(value, Path):
            assert loaded[parameter] == value


@pytest.mark.parametrize("container", [list, tuple, set, frozenset])
def test_paths_among_words_load_as_paths(container):
    words = container(["海参", Path("lists", "a.txt"), "lists/a.txt"])
    tokenizer = Tokenizer(user_words=words)
    saved = pickle.dumps(tokenizer)
    assert b"pathlib" not in saved
    assert tokenizer.user_words is words
    loaded = pickle.loads(saved).user_words
    assert (type(loaded), loaded) == (container, words)


def test_a_relative_path_is_saved_with_slashes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    VECTORS.save(Path("data", "v.txt"))
    fitted = PretrainedVectors(Path("data", "v.txt")).fit(REVIEWS)
    assert fitted._model.source.file.paths[1] == "data/v.txt"
    assert hub.names_of(Path("a", "bert")) == ("a/bert", "a/bert")


@pytest.mark.parametrize("name", ["/absent/bert", r"C:\absent\bert", r"\absent\bert"])
def test_a_folder_of_any_system_is_not_sought_on_the_hub(name):
    with pytest.raises(OSError, match="relocate"):
        hub.stamps_of(name)


def test_a_refused_write_leaves_no_draft(tmp_path, monkeypatch):
    def refuse(draft, target):
        raise PermissionError

    path = tmp_path / "v.txt"
    path.write_bytes(b"old")
    path.chmod(0o444)
    monkeypatch.setattr("os.replace", refuse)  # As Windows does for such a file.
    with pytest.raises(PermissionError):
        VECTORS.save(path)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


def test_units_in_different_gaps_do_not_match_past_32_bits():
    # After place 0 and after place 4, the keys of unit 9 are 2**32 apart.
    old, new = np.array([1, 9, 5, 5, 2, 3, 9, 9]), np.array([1, 2, 9, 3])
    assert _match(old, new, 2**30).tolist() == [0, 4, -1, 5]
