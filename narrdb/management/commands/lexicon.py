from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from analysis.errors import UserError
from analysis.languages import ENGLISH
from annotations.actions.lexicons import add_lexicon, described, remove_lexicon
from annotations.models import Book
from annotations.sheets.lexicons import MAX_MEGABYTES
from annotations.sheets.reader import load
from narrdb.emotion.lexicons import scorers
from narrdb.management.base import NarrdbCommand
from narrdb.pipeline.waiting import wait_for


class Command(NarrdbCommand):
    help = "Add, list or remove emotion lexicons, and bring every book up to date."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="NRC-VAD or its zip file, or any words with scores")
        for each in (add, actions.add_parser("remove", help="remove one that was added")):
            each.add_argument("name", metavar="NAME")
            each.add_argument("--background", action="store_true", help="leave it to the workers")
        add.add_argument("file", metavar="FILE", type=Path)
        add.add_argument("--language", default=ENGLISH, metavar="CODE", help="default: en")
        add.add_argument(
            "--scale", nargs=2, type=float, metavar=("LOW", "HIGH"), help="default: from the scores"
        )
        actions.add_parser("list", help="each one's name and dimensions")

    def handle(self, *, action: str, **options: Any) -> None:
        if action == "list":
            for scorer in scorers().values():
                self.stdout.write(f"{scorer.name}: {', '.join(scorer.dimensions)}")
            return
        if action == "add":
            data = load(options["file"], MAX_MEGABYTES)
            given = {name: options[name] for name in ("language", "scale")}
            self.stderr.write(
                described(add_lexicon(options["name"], data, **given)), style_func=str
            )
        else:
            remove_lexicon(options["name"])
        stale = list(Book.objects.exclude(status=Book.Status.READY).order_by("pk"))
        if not options["background"] and (failures := wait_for(stale)):
            raise UserError("\n".join(failures))
