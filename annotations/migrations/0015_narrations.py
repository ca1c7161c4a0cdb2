"""Each stretch of a book has a narrator and a recipient."""

import django.db.models.deletion
from django.db import migrations, models

# Until its rerun, a book keeps the one narrator that it had, whether guessed or labelled.
KEEP_NARRATORS = """
INSERT INTO annotations_narration (
    book_id, start_char, end_char, model_narrator_id, narrator_id, section_narrator_id,
    source, section_source, recipient_source
)
SELECT DISTINCT ON (book.id)
    book.id, body_start, body_end, CASE WHEN narrator.model_is_narrator THEN narrator.id END,
    narrator.id, narrator.id, coalesce(role, 'model'), coalesce(role, 'model'), 'model'
FROM annotations_book AS book
JOIN annotations_entity AS narrator ON narrator.book_id = book.id
    AND narrator.is_narrator AND narrator.is_listed
LEFT JOIN (
    annotations_label AS label JOIN annotations_entity AS named ON named.id = value_entity_id
) ON kind = 'narrator' AND narrator.id IN (named.id, named.merged_into_id)
    AND NOT EXISTS (SELECT FROM annotations_edit WHERE undoes_id = label.edit_id)
ORDER BY book.id, role DESC
"""


class Migration(migrations.Migration):
    dependencies = [
        ("annotations", "0014_findings"),
    ]

    operations = [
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
                    ("narrator_from", "Narrator From"),
                    ("recipient_from", "Recipient From"),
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
            name="Narration",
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
                    "tale_start",
                    models.PositiveIntegerField(
                        help_text="Of the teller's first words, if it is a tale or an inset letter.",
                        null=True,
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
                        default="model",
                        max_length=10,
                    ),
                ),
                (
                    "recipient_source",
                    models.CharField(
                        choices=[
                            ("model", "Model"),
                            ("script", "Script"),
                            ("annotator", "Annotator"),
                            ("curator", "Curator"),
                        ],
                        default="model",
                        max_length=10,
                    ),
                ),
                (
                    "section_source",
                    models.CharField(
                        choices=[
                            ("model", "Model"),
                            ("script", "Script"),
                            ("annotator", "Annotator"),
                            ("curator", "Curator"),
                        ],
                        default="model",
                        max_length=10,
                    ),
                ),
                (
                    "book",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="narrations",
                        to="annotations.book",
                    ),
                ),
                (
                    "model_narrator",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="annotations.entity",
                    ),
                ),
                (
                    "model_recipient",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="annotations.entity",
                    ),
                ),
                (
                    "narrator",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="annotations.entity",
                    ),
                ),
                (
                    "recipient",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="annotations.entity",
                    ),
                ),
                (
                    "section_narrator",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="annotations.entity",
                    ),
                ),
            ],
            options={
                "ordering": ("book_id", "start_char"),
                "constraints": [
                    models.UniqueConstraint(fields=("book", "start_char"), name="one_narration")
                ],
            },
        ),
        migrations.RunSQL([KEEP_NARRATORS], migrations.RunSQL.noop),
    ]
