"""Books and the parts that they are cut into."""

from analysis.readers.document import SKIP_REASONS
from narrdb.tables.definitions import (
    BOOK,
    Column,
    Table,
    Type,
    name_of,
    offsets,
    searchable,
    with_book,
)

BOOKS = Table(
    name="books",
    description="One row for each book.",
    source="annotations_book AS book",
    key=("slug",),
    book_column="slug",
    columns=(
        Column("slug", "book.slug", Type.TEXT, "The short name that other tables call `book`."),
        Column("title", "book.title", Type.TEXT, "The title."),
        Column("author", "book.author", Type.TEXT, "Its authors, parted by semicolons."),
        Column("author_gender", "book.author_gender", Type.TEXT, "female, male, other or unknown."),
        Column(
            "author_gender_source",
            "nullif(book.author_gender_source, '')",
            Type.TEXT,
            "metadata, annotator or curator.",
            nullable=True,
        ),
        Column("year", "book.year", Type.INTEGER, "Year of first publication.", nullable=True),
        Column("language", "book.language", Type.TEXT, "Language code, such as en."),
        Column("form", "book.form", Type.TEXT, "prose, play or screenplay."),
        Column("body_start", "book.body_start", Type.INTEGER, "Offset where front matter ends."),
        Column("body_end", "book.body_end", Type.INTEGER, "Offset where back matter begins."),
        Column("status", "book.status", Type.TEXT, "queued, running, ready or failed."),
        Column("length", "book.length", Type.INTEGER, "Characters in the whole text."),
        Column("words", "book.words", Type.INTEGER, "Words in the body, less those skipped."),
        Column(
            "collections",
            """ARRAY(
                SELECT collection.name FROM annotations_collection AS collection
                JOIN annotations_collection_books AS shelf ON shelf.collection_id = collection.id
                WHERE shelf.book_id = book.id ORDER BY collection.name
            )""",
            Type.TEXTS,
            "The collections that hold it.",
        ),
        Column("sha256", "book.digest", Type.TEXT, "Checksum of the whole text as UTF-8."),
        Column("is_sample", "book.is_sample", Type.BOOLEAN, "Whether it is the sample story."),
        Column("added", "book.added", Type.TIME, "When it was added."),
        Column(
            "author_birth_year",
            "book.author_birth_year",
            Type.INTEGER,
            "The first author's.",
            nullable=True,
        ),
        Column("genre", "nullif(book.genre, '')", Type.TEXT, "The genre.", nullable=True),
        Column("subjects", "book.subjects", Type.TEXTS, "Its subject headings."),
        Column(
            "gutenberg_id",
            "book.gutenberg_id",
            Type.INTEGER,
            "Project Gutenberg's number.",
            nullable=True,
        ),
        Column(
            "released",
            "to_char(book.released, 'YYYY-MM-DD')",
            Type.TEXT,
            "When Project Gutenberg released it, as 1997-01-31.",
            nullable=True,
        ),
        Column("extra", "book.extra", Type.JSON, "Further columns of metadata, by heading."),
        Column("file_name", "book.file_name", Type.TEXT, "The file that it was read from."),
        Column("warnings", "book.warnings", Type.JSON, "The reader's warnings about the file."),
        Column(
            "findings",
            "book.findings",
            Type.JSON,
            "Signs that it was misread, each with `kind`, `start_char`, `end_char` and `message`.",
        ),
    ),
)

# A label on a book's author says nothing about any one of several.
_LABELLED = """book.author_gender_source IN ('annotator', 'curator') AND NOT EXISTS (
    SELECT FROM annotations_authorship AS other WHERE other.book_id = book.id AND other.position > 0
)"""

AUTHORS = Table(
    name="authors",
    description="One row for each author of each book.",
    source=with_book("annotations_authorship", "author"),
    key=("book", "position"),
    columns=(
        BOOK,
        Column("position", "author.position", Type.INTEGER, "Place among its authors, from 0."),
        Column("name", "author.name", Type.TEXT, "The name, with the given names first."),
        Column("name_key", "author.key", Type.TEXT, "Group by this: it ignores case and accents."),
        Column("birth_year", "author.birth_year", Type.INTEGER, "Year of birth.", nullable=True),
        Column(
            "gender",
            f"CASE WHEN {_LABELLED} THEN book.author_gender ELSE author.gender END",
            Type.TEXT,
            "female, male, other or unknown.",
        ),
        Column(
            "gender_source",
            f"""CASE WHEN {_LABELLED} THEN book.author_gender_source
            ELSE nullif(author.gender_source, '') END""",
            Type.TEXT,
            "metadata, annotator or curator.",
            nullable=True,
        ),
    ),
)

COLLECTIONS = Table(
    name="collections",
    description="Named groups of books. The column `collections` of `books` has their members.",
    source="annotations_collection AS collection",
    key=("name",),
    book_column="",
    columns=(
        Column("name", "collection.name", Type.TEXT, "Its name."),
        Column(
            "books",
            """SELECT count(*) FROM annotations_collection_books
            WHERE collection_id = collection.id""",
            Type.INTEGER,
            "How many books it holds.",
        ),
        Column("criteria", "collection.criteria", Type.JSON, "Its filter; empty if made by hand."),
    ),
)

