from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from analysis.errors import UserError
from annotations.lookups import find_book
from narrdb.console import save
from narrdb.management.base import NarrdbCommand
from narrdb.networks.api import MEDIA_TYPES, network_file
from narrdb.networks.selection import NetworkForm, SelectedNetwork
from narrdb.pipeline.freshness import Scope, update


class Command(NarrdbCommand):
    help = "Write one of a book's networks as GraphML, GEXF or CSV."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument(
            "--output", type=Path, required=True, metavar="FILE", help=".graphml, .gexf or .csv"
        )
        for name, field in NetworkForm.base_fields.items():
            choices = ", ".join(key for key, _ in getattr(field, "choices", ()))
            parser.add_argument(f"--{name}", help=choices or str(field.label or name).lower())

    def handle(self, *, slug: str, output: Path, **options: Any) -> None:
        if (extension := output.suffix.lower()[1:]) not in MEDIA_TYPES:
            raise UserError(f"Give the file one of the endings {', '.join(MEDIA_TYPES)}.")
        given = NetworkForm.of({name: options[name] for name in NetworkForm.base_fields}).checked()
        update(Scope.of_book(book := find_book(slug), "speakers"))
        chosen = SelectedNetwork(book, given)
        save([network_file(chosen, extension)], output)
        if chosen.why_empty:
            self.note(chosen.why_empty)
