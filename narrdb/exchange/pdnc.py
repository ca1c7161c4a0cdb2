"""Add a PDNC novel from its three uploaded files."""

import tempfile
from dataclasses import replace
from pathlib import Path

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile

from analysis.corpora.pdnc import FILES, read_folder
from analysis.errors import UserError
from analysis.readers.document import one_line
from analysis.readers.files import MAX_BOOK_BYTES
from annotations.actions.import_pdnc import ImportedNovel, import_pdnc


def import_uploaded(files: list[UploadedFile], title: str, user: User) -> ImportedNovel:
    """A browser does not say what the folder was called, so the user gives the title."""
    chosen = {file.name: file for file in files}
    if missing := [name for name in FILES if name not in chosen]:
        raise UserError(f"Choose all three of the novel's files; missing: {', '.join(missing)}.")
    if not one_line(title):
        raise UserError("Give the novel's title.")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "upload")
        folder.mkdir()
        for name in FILES:
            if (chosen[name].size or 0) > MAX_BOOK_BYTES:
                raise UserError(f"{name} is over the limit of {MAX_BOOK_BYTES // 2**20} MB.")
            (folder / name).write_bytes(chosen[name].read())
        novel = read_folder(folder)
    document = replace(novel.document, title=one_line(title))
    return import_pdnc(replace(novel, document=document), user=user)
