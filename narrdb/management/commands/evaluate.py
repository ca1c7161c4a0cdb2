import json
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from narrdb.management.base import NarrdbCommand
from narrdb.management.corpora import add_corpus_arguments, chosen, show_progress
from narrdb.pipeline.models import models

_NAMES = ("quotations", "mentions", "coreference", "speakers")


class Command(NarrdbCommand):
    help = "Score the models in use on the public corpora, and print the figures as JSON."

    def add_arguments(self, parser: CommandParser) -> None:
        add_corpus_arguments(parser, _NAMES)
        parser.add_argument("--split", choices=("test", "held-back", "training"), default="test")

    def handle(self, *, names: list[str], data: Path, split: str, **options: Any) -> None:
        names = chosen(names, _NAMES)
        from analysis.workshop.corpus import Corpus
        from analysis.workshop.figures import EVALUATIONS

        show_progress()
        corpus = Corpus(data)
        figures = {name: EVALUATIONS[name](corpus, split, models()) for name in names}
        rounded = json.loads(json.dumps(figures), parse_float=lambda text: round(float(text), 4))
        self.stdout.write(json.dumps(rounded, indent=2))
