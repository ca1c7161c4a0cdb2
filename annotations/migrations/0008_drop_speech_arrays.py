"""Delete the sums of token states from which release 0.1.0 pooled each turn's vector."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("annotations", "0007_study_summary")]

    operations = [
        migrations.RunSQL(
            "DELETE FROM annotations_arraystore WHERE name = 'speech'", migrations.RunSQL.noop
        )
    ]
