"""Have the database itself refuse to change or lose a label, and keep vectors in their rows."""

from django.db import migrations

CREATE = """
CREATE FUNCTION annotations_keep_label() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'DELETE' AND current_setting('narrdb.deleting_book', true) = OLD.book_id::text THEN
        RETURN OLD;
    END IF;
    RAISE integrity_constraint_violation
        USING MESSAGE = 'Labels are append-only: add one that supersedes this one.';
END $$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE ON annotations_label
    FOR EACH ROW EXECUTE FUNCTION annotations_keep_label();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE ON annotations_edit
    FOR EACH ROW EXECUTE FUNCTION annotations_keep_label();
"""


# A row of over 2 kB would have its vector stored apart, which makes an exact scan far slower.
WHOLE_ROWS = """
ALTER TABLE annotations_chunk SET (toast_tuple_target = 4000), ALTER embedding SET STORAGE PLAIN;
ALTER TABLE annotations_turnvector SET (toast_tuple_target = 4000), ALTER embedding SET STORAGE PLAIN;
"""


class Migration(migrations.Migration):
    dependencies = (("annotations", "0002_tables"),)

    operations = (
        migrations.RunSQL([CREATE], "DROP FUNCTION annotations_keep_label CASCADE"),
        migrations.RunSQL([WHOLE_ROWS], migrations.RunSQL.noop),
    )
