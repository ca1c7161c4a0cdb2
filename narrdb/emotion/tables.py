"""The tables of lexicons, emotion dynamics, arcs and story shapes."""

from analysis.emotion.dynamics import MATCHED, METRICS, STRETCH, WINDOW
from narrdb.tables.column_types import bigint, integer, jsonb, number, text, texts
from narrdb.tables.definitions import BOOK, Column, Table, name_of, with_book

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
    return number(name, meaning, f"felt.metrics->>'{name}'", nullable=name not in METRICS[:2])


def _matched(name: str) -> Column:
    meaning = f"`{name}` in stretches of {STRETCH * WINDOW:,} tokens, for comparing voices."
    column = MATCHED[name]
    return number(column, meaning, f"felt.metrics->>'{column}'", nullable=True)


_SCORED = (
    text("lexicon", "labmt, vader, contextual, or the name given.", "felt.lexicon"),
    text("dimension", "valence, arousal or dominance.", "felt.dimension"),
)
_COVERAGE = number("coverage", "The share of the words that count.", "felt.coverage")
_VOICES = f"""{with_book("annotations_dynamics", "felt")}
    LEFT JOIN annotations_entity AS speaker ON speaker.id = felt.speaker_id"""
_VOICE = (
    text(
        "voice",
        "A character's name, or else the kind of voice.",
        f"coalesce({name_of('speaker', 'felt.speaker_id')}, felt.voice_kind)",
    ),
    text(
        "voice_kind",
        "novel, narration, dialogue, character, or narrator (the narration by one of several).",
        "felt.voice_kind",
    ),
    bigint("voice_id", "A character's id, or else 0.", "coalesce(felt.speaker_id, 0)"),
)
_VOICE_KEY = ("book", "lexicon", "dimension", "voice_kind", "voice_id")
_ALONG = (
    integer("point", "Place along the arc, from 0.", "item.ordinal - 1"),
    number(
        "time",
        "From 0 at the first words to 1 at the last.",
        "(item.ordinal - 1)::float8 / (cardinality(felt.curve) - 1)",
    ),
    number("value", "From 0 to 1.", "item.value"),
)
_POINTS = "CROSS JOIN unnest(felt.curve) WITH ORDINALITY AS item (value, ordinal)"

LEXICONS = Table(
    name="lexicons",
    description="The lexicons that users have added, without their entries.",
    source="annotations_lexicon AS lexicon",
    key=("name", "language"),
    book_column="",
    columns=(
        text("name", "Other tables' `lexicon`."),
        text("language", "Of the books that it is used on."),
        texts("dimensions", "Those that it scores."),
        integer("entries", "Its words and phrases.", "lexicon.size"),
        jsonb("scale", "The ends of the file's own scale.", "to_jsonb(lexicon.scale)"),
        text("digest", "Of its entries, as `runs` names it."),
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
        integer("tokens", "Its words and runs of punctuation.", "felt.tokens"),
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
        text("shape", "One of the six, or `no clear shape`."),
        text("nearest", "The one that fits best, clearly or not."),
        number("fit", "Pearson's r of the smoothed arc with that."),
        number("p", "How often red noise like its own fits as well."),
        _COVERAGE,
        jsonb("curve", "The smoothed arc, at 100 points.", "to_jsonb(felt.curve)"),
    ),
)
