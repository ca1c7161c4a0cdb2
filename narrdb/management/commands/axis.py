import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotations.languages import chosen_language, library_languages
from annotations.models import Axis, AxisBuild, Book
from annotations.sheets.reader import load
from narrdb.axes.building import from_contexts
from narrdb.axes.forms import AxisForm, Sampling, as_given, define_axis
from narrdb.axes.validation import add_pairs, axis_metrics
from narrdb.axes.versions import build_default_axes, current_axes, find_axis, retire, use_version
from narrdb.management.base import NarrdbCommand
from narrdb.pipeline.freshness import finish_job


class Command(NarrdbCommand):
    help = "Define, check and version semantic axes."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="add an axis, or a version of one")
        add.add_argument("name", metavar="NAME")
        for side in ("positive", "negative"):
            add.add_argument(f"--{side}", metavar="WORD,WORD", help="default: the last version's")
            add.add_argument(f"--{side}-label", metavar="NAME", help="default: the first word")
        check = actions.add_parser("check", help="print each axis's metrics as a line of JSON")
        check.add_argument("names", nargs="*", metavar="NAME", help="default: all in use")
        for each in (add, check):
            each.add_argument("--collection", metavar="NAME", help="sample contexts from its books")
            each.add_argument("--contexts", metavar="N", help="or from all books: N for each word")
            each.add_argument("--seed", metavar="N")
        pairs = actions.add_parser("pairs", help="add sentence pairs to test an axis on")
        use = actions.add_parser("use", help="score the books on another version")
        retiring = actions.add_parser("retire", help="stop scoring books on it")
        for each in (add, check, pairs, use, retiring):
            each.add_argument(
                "--language", default="", metavar="CODE", help="of the books it scores"
            )
        for each in (pairs, use, retiring):
            each.add_argument("name", metavar="NAME")
        pairs.add_argument("file", metavar="FILE", type=Path, help="columns: positive, negative")
        use.add_argument("version", metavar="VERSION", type=int)

    def handle(self, *, action: str, **options: Any) -> None:
        find = partial(find_axis, language=options["language"])
        given = {name: options[name] for name in AxisForm.base_fields if options.get(name)}
        if action == "add":
            self._report(_add(given))
        elif action == "check":
            language = given.pop("language", "")
            for axis in list(map(find, options["names"])) or _in_use(language):
                self._report(_compared(axis, given) if given else axis)
        elif action == "pairs":
            axis, path = find(options["name"]), options["file"]
            add_pairs(axis, load(path), path.name)
            self._report(axis)
        elif action == "use":
            use_version(find(options["name"], options["version"]))
        else:
            retire(find(options["name"]))
        if action in ("add", "use") and Book.objects.filter(status=Book.Status.QUEUED).exists():
            self.stderr.write("The books are queued for scoring, by a worker or `narrdb rerun`.")

    def _report(self, axis: Axis) -> None:
        found = axis_metrics(axis)
        for note in found["notes"]:
            self.stderr.write(f"{axis.name}: {note}")
        self.stdout.write(json.dumps(found, ensure_ascii=False))


def _in_use(language: str) -> Iterator[Axis]:
    for code in [chosen_language(language)] if language else library_languages():
        build_default_axes(code)
        yield from current_axes(code)


def _add(given: dict[str, Any]) -> Axis:
    if given.keys() & {"collection", "contexts"}:
        given["construction"] = Axis.Construction.CONTEXTS
    if not given.keys() >= {"positive", "negative"}:
        old = as_given(find_axis(given.get("name", ""), language=given.get("language", "")))
        given = {
            name: old[name] for name in old if name.removesuffix("_label") not in given
        } | given
    made = define_axis(AxisForm.of(given).checked())
    if isinstance(made, AxisBuild):
        finish_job(made)
    return find_axis(made.name, language=made.language)


def _compared(axis: Axis, given: dict[str, Any]) -> Axis:
    if axis.construction == Axis.Construction.WORDS:
        sampling = Sampling.of(given).checked()
        finish_job(from_contexts(axis.seeds, axis.language, **sampling, compared=axis))
    return find_axis(axis.name, axis.version, language=axis.language)
