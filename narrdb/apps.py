from django.apps import AppConfig


class NarrdbConfig(AppConfig):
    name = "narrdb"

    def ready(self) -> None:
        from annotations.actions.changing import book_changed
        from narrdb.pipeline.queue import queue_stale_work

        book_changed.connect(queue_stale_work)
