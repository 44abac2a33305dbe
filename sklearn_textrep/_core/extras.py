"""Optional dependencies."""

from importlib import import_module
from typing import Any


def import_extra(module: str, extra: str) -> Any:
    """Import a module that one of the package's extras installs."""
    try:
        return import_module(module)
    except ImportError as error:
        raise missing_extra(module, extra) from error


def missing_extra(module: str, extra: str) -> ImportError:
    return ImportError(
        f"This needs {module}, which the {extra!r} extra installs: "
        f'pip install "sklearn-textrep[{extra}]", or in a clone of the project, '
        f'pip install ".[{extra}]"'
    )
