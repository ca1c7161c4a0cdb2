"""Keep the detected sections apart from those in force, and note each one's work."""

import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotations", "0010_chosen_model"),
    ]

    operations = [
        migrations.CreateModel(
            name="DetectedSection",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start_char", models.PositiveIntegerField()),
                ("end_char", models.PositiveIntegerField()),
                ("title", models.TextField()),
                (
                    "part",
                    models.TextField(blank=True, help_text="The act that a scene belongs to."),
                ),
                (
                    "place",
                    models.TextField(blank=True, help_text="Where a scene is set, by its heading."),
                ),
                (
                    "work",
                    models.TextField(
                        blank=True, db_default="", help_text="Its story, in a collection."
                    ),
                ),
            ],
            options={
                "ordering": ("book_id", "start_char", "id"),
            },
        ),
        migrations.AddField(
            model_name="entity",
            name="anchor_offsets",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.PositiveIntegerField(),
                db_default=[],
                help_text="One in each of their works.",
                size=None,
            ),
        ),
        migrations.AddField(
            model_name="section",
            name="work",
            field=models.TextField(
                blank=True, db_default="", help_text="Its story, in a collection."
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
                    ("section", "Section"),
                    ("work", "Work"),
                ],
                max_length=20,
            ),
        ),
        migrations.AddIndex(
            model_name="section",
            index=models.Index(
                condition=models.Q(("work", ""), _negated=True),
                fields=["book", "start_char"],
                name="works",
            ),
        ),
        migrations.AddField(
            model_name="detectedsection",
            name="book",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="detected_sections",
                to="annotations.book",
            ),
        ),
        migrations.RunSQL(
            """INSERT INTO annotations_detectedsection
                (book_id, start_char, end_char, title, part, place)
            SELECT book_id, start_char, end_char, title, part, place
            FROM annotations_section ORDER BY book_id, position""",
            migrations.RunSQL.noop,
        ),
    ]
