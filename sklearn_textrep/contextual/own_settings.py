"""How a sentence-transformers model says that it is to be used, read from its files."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from .._core.extras import import_extra
from .hub import ModelError

# Older models have a switch for each kind of pooling.
_POOLING_OF_SWITCH = {"cls_token": "cls", "mean_tokens": "mean", "max_tokens": "max"}
# Older models also name the file of their inputs after their kind of network.
_KINDS = "bert", "roberta", "distilbert", "camembert", "albert", "xlm-roberta", "xlnet"
POOLINGS = "mean", "cls", "max"


class OwnSettings(NamedTuple):
    """The defaults are for a model that states nothing."""

    pooling: str = "mean"
    normalize: bool = False
    # None is the longest input of the network.
    max_length: int | None = None
    long_text: str = "window"
    lowercase: bool = False
    truncate_dim: int | None = None
    # What the files state and BertEncoder cannot do, in words.
    beyond_us: tuple[str, ...] = ()


def read_own_settings(name: str, revision: str | None) -> OwnSettings:
    try:
        return _read_settings(lambda path: _read_json(name, revision, path))
    # The settings decide the rows, so a file that cannot be read is not passed over.
    except Exception as error:
        raise ModelError(
            f"Cannot read the settings in the files of the model {name!r}. Mend them, "
            f"or use a copy without modules.json. The cause was: {error!r}"
        ) from error


def _read_settings(read: Callable[[str], Any]) -> OwnSettings:
    folders = {m["type"].split(".")[-1]: m["path"] for m in read("modules.json") or ()}
    if "Pooling" not in folders:
        return OwnSettings()
    path = f"{folders['Pooling']}/config.json"
    if (config := read(path)) is None:
        raise FileNotFoundError(path)
    pooling = _pooling(config)
    files = (read(f"sentence_{kind}_config.json") for kind in _KINDS)
    inputs: dict[str, Any] = next(filter(None, files), {})
    whole = read("config_sentence_transformers.json") or {}
    layers = folders.keys() - {"Transformer", "Pooling", "Normalize", "Dropout"}
    prompts = (whole.get("prompts") or {}).values()
    return OwnSettings(
        pooling if pooling in POOLINGS else "mean",
        "Normalize" in folders,
        inputs.get("max_seq_length"),
        "truncate",
        bool(inputs.get("do_lower_case")),
        whole.get("truncate_dim"),
        (
            *([] if pooling in POOLINGS else [f"the pooling {pooling!r}"]),
            *(f"a {layer} layer" for layer in sorted(layers)),
            *(f"the prompt {prompt!r}" for prompt in prompts if prompt),
        ),
    )


def _pooling(config: dict[str, Any]) -> str:
    prefix = "pooling_mode_"
    switches = [key for key in config if key.startswith(prefix) and config[key]]
    modes = config.get("pooling_mode") or [key.removeprefix(prefix) for key in switches]
    modes = [modes] if isinstance(modes, str) else modes
    return "+".join(_POOLING_OF_SWITCH.get(mode, mode) for mode in modes) or "mean"


def _read_json(name: str, revision: str | None, path: str) -> Any:
    """Give None for a file that the model does not have."""
    hub = import_extra("huggingface_hub", "bert")
    try:
        file = Path(name, path)
        if not Path(name).is_dir():
            file = Path(hub.hf_hub_download(name, path, revision=revision))
        return json.loads(file.read_bytes())
    except (FileNotFoundError, hub.errors.EntryNotFoundError):
        return None
