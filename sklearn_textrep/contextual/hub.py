"""Loading and identifying a model from huggingface.co or from a folder."""

import json
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path, PureWindowsPath
from typing import Any

import joblib

from .._core.caching import ProcessLock
from .._core.extras import import_extra
from .._core.references import Stamp, with_slashes
from .._core.typing import FilePath
from .._core.validation import InvalidInputError

# The ids of this text reveal a tokenizer's settings, whose names vary by release.
PROBE = "Café PYTHON's 苹果 1.5"
# Settings that change the output while the weights stay the same.
_SETTINGS = "num_attention_heads", "hidden_act", "layer_norm_eps", "is_decoder"
# Loading changes settings of the whole process, and then puts them back.
_LOADING = ProcessLock()


class ModelError(OSError, ValueError):
    """A model that cannot be found or used."""


def names_of(model: FilePath) -> tuple[str, str]:
    """Give a folder as resolved and as given, or a name on the hub twice."""
    name = with_slashes(model)
    return os.path.abspath(name) if os.path.isdir(name) else name, name


def stamps_of(name: str) -> tuple[Stamp, ...]:
    """Give a folder's files as they are now, at any depth."""
    folder = Path(name)
    if folder.is_dir():
        return tuple(map(Stamp.of, _files_in(folder, set())))
    # A path from another system, such as C:/bert, is not a name on the hub either.
    if PureWindowsPath(name).anchor or name.startswith("."):
        raise ModelError(
            f"Cannot load the model {name!r}: there is no such folder. If the weights "
            "of a fitted estimator have moved, give the new folder to relocate()."
        )
    return ()


def _files_in(folder: Path, seen: set[Path]) -> Iterator[Path]:
    seen.add(folder.resolve())  # A link may lead back.
    for path in sorted(folder.glob("*")):
        # Neither .git nor a cache of rows is a part of the model, and both change.
        if path.name.startswith(".") or os.path.exists(path / "cache.db"):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in seen:
            yield from _files_in(path, seen)


def read_json(name: str, revision: str | None, path: str) -> Any:
    """Give None for a file that the model is known not to have."""
    file = Path(name, path) if os.path.isdir(name) else fetch(name, revision, path)
    return json.loads(file.read_bytes()) if file and file.exists() else None


def fetch(name: str, revision: str | None, path: str) -> Path | None:
    """Get a file from the hub. Only a 404, or the cache's record of one, gives None."""
    library = import_extra("huggingface_hub", "bert")
    # The cache gives a path, None if it knows nothing, or else its mark for a 404.
    cached = library.try_to_load_from_cache(name, path, revision=revision)
    if not isinstance(cached, str | None):
        return None
    try:
        return Path(library.hf_hub_download(name, path, revision=revision))
    except library.errors.EntryNotFoundError as error:
        # A mirror's 404 may lack the hub's headers, and is then only the cause.
        answers = (getattr(e, "response", None) for e in (error, error.__cause__))
        if any(getattr(answer, "status_code", None) == 404 for answer in answers):
            return None
        raise ModelError(
            f"The hub did not say whether the model has {path}, and the cache does "
            "not know. Its vectors depend on that file."
        ) from error


@contextmanager
def loading(name: str, logging: Any) -> Iterator[None]:
    """Explain a failure, and hide the bar for reading weights but not for downloads."""
    # Early releases of transformers 5 have no hook, and show both bars.
    set_hook = getattr(logging, "set_tqdm_hook", lambda hook: None)
    with _LOADING():
        level, hook = logging.get_verbosity(), set_hook(_hidden_bar)
        try:
            yield
        # The libraries underneath raise many kinds, some of them a bare Exception.
        except Exception as error:
            raise cannot_load(name, error) from error
        finally:
            set_hook(hook)
            logging.set_verbosity(level)


def _hidden_bar(make: Any, arguments: Any, options: dict[str, Any]) -> Any:
    return make(*arguments, **options | {"disable": True})


def cannot_load(name: str, error: Exception) -> ModelError:
    cause = str(error).strip().split("\n")[0] or type(error).__name__
    advice = (
        ""
        if os.path.isdir(name)
        else "If huggingface.co cannot be reached, set the environment variable "
        "HF_ENDPOINT to a mirror before Python starts, or copy the model to a local "
        "folder and give that. "
    )
    return ModelError(
        f"Cannot load the model {name!r}. It must be the name of a model on "
        "huggingface.co, or a folder with a whole one, that needs no code of its "
        f"own. {advice}The cause was: {cause}"
    )


def check_has_tokens(name: str, tokenizer: Any) -> None:
    """Without its files, transformers makes up a tokenizer of five tokens."""
    special = set(getattr(tokenizer, "all_special_ids", ()))
    if special and len(tokenizer) <= len(special):
        raise ModelError(f"The model {name!r} has no tokenizer.json or vocab.txt.")


def check_none_missing(name: str, missing: Iterable[str]) -> None:
    """transformers makes up random weights for those that are missing."""
    if used := [key for key in missing if not re.search(r"pooler|^decoder\.", key)]:
        raise ModelError(f"The model {name!r} has no weights for {min(used)}.")


class Network:
    """A torch model, with a copy for each device and precision that is asked for."""

    checksum: str

    def __init__(self, torch: Any, model: Any, precision: str | None) -> None:
        self._torch, self._model = torch, model
        # A call to the tokenizer changes its settings.
        self._lock = ProcessLock()
        self._copies = {("cpu", precision): model}

    def placed(self, device: str, precision: str | None = None) -> Any:
        """Give the model on a device. With no `precision` it keeps its own."""
        with self._lock():
            if (device, precision) not in self._copies:
                _check_device(self._torch, device)
                dtype = precision and getattr(self._torch, precision)
                copy = deepcopy(self._model).to(device, dtype)
                self._copies[device, precision] = copy
            return self._copies[device, precision]


def _check_device(torch: Any, device: str) -> None:
    try:
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InvalidInputError(
            f"device={device!r} cannot be used here. It must be one that torch has, "
            f"such as 'cpu' or 'cuda': {error}"
        ) from error


def settings_of(config: Any) -> list[Any]:
    return [getattr(config, name, None) for name in _SETTINGS]


def checksum_of(torch: Any, model: Any, description: list[Any]) -> str:
    """Saved models hold this, so it must be the same in every release."""
    # By content alone, as releases of transformers rename and reorder weights.
    weights = sum(map(zlib.crc32, _weights_of(torch, model).values()))
    return f"{zlib.crc32(ascii(description).encode()) + weights:x}"


def _weights_of(torch: Any, model: Any) -> dict[str, Any]:
    return {
        name: weights.detach().contiguous().reshape(-1).view(torch.uint8).numpy()
        for name, weights in model.named_parameters()
        if "pooler" not in name
    }


def identity_of(torch: Any, model: Any, settings: list[Any], tokenizer: Any) -> str:
    """Give the key of cached rows. Unlike the checksum, a release may change it."""
    backend = getattr(tokenizer, "backend_tokenizer", tokenizer)
    rules = json.loads(backend.to_str()) if hasattr(backend, "to_str") else {}
    # Each call overwrites these two, so only the sides that they act on count.
    rules |= {
        s: getattr(tokenizer, f"{s}_side", None) for s in ("truncation", "padding")
    }
    text = json.dumps([settings, rules], sort_keys=True, default=str)
    return str(joblib.hash((text, _weights_of(torch, model))))


def with_surrogates_replaced(text: str) -> str:
    """Replace what UTF-8, and so a tokenizer, cannot hold."""
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)
