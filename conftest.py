import os

import corpora
import numpy as np
import pytest

# NumPy 1 on Windows prints dtype=int64 after an array, which the examples lack.
if np.dtype(int) == np.int32:
    np.core.arrayprint._typelessdata.append(np.int64)

# The pages whose examples need more than the required dependencies.
PAGE_NEEDS = {
    "7-vectors-and-bert.md": ["torch", "transformers"],
    "contextual.md": ["sentence_transformers", "h5py", "cachetools"],
    "dask.md": ["distributed"],
    "other-tools.md": [
        *"bertopic keybert eli5 lime shap skrub pyLDAvis".split(),
        *"skl2onnx onnxruntime transformers rich".split(),
    ],
    "sequences.md": ["tokenizers"],
}


@pytest.fixture(autouse=True)
def folder_for_examples(request):
    """Run each page of the manual in a folder that has the files which it names."""
    page = request.node.path.name
    if not page.endswith(".md"):
        return
    is_guide = request.node.path.parent.name in ("guide", "zh")
    for module in PAGE_NEEDS.get(page, []) + ["snownlp", "matplotlib"] * is_guide:
        pytest.importorskip(module)
    if is_guide and ".savefig(" in request.node.path.read_text("utf-8"):
        from support import needs_chinese_font

        needs_chinese_font()
    folder = request.getfixturevalue("tmp_path")
    request.getfixturevalue("monkeypatch").chdir(folder)
    if page == "contextual.md":
        from tiny_models import write_elmo

        write_elmo(folder)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.name in (
            "contextual.md",
            "other-tools.md",
            "7-vectors-and-bert.md",
        ):
            item.add_marker(pytest.mark.slow)
        if item.get_closest_marker("slow"):  # It may have to download a model.
            item.add_marker(pytest.mark.timeout(840))
        if item.path.stem in ("dask", "test_dask"):
            # A cluster's shutdown leaves its sockets to the garbage collector.
            item.add_marker(pytest.mark.filterwarnings("ignore::ResourceWarning"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_if_skipped((yield))


def _fail_if_skipped(report):
    """Where everything is installed, a skip means that a test went missing."""
    if report.skipped and os.environ.get("TEXTREP_NO_SKIPS"):
        needs_corpora = "needs the public corpora" in str(report.longrepr)
        if needs_corpora and not corpora.DEFAULT_FOLDER.exists():
            return report  # They cannot be installed.
        report.outcome = "failed"
        report.longrepr = f"Skipped, but TEXTREP_NO_SKIPS is set: {report.longrepr}"
    return report
