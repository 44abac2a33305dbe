import pytest

from sklearn_textrep.text import analyzer


@pytest.fixture
def tiny_batches(monkeypatch):
    """Spread even a small corpus over many batches, and so over threads."""
    monkeypatch.setattr(analyzer, "BATCH_CHARACTERS", 60)
