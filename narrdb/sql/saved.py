"""Saved queries, and the worked examples, which are found by slug alike. Tests run them all."""

from copy import copy
from inspect import cleandoc

from django.contrib.auth.models import User

from analysis.errors import UserError
from analysis.languages import DEFAULT
from annotations.actions.queries import save_query
from annotations.languages import usual_language
from annotations.models import SavedQuery
from narrdb.sql.statements import Values, parse


def find_query(slug: str) -> SavedQuery:
    is_storable = slug.isascii() and slug.isprintable()
    found = SavedQuery.objects.filter(slug=slug).first() if is_storable else None
    if found:
        return found
    if slug in EXAMPLES:
        return _in_the_librarys_language(EXAMPLES[slug])
    raise UserError(f"There is no saved query {slug!r}.")


def _in_the_librarys_language(example: SavedQuery) -> SavedQuery:
    if "language" in example.parameters:
        example = copy(example)
        example.parameters = {**example.parameters, "language": usual_language()}
    return example


def asked(sql: str | None, saved: str | None, values: Values) -> tuple[str, Values]:
    """The text and the values to run: a saved query's own values fill in for those not given."""
    if sql is not None and saved is None:
        return sql, values
    if saved is not None and sql is None:
        query = find_query(saved)
        return query.sql, {**query.parameters, **values}
    raise UserError("Give either a query (sql) or a saved query's slug (saved).")


def save(title: str, sql: str, values: Values, *, description: str, user: User) -> SavedQuery:
    parse(sql).check(values)
    return save_query(title, sql, values, description=description, user=user, taken=EXAMPLES)


def _example(slug: str, title: str, description: str, sql: str, **parameters: str) -> SavedQuery:
    return SavedQuery(
        slug=slug, title=title, description=description, sql=cleandoc(sql), parameters=parameters
    )


