"""A font in which matplotlib can draw Chinese."""

from .caller import warn_of_data
from .extras import import_extra

# Those of Linux, macOS and Windows. Simplified Chinese comes first, as a Japanese font
# draws 门 and 直 otherwise. Before 3.11, matplotlib knows only a collection's first.
_FAMILIES = (
    "Noto Sans CJK SC",
    "Noto Sans SC",
    "Source Han Sans SC",
    "Source Han Sans CN",
    "PingFang SC",
    "Hiragino Sans GB",
    "Microsoft YaHei",
    "SimHei",
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
    "Noto Sans CJK JP",
    "Noto Serif CJK SC",
    "Heiti TC",
    "Arial Unicode MS",
    "SimSun",
    "Droid Sans Fallback",
)


def use_chinese_font() -> None:
    """Let matplotlib draw Chinese in your own plots. Needs the ``plot`` extra.

    It adds an installed font to ``rcParams["font.family"]``, after those that are
    there, or warns which one to install. Call it after choosing a style, as that resets
    the setting.
    """
    import_extra("matplotlib", "plot").rcParams["font.family"] = families_for("中")


def families_for(text: str) -> list[str]:
    """Give the font families in use, and then a Chinese one if `text` needs it."""
    in_use = import_extra("matplotlib", "plot").rcParams["font.family"]
    if max(text, default="") < "\u2e80":
        return list(in_use)
    if not (found := chinese_families()):
        warn_of_data(
            "No installed font has Chinese, so it shows as boxes. Install Noto "
            "Sans CJK (on Debian: fonts-noto-cjk)."
        )
    return list(dict.fromkeys([*in_use, *found[:1]]))


def chinese_families() -> list[str]:
    fonts = import_extra("matplotlib.font_manager", "plot")
    if not set(_FAMILIES) & set(fonts.get_font_names()):
        # matplotlib keeps its list on disk, and so misses fonts installed since.
        fonts.fontManager.ttflist += fonts.FontManager().ttflist
    installed = set(fonts.get_font_names())
    return [family for family in _FAMILIES if family in installed]
