import django.contrib.postgres.fields
import django.db.models.deletion
import django.db.models.functions.text
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotations", "0003_append_only_labels"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Category",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=40, unique=True)),
                (
                    "examples",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), size=None
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Dynamics",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("lexicon", models.CharField(max_length=50)),
                ("dimension", models.CharField(max_length=10)),
                ("coverage", models.FloatField(help_text="The share of the words that count.")),
                (
                    "curve",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.FloatField(), size=None
                    ),
                ),
                ("voice_kind", models.CharField(max_length=10)),
                ("tokens", models.PositiveIntegerField()),
                ("metrics", models.JSONField()),
            ],
            options={
                "ordering": ("id",),
                "abstract": False,
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Lexicon",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=50)),
                ("language", models.CharField(max_length=10)),
                (
                    "dimensions",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), size=None
                    ),
                ),
                (
                    "scale",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.FloatField(),
                        help_text="The ends of the file's own.",
                        size=None,
                    ),
                ),
                ("size", models.PositiveIntegerField()),
                (
                    "entries",
                    models.JSONField(help_text="For each word or phrase, its scores from 0 to 1."),
                ),
                ("digest", models.CharField(max_length=16)),
                ("added", models.DateTimeField(auto_now=True)),
            ],
            options={
                "ordering": ("id",),
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Segment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start_char", models.PositiveIntegerField()),
                ("end_char", models.PositiveIntegerField()),
                ("position", models.PositiveIntegerField()),
                ("model_category", models.CharField(max_length=40)),
                ("confidence", models.FloatField()),
                ("category", models.CharField(max_length=40)),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("model", "Model"),
                            ("script", "Script"),
                            ("annotator", "Annotator"),
                            ("curator", "Curator"),
                        ],
                        db_default="model",
                        max_length=10,
                    ),
                ),
                ("disputed", models.BooleanField(db_default=False)),
            ],
            options={
                "ordering": ("book_id", "position"),
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="StoryShape",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("lexicon", models.CharField(max_length=50)),
                ("dimension", models.CharField(max_length=10)),
                ("coverage", models.FloatField(help_text="The share of the words that count.")),
                (
                    "curve",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.FloatField(), size=None
                    ),
                ),
                (
                    "accumulated",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.FloatField(),
                        help_text="The curve before smoothing.",
                        size=None,
                    ),
                ),
                ("shape", models.CharField(max_length=20)),
                ("nearest", models.CharField(max_length=20)),
                ("fit", models.FloatField()),
                ("p", models.FloatField()),
            ],
            options={
                "ordering": ("id",),
                "abstract": False,
                "default_permissions": (),
            },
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
                ],
                max_length=20,
            ),
        ),
        migrations.AddIndex(
            model_name="label",
            index=models.Index(fields=["kind"], name="label_kind"),
        ),
        migrations.AddField(
            model_name="dynamics",
            name="book",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="dynamics",
                to="annotations.book",
            ),
        ),
        migrations.AddField(
            model_name="dynamics",
            name="speaker",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="annotations.entity",
            ),
        ),
        migrations.AddConstraint(
            model_name="lexicon",
            constraint=models.UniqueConstraint(
                django.db.models.functions.text.Lower("name"), name="one_lexicon"
            ),
        ),
        migrations.AddField(
            model_name="segment",
            name="book",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="segments",
                to="annotations.book",
            ),
        ),
        migrations.AddField(
            model_name="storyshape",
            name="book",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="shapes",
                to="annotations.book",
            ),
        ),
        migrations.AddConstraint(
            model_name="segment",
            constraint=models.UniqueConstraint(fields=("book", "start_char"), name="one_segment"),
        ),
    ]
