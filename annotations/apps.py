from django.apps import AppConfig
from django.db.models.signals import post_migrate


class AnnotationsConfig(AppConfig):
    name = "annotations"
    verbose_name = "Corpus"

    def ready(self) -> None:
        from annotations.roles import install_roles

        post_migrate.connect(install_roles, sender=self)
