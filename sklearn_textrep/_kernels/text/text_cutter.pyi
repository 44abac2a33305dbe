from collections.abc import Callable, Collection

from ..words.scripts import Simplifier
from ..words.segmenter import Segmenter
from ..words.tagger import Tagger
from .auto_cutter import AutoCutter
from .run_cutter import RunCutter

class TextCutter:
    def __init__(
        self,
        method: str,
        cutter: AutoCutter | Segmenter | RunCutter | None = None,
        folds: Collection[str] = (),
        mend: Callable[[str], str] | None = None,
        simplifier: Simplifier | None = None,
        cuts_as_simplified: bool = False,
        for_search: bool = False,
        tagger: Tagger | None = None,
        kept_tags: Collection[str] = (),
    ) -> None: ...
    def tokens(self, string: str) -> list[str]: ...
    def tagged(self, string: str, tagger: Tagger) -> list[tuple[str, str]]: ...
