from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate, pre_migrate


class NarrdbConfig(AppConfig):
    name = "narrdb"

    def ready(self) -> None:
        from annotations.locks import book_changed
        from narrdb.pipeline.queue import queue_stale_work
        from narrdb.startup import after_migrating, before_migrating
        from narrdb.workers.tasks import hide_from_admin

        hide_from_admin()
        book_changed.connect(queue_stale_work)
        # These are sent once for each app that has models.
        corpus = apps.get_app_config("annotations")
        pre_migrate.connect(before_migrating, sender=corpus)
        post_migrate.connect(after_migrating, sender=corpus)
