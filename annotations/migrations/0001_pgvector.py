from django.db import migrations
from pgvector.django import VectorExtension

TEXT_SEARCH = """
CREATE TEXT SEARCH DICTIONARY narrdb_english_stem (TEMPLATE = snowball, LANGUAGE = english);
CREATE TEXT SEARCH CONFIGURATION narrdb_english (COPY = pg_catalog.english);
ALTER TEXT SEARCH CONFIGURATION narrdb_english
    ALTER MAPPING REPLACE english_stem WITH narrdb_english_stem;
"""


class Migration(migrations.Migration):
    operations = (
        VectorExtension(),
        migrations.RunSQL([TEXT_SEARCH], "DROP TEXT SEARCH DICTIONARY narrdb_english_stem CASCADE"),
    )
