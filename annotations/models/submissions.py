"""Recent answers to forms, in the database so that every web process knows a repeated one."""

from django.db import models


class Submission(models.Model):
    key = models.CharField(
        max_length=64, primary_key=True, help_text="A digest of the user and the idempotency key."
    )
    # No foreign key: the submission may be the one that deletes its user.
    user_id = models.IntegerField()
    answered = models.DateTimeField(db_index=True)
    answer = models.BinaryField(help_text="Encrypted; only a repeat of the request can open it.")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Submission at {self.answered}"
