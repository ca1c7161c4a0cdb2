import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotations", "0004_emotion"),
    ]

    operations = [
        migrations.CreateModel(
            name="Edge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "graph",
                    models.CharField(
                        choices=[
                            ("narrative", "Places named"),
                            ("settings", "Places where the scene is set"),
                            ("conversation", "Conversation"),
                            ("copresence", "Co-presence"),
                        ],
                        max_length=12,
                    ),
                ),
                ("weight", models.PositiveIntegerField()),
                (
                    "book",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="annotations.book",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="annotations.entity",
                    ),
                ),
                (
                    "target",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="annotations.entity",
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
                "abstract": False,
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Node",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "graph",
                    models.CharField(
                        choices=[
                            ("narrative", "Places named"),
                            ("settings", "Places where the scene is set"),
                            ("conversation", "Conversation"),
                            ("copresence", "Co-presence"),
                        ],
                        max_length=12,
                    ),
                ),
                ("community", models.PositiveIntegerField()),
                ("modularity", models.FloatField(help_text="Of the whole graph.")),
                ("centralities", models.JSONField()),
                (
                    "book",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="annotations.book",
                    ),
                ),
                (
                    "entity",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="annotations.entity",
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
                "abstract": False,
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Star",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start_char", models.PositiveIntegerField()),
                ("end_char", models.PositiveIntegerField()),
                (
                    "graph",
                    models.CharField(
                        choices=[
                            ("narrative", "Places named"),
                            ("settings", "Places where the scene is set"),
                            ("conversation", "Conversation"),
                            ("copresence", "Co-presence"),
                        ],
                        max_length=12,
                    ),
                ),
                ("token", models.PositiveIntegerField()),
                (
                    "characters",
                    models.JSONField(
                        help_text="For each, an id and the offset and token of the name."
                    ),
                ),
                (
                    "book",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="annotations.book",
                    ),
                ),
                (
                    "place",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="annotations.entity",
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
                "abstract": False,
                "default_permissions": (),
            },
        ),
    ]
