"""Hooks for MkDocs, which takes every page to be in English."""

import json
import re
from pathlib import Path

from sklearn_textrep.words.scripts import HAN

SHOWN_OF_A_HIT = 200  # Characters.


def on_post_page(output, page, config):
    """Without its language, a browser may draw a Chinese page in Japanese forms."""
    is_chinese = page.file.src_uri.startswith("zh/")
    return output.replace('lang="en"', 'lang="zh-CN"', 1) if is_chinese else output


def on_post_build(config):
    """The search cuts only at spaces, so give it each short run of characters."""
    path = Path(config.site_dir, "search", "search_index.json")
    index = json.loads(path.read_text("utf-8"))
    for section in index["docs"]:
        text = f"{section['title']} {section['text']}"
        runs = (re.findall(f"(?=([{HAN}]{{{n}}}))", text) for n in (2, 3, 4))
        unseen = " ".join(run for each in runs for run in each)
        section["text"] = f"{section['text'].ljust(SHOWN_OF_A_HIT)} {unseen}"
    path.write_text(json.dumps(index), "utf-8")
