import json
from importlib import import_module

import pytest
from django.db import connection
from psycopg.types.json import Jsonb

from annotations.models import Mention
from narrdb.backup.tables import run
from narrdb.tables import registry

WORDS = [
    ["agent", "walk", 0, 6],
    ["patient", "l'œil, «x»", 1_000_000, 1_000_010, True],
    ["adjective", "", 7, 8, True],
    ["possession", "hat", 9, 12],
]
IN_SQL = """SELECT role, lemma, start_char, end_char, negated FROM corpus.character_words
    WHERE mention_id = %s ORDER BY start_char"""


@pytest.fixture
def mention(book):
    return book.mentions.filter(entity__type="PER").first()


def check_stored(mention, words):
    assert Mention.objects.get(pk=mention.pk).attributes == words
    in_order = sorted(words, key=lambda word: word[2])
    assert run(IN_SQL, mention.pk) == [(*word[:4], any(word[4:])) for word in in_order]


@pytest.mark.parametrize("words", [WORDS, []])
def test_python_and_sql_read_the_words_that_were_stored(mention, words):
    Mention.objects.filter(pk=mention.pk).update(attributes=words)
    check_stored(mention, words)


def test_a_lemma_cannot_hold_the_separators(mention):
    Mention.objects.filter(pk=mention.pk).update(attributes=[["agent", "a\x1eb\x1fc", 0, 5]])
    check_stored(mention, [["agent", "a b c", 0, 5]])


def test_the_migration_packs_json_under_a_view_of_the_users(mention):
    migration = import_module("annotations.migrations.0030_narrower_rows")
    connection.check_constraints()
    run("DROP VIEW corpus.character_words")
    run("ALTER TABLE annotations_mention ALTER attributes TYPE jsonb USING NULL")
    run("UPDATE annotations_mention SET attributes = %s WHERE id = %s", Jsonb(WORDS), mention.pk)
    run(
        """CREATE VIEW corpus.character_words AS SELECT word->>1 AS lemma
        FROM annotations_mention AS mention, jsonb_array_elements(mention.attributes) AS word;
        CREATE VIEW mine AS SELECT lemma FROM corpus.character_words"""
    )
    connection.check_constraints()

    run(migration.RELEASE_THE_COLUMN)
    run(migration.PACK)
    registry.install_views()

    check_stored(mention, WORDS)
    assert run("SELECT count(*) FROM mine") == [(len(WORDS),)]


@pytest.mark.parametrize("words", [WORDS, [], None])
def test_going_back_gives_the_json_again(mention, words):
    Mention.objects.filter(pk=mention.pk).update(attributes=words)
    connection.check_constraints()
    run("DROP VIEW corpus.character_words")

    run(import_module("annotations.migrations.0030_narrower_rows").UNPACK)

    [(stored,)] = run("SELECT attributes::text FROM annotations_mention WHERE id = %s", mention.pk)
    assert json.loads(stored or "null") == words
