from contextlib import closing
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotations.lookups import find_collection
from narrdb.console import save
from narrdb.management.base import NarrdbCommand
from narrdb.pipeline.freshness import update
from narrdb.tables.bundle import bundle, scope_of
from narrdb.tables.formats import FORMATS, PARQUET


class Command(NarrdbCommand):
    help = "Write a collection's tables and their manifest as one zip file to cite."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("collection", metavar="COLLECTION")
        parser.add_argument("--output", metavar="FILE", type=Path, required=True)
        parser.add_argument(
            "--format", choices=FORMATS, default=PARQUET.name, help="of the tables (parquet)"
        )
        parser.add_argument(
            "--texts", action="store_true", help="with the books' words, if you may pass them on"
        )

    def handle(self, *, collection: str, output: Path, **options: Any) -> None:
        chosen, texts = FORMATS[options["format"]], options["texts"]
        update(scope_of(found := find_collection(collection)))
        with closing(bundle(found, chosen, texts=texts)) as blocks:
            save(blocks, output)
