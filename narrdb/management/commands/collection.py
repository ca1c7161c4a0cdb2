from dataclasses import fields, replace
from typing import Any

from django.core.management.base import CommandParser

from analysis.errors import UserError
from analysis.readers.document import FORMS
from annotations.actions.metadata import change_collection, set_filter
from annotations.lookups import find_book, find_collection
from annotations.metadata.collections import PRESETS, Criteria, read_pairs
from annotations.models import Gender
from narrdb.management.base import NarrdbCommand


class Command(NarrdbCommand):
    help = "Group books by hand or by a filter, and list a collection's books."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME")
        for verb in ("add", "remove"):
            parser.add_argument(f"--{verb}", nargs="+", default=[], metavar="SLUG")
        group = parser.add_argument_group("a filter, in place of any earlier one")
        group.add_argument("--preset", choices=PRESETS)
        group.add_argument("--author", dest="authors", action="append", metavar="NAME")
        group.add_argument("--genre", dest="genres", action="append", metavar="GENRE")
        group.add_argument("--subject", dest="subjects", action="append", metavar="WORD")
        for bound in ("year-from", "year-to", "born-from", "born-to"):
            group.add_argument(f"--{bound}", type=int, metavar="YEAR")
        group.add_argument("--form", choices=FORMS)
        group.add_argument("--language", metavar="CODE")
        group.add_argument("--gender", choices=Gender.values, help="the author's")
        group.add_argument("--where", dest="columns", action="append", metavar="COLUMN=VALUE")

    def handle(self, *, name: str, add: list[str], remove: list[str], **options: Any) -> None:
        given = {f.name: options[f.name] for f in fields(Criteria) if options[f.name] is not None}
        if "columns" in given:
            given["columns"] = read_pairs(given["columns"])
        criteria = replace(PRESETS.get(options["preset"], Criteria()), **given)
        if criteria.stored() and (add or remove):
            raise UserError("A collection is made by hand or by a filter; give one or the other.")
        if criteria.stored():
            collection = set_filter(name, criteria)
        elif add or remove:
            collection = change_collection(
                name, list(map(find_book, add)), list(map(find_book, remove))
            )
        else:
            collection = find_collection(name)
        for slug in collection.books.order_by("slug").values_list("slug", flat=True):
            self.stdout.write(slug)
