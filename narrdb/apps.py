from importlib import import_module
from typing import Any

from django.apps import AppConfig, apps
from django.conf import settings
from django.contrib.admin.checks import check_admin_app
from django.core import checks
from django.db.models.signals import post_migrate, pre_migrate


class NarrdbConfig(AppConfig):
    name = "narrdb"

    def ready(self) -> None:
        from annotations.locks import book_changed
        from narrdb.startup import after_migrating, before_migrating

        checks.register(_check_admin, checks.Tags.admin)
        book_changed.connect(_queue_stale_work)
        # These are sent once for each app that has models.
        corpus = apps.get_app_config("annotations")
        pre_migrate.connect(before_migrating, sender=corpus)
        post_migrate.connect(after_migrating, sender=corpus)


def _queue_stale_work(**signal: Any) -> None:
    """The queue imports every stage, which a command that changes no book has no use for."""
    from narrdb.pipeline.queue import queue_stale_work

    queue_stale_work(**signal)


def _check_admin(**options: Any) -> list[Any]:
    """Django's own check may run before the routes have registered any model."""
    import_module(settings.ROOT_URLCONF)
    return list(check_admin_app(None))
