from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from analysis.errors import UserError
from analysis.languages import DEFAULT
from analysis.readers.document import one_line
from annotations.actions.lexicons import (
    add_lexicon,
    choose_default_lexicon,
    described,
    remove_lexicon,
)
from annotations.languages import chosen_language
from annotations.models import Book
from annotations.sheets.lexicons import MAX_MEGABYTES
from annotations.sheets.reader import load
from narrdb.emotion.scoring import scorers
from narrdb.management.base import NarrdbCommand
from narrdb.pipeline.freshness import wait_for


class Command(NarrdbCommand):
    help = "Add, list or remove emotion lexicons, or choose the default."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="NRC-VAD or its zip file, or any words with scores")
        remove = actions.add_parser("remove", help="remove one that was added")
        for each in (add, remove):
            each.add_argument("name", metavar="NAME")
            each.add_argument("--background", action="store_true", help="leave it to the workers")
        add.add_argument("file", metavar="FILE", type=Path)
        add.add_argument(
            "--language", default=DEFAULT.code, metavar="CODE", help="default: %(default)s"
        )
        remove.add_argument(
            "--language", default="", metavar="CODE", help="if several have the name"
        )
        add.add_argument(
            "--scale", nargs=2, type=float, metavar=("LOW", "HIGH"), help="default: from the scores"
        )
        listing = actions.add_parser("list", help="names and dimensions, the default first")
        default = actions.add_parser("default", help="choose the one used when none is named")
        default.add_argument("name", metavar="NAME")
        for each in (listing, default):
            each.add_argument("--language", metavar="CODE", help="default: the library's")

    def handle(self, *, action: str, **options: Any) -> None:
        if action == "list":
            for scorer in scorers(chosen_language(options["language"])).values():
                self.stdout.write(f"{scorer.name}: {', '.join(scorer.dimensions)}")
            return
        if action == "default":
            report = choose_default_lexicon(one_line(options["name"]), language=options["language"])
            self.note(report)
            return
        if action == "add":
            data = load(options["file"], MAX_MEGABYTES)
            given = {name: options[name] for name in ("language", "scale")}
            self.note(described(add_lexicon(options["name"], data, **given)))
        else:
            remove_lexicon(options["name"], language=options["language"])
        stale = list(Book.objects.exclude(status=Book.Status.READY).order_by("pk"))
        if not options["background"] and (failures := wait_for(stale)):
            raise UserError("\n".join(failures))
