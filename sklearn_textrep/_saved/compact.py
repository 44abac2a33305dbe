"""A smaller form of plain data, which is as quick to load and loses no bit.

Sorted terms share their starts. Most terms are rare, so their counts and weights take
few values, and one byte can stand for each.
"""

from typing import Any

import numpy as np

from .._core.records import is_plain_record
from .._core.typing import Array
from .._kernels.saved import coding
from .plain import Plain, rewritten

_WORTH_IT = 1024  # Items
_OTHER = 255  # The code of a value that is not among the common ones.


def compacted(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return _coded(value)
    if not is_plain_record(value):
        return value
    if value["record"] == "tuple":
        return value | {"items": list(map(compacted, value["items"]))}
    if value["record"] == "terms" and len(value["offsets"]) > _WORTH_IT:
        text, offsets = value["text"], value["offsets"]
        return {
            "record": "coded_terms",
            "code": coding.encode_terms(text, offsets),
            "n_terms": len(offsets) - 1,
            "n_bytes": int(offsets[-1] - offsets[0]),
        }
    return {name: compacted(item) for name, item in value.items()}


def expanded(value: Any) -> Any:
    return rewritten(value, {"coded_terms": _terms, "coded_array": _array}, None)


def _coded(values: Array) -> Any:
    is_plain = values.dtype.kind in "iuf" and values.itemsize in (4, 8)
    if not (is_plain and values.ndim == 1 and len(values) > _WORTH_IT):
        return values
    bits = _bits(values)
    sample = bits[:: len(bits) // (16 * _WORTH_IT) + 1]
    distinct, counts = np.unique(sample, return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[:_OTHER]
    if counts[commonest].sum() < len(sample) / 2:
        return values
    common = np.sort(distinct[commonest])
    codes = np.searchsorted(common, bits).astype(np.uint8)
    is_other = common.take(codes, mode="clip") != bits
    codes[is_other] = _OTHER
    return {
        "record": "coded_array",
        "common": common.view(values.dtype),
        "codes": codes,
        "others": np.asarray(values)[is_other],
    }


def _array(coded: Plain, owner: object) -> Any:
    common, others = _bits(coded["common"]), _bits(coded["others"])
    values = coding.decode_values(coded["codes"], common, others)
    return values.view(coded["common"].dtype)


def _bits(values: Array) -> Array:
    """As floats, 0.0 would be taken for -0.0."""
    return np.asarray(values).view(f"u{values.itemsize}")


def _terms(coded: Plain, owner: object) -> Plain:
    packed = coding.decode_terms(coded["code"], coded["n_terms"], coded["n_bytes"])
    return {"record": "terms", "text": packed[0], "offsets": packed[1]}