_EXAMPLES = (
    _example(
        "women-on-money",
        "What women say about marrying for money",
        "Meaning joined with metadata: women's speech in early novels, nearest to an idea.",
        """SELECT t.book, t.start_char, t.end_char, t.speaker, t.text,
               1 - (t.embedding <=> embed(:idea, :language)) AS similarity
        FROM turns t JOIN books b ON b.slug = t.book
        WHERE t.speaker_gender = 'female' AND b.form = 'prose' AND b.year < :before
            AND t.language = :language
        ORDER BY t.embedding <=> embed(:idea, :language)
        LIMIT 20""",
        idea="marrying for money",
        before="1850",
        language=DEFAULT.code,
    ),
    _example(
        "who-speaks-most",
        "Who speaks most",
        "The three characters with the most words in each book, and their share of its speech.",
        """WITH spoken AS (
            SELECT book, speaker, sum(words)::numeric AS words
            FROM quotations WHERE speaker IS NOT NULL AND kind = 'speech' GROUP BY book, speaker
        ), ranked AS (
            SELECT *, round(words / sum(words) OVER (PARTITION BY book), 3) AS share,
                   rank() OVER (PARTITION BY book ORDER BY words DESC) AS place
            FROM spoken
        )
        SELECT * FROM ranked WHERE place <= 3 ORDER BY book, place""",
    ),
    _example(
        "womens-share",
        "Women's share of the dialogue",
        "By decade and by the author's gender, among turns by women or men.",
        """SELECT b.year / 10 * 10 AS decade, b.author_gender, count(DISTINCT b.slug) AS books,
               round(avg((t.speaker_gender = 'female')::int), 3) AS womens_share
        FROM turns t JOIN books b ON b.slug = t.book
        WHERE t.speaker_gender IN ('female', 'male') AND t.kind = 'speech'
        GROUP BY 1, 2 ORDER BY 1, 2""",
    ),
    _example(
        "words-in-context",
        "Words in context",
        'Full-text search, with the matches marked. It takes "a phrase", or, and -without.',
        """SELECT book, start_char, end_char,
               ts_headline(narrdb_config(language), text, query, 'StartSel=«, StopSel=»')
                   AS context
        FROM chunks, narrdb_query(:language, :words) AS query
        WHERE language = :language AND lexemes @@ query
        ORDER BY ts_rank_cd(lexemes, query) DESC
        LIMIT 50""",
        words="storm or lamp",
        language=DEFAULT.code,
    ),
    _example(
        "theme-through-the-story",
        "Where in a story a theme lies",
        "How near each tenth of the books comes to an idea, on average.",
        """SELECT width_bucket(progress, 0, 1, 10) AS tenth, count(*) AS passages,
               avg(1 - (embedding <=> embed(:idea, :language))) AS similarity
        FROM chunks WHERE language = :language
        GROUP BY tenth ORDER BY tenth""",
        idea="a wedding",
        language=DEFAULT.code,
    ),
    _example(
        "own-axis",
        "An axis of your own",
        "The passages that lean furthest towards one idea and away from another.",
        """SELECT book, start_char, end_char, text,
               1 - (embedding <=> (embed(:towards, :language) - embed(:away_from, :language)))
                   AS lean
        FROM chunks WHERE language = :language
        ORDER BY embedding <=> (embed(:towards, :language) - embed(:away_from, :language))
        LIMIT 20""",
        towards="the open sea",
        away_from="the drawing room",
        language=DEFAULT.code,
    ),
    _example(
        "ends-of-an-axis",
        "Each book's extreme on an axis",
        "The passage of each book that scores highest on one of the stored axes.",
        """SELECT DISTINCT ON (book) book, c.start_char, c.end_char, s.score, c.text
        FROM chunk_scores s JOIN chunks c USING (book, position)
        WHERE s.axis = :axis
        ORDER BY book, s.score DESC""",
        axis="nature",
    ),
    _example(
        "who-answers-whom",
        "Who answers whom",
        "The pairs who most often speak one straight after the other.",
        """SELECT a.book, a.speaker, b.speaker AS answered_by, count(*) AS times
        FROM turns a JOIN turns b ON b.book = a.book AND b.turn = a.turn + 1
        WHERE a.speaker_id <> b.speaker_id AND b.start_char - a.end_char < 200
            AND a.depth = b.depth AND a.kind = 'speech' AND b.kind = 'speech'
        GROUP BY 1, 2, 3 ORDER BY times DESC, 1, 2, 3
        LIMIT 50""",
    ),
    _example(
        "verbs-by-gender",
        "What women and men do",
        "The commonest words for each gender. The role is agent, patient, adjective or possession.",
        """SELECT w.lemma,
               count(*) FILTER (WHERE c.gender = 'female') AS women,
               count(*) FILTER (WHERE c.gender = 'male') AS men
        FROM character_words w JOIN characters c ON c.id = w.character_id
        WHERE w.role = :role
        GROUP BY w.lemma ORDER BY count(*) DESC, w.lemma
        LIMIT 50""",
        role="agent",
    ),
    _example(
        "first-appearances",
        "First appearances",
        "Where each major character is first named, with the words around it.",
        """WITH first AS (
            SELECT DISTINCT ON (c.id) c.book, c.name, m.start_char, m.end_char
            FROM characters c JOIN mentions m ON m.entity_id = c.id
            WHERE c.rank = 'major' AND m.form = 'name'
            ORDER BY c.id, m.start_char LIMIT 100
        )
        SELECT first.*, substr(t.text, start_char - 79, 240) AS context
        FROM first JOIN texts t USING (book) ORDER BY book, start_char""",
    ),
    _example(
        "shared-places",
        "The places of the corpus",
        "Named places, by how many books mention them.",
        """SELECT name, count(*) AS books, sum(mentions) AS mentions,
               array_agg(book ORDER BY mentions DESC) AS found_in
        FROM places
        GROUP BY name ORDER BY books DESC, mentions DESC, name
        LIMIT 50""",
    ),
    _example(
        "model-and-people",
        "How often people agree with the model",
        "The speaker in force beside the model's own, by how the text gives the speaker.",
        """SELECT cue, count(*) AS quotations, avg(confidence) AS confidence,
               count(*) FILTER (WHERE source IN ('annotator', 'curator')) AS labelled,
               avg((speaker_id IS NOT DISTINCT FROM model_speaker_id)::int)
                   FILTER (WHERE source IN ('annotator', 'curator')) AS agreement
        FROM quotations
        GROUP BY cue ORDER BY quotations DESC""",
    ),
)
EXAMPLES = {example.slug: example for example in _EXAMPLES}
