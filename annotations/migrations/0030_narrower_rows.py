"""Pack the words attached to a mention, and let an event's place be its key."""

from django.db import migrations, models

from annotations.models.attached_words import AttachedWordsField

# The view is emptied and not dropped, since users' own views may stand on it. Taking the comment
# off the schema has narrdb define its views again.
RELEASE_THE_COLUMN = """DO $$ BEGIN
IF to_regclass('corpus.character_words') IS NOT NULL THEN
    EXECUTE 'CREATE OR REPLACE VIEW corpus.character_words AS ' || replace(
        pg_get_viewdef('corpus.character_words'), 'mention.attributes', 'NULL::jsonb'
    );
    COMMENT ON SCHEMA corpus IS NULL;
END IF;
END $$"""
PACK = """
CREATE FUNCTION annotations_packed(words jsonb) RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(concat_ws(
        chr(31),
        array_position(ARRAY['agent', 'patient', 'adjective', 'possession'], word->>0) - 1
            + 4 * (word->4 IS NOT NULL)::integer,
        word->>2,
        (word->>3)::integer - (word->>2)::integer,
        translate(word->>1, chr(30) || chr(31), '  ')
    ), chr(30) ORDER BY place)
    FROM jsonb_array_elements(nullif(words, 'null')) WITH ORDINALITY AS _(word, place)
$$;
ALTER TABLE annotations_mention ALTER attributes TYPE text USING annotations_packed(attributes);
DROP FUNCTION annotations_packed"""
KEY = """ALTER TABLE annotations_event
    DROP CONSTRAINT one_event, DROP id, ADD PRIMARY KEY (book_id, start_char)"""


class Migration(migrations.Migration):
    dependencies = [("annotations", "0029_compressed_arrays")]

    operations = [
        migrations.RunSQL(
            [RELEASE_THE_COLUMN, PACK],
            state_operations=[
                migrations.AlterField(
                    model_name="mention",
                    name="attributes",
                    field=AttachedWordsField(
                        help_text="The words attached to it: lists of role, lemma, start, end "
                        "and negation.",
                        null=True,
                    ),
                )
            ],
        ),
        migrations.RunSQL(
            KEY,
            state_operations=[
                migrations.RemoveConstraint(model_name="event", name="one_event"),
                migrations.RemoveField(model_name="event", name="id"),
                migrations.AddField(
                    model_name="event",
                    name="pk",
                    field=models.CompositePrimaryKey(
                        "book_id",
                        "start_char",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
            ],
        ),
    ]
