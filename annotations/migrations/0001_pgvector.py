from django.contrib.postgres.operations import UnaccentExtension
from django.db import migrations
from pgvector.django import VectorExtension

from annotations import text_search


class Migration(migrations.Migration):
    operations = (
        VectorExtension(),
        UnaccentExtension(),
        migrations.RunPython(lambda *_: text_search.install(), migrations.RunPython.noop),
    )
