from analysis.document.spans import Span
from annotations.kinds.mention import label_mention
from narrdb.backup.tables import run
from narrdb.sample import add_sample
from tests.books import rerun

UPDATED = "SELECT pg_stat_get_xact_tuples_updated('annotations_mention'::regclass)"


def rows(book):
    return list(book.mentions.values_list("pk", "start_char", "entity", "type", "attributes"))


def test_the_first_analysis_writes_a_mention_once(db):
    [(before,)] = run(UPDATED)
    book = rerun(add_sample())

    # A few take another type from whatever they mean.
    assert run(UPDATED)[0][0] - before < book.mentions.exclude(entity=None).count() / 20


def test_the_stage_of_mentions_finds_the_same_rows(book):
    first = rows(book)
    book.runs.filter(stage="mentions").update(inputs={})

    assert rows(rerun(book)) == first


def test_a_label_from_before_the_analysis_stands_among_the_models_rows(db, curator):
    book = add_sample()
    start = book.text.index("Tom", book.body_start)
    label_mention(book, Span(start, start + 3), kind="VEH", user=curator)

    labelled = rerun(book).mentions.get(start_char=start, end_char=start + 3)

    assert (labelled.type, labelled.entity, labelled.source) == ("VEH", None, "curator")
    assert book.mentions.filter(source="model").count() > 50
