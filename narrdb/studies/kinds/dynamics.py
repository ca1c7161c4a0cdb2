"""The fourteen metrics by kind of speaker and by gender: paper 001's Tables 2 and 4 to 7."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import Any

from analysis.emotion.comparisons import fences, t_test, two_way_anova
from analysis.emotion.dynamics import METRICS, metrics
from analysis.emotion.voices import KINDS, NOVEL
from analysis.errors import UserError
from analysis.inference.estimates import benjamini_hochberg
from annotations.models import Entity, Gender
from narrdb.studies import emotions, figures
from narrdb.studies.findings import Findings
from narrdb.studies.kind import CAST_AND_SPEECH, Kind, Question, Values

_GENDERS = (Gender.FEMALE, Gender.MALE)
_EFFECTS = {"first": "character's gender", "second": "author's gender", "interaction": "both"}
_FEWEST = 4  # voices that have quartiles


def answer(question: Question, findings: Findings) -> None:
    rows = list(_voices(question, findings))
    if not rows:
        raise UserError(f"No voice has {question['window']} tokens; choose a smaller window.")
    sheet = findings.table("voices", "Each voice's fourteen metrics.", rows)
    for metric in ("mean", "variability"):
        chart = figures.boxes(sheet, metric, "voice_kind", panel="dimension")
        findings.chart(metric, f"The {metric} of each kind of voice's arcs.", chart)
    by_dimension = _by(rows, "dimension")
    covered = {
        name: _values(_by(own, "voice_kind")[NOVEL], "coverage")
        for name, own in by_dimension.items()
    }
    emotions.note_coverage(findings, question["lexicon"], covered)
    findings.table(
        "aggregates", "The metrics' means, by kind of speaker.", _aggregates(by_dimension)
    )
    caption = "Voices that lie more than 1.5 interquartile ranges beyond a quartile of their kind."
    findings.table("outliers", caption, _outliers(by_dimension))
    _report_genders([row for row in rows if row["gender"] in _GENDERS], findings)


def _voices(question: Question, findings: Findings) -> Iterator[Values]:
    quiet = 0
    for reading, scorer in emotions.readings(question):
        for dimension in question["dimensions"]:
            arcs = list(reading.arcs(scorer, dimension, question["window"]))
            for one in arcs:
                yield {
                    "book": reading.book.slug,
                    "voice": one.name,
                    "voice_kind": one.voice.kind,
                    "rank": one.character and one.character.rank,
                    "gender": one.character and one.character.gender,
                    "author_gender": reading.book.author_gender,
                    "lexicon": scorer.name,
                    "dimension": dimension,
                    "tokens": len(one.voice.tokens),
                    "coverage": one.coverage,
                    **metrics(one.arc),
                }
        quiet += len(reading.voices) - len(arcs)
    if quiet:
        findings.note(f"Voices with too few words for the window, which are left out: {quiet:,}.")


def _by(rows: Iterable[Values], column: str) -> dict[str, list[Values]]:
    found = defaultdict(list)
    for row in rows:
        found[row[column]].append(row)
    return found


def _values(rows: Iterable[Values], column: str) -> list[Any]:
    return [row[column] for row in rows if row[column] is not None]


def _mean(rows: Iterable[Values], column: str) -> float | None:
    return fmean(values) if (values := _values(rows, column)) else None


def _aggregates(by_dimension: dict[str, list[Values]]) -> Iterator[Values]:
    for dimension, rows in by_dimension.items():
        speakers = _by(rows, "voice_kind") | _by(rows, "rank")
        for name in (*KINDS, *Entity.Rank.values):
            if own := speakers.get(name):
                means = {column: _mean(own, column) for column in ("tokens", "coverage", *METRICS)}
                yield {"dimension": dimension, "speaker": name, "voices": len(own), **means}


def _outliers(by_dimension: dict[str, list[Values]]) -> Iterator[Values]:
    for rows in by_dimension.values():
        for own in (own for own in _by(rows, "voice_kind").values() if len(own) >= _FEWEST):
            for metric in ("mean", "variability"):
                low, high = fences(_values(own, metric))
                yield from (
                    {name: row[name] for name in ("dimension", "book", "voice", "voice_kind")}
                    | {
                        "metric": metric,
                        "extreme": "low" if row[metric] < low else "high",
                        "value": row[metric],
                    }
                    for row in own
                    if not low <= row[metric] <= high
                )


def _report_genders(rows: list[Values], findings: Findings) -> None:
    tests, effects = [], list[Values]()
    for dimension, own in _by(rows, "dimension").items():
        women, men = (_by(own, "gender")[gender] for gender in _GENDERS)
        for metric in METRICS:
            about = {"dimension": dimension, "metric": metric}
            sides = _values(women, metric), _values(men, metric)
            means = {"female": _mean(women, metric), "male": _mean(men, metric)}
            tests.append(
                about | {"women": len(sides[0]), "men": len(sides[1])} | means | t_test(*sides)
            )
            known = [r for r in own if r["author_gender"] in _GENDERS and r[metric] is not None]
            found = two_way_anova(
                *(_values(known, name) for name in (metric, "gender", "author_gender"))
            )
            effects += [about | {"effect": _EFFECTS[name]} | one for name, one in found.items()]
    if not any(test["p"] is not None for test in tests):
        findings.note("To compare genders, two women and two men must each fill the window.")
        return
    caption = "Women against men. q is p adjusted by Benjamini and Hochberg's method."
    findings.table("gender", caption, _adjusted(tests))
    if not effects:
        findings.note("The ANOVA needs two women and two men by authors of each gender.")
    findings.table("anova", "By the character's and the author's gender.", _adjusted(effects))
    sheet = findings.table(
        "genders",
        "Each character's mean, by their own and their author's gender.",
        (
            {name: row[name] for name in ("book", "voice", "dimension", "mean")}
            | {"group": f"{row['author_gender']} author, {row['gender']} speaker"}
            for row in sorted(rows, key=lambda row: (row["author_gender"], row["gender"]))
        ),
    )
    findings.chart(
        "genders", sheet.caption, figures.boxes(sheet, "mean", "group", panel="dimension")
    )


def _adjusted(rows: list[Values]) -> Iterator[Values]:
    for row, q in zip(rows, benjamini_hochberg([row["p"] for row in rows]), strict=True):
        yield row | {"q": q}


KIND = Kind(
    "Emotion dynamics",
    "How high, how variable and how quick narrators and characters are, and whether by gender.",
    emotions.METHOD
    + """ Its home base is its mean ± one standard deviation, and a displacement is a run outside
    that. Genders are compared by Student's t, and by a two-way ANOVA of type II. Both take the
    characters of one book for independent.""",
    emotions.OfVoices,
    answer,
    stages=("encode", "speakers"),
    label_kinds=CAST_AND_SPEECH,
    reads=emotions.lexicon_read,
)
