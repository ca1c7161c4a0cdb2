import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from narrdb.benchmarks import (
    concordance,
    pages,
    search,
    startup,
    studies,
    tags,
    throughput,
    workbench,
    workers,
)
from narrdb.benchmarks.copied_library import NOVELS
from narrdb.management.base import NarrdbCommand

Argument = dict[str, Any]  # as `add_argument` takes it


@dataclass(frozen=True)
class Benchmark:
    help: str
    measure: Callable[..., Mapping[str, float]]
    arguments: Mapping[str, Argument] = field(default_factory=dict)
    """Their values are given to `measure` in this order."""


def _file(help_text: str) -> Argument:
    return {"type": Path, "metavar": "FILE", "help": help_text}


_BASELINE: Argument = {"type": Path, "metavar": "SCRIPT", "help": "default: the built-in notebook"}
_NOVELS = {"--novels": {"type": int, "default": NOVELS, "help": "default: 100"}}

BENCHMARKS = {
    "embedding": Benchmark(
        "the encoder's speed, and its agreement with the reference",
        throughput.measure_embedding,
        {"book": _file("a book"), "--baseline": _BASELINE},
    ),
    "analysis": Benchmark(
        "a book's whole analysis, and a rerun after one label",
        throughput.measure_analysis,
        {"book": _file("a book"), "--baseline": _BASELINE},
    ),
    "scaling": Benchmark(
        "a long book's time and memory, against its first tenth's",
        throughput.measure_scaling,
        {"book": _file("a long book")},
    ),
    "corpus": Benchmark(
        "the time and disk that the stored books took, and that larger corpora would",
        throughput.measure_corpus,
    ),
    "languages": Benchmark(
        "a book's analysis, token for token, against that of a book in another language",
        throughput.measure_languages,
        {"book": _file("a book"), "baseline": _file("the book to compare it with")},
    ),
    "workbench": Benchmark(
        "labelling and reading, alone and in a team",
        workbench.measure,
        {"book": _file("a book, or a stored book's slug")},
    ),
    "search": Benchmark(
        "search and export in a large corpus, made from the stored books in a scratch database",
        search.measure,
        {
            "book": _file("a book that is not stored, to take the queries from"),
            "--chunks": {"type": int, "default": search.CHUNKS, "help": "default: a million"},
        },
    ),
    "startup": Benchmark(
        "a whole `narrdb sql` command, against importing Django's admin and psycopg",
        startup.measure,
        {"--rounds": {"type": int, "default": startup.ROUNDS, "help": "default: %(default)s"}},
    ),
    "workers": Benchmark(
        "a batch on two clusters with a core each, against one such cluster",
        workers.measure,
        {"books": _file("books, or folders of them") | {"nargs": "+"}},
    ),
    "pages": Benchmark(
        "every page and list in a library of thousands of books, against the same in a small one",
        pages.measure,
        {
            "book": _file("a short story with dialogue, to make the library of"),
            "--books": {"type": int, "default": pages.BOOKS, "help": "default: 3000"},
        },
    ),
    "tags": Benchmark(
        "new suggestions after an answer, against a search by meaning, in copies of stored books",
        tags.measure,
        _NOVELS,
    ),
    "concordance": Benchmark(
        "a common word's first page, against a search by meaning, in copies of stored books",
        concordance.measure,
        _NOVELS,
    ),
    "studies": Benchmark(
        "a grouped study of thousands of made-up books, against analysing some real ones",
        studies.measure,
        {
            "novels": _file("the books to analyse") | {"nargs": "+"},
            "--books": {"type": int, "default": studies.BOOKS, "help": "default: 3000"},
        },
    ),
}


class Command(NarrdbCommand):
    help = "Measure speed and memory, and print the metrics as JSON."

    def add_arguments(self, parser: CommandParser) -> None:
        kinds = parser.add_subparsers(dest="kind", required=True)
        for name, kind in BENCHMARKS.items():
            own = kinds.add_parser(name, help=kind.help, description=f"Measure {kind.help}.")
            for argument, details in kind.arguments.items():
                own.add_argument(argument, **details)

    def handle(self, **options: Any) -> None:
        kind = BENCHMARKS[options["kind"]]
        names = [argument.removeprefix("--").replace("-", "_") for argument in kind.arguments]
        metrics = kind.measure(*(options[name] for name in names))
        self.stdout.write(json.dumps({name: round(value, 4) for name, value in metrics.items()}))
