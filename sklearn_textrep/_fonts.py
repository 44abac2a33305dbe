"""Finding a font in which matplotlib can draw Chinese."""

import warnings
from collections.abc import Iterable
from typing import Any

from ._extras import import_extra

FONT_ADVICE = "For Chinese, install Noto Sans CJK (on Debian: fonts-noto-cjk)."
# A Japanese or Traditional font lacks some of these.
_SIMPLIFIED = "这个词汉语务"


def use_chinese_font() -> None:
    """Let matplotlib draw Chinese in your own plots. Needs the ``plot`` extra.

    It adds an installed font to ``rcParams["font.family"]``, after those that are
    there, or warns which one to install. Call it after choosing a style, as that resets
    the setting.
    """
    settings, fonts = import_extra("matplotlib", "plot").rcParams, font_manager()
    path = font_with(_SIMPLIFIED, installed_fonts())
    if path is None:
        warnings.warn(
            f"No installed font has Chinese, so it shows as boxes. {FONT_ADVICE}",
            stacklevel=2,
        )
        return
    name = fonts.get_font(path).family_name
    if name not in fonts.get_font_names():
        fonts.fontManager.addfont(path)
    settings["font.family"] = list(dict.fromkeys([*settings["font.family"], name]))


def font_manager() -> Any:
    return import_extra("matplotlib.font_manager", "plot")


def installed_fonts() -> list[str]:
    """Give the paths of the fonts, plain styles first."""
    # From the disk, and not matplotlib's list, which misses fonts installed since.
    return sorted(font_manager().findSystemFonts(), key=_is_unusual)


def font_with(text: str, paths: Iterable[str]) -> str | None:
    """Give the first font that has all the letters and digits of a text."""
    get_font = font_manager().get_font
    codes = [ord(character) for character in text if character.isalnum()]
    for path in paths:
        try:
            if all(map(get_font(path).get_char_index, codes)):
                return path
        except (OSError, RuntimeError):
            continue  # Not a font that FreeType can open.
    return None


def _is_unusual(path: str) -> tuple[bool, str]:
    styles = ("bold", "italic", "light", "thin", "black", "serif", "lastresort")
    return any(style in path.lower() for style in styles), path
