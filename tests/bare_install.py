"""Checks that need nothing but the required dependencies, not even pytest."""

import subprocess
import sys

EXTRAS = "torch transformers tokenizers h5py dask matplotlib snownlp".split()


def check_import_is_silent_and_light():
    program = f"import sklearn_textrep, sys; assert not sys.modules.keys() & {EXTRAS}"
    result = subprocess.run([sys.executable, "-c", program], capture_output=True)
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b""), result


def check_the_five_transformers():
    import sklearn_textrep as textrep

    half = round(0.5**0.5, 6)
    for transformer, expected in [
        (textrep.OneHot(), [1, 1]),
        (textrep.BagOfWords(), [2, 2]),
        (textrep.NGramVectorizer(), [2, 1, 2, 2]),
        (textrep.SmoothedTfidf(), [half, half]),
        (textrep.SequenceIndexer(), [3, 2, 3, 2]),
    ]:
        [row] = transformer.fit_transform(["海参Soup，海参 soup"]).toarray().round(6)
        assert row.tolist() == expected, (transformer, row)


if __name__ == "__main__":
    check_import_is_silent_and_light()
    check_the_five_transformers()
    print("The import is silent, and the five transformers work.")
