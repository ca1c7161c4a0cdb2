from typing import Any

from django.core.management.base import CommandParser

from analysis.encoder.loading import BACKENDS
from annotations.actions.books import retry_all
from annotations.models import Book
from narrdb.axes.building import embed_again
from narrdb.management.base import NarrdbCommand
from narrdb.pipeline.freshness import finish_job
from narrdb.pipeline.models import library_backend, set_library_backend


class Command(NarrdbCommand):
    help = "Show or change the encoder that embeds this library's books, searches and axes."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "backend", nargs="?", choices=BACKENDS, help="changing it embeds every book again"
        )

    def handle(self, *, backend: str | None, **options: Any) -> None:
        if backend:
            set_library_backend(backend)
            retry_all()
            for build in embed_again():
                finish_job(build)
            if Book.objects.filter(status=Book.Status.QUEUED).exists():
                self.stderr.write("The books are queued, for a worker or `narrdb rerun`.")
        self.stdout.write(library_backend())
