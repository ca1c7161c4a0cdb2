"""A library may choose another model for its vectors."""

from django.db import migrations, models
from pgvector.django import HalfVectorField


class Migration(migrations.Migration):
    dependencies = [("annotations", "0009_modularity_chance")]

    operations = [
        migrations.AddField(
            "libraryencoder",
            "model",
            models.TextField(default="", help_text="A chosen model's name."),
        ),
        migrations.AddField(
            "libraryencoder",
            "revision",
            models.TextField(default="", help_text="A commit, or a checksum."),
        ),
        migrations.AddField(
            "libraryencoder",
            "folder",
            models.TextField(default="", help_text="Its path, if not on the hub."),
        ),
        migrations.AddField(
            "libraryencoder",
            "dimensions",
            models.PositiveSmallIntegerField(help_text="Of its vectors.", null=True),
        ),
        migrations.AlterField("chunk", "embedding", HalfVectorField(dimensions=384, null=True)),
        migrations.AlterField(
            "turnvector", "embedding", HalfVectorField(dimensions=384, null=True)
        ),
    ]
