from typing import Any

from django.core.management.base import CommandParser

from analysis.encoder.loading import BACKENDS
from annotations.models import Book
from narrdb.books.encoder import DEFAULT_MODEL, change_encoder
from narrdb.management.base import NarrdbCommand
from narrdb.pipeline.freshness import finish_job
from narrdb.pipeline.models import library_encoder


class Command(NarrdbCommand):
    help = "Show or change the encoder that embeds this library's books, searches and axes."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "backend", nargs="?", choices=BACKENDS, help="changing it embeds every book again"
        )
        parser.add_argument(
            "--model",
            help="a sentence-transformers model for all vectors: a folder, NAME or NAME@REVISION "
            f"on the Hugging Face hub, or {DEFAULT_MODEL} for each language's own",
        )

    def handle(self, *, backend: str | None, model: str | None, **options: Any) -> None:
        if backend or model is not None:
            for build in change_encoder(backend=backend, model=model):
                finish_job(build)
            if Book.objects.filter(status=Book.Status.QUEUED).exists():
                self.stderr.write("The books are queued, for a worker or `narrdb rerun`.")
        row = library_encoder()
        self.stdout.write(row.backend)
        if row.model:
            self.stdout.write(f"{row.model}@{row.revision} ({row.dimensions} dimensions)")
