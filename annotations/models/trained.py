"""Which models this library uses: its encoder, and weights that a user has trained."""

from django.db import models


class TrainedModel(models.Model):
    """Stands in for the shipped weights of one model, for every worker on this database."""

    name = models.CharField(max_length=30, unique=True)
    digest = models.CharField(max_length=12)
    data = models.BinaryField(help_text="Named arrays in safetensors format.")
    score = models.FloatField(help_text="On the held-back books.")
    seed = models.IntegerField()
    adopted = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"{self.name} {self.digest}"


class LibraryEncoder(models.Model):
    """The one row that says how every process on this database embeds text."""

    backend = models.CharField(max_length=10, help_text="int8 or reference.")
    # These are empty while each language uses the encoder of its profile.
    model = models.TextField(default="", help_text="A chosen model's name.")
    revision = models.TextField(default="", help_text="A commit, or a checksum.")
    folder = models.TextField(default="", help_text="Its path, if not on the hub.")
    dimensions = models.PositiveSmallIntegerField(null=True, help_text="Of its vectors.")

    class Meta:
        default_permissions = ()
        constraints = (models.CheckConstraint(name="one_encoder", condition=models.Q(id=1)),)

    def __str__(self) -> str:
        return self.backend
