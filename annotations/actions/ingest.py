"""Add the books in a file or an archive, for the command and the upload page alike."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from django.contrib.auth.models import User
from django.db import transaction

from analysis.errors import UserError
from analysis.readers.document import ReadError, one_line
from analysis.readers.files import read_book, unpack
from annotations.actions.books import Added, add_book, check_reading, set_form, set_language
from annotations.actions.metadata import check_by_hand
from annotations.metadata.files import is_metadata_file


@dataclass(frozen=True)
class IngestedFile:
    """What became of one file. With neither a book nor a refusal, it holds metadata."""

    name: str
    added: Added | None = None
    refusal: str = ""


@dataclass(frozen=True)
class Ingest:
    """The choices that hold for every file of a batch."""

    user: User | None = None
    slug: str = ""
    collection: str = ""
    form: str = ""
    language: str = ""

    def check(self) -> None:
        check_reading(form=self.form, language=self.language)
        if self.collection.strip():
            check_by_hand(self.collection)

    def add_file(self, name: str, data: bytes) -> Iterator[IngestedFile]:
        if self.slug and sum(not is_metadata_file(each) for each, _ in unpack(name, data)) > 1:
            raise UserError(f"--slug names one book, and {name} holds several.")
        for member, content in unpack(name, data):
            yield self._outcome(member, content)

    def _outcome(self, name: str, content: bytes | ReadError) -> IngestedFile:
        if is_metadata_file(name):
            return IngestedFile(name)
        if isinstance(content, ReadError):
            return IngestedFile(name, refusal=str(content))
        try:
            return IngestedFile(name, self._add(name, content))
        except ReadError as error:
            return IngestedFile(name, refusal=str(error))
        except UserError as error:
            return IngestedFile(name, refusal=one_line(f"{name}: {error}"))

    def _add(self, name: str, data: bytes) -> Added:
        document = read_book(name, data, form=self.form, language=self.language)
        with transaction.atomic():
            added = add_book(
                document,
                user=self.user,
                file_name=PurePosixPath(name).name,
                slug=self.slug,
                collection=self.collection,
            )
            if not added.is_new and self.form:
                set_form(added.book, self.form, user=self.user, document=document)
            if not added.is_new and self.language:
                set_language(added.book, self.language, user=self.user)
        return added
