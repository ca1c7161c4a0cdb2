"""Hash the API tokens, record each language's default lexicon, and forget guessed genders."""

from django.db import migrations, models

# The admin's log named a token by its key. A backup's tokens are hashed already.
HASH_TOKENS = """
UPDATE django_admin_log SET object_repr = 'API token' WHERE object_repr ~ '^[0-9a-f]{40}$';
UPDATE authtoken_token SET key = left('sha256 ' || encode(sha256(convert_to(key, 'UTF8')), 'hex'), 40)
WHERE NOT starts_with(key, 'sha256 ');
"""

# The first that was added used to be the default.
KEEP_DEFAULT_LEXICONS = """
UPDATE annotations_lexicon SET is_default = true
WHERE id IN (SELECT min(id) FROM annotations_lexicon GROUP BY language)
"""

FORGET_GUESSES = """
UPDATE annotations_authorship SET gender = 'unknown', gender_source = ''
WHERE gender_source = 'guess';
UPDATE annotations_book SET stated_author_gender = 'unknown', stated_author_gender_source = ''
WHERE stated_author_gender_source = 'guess';
UPDATE annotations_book SET author_gender = 'unknown', author_gender_source = ''
WHERE author_gender_source = 'guess';
"""


class Migration(migrations.Migration):
    dependencies = (
        ("annotations", "0003_append_only_labels"),
        ("admin", "0003_logentry_add_action_flag_choices"),
        ("authtoken", "0003_tokenproxy"),
    )

    operations = (
        migrations.AddField("lexicon", "is_default", models.BooleanField(default=False)),
        migrations.AddConstraint(
            "lexicon",
            models.UniqueConstraint(
                fields=("language",),
                condition=models.Q(is_default=True),
                name="one_default_lexicon",
            ),
        ),
        migrations.RunSQL([KEEP_DEFAULT_LEXICONS], migrations.RunSQL.noop),
        migrations.RunSQL([HASH_TOKENS], migrations.RunSQL.noop),
        migrations.RunSQL([FORGET_GUESSES], migrations.RunSQL.noop),
    )
