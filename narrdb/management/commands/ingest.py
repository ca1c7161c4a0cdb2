from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.urls import reverse

from analysis.errors import UserError
from analysis.gutenberg.catalogue import read_number
from analysis.gutenberg.mirror import Mirror, download_record, download_text, text_name
from analysis.readers.document import FORMS, ReadError
from analysis.readers.files import book_files, file_bytes
from annotations.actions.books import Added, retry
from annotations.actions.ingest import Ingest, IngestedFile
from annotations.actions.metadata import add_description
from annotations.metadata.descriptions import facts_of
from annotations.metadata.files import is_metadata_file
from annotations.models import Book, Description
from narrdb.database.connection import retry_on_disconnect
from narrdb.management.base import NarrdbCommand
from narrdb.management.options import add_column_option, read_files
from narrdb.pipeline.freshness import wait_for

_GUTENBERG = "gutenberg:"


class Command(NarrdbCommand):
    help = "Add books from files, folders or Project Gutenberg, and analyse them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "paths", nargs="+", metavar="PATH", help="a file, a folder, or gutenberg:NUMBER"
        )
        parser.add_argument("--slug", default="", help="a short name for the book, if it is one")
        parser.add_argument("--collection", default="", metavar="NAME", help="add them to this")
        parser.add_argument("--form", default="", choices=FORMS, help="detected unless given")
        parser.add_argument(
            "--language", default="", metavar="CODE", help="such as en; detected unless given"
        )
        parser.add_argument(
            "--metadata",
            action="append",
            default=[],
            type=Path,
            metavar="FILE",
            help="a sheet (CSV or xlsx), or Gutenberg's catalogue (CSV or RDF)",
        )
        add_column_option(parser)
        parser.add_argument(
            "--background", action="store_true", help="leave the analysis to the workers"
        )

    def handle(self, *, paths: list[str], slug: str, collection: str, **options: Any) -> None:
        intake = Ingest(None, slug, collection, options["form"], options["language"].lower())
        intake.check()
        files, numbers = _sources(list(map(str, paths)), slug)
        sheets = read_files(list(map(Path, options["metadata"])), options["column"])

        # Not the books themselves, each of which may have its text in memory.
        stored = set()
        problems = []
        for outcome in self._outcomes(intake, files, numbers):
            if outcome.added:
                self._announce(outcome.added)
                stored.add(outcome.added.book.pk)
            elif outcome.refusal:
                problems.append(outcome.refusal)
            elif not sheets:
                self.note(f"{outcome.name} is not a book. To use it, give it with --metadata.")
        if not stored and not problems:
            raise UserError("There are no books here; `narrdb import_metadata` takes a sheet.")
        books = Book.objects.filter(pk__in=stored).order_by("pk")
        for sheet in sheets:
            self.note(retry_on_disconnect(partial(sheet.apply, books)))
        if not options["background"]:
            problems += wait_for(retry_on_disconnect(lambda: list(books)))
            for book in retry_on_disconnect(lambda: list(books.exclude(findings=[]))):
                self._report_findings(book)
        if problems:
            raise UserError("\n".join(problems))

    def _outcomes(
        self, intake: Ingest, files: list[Path], numbers: list[int]
    ) -> Iterator[IngestedFile]:
        for file in files:
            try:
                is_sheet = is_metadata_file(file.name) and file.exists()
                yield from _added(intake, file.name, b"" if is_sheet else file_bytes(file))
            except ReadError as error:
                yield IngestedFile(file.name, refusal=str(error))
        mirror = Mirror()
        for number in numbers:
            try:
                yield from self._download(intake, mirror, number)
            except UserError as error:
                yield IngestedFile(text_name(number), refusal=f"{_GUTENBERG}{number}: {error}")

    def _download(self, intake: Ingest, mirror: Mirror, number: int) -> Iterator[IngestedFile]:
        text = download_text(mirror, number)
        facts = {"gutenberg_id": number}
        try:
            record = download_record(mirror, number)
            facts |= facts_of(record.title, record.metadata)
        except UserError as error:
            self.note(f"{_GUTENBERG}{number} has only the metadata in its text. {error}")
        for outcome in _added(intake, text_name(number), text):
            if outcome.added:
                origin = Description.Origin.CATALOGUE
                retry_on_disconnect(partial(add_description, outcome.added.book, origin, facts))
            yield outcome

    def _report_findings(self, book: Book) -> None:
        for found in book.findings:
            place = f"{reverse('reader:read', args=[book.slug])}?at={found['start_char']}"
            self.note(f"{book.slug} may not have been read well. {found['message']} See {place}")

    def _announce(self, added: Added) -> None:
        book = added.book
        if not added.is_new:
            self.note(f"This text is already stored, as {book.slug}.")
            retry_on_disconnect(partial(retry, book, in_bulk=True))
        for notice in book.notices:
            self.note(f"{book.slug}: {notice}")
        self.stdout.write(book.slug)


def _added(intake: Ingest, name: str, data: bytes) -> list[IngestedFile]:
    """Adding a file again, after a restart of the database, stores no text twice."""
    return retry_on_disconnect(lambda: list(intake.add_file(name, data)))


def _sources(paths: list[str], slug: str) -> tuple[list[Path], list[int]]:
    """The files, and the numbers of the books to download."""
    remote = [path for path in paths if path.lower().startswith(_GUTENBERG)]
    numbers = list(dict.fromkeys(read_number(path[len(_GUTENBERG) :]) for path in remote))
    files = book_files(path for path in paths if path not in remote)
    if not files and not numbers:
        raise UserError(f"There are no files in {', '.join(paths)}.")
    count = len(numbers) + sum(not is_metadata_file(file.name) for file in files)
    if slug and count > 1:
        raise UserError(f"--slug names one book, and there are {count} files.")
    return files, numbers
