from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from analysis.errors import UserError
from analysis.reading.document import ReadError
from analysis.reading.files import book_files, read_path
from annotations.actions.books import add_book, retry
from annotations.models import Book
from narrdb.management.base import NarrdbCommand
from narrdb.pipeline.waiting import wait_for


class Command(NarrdbCommand):
    help = "Add books from files or folders, and analyse them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        parser.add_argument("--slug", default="", help="a short name for the book, if it is one")
        parser.add_argument("--collection", default="", metavar="NAME", help="add them to this")
        parser.add_argument(
            "--background", action="store_true", help="leave the analysis to the workers"
        )

    def handle(self, *, paths: list[Path], slug: str, collection: str, **options: Any) -> None:
        files = book_files(paths)
        if not files:
            raise UserError(f"There are no files in {', '.join(map(str, paths))}.")
        if slug and len(files) > 1:
            raise UserError(f"--slug names one book, and there are {len(files)} files.")

        books: dict[int, Book] = {}
        problems = []
        for file in files:
            try:
                book = self._add(file, slug, collection)
                books[book.pk] = book
            except ReadError as error:
                problems.append(str(error))
        if not options["background"]:
            problems += wait_for(list(books.values()))
        if problems:
            raise UserError("\n".join(problems))

    def _add(self, file: Path, slug: str, collection: str) -> Book:
        added = add_book(read_path(file), file_name=file.name, slug=slug, collection=collection)
        book = added.book
        if not added.is_new:
            self.stderr.write(f"This text is already stored, as {book.slug}.")
            retry(book)
        for warning in book.warnings:
            self.stderr.write(f"{book.slug}: {warning}")
        self.stdout.write(book.slug)
        return book
