import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import sklearn_textrep
from sklearn_textrep import dask, datasets

PROJECT = Path(__file__).parents[1]
READMES = [PROJECT / "README.md", PROJECT / "README.zh-CN.md"]
PAGES = [*READMES, *sorted(PROJECT.glob("docs/**/*.md"))]
GUIDE = sorted(PROJECT.glob("docs/guide/*.md"))


def links(text):
    return re.findall(r"\]\((?!http)([^)#]+)", text)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_example_is_a_doctest_and_every_link_leads_somewhere(page):
    text = page.read_text("utf-8")
    assert not re.findall(r"```py\w*\n(?!>>> ).*|doctest: *\+SKIP", text)
    assert [link for link in links(text) if not (page.parent / link).exists()] == []


def test_the_two_readmes_have_the_same_code_links_and_figures():
    def facts(readme):
        text = re.sub(r" +# .*|.*\(README.*", "", readme.read_text("utf-8"))
        text = text.replace("docs/zh/", "docs/guide/")
        code = re.findall(r"(?s)```.*?```", text)
        rows = "".join(line for line in text.split("\n") if line.startswith("|"))
        return code, links(text), re.findall(r"\d+(?:\.\d+)?", rows)

    assert facts(READMES[0]) == facts(READMES[1])


@pytest.mark.parametrize("page", GUIDE, ids=lambda page: page.name)
def test_the_guide_has_the_same_code_and_pictures_in_both_languages(page):
    def code(path):
        text = path.read_text("utf-8")
        blocks = "".join(re.findall(r"(?s)```.*?```", text))
        return re.sub(r" +# .*", "", blocks), re.findall(r"[\w-]+\.png\)", text)

    assert code(page) == code(PROJECT / "docs" / "zh" / page.name)


def test_each_chinese_page_has_an_english_one():
    assert sorted(p.name for p in PROJECT.glob("docs/zh/*.md")) == [
        p.name for p in GUIDE
    ]


@pytest.mark.slow
def test_the_site_builds_strictly_with_every_public_name(tmp_path):
    pytest.importorskip("mkdocstrings")
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "-d", tmp_path]
    subprocess.run(command, cwd=PROJECT, check=True)
    html = "".join(page.read_text("utf-8") for page in tmp_path.glob("api/*/*.html"))
    names = [
        f"{module.__name__}.{name}"
        for module in (sklearn_textrep, dask, datasets)
        for name in module.__all__
    ]
    names += [f"sklearn_textrep.BM25.{name}" for name in ("fit", "explain", "idf_")]
    assert [name for name in names if f'id="{name}"' not in html] == []
    # A docstring's first choice is not its default.
    defaults = re.findall(r"(?s)<b><code>strip_accents<.*?default:\s*<code>(\w*)", html)
    assert set(defaults) == {"None"}
    assert 'lang="zh-CN"' in (tmp_path / "zh/1-start/index.html").read_text("utf-8")
    index = json.loads((tmp_path / "search/search_index.json").read_text("utf-8"))
    assert any("同义词" in section["text"].split() for section in index["docs"])
