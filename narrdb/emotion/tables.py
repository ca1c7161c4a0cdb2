"""The tables of lexicons, emotion dynamics, arcs and story shapes."""

from analysis.emotion.dynamics import MATCHED, METRICS, STRETCH, WINDOW
from narrdb.tables.definitions import BOOK, Column, Table, Type, name_of, with_book

_MEANINGS = {
    "mean": "Of the arc, from 0 to 1.",
    "variability": "Its population standard deviation.",
    "peak_distance": "Mean distance from the home base at the peak of a displacement",
    "displacement_length": "Mean number of steps in a displacement",
    "rise_rate": "Mean of the peak distance over the steps before it",
    "recovery_rate": "Mean of the peak distance over the steps after it",
}
_SIDES = {"low_": ", below the home base.", "high_": ", above the home base.", "": "."}


def _metric(name: str) -> Column:
    side = next(side for side in _SIDES if name.startswith(side))
    meaning = _MEANINGS[name.removeprefix(side)].removesuffix(".") + _SIDES[side]
    return Column(
        name, f"felt.metrics->>'{name}'", Type.NUMBER, meaning, nullable=name not in METRICS[:2]
    )


def _matched(name: str) -> Column:
    meaning = f"`{name}` in stretches of {STRETCH * WINDOW:,} tokens, for comparing voices."
    column = MATCHED[name]
    return Column(column, f"felt.metrics->>'{column}'", Type.NUMBER, meaning, nullable=True)


_SCORED = (
    Column("lexicon", "felt.lexicon", Type.TEXT, "labmt, vader, contextual, or the name given."),
    Column("dimension", "felt.dimension", Type.TEXT, "valence, arousal or dominance."),
)
_COVERAGE = Column("coverage", "felt.coverage", Type.NUMBER, "The share of the words that count.")
_VOICES = f"""{with_book("annotations_dynamics", "felt")}
    LEFT JOIN annotations_entity AS speaker ON speaker.id = felt.speaker_id"""
_VOICE = (
    Column(
        "voice",
        f"coalesce({name_of('speaker', 'felt.speaker_id')}, felt.voice_kind)",
        Type.TEXT,
        "A character's name, or else the kind of voice.",
    ),
    Column(
        "voice_kind",
        "felt.voice_kind",
        Type.TEXT,
        "novel, narration, dialogue, character, or narrator (the narration by one of several).",
    ),
    Column("voice_id", "coalesce(felt.speaker_id, 0)", Type.BIGINT, "A character's id, or else 0."),
)
_VOICE_KEY = ("book", "lexicon", "dimension", "voice_kind", "voice_id")
_ALONG = (
    Column("point", "item.ordinal - 1", Type.INTEGER, "Place along the arc, from 0."),
    Column(
        "time",
        "(item.ordinal - 1)::float8 / (cardinality(felt.curve) - 1)",
        Type.NUMBER,
        "From 0 at the first words to 1 at the last.",
    ),
    Column("value", "item.value", Type.NUMBER, "From 0 to 1."),
)
_POINTS = "CROSS JOIN unnest(felt.curve) WITH ORDINALITY AS item (value, ordinal)"

LEXICONS = Table(
    name="lexicons",
    description="The lexicons that users have added, without their entries.",
    source="annotations_lexicon AS lexicon",
    key=("name", "language"),
    book_column="",
    columns=(
        Column("name", "lexicon.name", Type.TEXT, "Other tables' `lexicon`."),
        Column("language", "lexicon.language", Type.TEXT, "Of the books that it is used on."),
        Column("dimensions", "lexicon.dimensions", Type.TEXTS, "Those that it scores."),
        Column("entries", "lexicon.size", Type.INTEGER, "Its words and phrases."),
        Column("scale", "to_jsonb(lexicon.scale)", Type.JSON, "The ends of the file's own scale."),
        Column("digest", "lexicon.digest", Type.TEXT, "Of its entries, as `runs` names it."),
    ),
)

EMOTION_DYNAMICS = Table(
    name="emotion_dynamics",
    description="The fourteen metrics of each voice that has at least 500 tokens.",
    source=_VOICES,
    key=_VOICE_KEY,
    stages=("emotion",),
    columns=(
        *(BOOK, *_VOICE, *_SCORED),
        Column("tokens", "felt.tokens", Type.INTEGER, "Its words and runs of punctuation."),
        _COVERAGE,
        *map(_metric, METRICS),
        *map(_matched, MATCHED),
    ),
)

EMOTION_ARCS = Table(
    name="emotion_arcs",
    description="Each of those voices' arcs on its own time, averaged to 200 points.",
    source=f"{_VOICES} {_POINTS}",
    key=(*_VOICE_KEY, "point"),
    stages=("emotion",),
    columns=(BOOK, *_VOICE, *_SCORED, *_ALONG),
)

STORY_SHAPES = Table(
    name="story_shapes",
    description="Each story's shape, if it has enough scored words.",
    source=with_book("annotations_storyshape", "felt"),
    key=("book", "lexicon", "dimension"),
    stages=("emotion",),
    columns=(
        *(BOOK, *_SCORED),
        Column("shape", "felt.shape", Type.TEXT, "One of the six, or `no clear shape`."),
        Column("nearest", "felt.nearest", Type.TEXT, "The one that fits best, clearly or not."),
        Column("fit", "felt.fit", Type.NUMBER, "Pearson's r of the smoothed arc with that."),
        Column("p", "felt.p", Type.NUMBER, "How often red noise like its own fits as well."),
        _COVERAGE,
        Column("curve", "to_jsonb(felt.curve)", Type.JSON, "The smoothed arc, at 100 points."),
    ),
)
