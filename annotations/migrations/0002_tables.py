import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.contrib.postgres.search
import django.db.models.constraints
import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
import pgvector.django.halfvec
import pgvector.django.indexes
from django.conf import settings
from django.db import migrations, models

import annotations.models.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("annotations", "0001_pgvector"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="ArrayStore",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=30)),
                ("data", models.BinaryField(help_text="Named arrays in safetensors format.")),
            ],
        ),
        migrations.CreateModel(
            name="Authorship",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("name", models.CharField(max_length=200)),
                ("key", models.TextField(help_text="The same for every way of writing the name.")),
                ("birth_year", models.IntegerField(blank=True, null=True)),
                (
                    "gender",
                    models.CharField(
                        choices=[
                            ("female", "Female"),
                            ("male", "Male"),
                            ("other", "Other"),
                            ("unknown", "Unknown"),
                        ],
                        default="unknown",
                        max_length=10,
                    ),
                ),
                ("gender_source", models.CharField(blank=True, max_length=10)),
            ],
            options={
                "ordering": ("book_id", "position"),
            },
        ),
        migrations.CreateModel(
            name="Book",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(max_length=80, unique=True)),
                ("title", models.CharField(max_length=500)),
                ("author", models.CharField(blank=True, max_length=500)),
                (
                    "stated_author_gender",
                    models.CharField(
                        choices=[
                            ("female", "Female"),
                            ("male", "Male"),
                            ("other", "Other"),
                            ("unknown", "Unknown"),
                        ],
                        default="unknown",
                        max_length=10,
                    ),
                ),
                ("stated_author_gender_source", models.CharField(blank=True, max_length=10)),
                (
                    "author_gender",
                    models.CharField(
                        choices=[
                            ("female", "Female"),
                            ("male", "Male"),
                            ("other", "Other"),
                            ("unknown", "Unknown"),
                        ],
                        default="unknown",
                        max_length=10,
                    ),
                ),
                ("author_gender_source", models.CharField(blank=True, max_length=10)),
                (
                    "year",
                    models.IntegerField(
                        blank=True, help_text="Year of first publication.", null=True
                    ),
                ),
                (
                    "author_birth_year",
                    models.IntegerField(blank=True, help_text="Of the first author.", null=True),
                ),
                (
                    "released",
                    models.DateField(blank=True, help_text="By Project Gutenberg.", null=True),
                ),
                (
                    "gutenberg_id",
                    models.PositiveIntegerField(
                        blank=True, null=True, verbose_name="Gutenberg number"
                    ),
                ),
                ("genre", models.CharField(blank=True, max_length=500)),
                (
                    "subjects",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), blank=True, default=list, size=None
                    ),
                ),
                (
                    "extra",
                    models.JSONField(blank=True, default=dict, verbose_name="further columns"),
                ),
                ("language", models.CharField(default="en", max_length=10)),
                (
                    "form",
                    models.CharField(
                        choices=[
                            ("prose", "Prose"),
                            ("play", "Play"),
                            ("screenplay", "Screenplay"),
                        ],
                        default="prose",
                        max_length=12,
                    ),
                ),
                (
                    "body_start",
                    models.PositiveIntegerField(help_text="Offset where the front matter ends."),
                ),
                (
                    "body_end",
                    models.PositiveIntegerField(help_text="Offset where the back matter begins."),
                ),
                (
                    "length",
                    models.PositiveIntegerField(
                        editable=False, help_text="Characters in the whole text."
                    ),
                ),
                (
                    "words",
                    models.PositiveIntegerField(editable=False, help_text="Words in the body."),
                ),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("file_name", models.CharField(blank=True, editable=False, max_length=255)),
                ("warnings", models.JSONField(blank=True, default=list, editable=False)),
                ("is_sample", models.BooleanField(default=False, editable=False)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("ready", "Ready"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        editable=False,
                        max_length=10,
                    ),
                ),
                ("added", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": (
                    django.db.models.functions.text.Lower(
                        models.Func("title", function="unaccent", output_field=models.TextField())
                    ),
                    "id",
                ),
                "permissions": (("curate", "Can curate: their labels overrule annotators'"),),
            },
        ),
        migrations.CreateModel(
            name="Category",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=40)),
                ("language", models.CharField(default="en", max_length=10)),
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
            name="Chunk",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start_char", models.PositiveIntegerField()),
                ("end_char", models.PositiveIntegerField()),
                ("language", annotations.models.fields.LanguageOfBook(db_default="en")),
                ("text", models.TextField()),
                (
                    "progress",
                    models.FloatField(
                        default=0, help_text="Where its middle is in the body, 0 to 1."
                    ),
                ),
                ("embedding", pgvector.django.halfvec.HalfVectorField(dimensions=384)),
                (
                    "words",
                    models.GeneratedField(
                        db_persist=True,
                        expression=models.Func(
                            "language",
                            "text",
                            function="narrdb_lexemes",
                            output_field=django.contrib.postgres.search.SearchVectorField(),
                        ),
                        output_field=django.contrib.postgres.search.SearchVectorField(),
                    ),
                ),
                ("position", models.PositiveIntegerField()),
            ],
            options={
                "ordering": ("book_id", "position"),
            },
        ),
        migrations.CreateModel(
            name="Collection",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200, unique=True)),
                ("criteria", models.JSONField(blank=True, default=dict, editable=False)),
            ],
            options={
                "ordering": (
                    django.db.models.functions.text.Lower(
                        models.Func("name", function="unaccent", output_field=models.TextField())
                    ),
                    "name",
                ),
            },
        ),
        migrations.CreateModel(
            name="Comment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start_char", models.PositiveIntegerField()),
                ("end_char", models.PositiveIntegerField()),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("text", models.TextField()),
            ],
            options={
                "ordering": ("id",),
            },
        ),
        migrations.CreateModel(
            name="Description",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "origin",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "File"), (2, "Catalogue"), (3, "Sheet"), (4, "Edit")]
                    ),
                ),
                ("facts", models.JSONField(default=dict)),
            ],
            options={
                "ordering": ("book_id", "origin"),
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
            ],
            options={
                "ordering": ("id",),
                "abstract": False,
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Edit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("summary", models.TextField()),
                (
                    "token",
                    models.UUIDField(
                        help_text="Chosen by the client, so that a retry is stored once.",
                        null=True,
                        unique=True,
                    ),
                ),
            ],
            options={
                "ordering": ("-id",),
            },
        ),
        migrations.CreateModel(
            name="Entity",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("original_name", models.CharField(max_length=200)),
                ("is_in_script", models.BooleanField(default=False)),
                (
                    "script_gender",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("female", "Female"),
                            ("male", "Male"),
                            ("other", "Other"),
                            ("unknown", "Unknown"),
                        ],
                        max_length=10,
                    ),
                ),
                ("is_found", models.BooleanField(default=False, help_text="By the latest run.")),
                (
                    "model_type",
                    models.CharField(
                        choices=[
                            ("PER", "person"),
                            ("FAC", "facility"),
                            ("GPE", "town or country"),
                            ("LOC", "location"),
                            ("VEH", "vehicle"),
                            ("ORG", "organisation"),
                            ("TIME", "time"),
                            ("NONE", "no character or place"),
                        ],
                        default="PER",
                        max_length=4,
                    ),
                ),
                (
                    "model_aliases",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), blank=True, default=list, size=None
                    ),
                ),
                (
                    "model_gender",
                    models.CharField(
                        choices=[
                            ("female", "Female"),
                            ("male", "Male"),
                            ("other", "Other"),
                            ("unknown", "Unknown"),
                        ],
                        default="unknown",
                        max_length=10,
                    ),
                ),
                (
                    "gender_confidence",
                    models.FloatField(help_text="The model's, in its own guess.", null=True),
                ),
                ("model_is_narrator", models.BooleanField(default=False)),
                (
                    "anchor_names",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), blank=True, default=list, size=None
                    ),
                ),
                ("anchor_is_narrator", models.BooleanField(default=False)),
                (
                    "rank",
                    models.CharField(
                        choices=[
                            ("major", "Major"),
                            ("intermediate", "Intermediate"),
                            ("minor", "Minor"),
                        ],
                        default="minor",
                        max_length=12,
                    ),
                ),
                ("is_listed", models.BooleanField(default=True)),
                (
                    "type",
                    models.CharField(
                        choices=[
                            ("PER", "person"),
                            ("FAC", "facility"),
                            ("GPE", "town or country"),
                            ("LOC", "location"),
                            ("VEH", "vehicle"),
                            ("ORG", "organisation"),
                            ("TIME", "time"),
                            ("NONE", "no character or place"),
                        ],
                        default="PER",
                        max_length=4,
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "aliases",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), blank=True, default=list, size=None
                    ),
                ),
                (
                    "gender",
                    models.CharField(
                        choices=[
                            ("female", "Female"),
                            ("male", "Male"),
                            ("other", "Other"),
                            ("unknown", "Unknown"),
                        ],
                        default="unknown",
                        max_length=10,
                    ),
                ),
                (
                    "gender_source",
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
                ("gender_disputed", models.BooleanField(default=False)),
                ("is_narrator", models.BooleanField(default=False)),
                (
                    "listed_name",
                    models.GeneratedField(
                        db_persist=True,
                        expression=models.Case(models.When(is_listed=True, then="name")),
                        output_field=models.CharField(max_length=200, null=True),
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "entities",
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start_char", models.PositiveIntegerField()),
                ("end_char", models.PositiveIntegerField()),
                ("text", models.TextField()),
                ("lemma", models.TextField()),
            ],
            options={
                "ordering": ("book_id", "start_char"),
            },
        ),
        migrations.CreateModel(
            name="Label",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[("annotator", "Annotator"), ("curator", "Curator")],
                        help_text="The author's role when the label was made.",
                        max_length=10,
                    ),
                ),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "kind",
                    models.CharField(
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
                (
                    "subject",
                    models.TextField(
                        blank=True,
                        help_text="Labels without a span are rivals if they share kind and subject.",
                    ),
                ),
                ("start_char", models.PositiveIntegerField(null=True)),
                ("end_char", models.PositiveIntegerField(null=True)),
                (
                    "stretches",
                    models.JSONField(default=list, help_text="The speech inside the span."),
                ),
                (
                    "value",
                    models.TextField(help_text="For a character, the name they had at the time."),
                ),
                (
                    "details",
                    models.JSONField(
                        default=dict,
                        help_text="An alias, a cast's row, or the guess that a random sample met.",
                    ),
                ),
                (
                    "withdraws",
                    models.BooleanField(
                        default=False, help_text="It only takes back the one before."
                    ),
                ),
            ],
            options={
                "ordering": ("-id",),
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
            name="Mention",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start_char", models.PositiveIntegerField()),
                ("end_char", models.PositiveIntegerField()),
                ("text", models.TextField()),
                (
                    "form",
                    models.CharField(
                        choices=[("name", "Name"), ("noun", "Noun"), ("pronoun", "Pronoun")],
                        max_length=10,
                    ),
                ),
                (
                    "confidence",
                    models.FloatField(help_text="Null where only a label keeps it.", null=True),
                ),
                (
                    "attributes",
                    models.JSONField(
                        help_text="The words attached to it: lists of role, lemma, start and end.",
                        null=True,
                    ),
                ),
                (
                    "model_type",
                    models.CharField(
                        choices=[
                            ("PER", "person"),
                            ("FAC", "facility"),
                            ("GPE", "town or country"),
                            ("LOC", "location"),
                            ("VEH", "vehicle"),
                            ("ORG", "organisation"),
                            ("TIME", "time"),
                            ("NONE", "no character or place"),
                        ],
                        max_length=4,
                    ),
                ),
                (
                    "type",
                    models.CharField(
                        choices=[
                            ("PER", "person"),
                            ("FAC", "facility"),
                            ("GPE", "town or country"),
                            ("LOC", "location"),
                            ("VEH", "vehicle"),
                            ("ORG", "organisation"),
                            ("TIME", "time"),
                            ("NONE", "no character or place"),
                        ],
                        max_length=4,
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
                        db_default="model",
                        max_length=10,
                    ),
                ),
            ],
            options={
                "ordering": ("book_id", "start_char", "end_char"),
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
            ],
            options={
                "ordering": ("id",),
                "abstract": False,
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="PairSet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("axis", models.SlugField()),
                ("language", models.CharField(default="en", max_length=10)),
                ("encoder", models.CharField(max_length=200)),
                ("title", models.CharField(max_length=200)),
                (
                    "pairs",
                    models.JSONField(help_text="Each is a positive and a negative sentence."),
                ),
                (
                    "vectors",
                    models.BinaryField(help_text="Of those sentences in order, as float32."),
                ),
            ],
            options={
                "ordering": ("id",),
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Quotation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start_char", models.PositiveIntegerField()),
                ("end_char", models.PositiveIntegerField()),
                ("text", models.TextField()),
            ],
            options={
                "ordering": ("book_id", "start_char"),
            },
        ),
        migrations.CreateModel(
            name="SavedQuery",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(max_length=200, unique=True)),
                ("title", models.CharField(max_length=200)),
                ("description", models.TextField(blank=True)),
                ("sql", models.TextField()),
                (
                    "parameters",
                    models.JSONField(
                        default=dict, help_text="The values used unless others are given."
                    ),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "verbose_name_plural": "saved queries",
                "ordering": ("title", "pk"),
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Section",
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
                ("title", models.TextField()),
                (
                    "part",
                    models.TextField(blank=True, help_text="The act that a scene belongs to."),
                ),
                (
                    "place",
                    models.TextField(blank=True, help_text="Where a scene is set, by its heading."),
                ),
            ],
            options={
                "ordering": ("book_id", "position"),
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
            name="StageRun",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("stage", models.CharField(max_length=30)),
                (
                    "position",
                    models.PositiveSmallIntegerField(
                        help_text="The stage's place in the pipeline."
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("progress", models.FloatField(default=0, help_text="From 0 to 1, while running.")),
                (
                    "attempts",
                    models.PositiveSmallIntegerField(default=0, help_text="Since the last result."),
                ),
                ("error", models.TextField(blank=True)),
                (
                    "results",
                    models.PositiveIntegerField(default=0, help_text="How many it has stored."),
                ),
                ("finished", models.DateTimeField(null=True)),
                ("seconds", models.FloatField(null=True)),
                (
                    "inputs",
                    models.JSONField(
                        default=dict,
                        help_text="What the result depends on. It is stale once these change.",
                    ),
                ),
                (
                    "provenance",
                    models.JSONField(
                        default=dict,
                        help_text="How the result was computed, where that does not make it stale.",
                    ),
                ),
            ],
            options={
                "ordering": ("book_id", "position"),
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
            ],
            options={
                "ordering": ("id",),
                "abstract": False,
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
        migrations.CreateModel(
            name="Study",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("progress", models.FloatField(default=0, help_text="From 0 to 1, while running.")),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("finished", models.DateTimeField(null=True)),
                ("seconds", models.FloatField(null=True)),
                ("kind", models.CharField(max_length=30)),
                ("parameters", models.JSONField(default=dict)),
                (
                    "collections",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), default=list, size=None
                    ),
                ),
                (
                    "chosen_books",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(),
                        default=list,
                        help_text="Slugs, beside those.",
                        size=None,
                    ),
                ),
                (
                    "books",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(),
                        default=list,
                        help_text="The slugs of those that it read.",
                        size=None,
                    ),
                ),
                ("notes", models.JSONField(default=list, help_text="What was left out, and why.")),
                (
                    "inputs",
                    models.JSONField(
                        default=dict, help_text="Digests of what the result depends on."
                    ),
                ),
                ("provenance", models.JSONField(default=dict)),
            ],
            options={
                "verbose_name_plural": "studies",
                "ordering": ("-id",),
                "abstract": False,
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="StudyChart",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.SlugField(db_index=False)),
                ("caption", models.TextField()),
                (
                    "specification",
                    models.JSONField(help_text="Vega-Lite, whose data are the study's tables."),
                ),
            ],
            options={
                "ordering": ("id",),
                "abstract": False,
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="StudyTable",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.SlugField(db_index=False)),
                ("caption", models.TextField()),
                ("columns", models.JSONField(help_text="Pairs of a name and an SQL type.")),
                ("size", models.PositiveIntegerField()),
                ("rows", models.JSONField(help_text="An object for each row.")),
            ],
            options={
                "ordering": ("id",),
                "abstract": False,
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="LoginAttempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "key",
                    models.CharField(
                        db_index=True,
                        help_text="A digest of whom it counts against.",
                        max_length=64,
                    ),
                ),
                ("created", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="TrainedModel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=30, unique=True)),
                ("digest", models.CharField(max_length=12)),
                ("data", models.BinaryField(help_text="Named arrays in safetensors format.")),
                ("score", models.FloatField(help_text="On the held-back books.")),
                ("seed", models.IntegerField()),
                ("adopted", models.DateTimeField(auto_now=True)),
            ],
        ),
        migrations.CreateModel(
            name="Turn",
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
                (
                    "confidence",
                    models.FloatField(help_text="The model's, in its own guess.", null=True),
                ),
                (
                    "cue",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("explicit", "Explicit"),
                            ("anaphoric", "Anaphoric"),
                            ("implicit", "Implicit"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "runners_up",
                    models.JSONField(default=list, help_text="Pairs of entity id and chance."),
                ),
                (
                    "review_rank",
                    models.PositiveIntegerField(help_text="Counts only until labelled.", null=True),
                ),
                (
                    "revised",
                    models.PositiveIntegerField(
                        default=0,
                        help_text="The result of the speakers stage that last changed the guess.",
                    ),
                ),
                (
                    "answer",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("_not_speech", "Not speech"),
                            ("_group", "A group"),
                            ("_unknowable", "Cannot be known"),
                        ],
                        max_length=12,
                    ),
                ),
                ("is_labelled", models.BooleanField(default=False)),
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
                ("disputed", models.BooleanField(default=False)),
            ],
            options={
                "ordering": ("book_id", "position"),
            },
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start_char", models.PositiveIntegerField()),
                ("end_char", models.PositiveIntegerField()),
                ("title", models.TextField(help_text="The chapters that it covers.")),
                ("is_blind", models.BooleanField(default=False)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("closed", models.DateTimeField(null=True)),
                (
                    "annotators",
                    models.ManyToManyField(related_name="assignments", to=settings.AUTH_USER_MODEL),
                ),
                (
                    "curator",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ("-id",),
            },
        ),
        migrations.CreateModel(
            name="Axis",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.SlugField()),
                ("language", models.CharField(default="en", max_length=10)),
                ("encoder", models.CharField(max_length=200)),
                ("positive_label", models.CharField(max_length=50)),
                ("negative_label", models.CharField(max_length=50)),
                (
                    "positive_words",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), size=None
                    ),
                ),
                (
                    "negative_words",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), size=None
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1)),
                ("is_current", models.BooleanField(default=True)),
                (
                    "construction",
                    models.CharField(
                        choices=[("words", "bare seed words"), ("contexts", "sampled contexts")],
                        default="words",
                        max_length=10,
                    ),
                ),
                ("vector", pgvector.django.halfvec.HalfVectorField(dimensions=384)),
                (
                    "sample",
                    models.JSONField(
                        default=dict, help_text="Where and how contexts were sampled."
                    ),
                ),
                (
                    "context_vectors",
                    models.BinaryField(default=b"", help_text="Each word's mean, as float32."),
                ),
            ],
            options={
                "verbose_name_plural": "axes",
                "ordering": ("id",),
                "constraints": [
                    models.UniqueConstraint(
                        fields=("name", "language", "encoder", "version"), name="one_axis"
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("is_current", True)),
                        fields=("name", "language", "encoder"),
                        name="one_current_axis",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Arc",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "scores",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.FloatField(),
                        help_text="Each chunk's cosine with the axis.",
                        size=None,
                    ),
                ),
                (
                    "curve",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.FloatField(),
                        help_text="The scores, resampled and smoothed.",
                        size=None,
                    ),
                ),
                (
                    "axis",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="arcs",
                        to="annotations.axis",
                    ),
                ),
            ],
            options={
                "ordering": ("book_id", "axis_id"),
            },
        ),
        migrations.CreateModel(
            name="AxisBuild",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("progress", models.FloatField(default=0, help_text="From 0 to 1, while running.")),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("finished", models.DateTimeField(null=True)),
                ("seconds", models.FloatField(null=True)),
                ("name", models.SlugField()),
                ("language", models.CharField(default="en", max_length=10)),
                ("encoder", models.CharField(max_length=200)),
                ("positive_label", models.CharField(max_length=50)),
                ("negative_label", models.CharField(max_length=50)),
                (
                    "positive_words",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), size=None
                    ),
                ),
                (
                    "negative_words",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), size=None
                    ),
                ),
                (
                    "collection",
                    models.CharField(blank=True, help_text="Empty for all.", max_length=200),
                ),
                ("contexts", models.PositiveIntegerField(help_text="The most for each word.")),
                ("seed", models.PositiveIntegerField(default=0)),
                (
                    "compared",
                    models.ForeignKey(
                        help_text="If so, no version is added.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotations.axis",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ("-id",),
                "abstract": False,
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="BookText",
            fields=[
                (
                    "book",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="annotations.book",
                    ),
                ),
                ("text", models.TextField()),
            ],
        ),
        migrations.AddConstraint(
            model_name="book",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("body_end__lte", models.F("length")), ("body_start__lt", models.F("body_end"))
                ),
                name="body_inside_text",
            ),
        ),
        migrations.AddField(
            model_name="authorship",
            name="book",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="authorships",
                to="annotations.book",
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="book",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="assignments",
                to="annotations.book",
            ),
        ),
        migrations.AddField(
            model_name="arraystore",
            name="book",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotations.book",
            ),
        ),
        migrations.AddField(
            model_name="arc",
            name="book",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="arcs",
                to="annotations.book",
            ),
        ),
        migrations.AddConstraint(
            model_name="category",
            constraint=models.UniqueConstraint(fields=("name", "language"), name="one_category"),
        ),
        migrations.AddField(
            model_name="chunk",
            name="book",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="chunks",
                to="annotations.book",
            ),
        ),
        migrations.AddField(
            model_name="collection",
            name="books",
            field=models.ManyToManyField(
                blank=True, related_name="collections", to="annotations.book"
            ),
        ),
        migrations.AddField(
            model_name="comment",
            name="assignment",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="+",
                to="annotations.assignment",
            ),
        ),
        migrations.AddField(
            model_name="comment",
            name="book",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="comments",
                to="annotations.book",
            ),
        ),
        migrations.AddField(
            model_name="comment",
            name="user",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="description",
            name="book",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="descriptions",
                to="annotations.book",
            ),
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
            model_name="edge",
            name="book",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="%(class)ss",
                to="annotations.book",
            ),
        ),
        migrations.AddField(
            model_name="edit",
            name="book",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="edits",
                to="annotations.book",
            ),
        ),
        migrations.AddField(
            model_name="edit",
            name="undoes",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="undone_by",
                to="annotations.edit",
            ),
        ),
        migrations.AddField(
            model_name="edit",
            name="user",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="edits",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="entity",
            name="book",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="entities",
                to="annotations.book",
            ),
        ),
        migrations.AddField(
            model_name="entity",
            name="merged_into",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="merged",
                to="annotations.entity",
            ),
        ),
        migrations.AddField(
            model_name="edge",
            name="source",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="annotations.entity",
            ),
        ),
        migrations.AddField(
            model_name="edge",
            name="target",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="annotations.entity",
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
        migrations.CreateModel(
            name="Character",
            fields=[],
            options={
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("annotations.entity",),
        ),
        migrations.AddField(
            model_name="event",
            name="book",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="events",
                to="annotations.book",
            ),
        ),
        migrations.AddField(
            model_name="label",
            name="assignment",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="labels",
                to="annotations.assignment",
            ),
        ),
        migrations.AddField(
            model_name="label",
            name="book",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="labels",
                to="annotations.book",
            ),
        ),
        migrations.AddField(
            model_name="label",
            name="edit",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="labels",
                to="annotations.edit",
            ),
        ),
        migrations.AddField(
            model_name="label",
            name="entity",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="labels",
                to="annotations.entity",
            ),
        ),
        migrations.AddField(
            model_name="label",
            name="supersedes",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="superseded_by",
                to="annotations.label",
            ),
        ),
        migrations.AddField(
            model_name="label",
            name="user",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="labels",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="label",
            name="value_entity",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="named_by",
                to="annotations.entity",
            ),
        ),
        migrations.AddConstraint(
            model_name="lexicon",
            constraint=models.UniqueConstraint(
                django.db.models.functions.text.Lower("name"),
                models.F("language"),
                name="one_lexicon",
            ),
        ),
        migrations.AddField(
            model_name="mention",
            name="book",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="mentions",
                to="annotations.book",
            ),
        ),
        migrations.AddField(
            model_name="mention",
            name="entity",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="mentions",
                to="annotations.entity",
            ),
        ),
        migrations.AddField(
            model_name="mention",
            name="model_entity",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="annotations.entity",
            ),
        ),
        migrations.AddField(
            model_name="node",
            name="book",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="%(class)ss",
                to="annotations.book",
            ),
        ),
        migrations.AddField(
            model_name="node",
            name="entity",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="annotations.entity",
            ),
        ),
        migrations.AddField(
            model_name="pairset",
            name="user",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="quotation",
            name="book",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="quotations",
                to="annotations.book",
            ),
        ),
        migrations.AddField(
            model_name="savedquery",
            name="user",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="section",
            name="book",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="sections",
                to="annotations.book",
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
            model_name="stagerun",
            name="book",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="runs",
                to="annotations.book",
            ),
        ),
        migrations.AddField(
            model_name="star",
            name="book",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="%(class)ss",
                to="annotations.book",
            ),
        ),
        migrations.AddField(
            model_name="star",
            name="place",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="annotations.entity",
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
        migrations.AddField(
            model_name="study",
            name="previous",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="reruns",
                to="annotations.study",
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="user",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="studychart",
            name="study",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="charts",
                to="annotations.study",
            ),
        ),
        migrations.AddField(
            model_name="studytable",
            name="study",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="tables",
                to="annotations.study",
            ),
        ),
        migrations.CreateModel(
            name="TurnVector",
            fields=[
                ("start_char", models.PositiveIntegerField()),
                ("end_char", models.PositiveIntegerField()),
                ("language", annotations.models.fields.LanguageOfBook(db_default="en")),
                ("text", models.TextField()),
                (
                    "progress",
                    models.FloatField(
                        default=0, help_text="Where its middle is in the body, 0 to 1."
                    ),
                ),
                ("embedding", pgvector.django.halfvec.HalfVectorField(dimensions=384)),
                (
                    "words",
                    models.GeneratedField(
                        db_persist=True,
                        expression=models.Func(
                            "language",
                            "text",
                            function="narrdb_lexemes",
                            output_field=django.contrib.postgres.search.SearchVectorField(),
                        ),
                        output_field=django.contrib.postgres.search.SearchVectorField(),
                    ),
                ),
                (
                    "turn",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="vector",
                        serialize=False,
                        to="annotations.turn",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="turn",
            name="addressee",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="annotations.entity",
            ),
        ),
        migrations.AddField(
            model_name="turn",
            name="book",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="turns",
                to="annotations.book",
            ),
        ),
        migrations.AddField(
            model_name="turn",
            name="model_addressee",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="annotations.entity",
            ),
        ),
        migrations.AddField(
            model_name="turn",
            name="model_speaker",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="annotations.entity",
            ),
        ),
        migrations.AddField(
            model_name="turn",
            name="script_speaker",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="annotations.entity",
            ),
        ),
        migrations.AddField(
            model_name="turn",
            name="speaker",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="turns",
                to="annotations.entity",
            ),
        ),
        migrations.AddField(
            model_name="quotation",
            name="turn",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="quotations",
                to="annotations.turn",
            ),
        ),
        migrations.AddConstraint(
            model_name="authorship",
            constraint=models.UniqueConstraint(fields=("book", "position"), name="one_authorship"),
        ),
        migrations.AddConstraint(
            model_name="arraystore",
            constraint=models.UniqueConstraint(fields=("book", "name"), name="one_array_store"),
        ),
        migrations.AddConstraint(
            model_name="arc",
            constraint=models.UniqueConstraint(fields=("book", "axis"), name="one_arc"),
        ),
        migrations.AddIndex(
            model_name="chunk",
            index=pgvector.django.indexes.HnswIndex(
                condition=models.Q(("language", "en")),
                fields=["embedding"],
                name="chunk_meaning_en",
                opclasses=["halfvec_cosine_ops"],
            ),
        ),
        migrations.AddIndex(
            model_name="chunk",
            index=pgvector.django.indexes.HnswIndex(
                condition=models.Q(("language", "fr")),
                fields=["embedding"],
                name="chunk_meaning_fr",
                opclasses=["halfvec_cosine_ops"],
            ),
        ),
        migrations.AddIndex(
            model_name="chunk",
            index=django.contrib.postgres.indexes.GinIndex(fields=["words"], name="chunk_words"),
        ),
        migrations.AddIndex(
            model_name="chunk",
            index=models.Index(fields=["progress"], name="chunk_progress"),
        ),
        migrations.AddConstraint(
            model_name="chunk",
            constraint=models.UniqueConstraint(fields=("book", "position"), name="one_chunk"),
        ),
        migrations.AddConstraint(
            model_name="description",
            constraint=models.UniqueConstraint(fields=("book", "origin"), name="one_description"),
        ),
        migrations.AddConstraint(
            model_name="entity",
            constraint=models.UniqueConstraint(
                deferrable=django.db.models.constraints.Deferrable["DEFERRED"],
                fields=("book", "listed_name"),
                name="one_name",
            ),
        ),
        migrations.AddConstraint(
            model_name="event",
            constraint=models.UniqueConstraint(fields=("book", "start_char"), name="one_event"),
        ),
        migrations.AddIndex(
            model_name="label",
            index=models.Index(fields=["book", "kind", "start_char"], name="label_offset"),
        ),
        migrations.AddIndex(
            model_name="label",
            index=models.Index(fields=["kind"], name="label_kind"),
        ),
        migrations.AddConstraint(
            model_name="label",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("subject", ""), _negated=True),
                    models.Q(("end_char__isnull", False), ("start_char__isnull", False)),
                    _connector="OR",
                ),
                name="label_has_subject",
            ),
        ),
        migrations.AddConstraint(
            model_name="mention",
            constraint=models.UniqueConstraint(
                fields=("book", "start_char", "end_char"), name="one_mention"
            ),
        ),
        migrations.AddConstraint(
            model_name="section",
            constraint=models.UniqueConstraint(fields=("book", "position"), name="one_section"),
        ),
        migrations.AddConstraint(
            model_name="segment",
            constraint=models.UniqueConstraint(fields=("book", "start_char"), name="one_segment"),
        ),
        migrations.AddConstraint(
            model_name="stagerun",
            constraint=models.UniqueConstraint(fields=("book", "stage"), name="one_run"),
        ),
        migrations.AddConstraint(
            model_name="studychart",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="one_studychart"),
        ),
        migrations.AddConstraint(
            model_name="studytable",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="one_studytable"),
        ),
        migrations.AddField(
            model_name="turnvector",
            name="book",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotations.book"
            ),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(fields=["book", "start_char"], name="turn_offset"),
        ),
        migrations.AddConstraint(
            model_name="turn",
            constraint=models.UniqueConstraint(
                deferrable=django.db.models.constraints.Deferrable["DEFERRED"],
                fields=("book", "position"),
                name="one_turn",
            ),
        ),
        migrations.AddConstraint(
            model_name="quotation",
            constraint=models.UniqueConstraint(fields=("book", "start_char"), name="one_quotation"),
        ),
        migrations.AddIndex(
            model_name="turnvector",
            index=pgvector.django.indexes.HnswIndex(
                condition=models.Q(("language", "en")),
                fields=["embedding"],
                name="turn_meaning_en",
                opclasses=["halfvec_cosine_ops"],
            ),
        ),
        migrations.AddIndex(
            model_name="turnvector",
            index=pgvector.django.indexes.HnswIndex(
                condition=models.Q(("language", "fr")),
                fields=["embedding"],
                name="turn_meaning_fr",
                opclasses=["halfvec_cosine_ops"],
            ),
        ),
        migrations.AddIndex(
            model_name="turnvector",
            index=django.contrib.postgres.indexes.GinIndex(fields=["words"], name="turn_words"),
        ),
        migrations.AddIndex(
            model_name="turnvector",
            index=models.Index(fields=["progress"], name="turn_progress"),
        ),
    ]
