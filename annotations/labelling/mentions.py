"""Derive whom each mention refers to."""

from django.db import connection

from annotations.models import Book


def apply_mentions(book: Book) -> None:
    """A mention of a character takes their type, and follows them through a merge."""
    with connection.cursor() as cursor:
        cursor.execute(
            """UPDATE annotations_mention AS mention
            SET entity_id = fresh.entity_id, type = fresh.type
            FROM (
                SELECT mention.id, target.id AS entity_id,
                    coalesce(target.type, mention.model_type) AS type
                FROM annotations_mention AS mention
                LEFT JOIN annotations_entity AS guess ON guess.id = mention.model_entity_id
                LEFT JOIN annotations_entity AS target
                    ON target.id = coalesce(guess.merged_into_id, guess.id)
                WHERE mention.book_id = %s
            ) AS fresh
            WHERE mention.id = fresh.id
                AND (mention.entity_id, mention.type) IS DISTINCT FROM (fresh.entity_id, fresh.type)
            """,
            [book.pk],
        )
