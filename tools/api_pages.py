"""A hook for MkDocs that writes the API reference, with a page for each public name.

The pages are not files, as their few lines would say nothing to a reader on GitHub.
"""

import re
from importlib import import_module

from griffe import Extension
from mkdocs.structure.files import File

MODULES = ["sklearn_textrep", "sklearn_textrep.datasets", "sklearn_textrep.dask"]
PATHS = {
    f"{module}.{name}".removeprefix("sklearn_textrep."): f"{module}.{name}"
    for module in MODULES
    for name in sorted(import_module(module).__all__, key=str.lower)
}
# It inherits `explain`, but does not offer it.
OPTIONS = {"SequenceIndexer": '    options:\n      filters: ["!^_", "!^explain$"]'}


class ChoicesWithoutBraces(Extension):
    """Griffe would take the first of {"a", "b"} for the default, and drop the rest."""

    def on_instance(self, *, obj, **_):
        def plain(match):
            return match[1] + match[2].replace(", ", " or ")

        if docstring := obj.docstring:
            docstring.value = re.sub(r"(?m)^(\w+ : )\{(.*?)\}", plain, docstring.value)


def on_config(config):
    config.nav.append({"API": [{name: f"api/{name}.md"} for name in PATHS]})


def on_files(files, config):
    for name, path in PATHS.items():
        content = f"::: {path}\n{OPTIONS.get(name, '')}"
        files.append(File.generated(config, f"api/{name}.md", content=content))
