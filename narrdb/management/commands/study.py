import json
from itertools import count
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from analysis.errors import UserError
from narrdb.charts.files import IMAGES, MEDIA_TYPES, PrintFormat
from narrdb.console import printable, save
from narrdb.management.base import NarrdbCommand, pairs
from narrdb.management.options import add_print_options
from narrdb.pipeline.freshness import finish_job
from narrdb.studies import running
from narrdb.studies.catalogue import NAMES, describe_kind
from narrdb.studies.files import JSON_FILE, every_file
from narrdb.tables.formats import FORMATS


class Command(NarrdbCommand):
    help = "Run a study of many books, and write its tables and figures to a folder."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("kind", metavar="KIND", type=str.lower, help=", ".join(NAMES))
        chosen: dict[str, Any] = {"action": "append", "default": []}
        parser.add_argument("--collection", metavar="NAME", help="default: all books", **chosen)
        parser.add_argument("--book", metavar="SLUG", help="a further book", **chosen)
        parser.add_argument("--set", metavar="KEY=VALUE", help="a parameter", **chosen)
        ends = parser.add_mutually_exclusive_group(required=True)
        ends.add_argument("--output", metavar="DIR", type=Path)
        ends.add_argument("--parameters", action="store_true", help="list them, and run nothing")
        parser.add_argument("--format", choices=FORMATS, default="csv", help="of the tables")
        parser.add_argument(
            "--figures", nargs="*", choices=IMAGES, default=list(IMAGES), help="default: all three"
        )
        add_print_options(parser)

    def handle(self, *, kind: str, output: Path | None, **options: Any) -> None:
        if output is None:
            for one in describe_kind(kind)["parameters"]:
                self.stdout.write(printable(_explained(one)))
            return
        given = {"collections": options["collection"], "books": options["book"]}
        given |= pairs("--set", options["set"])
        try:
            output.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UserError(f"Cannot make the folder {output}: {error.strerror}.") from None
        study = running.start(kind, given)
        finish_job(study)
        for note in filter(None, [study.summary, *study.notes]):
            self.note(note)
        files = list(
            every_file(study, options["format"], options["figures"], PrintFormat.of(options))
        )
        if kept := _set_aside(output, {name for name, _ in files} | _earlier_files(output)):
            self.note(f"The earlier files are now in {kept}.")
        for name, blocks in files:
            save(blocks, output / name)
            self.stdout.write(str(output / name))


def _earlier_files(folder: Path) -> set[str]:
    """The names that an earlier study may have written there, which would pass for this one's."""
    try:
        earlier = json.loads((folder / JSON_FILE).read_bytes())
        return {
            f"{part['name']}.{extension}"
            for parts, extensions in (
                (earlier["tables"], FORMATS),
                (earlier["charts"], MEDIA_TYPES),
            )
            for part in parts
            for extension in extensions
        }
    except (OSError, ValueError, LookupError, TypeError):
        return set()


def _set_aside(folder: Path, names: set[str]) -> Path | None:
    """Move the files of these names into a new subfolder, and return it if there were any."""
    try:
        if not (present := [path for path in folder.iterdir() if path.name in names]):
            return None
        candidates = (folder / f"earlier-{number}" for number in count(1))
        kept = next(path for path in candidates if not path.exists())
        kept.mkdir()
        for path in present:
            path.rename(kept / path.name)
    except OSError as error:
        raise UserError(f"Cannot move the earlier files in {folder}: {error.strerror}.") from None
    return kept


def _explained(parameter: dict[str, Any]) -> str:
    default = "" if parameter["default"] is None else f"={parameter['default']}"
    choices = f" Of: {', '.join(parameter['choices'])}." if parameter["choices"] else ""
    return f"{parameter['name'] + default:24} {parameter['description']}{choices}"
