"""Store the spans that are no part of the story, and let labels name them."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotations", "0012_nested_turns"),
    ]

    operations = [
        migrations.AddField(
            model_name="book",
            name="skips_digest",
            field=models.CharField(
                blank=True, db_default="", default="", editable=False, max_length=16
            ),
        ),
        migrations.AddField(
            model_name="booktext",
            name="detected_skips",
            field=models.JSONField(
                help_text="The reader's, as start, end and reason. Null until it has looked.",
                null=True,
            ),
        ),
        migrations.AlterField(
            model_name="label",
            name="kind",
            field=models.CharField(
                choices=[
                    ("speaker", "Speaker"),
                    ("quotation", "Quotation"),
                    ("mention", "Mention"),
                    ("gender", "Gender"),
                    ("name", "Name"),
                    ("alias", "Alias"),
                    ("merge", "Merge"),
                    ("type", "Type"),
                    ("narrator", "Narrator"),
                    ("cast", "Cast"),
                    ("author_gender", "Author Gender"),
                    ("structure", "Structure"),
                    ("concept", "Concept"),
                    ("skip", "Skip"),
                    ("section", "Section"),
                    ("work", "Work"),
                ],
                max_length=20,
            ),
        ),
        migrations.CreateModel(
            name="Skip",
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
                    "reason",
                    models.CharField(
                        choices=[
                            ("running_head", "Running head"),
                            ("page_number", "Page number"),
                            ("signature", "Signature"),
                            ("note", "Note"),
                            ("caption", "Caption"),
                            ("contents", "Contents"),
                            ("other", "Other"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("model", "Model"),
                            ("script", "Script"),
                            ("annotator", "Annotator"),
                            ("curator", "Curator"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "book",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="skips",
                        to="annotations.book",
                    ),
                ),
            ],
            options={
                "verbose_name": "skipped span",
                "ordering": ("book_id", "start_char"),
                "indexes": [models.Index(fields=["book", "start_char"], name="skip_offset")],
            },
        ),
    ]
