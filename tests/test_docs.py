"""The manual's links and commands."""

import re
from argparse import _SubParsersAction
from functools import cache
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from django.core.management import get_commands, load_command_class
from markdown_it import MarkdownIt

from narrdb.studies.catalogue import find_kind

ROOT = Path(__file__).resolve().parents[1]
README = ROOT / "README.md"
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
CALL = re.compile(r"(?<![\w/.-])narrdb ([a-z_]+)\b([^\n|)]*)")
COMMENT = re.compile(r" # .*")
# An argument, such as a query, but not a command that the shell substitutes.
QUOTED = re.compile(r'(?<= )"[^"$]*"')


@cache
def tokens(page):
    blocks = MarkdownIt().enable("table").parse(page.read_text("utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def links(page):
    """The file and the anchor of each relative link or image."""
    for token in tokens(page):
        address = token.attrGet("href") or token.attrGet("src")
        if address and not (parts := urlsplit(address)).scheme:
            path = (page.parent / unquote(parts.path)).resolve() if parts.path else page
            yield path, unquote(parts.fragment)


def anchors(page):
    """As GitHub makes them from the headings."""
    return {
        re.sub(r"[^\w\- ]", "", tokens(page)[place + 1].content.lower()).replace(" ", "-")
        for place, token in enumerate(tokens(page))
        if token.type == "heading_open"
    }


def calls(page):
    """The command and the words after it, wherever the page's code runs narrdb."""
    code = "\n".join(t.content for t in tokens(page) if t.type in ("fence", "code_inline"))
    code = COMMENT.sub("", QUOTED.sub("TEXT", code.replace("\\\n", " ")))
    return [(name, rest.split()) for name, rest in CALL.findall(code)]


def options(parser, words):
    """Those of the command, and of the subcommand that the words begin with."""
    for action in parser._actions:
        yield from action.option_strings
        if isinstance(action, _SubParsersAction) and words:
            yield from options(action.choices[words[0]], words[1:])


@each_page
def test_every_link_and_anchor_resolves(page):
    broken = [
        (path, anchor)
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    assert set(PAGES) - {path for path, _ in links(README)} == {README}


def test_every_picture_is_shown():
    shown = {path for page in PAGES for path, _ in links(page)}
    assert set((ROOT / "docs" / "images").iterdir()) - shown == set()


@each_page
def test_every_command_and_option_exists(page):
    for name, words in calls(page):
        assert name in get_commands()
        parser = load_command_class(get_commands()[name], name).create_parser("narrdb", name)
        given = {word.rstrip("'") for word in words if word.startswith("--")}
        assert given <= set(options(parser, words)), name


@each_page
def test_every_study_and_parameter_exists(page):
    for name, words in calls(page):
        if name == "study" and words and words[0] != "KIND":
            given = {then.partition("=")[0] for word, then in pairwise(words) if word == "--set"}
            assert given <= set(find_kind(words[0]).form.base_fields), words[0]


def test_the_commands_are_found():
    assert {"ingest", "sql", "study"} <= {name for name, _ in calls(README)}