TEXTS = Table(
    name="texts",
    description="Each book's whole text. In SQL, a span is `substr(text, start + 1, end - start)`.",
    source=with_book("annotations_booktext", "stored"),
    key=("book",),
    batch=1,
    columns=(BOOK, Column("text", "stored.text", Type.TEXT, "What the offsets point into.")),
)

_SOURCES = "model, annotator or curator"
# As `analysis.document.characters.main_narration` chooses it.
_MAIN_NARRATION = """LEFT JOIN LATERAL (
    SELECT narrator_id, recipient_id, (array_agg(source ORDER BY length DESC))[1] AS source
    FROM (
        SELECT section_narrator_id AS narrator_id, section_source AS source, start_char,
            CASE WHEN narrator_id IS NOT DISTINCT FROM section_narrator_id THEN recipient_id END
                AS recipient_id,
            least(end_char, section.end_char) - greatest(start_char, section.start_char) AS length
        FROM annotations_narration
        WHERE book_id = section.book_id
            AND start_char < section.end_char AND end_char > section.start_char
    ) AS part
    GROUP BY narrator_id, recipient_id
    ORDER BY sum(sum(length)) OVER (PARTITION BY narrator_id) DESC,
        min(min(start_char)) OVER (PARTITION BY narrator_id),
        sum(length) DESC, min(start_char)
    LIMIT 1
) AS told ON true"""
_PEOPLE = """LEFT JOIN annotations_entity AS narrator ON narrator.id = told.narrator_id
    LEFT JOIN annotations_entity AS recipient ON recipient.id = told.recipient_id"""


def _person(part: str, meaning: str) -> tuple[Column, Column]:
    return (
        Column(part, name_of(part, f"told.{part}_id"), Type.TEXT, meaning, nullable=True),
        Column(f"{part}_id", f"told.{part}_id", Type.BIGINT, "Their id.", nullable=True),
    )


SECTIONS = Table(
    name="sections",
    description="Chapters and scenes, each from its heading to the next.",
    source=f"{with_book('annotations_section', 'section')} {_MAIN_NARRATION} {_PEOPLE}",
    key=("book", "position"),
    stages=("speakers",),
    precedes_analysis=True,
    columns=(
        BOOK,
        Column("position", "section.position", Type.INTEGER, "Place in the book, from 0."),
        *offsets("section"),
        Column("title", "section.title", Type.TEXT, "The heading."),
        Column("part", "nullif(section.part, '')", Type.TEXT, "A scene's act.", nullable=True),
        Column(
            "place", "nullif(section.place, '')", Type.TEXT, "A scene's setting.", nullable=True
        ),
        Column(
            "work",
            "coalesce(nullif(section.work, ''), book.title)",
            Type.TEXT,
            "The title of its story in a collection, or else the book's.",
        ),
        *_person("narrator", "Who narrates most of it; null if nobody in the story does."),
        Column(
            "narrator_source",
            "told.source",
            Type.TEXT,
            f"{_SOURCES}; null outside the body, and until the book is analysed.",
            nullable=True,
        ),
        *_person("recipient", "Whom that narrator addresses in most of it."),
    ),
)

NARRATIONS = Table(
    name="narrations",
    description="The body, cut wherever the narrator or the recipient changes or is labelled.",
    source=f"{with_book('annotations_narration', 'told')} {_PEOPLE}",
    key=("book", "start_char"),
    stages=("speakers",),
    columns=(
        BOOK,
        *offsets("told"),
        *_person("narrator", 'Who "I" is; null if nobody in the story.'),
        Column("narrator_source", "told.source", Type.TEXT, f"{_SOURCES}."),
        *_person("recipient", "Whom they write or speak to."),
        Column("recipient_source", "told.recipient_source", Type.TEXT, f"{_SOURCES}."),
        Column(
            "is_tale",
            "told.tale_start IS NOT NULL",
            Type.BOOLEAN,
            "Whether it is a tale or a letter in `turns`, whose speaker narrates it.",
        ),
    ),
)

SKIPS = Table(
    name="skips",
    description="The spans that are no part of the story, and that no stage reads.",
    source=with_book("annotations_skip", "skip"),
    key=("book", "start_char"),
    columns=(
        BOOK,
        *offsets("skip"),
        Column("reason", "skip.reason", Type.TEXT, f"One of {', '.join(SKIP_REASONS)}."),
        Column("source", "skip.source", Type.TEXT, "model if found in the file, or curator."),
    ),
)

CHUNKS = Table(
    name="chunks",
    description="The passages that the body is cut into, with their vectors.",
    source=with_book("annotations_chunk", "chunk"),
    key=("book", "position"),
    stages=("encode",),
    columns=(
        BOOK,
        Column("position", "chunk.position", Type.INTEGER, "Place in the book, from 0."),
        *offsets("chunk"),
        Column("text", "chunk.text", Type.TEXT, "The passage, as the models read it."),
        *searchable("chunk"),
    ),
)
