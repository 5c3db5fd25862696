"""The docs' links lead somewhere, and results/ holds little but what they show."""

import re
from collections import Counter
from functools import cache
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from support import ROOT, execute

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.fixture
def results():
    """What a clone gets. `launchbench plot` may have drawn more beside it."""
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    listed = execute(["git", "-C", ROOT, "ls-files", "results"]).stdout
    return [ROOT / name for name in listed.splitlines() if (ROOT / name).exists()]


@cache
def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def links_in(page):
    """Each relative link's file and anchor."""
    parts = [part for token in tokens_of(page) for part in token.children or ()]
    for address in filter(None, (part.attrGet("href") or part.attrGet("src") for part in parts)):
        if not (link := urlsplit(address)).scheme:
            file = (page.parent / unquote(link.path)).resolve() if link.path else page
            yield file, unquote(link.fragment)


def anchors_in(page):
    """As GitHub makes them from the headings."""
    tokens, seen = tokens_of(page), Counter()
    for opening, heading in pairwise(tokens):
        if opening.type == "heading_open":
            text = "".join(part.content for part in heading.children)
            anchor = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
            seen[anchor] += 1


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_resolves(page):
    broken = [
        f"{file}#{anchor}"
        for file, anchor in links_in(page)
        if not file.exists() or (anchor and file.suffix == ".md" and anchor not in anchors_in(file))
    ]
    assert broken == []


def test_every_recorded_picture_is_linked(results):
    pictures = {file.resolve() for file in results if file.suffix in (".png", ".svg", ".html")}
    assert pictures
    assert pictures - {file for page in PAGES for file, _ in links_in(page)} == set()


def test_the_recorded_results_keep_a_clone_light(results):
    assert 0 < sum(file.stat().st_size for file in results) <= 12_000_000
