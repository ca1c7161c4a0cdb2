"""What a release promises: the contents of its database, and the names that scripts rely on."""

import re
from argparse import SUPPRESS, ArgumentParser
from pathlib import Path

from django.core.management import load_command_class
from django.urls import resolve

from narrdb.backup.tables import run
from narrdb.cli import own_commands
from narrdb.studies import catalogue
from narrdb.tables.registry import TABLES
from tests.routes import routes

_MANUAL = Path(__file__).parents[2] / "docs" / "deployment.md"
# Through the public views, so that a later release may store it all otherwise.
_PEOPLES_WORK = {
    "books": "slug, title, year, genre, author_gender, language, body_start, body_end",
    "texts": "book, md5(text)",
    "collections": "name, books",
    "labels": "id, book, kind, start_char, end_char, value, username, role, standing, undone, "
    "supersedes, extract(epoch FROM created)::text",
    "comments": "book, start_char, end_char, text",
    "assignments": "book, is_blind",
    "lexicons": "name",
    "categories": "name",
    "axes": "name, language, version",
    "study_rows": "count(*)",
}


def contents():
    """Each row as one line of text."""
    return {
        table: sorted(
            " | ".join(map(str, row)) for row in run(f"SELECT {columns} FROM corpus.{table}")
        )
        for table, columns in _PEOPLES_WORK.items()
    }


def surface():
    settings = re.findall(r"^\| `([A-Z_]+)`", _MANUAL.read_text("utf-8"), re.MULTILINE)
    return {
        *(f"setting {name}" for name in settings),
        *(
            f"column {table.name}.{column.name} {column.type.value}"
            for table in TABLES.values()
            for column in table.columns
        ),
        *(
            f"study {name} {parameter}"
            for name in catalogue.NAMES
            for parameter in catalogue.find_kind(name).form.base_fields
        ),
        *(
            line
            # Benchmarks follow what is worth measuring.
            for name in own_commands().keys() - {"benchmark"}
            for line in _options(
                f"command {name}", load_command_class("narrdb", name).create_parser("", name)
            )
        ),
        *_api(),
    }


def _options(command, parser):
    yield command
    for action in parser._actions:
        if action.help == SUPPRESS or action.dest == "help":
            continue
        yield from (f"{command} {option}" for option in action.option_strings)
        if isinstance(action.choices, dict) and not action.option_strings:
            for name, choice in action.choices.items():
                is_parser = isinstance(choice, ArgumentParser)
                yield from _options(f"{command} {name}", choice) if is_parser else ()
        elif action.choices and not action.option_strings:
            yield from (f"{command} {choice}" for choice in action.choices)


def _api():
    """The pages' own routes change with their scripts, and are promised to nobody."""
    for route in routes():
        if view := getattr(resolve(route.example).func, "cls", None):
            methods = set(view().allowed_methods) - {"OPTIONS"}
            yield from (f"route {route.template} {method}" for method in methods)
