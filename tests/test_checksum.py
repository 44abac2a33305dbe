"""One changed byte in a saved model gives an error."""

import copy
import pickle
from zipfile import ZipFile

import joblib
import numpy as np
import pytest
from estimators import CASES, build
from support import REVIEWS

from sklearn_textrep import BagOfWords, SearchIndex, WordVectors
from sklearn_textrep._saved.checksum import checksum_of

WORDS = [f"word{number}" for number in range(2000)]
NUMBERS = np.arange(6000, dtype=np.float32).reshape(-1, 3)


@pytest.mark.parametrize("mmap_mode", ["pickle", None, "r"])
@pytest.mark.parametrize(
    ("make", "place"),
    [
        (lambda: BagOfWords().fit(WORDS), b"word0"),
        (lambda: BagOfWords(vocabulary=["tea", "soup"]), b"soup"),
        (lambda: BagOfWords(stop_words=["soup"]).build_analyzer(), b"soup"),
        (lambda: WordVectors(WORDS, NUMBERS), b"word77"),
        (lambda: WordVectors(WORDS, NUMBERS), NUMBERS[500].tobytes()),
        (lambda: WordVectors(WORDS, NUMBERS), NUMBERS[-1].tobytes()),
        (lambda: SearchIndex().fit([*WORDS, "Cold Soup"]), b"Cold Soup"),
        (lambda: SearchIndex().fit(["tea", "soup"], ids=[7, "Menu"]), b"Menu"),
    ],
)
def test_a_changed_byte_in_a_file(tmp_path, make, place, mmap_mode):
    sound, damaged = tmp_path / "sound", tmp_path / "damaged"
    with sound.open("wb") as file:
        (pickle if mmap_mode == "pickle" else joblib).dump(make(), file)
    content = bytearray(sound.read_bytes())
    content[content.index(place)] ^= 1
    damaged.write_bytes(content)

    def load(path):
        if mmap_mode == "pickle":
            return pickle.loads(path.read_bytes())
        return joblib.load(path, mmap_mode)

    load(sound)
    with pytest.raises(ValueError, match="does not match its checksum"):
        load(damaged)


def test_a_changed_document_with_skops(tmp_path):
    skops = pytest.importorskip("skops.io")
    sound, damaged = tmp_path / "sound", tmp_path / "damaged"
    skops.dump(SearchIndex().fit(["tea", "Cold Soup"]), sound)
    with ZipFile(sound) as old, ZipFile(damaged, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"Cold", b"Bold"))
    with pytest.raises(ValueError, match="does not match its checksum"):
        skops.load(damaged, trusted=skops.get_untrusted_types(file=damaged))


def arrays_in(value):
    if isinstance(value, np.ndarray) and value.size and value.dtype != object:
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from arrays_in(item)


@pytest.mark.parametrize("name", CASES)
def test_every_array_of_every_estimator_is_checked(name, tmp_path):
    model = build(name, tmp_path).fit(REVIEWS)
    state, loaded = copy.deepcopy(model.__getstate__()), copy.copy(model)
    for array in arrays_in(state):
        array.flags.writeable = True
        last = array.ravel("K").view(np.uint8)[-1:]
        last ^= 1
        with pytest.raises(ValueError, match="does not match its checksum"):
            loaded.__setstate__(state)
        last ^= 1
    loaded.__setstate__(state)
    assert state["checksum"] == loaded.__getstate__()["checksum"]


def test_the_checksum_is_the_same_everywhere():
    others = {
        "text": ("面\ud800" * 2000, "a"),
        "ids": (1, 2**70),
        "x": [0.1, None, b"a"],
    }
    for array in (NUMBERS, NUMBERS.astype(">f4"), np.asfortranarray(NUMBERS)):
        assert checksum_of(others | {"array": array}) == 2598540497
