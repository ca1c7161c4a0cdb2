from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import post_migrate, pre_save


class AnnotationsConfig(AppConfig):
    name = "annotations"
    verbose_name = "Corpus"

    def ready(self) -> None:
        from annotations.actions.accounts import revoke_on_account_change
        from annotations.permissions import install_roles

        post_migrate.connect(install_roles, sender=self)
        pre_save.connect(revoke_on_account_change, sender=settings.AUTH_USER_MODEL)
