"""How a sentence-transformers model says that it is to be used, read from its files."""

import os
import posixpath
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from . import hub

# Older models have a switch for each kind of pooling.
_POOLING_OF_SWITCH = {"cls_token": "cls", "mean_tokens": "mean", "max_tokens": "max"}
# Older models also name the file of their inputs after their kind of network.
_KINDS = "bert", "roberta", "distilbert", "camembert", "albert", "xlm-roberta", "xlnet"
POOLINGS = "mean", "cls", "max"
# The names under which a model states its prompts.
QUERY_NAMES, DOCUMENT_NAMES = ("query",), ("document", "passage", "corpus")


class OwnSettings(NamedTuple):
    """The defaults are for a model that states nothing."""

    pooling: str = "mean"
    normalize: bool = False
    # None is the longest input of the network.
    max_length: int | None = None
    long_text: str = "window"
    lowercase: bool = False
    truncate_dim: int | None = None
    # What a document's vector needs and BertEncoder cannot do, in words.
    beyond_us: tuple[str, ...] = ()
    # The prompts for other texts than documents, such as queries.
    other_prompts: tuple[str, ...] = ()
    # The most general of the lengths that the files state. Others override it.
    max_seq_length: int | None = None


def read_own_settings(name: str, revision: str | None) -> OwnSettings:
    try:
        return _read_settings(partial(hub.read_json, name, revision))
    except hub.ModelError as error:
        raise hub.cannot_load(name, error) from error
    # The settings decide the rows, so a file that cannot be read is not passed over.
    except Exception as error:
        raise hub.ModelError(
            f"Cannot read the settings in the files of the model {name!r}. Mend them, "
            f"or use a copy without modules.json. The cause was: {error!r}"
        ) from error


def fetch_settings(name: str, revision: str | None) -> None:
    """Put a model's optional files in the cache, or fail.

    sentence-transformers takes a file that it cannot fetch for one that is absent.
    """
    if os.path.isdir(name):
        return
    read = partial(hub.read_json, name, revision)
    if modules := read("modules.json"):
        read("config_sentence_transformers.json")
    for module in modules or ():
        if module["type"].split(".")[-1] == "Transformer":
            _inputs(read, module["path"])
            read(posixpath.join(module["path"], "tokenizer_config.json"))
    if not modules:
        read("tokenizer_config.json")


def _read_settings(read: Callable[[str], Any]) -> OwnSettings:
    folders = {m["type"].split(".")[-1]: m["path"] for m in read("modules.json") or ()}
    if "Pooling" not in folders:
        return OwnSettings()
    path = f"{folders['Pooling']}/config.json"
    if (config := read(path)) is None:
        raise FileNotFoundError(path)
    pooling = _pooling(config)
    inputs = _inputs(read)
    whole = read("config_sentence_transformers.json") or {}
    layers = folders.keys() - {"Transformer", "Pooling", "Normalize", "Dropout"}
    prompts = {
        name: text for name, text in (whole.get("prompts") or {}).items() if text
    }
    names = {*DOCUMENT_NAMES, whole.get("default_prompt_name")} - {*QUERY_NAMES}
    return OwnSettings(
        pooling if pooling in POOLINGS else "mean",
        "Normalize" in folders,
        _document_length(inputs),
        "truncate",
        bool(inputs.get("do_lower_case")),
        whole.get("truncate_dim"),
        (
            *([] if pooling in POOLINGS else [f"the pooling {pooling!r}"]),
            *(f"a {layer} layer" for layer in sorted(layers)),
            *(f"the prompt {prompts[name]!r}" for name in prompts if name in names),
        ),
        tuple(prompts[name] for name in prompts if name not in names),
        inputs.get("max_seq_length"),
    )


def _inputs(read: Callable[[str], Any], folder: str = "") -> dict[str, Any]:
    paths = (posixpath.join(folder, f"sentence_{kind}_config.json") for kind in _KINDS)
    return next(filter(None, map(read, paths)), {})


def _document_length(inputs: dict[str, Any]) -> int | None:
    """Give the stated length that wins in sentence-transformers."""
    tokenizer = inputs.get("tokenizer_args") or inputs.get("processor_kwargs") or {}
    lengths = (
        inputs.get("document_length"),
        tokenizer.get("model_max_length"),
        inputs.get("max_seq_length"),
    )
    return next(filter(None, lengths), None)


def _pooling(config: dict[str, Any]) -> str:
    prefix = "pooling_mode_"
    switches = [key for key in config if key.startswith(prefix) and config[key]]
    modes = config.get("pooling_mode") or [key.removeprefix(prefix) for key in switches]
    modes = [modes] if isinstance(modes, str) else modes
    return "+".join(_POOLING_OF_SWITCH.get(mode, mode) for mode in modes) or "mean"
