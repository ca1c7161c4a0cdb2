from heapq import nlargest
from operator import itemgetter
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from analysis.errors import UserError
from annotations.actions.tags import find_tag
from annotations.lookups import find_book, find_collection
from narrdb.management.base import NarrdbCommand
from narrdb.management.rows import write_rows
from narrdb.pipeline.freshness import finish_job
from narrdb.suggestions.ranking import STORED_PASSAGES, current_versions, start_ranking
from narrdb.suggestions.tables import TAG_SUGGESTIONS
from narrdb.tables.formats import FORMATS
from narrdb.tables.rows import select


class Command(NarrdbCommand):
    help = "Search books for more of a tag, and list the best passages that nobody has answered."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("tag", metavar="TAG", help="the tag's name")
        parser.add_argument("--collection", metavar="NAME", help="default: all books")
        parser.add_argument(
            "--book", action="append", default=[], metavar="SLUG", help="or this book; repeatable"
        )
        parser.add_argument("--language", default="", help="needed if the books are in several")
        parser.add_argument("--limit", type=int, default=20, help="default: %(default)s")
        parser.add_argument(
            "--format", choices=FORMATS, help="default: the extension of --output, else jsonl"
        )
        parser.add_argument("--output", metavar="FILE", type=Path, help="default: standard output")

    def handle(self, **options: Any) -> None:
        if not 1 <= options["limit"] <= STORED_PASSAGES:
            raise UserError(f"The limit must be between 1 and {STORED_PASSAGES:,}.")
        tag, name = find_tag(options["tag"]), options["collection"]
        ranking = start_ranking(
            tag,
            collection=None if name is None else find_collection(name),
            books=list(map(find_book, options["book"])),
            language=options["language"],
        )
        finish_job(ranking)
        books, versions = ranking.books(), current_versions(ranking.language)
        slugs = {book.slug for book in books if book.pk in versions}
        if left_out := len(books) - len(slugs):
            self.note(f"Books left out, as not analysed or not up to date: {left_out:,}.")
        selection = select(TAG_SUGGESTIONS, where={"tag": tag.name})
        rows = (row for row in selection.stream() if row["book"] in slugs)
        best = nlargest(options["limit"], rows, key=itemgetter("score"))
        write_rows(selection.types, best, self.stdout, options["format"], options["output"])
