from django.contrib.postgres.search import SearchVector, SearchVectorField
from django.db import migrations, models

TYPOGRAPHY = r"[\u00a0-\u00bf\u2000-\u206f]"
MODELS = ("chunk", "turnvector")
PLAIN = models.Func(
    "text",
    models.Value(TYPOGRAPHY),
    models.Value(" "),
    models.Value("g"),
    function="regexp_replace",
    output_field=models.TextField(),
)


class Migration(migrations.Migration):
    dependencies = (("annotations", "0004_saved_queries"),)

    operations = (
        migrations.RunSQL(
            [
                "SET LOCAL maintenance_work_mem = '1GB'",
                *(
                    f"ALTER TABLE annotations_{model} ALTER words SET EXPRESSION AS (to_tsvector("
                    f"'narrdb_english', regexp_replace(text, '{TYPOGRAPHY}', ' ', 'g')))"
                    for model in MODELS
                ),
            ],
            migrations.RunSQL.noop,
            state_operations=[
                migrations.AlterField(
                    model,
                    "words",
                    models.GeneratedField(
                        db_persist=True,
                        expression=SearchVector(PLAIN, config="narrdb_english"),
                        output_field=SearchVectorField(),
                    ),
                )
                for model in MODELS
            ],
        ),
    )
