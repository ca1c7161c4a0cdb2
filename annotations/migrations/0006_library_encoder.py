"""The library's encoder, and which stored vectors are known to come from it."""

from collections import Counter
from typing import Any

from django.db import migrations, models

# What the hub and conda-forge served for release 0.1.0: each encoder's revision, and its parser.
_MODELS = {
    "sentence-transformers/all-MiniLM-L6-v2": {
        "revision": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        "parser": "en_core_web_sm-3.8.0",
    },
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": {
        "revision": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        "parser": "fr_core_news_md-3.8.0",
    },
}


def record_backends(apps: Any, schema_editor: Any) -> None:
    """The library takes the backend of most of its books, so that few are embedded again."""
    stage_runs = apps.get_model("annotations", "StageRun").objects
    runs = list(stage_runs.filter(stage="encode", results__gt=0).order_by("pk"))
    if not runs:
        return
    # A later run kept the first one's vectors but recorded its own backend, so it proves nothing.
    trusted = [run for run in runs if run.results == 1 and run.inputs.get("model") in _MODELS]
    for run in trusted:
        run.inputs |= {"backend": _backend(run), **_MODELS[run.inputs["model"]]}
    stage_runs.bulk_update(trusted, ["inputs"], batch_size=500)
    [(backend, _)] = Counter(map(_backend, trusted or runs)).most_common(1)
    apps.get_model("annotations", "LibraryEncoder").objects.create(pk=1, backend=backend)
    # Where any worker had a GPU, an axis may have been embedded either way.
    if set(map(_backend, runs)) == {"int8"}:
        apps.get_model("annotations", "Axis").objects.update(backend="int8")


def _backend(run: Any) -> str:
    return "int8" if run.provenance.get("backend") == "onnxruntime int8" else "reference"


class Migration(migrations.Migration):
    dependencies = [("annotations", "0005_submissions")]

    operations = [
        migrations.AddField(
            model_name="axis",
            name="backend",
            field=models.CharField(
                blank=True, help_text="Of its encoder, if known.", max_length=10
            ),
        ),
        migrations.CreateModel(
            name="LibraryEncoder",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("backend", models.CharField(help_text="int8 or reference.", max_length=10)),
            ],
            options={
                "default_permissions": (),
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("id", 1)), name="one_encoder")
                ],
            },
        ),
        migrations.RunPython(record_backends, migrations.RunPython.noop),
    ]
