"""What loading any model by its name on huggingface.co, or from a folder, needs."""

import json
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import Any

import joblib

from .._core.caching import ProcessLock
from .._core.references import Stamp, with_slashes
from .._core.typing import FilePath
from .._core.validation import NONE, PATH, STRING, InvalidInputError, Rule

HUB_RULES = {
    "model": PATH._replace(allowed="a model's name or a folder"),
    "revision": NONE | STRING,
    "device": Rule(
        "a device, such as 'cpu' or 'cuda'",
        lambda value: isinstance(value, str) or type(value).__name__ == "device",
    ),
}
# Its ids show a tokenizer's settings, whatever a release of transformers calls them.
PROBE = "Café PYTHON's 苹果 1.5"
# What changes the output without changing a weight.
_SETTINGS = "num_attention_heads", "hidden_act", "layer_norm_eps", "is_decoder"
# Loading changes settings of the whole process, and then puts them back.
_LOADING = ProcessLock()


class ModelError(OSError, ValueError):
    """A model that cannot be found or used."""


def names_of(model: FilePath) -> tuple[str, str]:
    """Give a folder as resolved and as given, or a name on the hub twice."""
    name = with_slashes(model)
    return os.path.abspath(name) if os.path.isdir(name) else name, name


def present_name(names: tuple[str, str]) -> str:
    """A relative path may still hold after a move."""
    return next(filter(os.path.isdir, names), names[0])


def stamps_of(name: str) -> tuple[Stamp, ...]:
    """Give a folder's files as they are now, at any depth."""
    folder = Path(name)
    if folder.is_dir():
        return tuple(map(Stamp.of, _files_in(folder, set())))
    # A root or a drive, as the model may have been fitted on another system.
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
            raise _cannot_load(name, error) from error
        finally:
            set_hook(hook)
            logging.set_verbosity(level)


def _hidden_bar(make: Any, arguments: Any, options: dict[str, Any]) -> Any:
    return make(*arguments, **options | {"disable": True})


def _cannot_load(name: str, error: Exception) -> ModelError:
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


def check_device(torch: Any, device: str) -> None:
    try:
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InvalidInputError(
            f"device={device!r} cannot be used here. It must be one that torch has, "
            f"such as 'cpu' or 'cuda': {error}"
        ) from error


def check_unchanged(name: str, checksum: str, expected: str) -> None:
    if checksum != expected:
        raise ValueError(
            f"The model {name!r} has changed since this estimator was fitted, so its "
            "output would too. Put the earlier one back, or fit again, with a revision "
            "to pin it."
        )


def check_is_a_copy(name: str, checksum: str, expected: str) -> None:
    if checksum != expected:
        raise InvalidInputError(
            f"{name!r} is not the model that this estimator was fitted with: their "
            "checksums differ. Give a copy of that model, or fit again."
        )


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
    # Each call sets these two, from the sides.
    rules |= {
        s: getattr(tokenizer, f"{s}_side", None) for s in ("truncation", "padding")
    }
    text = json.dumps([settings, rules], sort_keys=True, default=str)
    return str(joblib.hash((text, _weights_of(torch, model))))


def with_surrogates_replaced(text: str) -> str:
    """Replace what UTF-8, and so a tokenizer, cannot hold."""
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)
