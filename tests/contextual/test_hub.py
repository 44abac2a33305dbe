"""A file that the hub does not give is not a file that the model lacks."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from tiny_models import write_bert, write_sentence_model

from sklearn_textrep import BertEncoder, SentenceEncoder
from sklearn_textrep.contextual import bert_network

constants = pytest.importorskip("huggingface_hub.constants")
TEXTS = ["good 面条"]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, self.path.partition("/resolve/")[2].partition("/")[2]
        file, headers = hub.folder / path, {"X-Repo-Commit": "a" * 40}
        status, body = hub.statuses.get(path, 200 if file.is_file() else 404), b""
        if "/tree/" in self.path:
            status, body = 200, b"[]"
        elif status == 200:
            body = file.read_bytes()
            headers["ETag"] = hashlib.sha256(body).hexdigest()
        elif status == 404 and path not in hub.statuses:
            headers["X-Error-Code"] = "EntryNotFound"
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def do_HEAD(self):
        self.do_GET()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Serve a model with CLS pooling on the loopback, to an empty cache."""
    folder = write_sentence_model(tmp_path, dense=False)["model"]  # This may skip.
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.folder = folder
    server.statuses, server.model = {}, f"mock/m{abs(hash(tmp_path))}"
    address = f"http://127.0.0.1:{server.server_port}"
    template = address + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    # Windows warns that it may make none, and Wine only pretends to.
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_SYMLINKS", True, raising=False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr("huggingface_hub.hf_api.api.endpoint", address)
    monkeypatch.setattr("time.sleep", lambda seconds: None)  # Between its retries.
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def assert_as_from_a_folder(hub):
    rows = BertEncoder(hub.model).transform(TEXTS)
    np.testing.assert_array_equal(rows, BertEncoder(hub.folder).transform(TEXTS))


@pytest.mark.parametrize("cls", [BertEncoder, SentenceEncoder])
@pytest.mark.parametrize(
    "path", ["modules.json", "sentence_bert_config.json", "tokenizer_config.json"]
)
def test_a_503_is_an_error_and_is_not_remembered(hub, cls, path):
    hub.statuses[path] = 503
    with pytest.raises(OSError, match=f"HF_ENDPOINT.*whether the model has {path}"):
        cls(hub.model).fit()
    hub.statuses.clear()
    assert_as_from_a_folder(hub)


def test_offline_with_a_cache_that_lacks_the_file(hub, monkeypatch):
    bert_network.load_network(hub.model, None)  # This caches the network alone.
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    for cls in BertEncoder, SentenceEncoder:
        with pytest.raises(OSError, match=r"whether the model has modules\.json"):
            cls(hub.model).fit()


def test_a_404_and_the_caches_record_of_it_show_absence(hub, tmp_path, monkeypatch):
    hub.folder = write_bert(tmp_path)["model"]
    assert_as_from_a_folder(hub)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    del bert_network.load_network(hub.model, None).own_settings
    assert_as_from_a_folder(hub)


def test_a_mirrors_bare_404_shows_absence(hub, tmp_path):
    hub.folder, hub.statuses["modules.json"] = write_bert(tmp_path)["model"], 404
    assert_as_from_a_folder(hub)
