"""Drop the constraints that made deleting a book read every other book's rows."""

from django.db import migrations, models

REQUIRED = {
    "castquestion": ("character",),
    "edge": ("source", "target"),
    "node": ("entity",),
    "star": ("place",),
}
OPTIONAL = {
    "castquestion": ("other",),
    "dynamics": ("speaker",),
    "mention": ("model_entity",),
    "narration": ("model_narrator", "model_recipient", "narrator", "recipient", "section_narrator"),
    "prediction": ("character",),
    "relation": ("character", "model_character", "model_relative", "relative"),
    "turn": ("addressee", "model_addressee", "model_speaker", "script_speaker"),
}
HELP = {"other": "Who would remain after a merge. Null in a question about a split."}


class Migration(migrations.Migration):
    dependencies = [("annotations", "0030_narrower_rows")]

    operations = [
        migrations.AlterField(
            model_name=model,
            name=name,
            field=models.ForeignKey(
                "annotations.entity",
                models.DO_NOTHING,
                null=fields is OPTIONAL,
                related_name="+",
                db_index=False,
                db_constraint=False,
                help_text=HELP.get(name, ""),
            ),
        )
        for fields in (REQUIRED, OPTIONAL)
        for model, names in fields.items()
        for name in names
    ]
