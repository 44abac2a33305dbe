"""Opening a file of vectors that is compressed, or is the only one in an archive."""

import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from .._core.files import COMPRESSORS, TAR_SUFFIXES, compressor_of
from .._core.typing import FilePath
from .._core.validation import InvalidInputError

_KINDS = {".gz": "gzip", ".bz2": "bzip2"}
# What archives hold beside the vectors.
_NOT_VECTORS = r"(?i)(^|/)(\.[^/.]|__MACOSX|readme|licen[sc]e|copying)|\.(json|md|pdf)$"


@contextmanager
def open_vectors(path: FilePath) -> Iterator[tuple[Any, str]]:
    """Give the binary file, which can peek, and its name once it is unpacked."""
    name, suffix = Path(path).name, Path(path).suffix
    try:
        with ExitStack() as stack:
            file: Any = stack.enter_context(open(path, "rb"))
            # The first release saved vectors under such names too, with no archive.
            if name.lower().endswith(TAR_SUFFIXES) and tarfile.is_tarfile(path):
                tar = stack.enter_context(tarfile.open(fileobj=file))
                name = _only_file([m.name for m in tar if m.isfile()], path)
                file = tar.extractfile(name)
            elif suffix.lower() == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(file))
                name = _only_file([n for n in archive.namelist() if n[-1] != "/"], path)
                file = stack.enter_context(archive.open(name))
            elif compressor := compressor_of(path, file):
                file = stack.enter_context(compressor(file, "rb"))
                name = name.removesuffix(suffix)
            yield file, name
    except (
        EOFError,
        OSError,
        zlib.error,
        lzma.LZMAError,
        tarfile.TarError,
        zipfile.BadZipFile,
    ) as error:
        # bz2 raises a bare OSError, with no number, for bad data.
        if isinstance(error, OSError) and error.errno:
            raise
        kind = _KINDS.get(suffix.lower(), suffix[1:])
        raise InvalidInputError(
            f"{path} is not a whole {kind} file: {error}"
        ) from error


def _only_file(names: list[str], path: FilePath) -> str:
    found = [name for name in names if not re.search(_NOT_VECTORS, name)]
    if len(found) != 1:
        raise InvalidInputError(
            f"{path} must hold one file of vectors, but holds {found[:8] or 'none'}. "
            "Unpack the one that you want."
        )
    if found[0].lower().endswith(tuple(COMPRESSORS)):
        raise InvalidInputError(
            f"{path} holds {found[0]}, packed again. Unpack it first."
        )
    return found[0]
