"""What Django's models cannot say: labels never change, vectors stay in their rows, and so on."""

from typing import Any

from django.db import migrations

from analysis.errors import UserError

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

# django-q2 gives its queue no index, and an import may put thousands of tasks in it.
QUEUE_INDEXES = """
CREATE INDEX task_by_lane ON django_q_ormq (key, id);
CREATE INDEX task_by_subject ON django_q_ormq USING hash (payload);
"""


def keep_labels(apps: Any, schema_editor: Any) -> None:
    if count := apps.get_model("annotations", "Label").objects.count():
        raise UserError(f"Going back this far would delete every label, and there are {count}.")


class Migration(migrations.Migration):
    dependencies = (("annotations", "0002_tables"), ("django_q", "0018_task_success_index"))

    operations = (
        migrations.RunSQL([CREATE], "DROP FUNCTION annotations_keep_label CASCADE"),
        migrations.RunSQL([WHOLE_ROWS], migrations.RunSQL.noop),
        migrations.RunSQL([QUEUE_INDEXES], "DROP INDEX task_by_lane, task_by_subject"),
        migrations.RunPython(migrations.RunPython.noop, keep_labels),
    )
