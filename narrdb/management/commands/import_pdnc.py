from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from analysis.corpora.pdnc import read_folder
from analysis.errors import UserError
from annotations.exchange.pdnc import import_pdnc
from narrdb.management.base import NarrdbCommand
from narrdb.pipeline.freshness import wait_for


class Command(NarrdbCommand):
    help = "Add novels of the Project Dialogism Novel Corpus, with their annotations as labels."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "folders", nargs="+", type=Path, metavar="FOLDER", help="a novel's, or one of novels"
        )
        parser.add_argument("--slug", default="", help="a short name for the book, if it is one")
        parser.add_argument("--collection", default="", metavar="NAME", help="add them to this")
        parser.add_argument(
            "--background", action="store_true", help="leave the analysis to the workers"
        )

    def handle(self, *, folders: list[Path], slug: str, collection: str, **options: Any) -> None:
        # All are read first, so that a bad one stops the command before anything is stored.
        novels = [read_folder(one) for folder in folders for one in _novels_in(folder)]
        if slug and len(novels) > 1:
            raise UserError(f"--slug names one book, and there are {len(novels)} novels.")
        books = []
        for novel in novels:
            result = import_pdnc(novel, slug=slug, collection=collection)
            books.append(result.book)
            self.note(f"{result.book.slug}: {result.added} labels added.")
            self.stdout.write(result.book.slug)
        if not options["background"] and (failures := wait_for(books)):
            raise UserError("\n".join(failures))


def _novels_in(folder: Path) -> list[Path]:
    return sorted(path.parent for path in folder.glob("*/novel_text.txt")) or [folder]
