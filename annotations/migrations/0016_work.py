"""Add `Work`, a proxy of `Book`, which has no table."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("annotations", "0015_narrations"),
    ]

    operations = [
        migrations.CreateModel(
            name="Work",
            fields=[],
            options={
                "proxy": True,
                "default_permissions": (),
                "indexes": [],
                "constraints": [],
            },
            bases=("annotations.book",),
        ),
    ]
