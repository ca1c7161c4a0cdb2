"""Report the metrics of emotion dynamics by the character's gender, the author's, and both."""

from collections.abc import Iterator, Mapping

import numpy as np

from analysis.emotion.comparisons import (
    AUTHOR,
    CHARACTER,
    INTERACTION,
    GenderedVoices,
    GenderTest,
    gender_tests,
    is_primary,
)
from analysis.emotion.dynamics import METRICS
from analysis.emotion.lexicons import POLES
from analysis.inference.estimates import Estimate
from analysis.inference.statistics import pooled_deviation
from annotations.models import Gender
from narrdb.charts import plots
from narrdb.emotion.studies import common
from narrdb.emotion.studies.measuring import VoiceMetrics
from narrdb.studies.kind import Findings, Question, Values
from narrdb.studies.wording import counted

_GENDERS = (Gender.FEMALE, Gender.MALE)
_DIFFERENCES = {
    CHARACTER: "Women less men",
    AUTHOR: "Female less male authors",
    INTERACTION: "Interaction",
}


def report(measured: Mapping[str, VoiceMetrics], question: Question, findings: Findings) -> None:
    """Add the tests of gender, with their tables, charts and sentences."""
    casts = {name: _characters(own, question) for name, own in measured.items()}
    first, units = next(iter(casts)), question.units
    women, _ = casts[first].voices.paired(casts[first].women, casts[first].men)
    if not (books := measured[first].books(women[:, 0])):
        findings.say("Genders are not compared: no book has a woman and a man who fill the window.")
        return
    findings.left_out(
        "of the tests of gender, as lacking a woman or a man who fills the window",
        [book for book in question.books if book not in books],
    )
    tests = gender_tests(casts)
    findings.table(
        "gender",
        f"Women less men of the same book, at matched lengths, averaged by {units.noun}. q and "
        "the intervals are corrected for all the tests of gender.",
        (row for name in casts for row in _within(name, measured[name], casts[name], tests)),
    )
    findings.table(
        "anova",
        "The character's gender is tested within books. The author's gender, and both (their "
        "interaction), are tested between authors. Each difference is female less male.",
        (_effect(test, one, units.noun) for test, one in tests.items()),
    )
    _draw_differences(tests, units.describe(books), question, findings)
    _report_cells(measured, question, findings)
    _say(tests, units.describe(books), question, findings)


def _characters(measured: VoiceMetrics, question: Question) -> GenderedVoices:
    women, men = (measured.where("gender", one) for one in _GENDERS)
    # One author's books say nothing of authors' genders, whatever they are marked with.
    by_women, by_men = (
        measured.where("author_gender", one) & (not question.units.named) for one in _GENDERS
    )
    return GenderedVoices(measured.matched, women, men, by_women, by_men)


def _within(
    dimension: str,
    measured: VoiceMetrics,
    cast: GenderedVoices,
    tests: Mapping[GenderTest, Estimate],
) -> Iterator[Values]:
    sides = cast.voices.paired(cast.women, cast.men)
    for metric, female, male in zip(METRICS, *(side.T for side in sides), strict=True):
        estimate = tests[test := (dimension, metric, CHARACTER)]
        women, men = (measured.counted(one, female, metric) for one in (cast.women, cast.men))
        deviation = pooled_deviation(women, men)
        yield {
            "dimension": dimension,
            "metric": metric,
            "women": len(women),
            "men": len(men),
            "female": cast.voices.mean(female).value,
            "male": cast.voices.mean(male).value,
            "books": len(measured.books(female)),
            "is_primary": is_primary(test),
            "cohens_d": deviation and estimate.value / deviation,
            "t": estimate.t,
            **common.with_test(estimate, measured.question.units.noun),
        }


def _effect(test: GenderTest, estimate: Estimate, noun: str) -> Values:
    f = None if estimate.t is None else estimate.t**2
    female, male = estimate.authors if test[2] != CHARACTER else (None, None)
    return {
        **dict(zip(("dimension", "metric", "effect"), test, strict=True)),
        "is_primary": is_primary(test),
        "f": f,
        "degrees_of_freedom": None if f is None else estimate.freedom,
        "partial_eta_squared": None if f is None else f / (f + estimate.freedom),
        "female_authors": female,
        "male_authors": male,
        **common.with_test(estimate, noun if test[2] == CHARACTER else "author"),
    }


def _draw_differences(
    tests: Mapping[GenderTest, Estimate], books: str, question: Question, findings: Findings
) -> None:
    noun = question.units.noun
    sheet = findings.table(
        "differences",
        "The effects of gender on the arcs' means.",
        (
            {"dimension": dimension, "effect": _DIFFERENCES[effect]} | common.with_test(one, noun)
            for (dimension, metric, effect), one in tests.items()
            if metric == "mean" and not np.isnan(one.value)
        ),
    )
    findings.chart(
        "differences",
        f"Differences by gender in the mean of characters' speech, by {question['lexicon']}, in "
        f"{books}. Women are compared with the men of their own book. The interaction is that "
        f"difference for female less male authors. n is the number of {noun}s.",
        plots.dots(
            sheet,
            "difference",
            "effect",
            n="authors",
            interval=("low", "high"),
            interval_label=plots.CORRECTED,
            reference=0,
            poles=("lower", "higher"),
            panel="dimension",
        ),
    )


def _report_cells(
    measured: Mapping[str, VoiceMetrics], question: Question, findings: Findings
) -> None:
    noun, lexicon = question.units.noun, question["lexicon"]
    cells = [row for name, own in measured.items() for row in _cells(name, own)]
    caption = f"by the author's and the speaker's gender, in books that have both, by {noun}"
    findings.table("cells", f"The metrics at matched lengths {caption}.", cells)
    sheet = findings.table(
        "cell_means", f"The arcs' means {caption}.", (r for r in cells if r["metric"] == "mean")
    )
    layout: Values = {"panel": "dimension", "poles": POLES, "title": "Mean"}
    findings.chart(
        "cell_means",
        f"The mean of characters' speech by {lexicon}, averaged by book and then by {noun}. n is "
        f"the number of {noun}s. Overlapping intervals are no test of women against men, who are "
        "compared within their book.",
        plots.dots(sheet, "value", "group", n="authors", interval=("low", "high"), **layout),
    )
    rows = [row for own in measured.values() for row in own.rows if row["gender"] in _GENDERS]
    sheet = findings.table(
        "genders",
        "Each character's mean, by their own and their author's gender.",
        (
            {name: row[name] for name in ("book", "voice", "dimension", "mean")}
            | {"group": _group(row["author_gender"], row["gender"])}
            for row in sorted(rows, key=lambda row: (row["author_gender"], row["gender"]))
        ),
    )
    findings.chart(
        "genders",
        f"The mean of each character's speech by {lexicon}. n is the number of characters, who are "
        "not independent: one author may supply most of a box.",
        plots.boxes(sheet, "mean", "group", **layout),
    )


def _cells(dimension: str, measured: VoiceMetrics) -> Iterator[Values]:
    voices, speakers = measured.matched, [measured.where("gender", one) for one in _GENDERS]
    for author in sorted({row["author_gender"] for row in measured.rows}):
        women, men = (one & measured.where("author_gender", author) for one in speakers)
        sides = voices.paired(women, men)
        for gender, chosen, side in zip(_GENDERS, (women, men), sides, strict=True):
            for metric, by_book in zip(METRICS, side.T, strict=True):
                if characters := len(measured.counted(chosen, by_book, metric)):
                    estimate = voices.mean(by_book)
                    yield {
                        "dimension": dimension,
                        "metric": metric,
                        "author_gender": author,
                        "gender": gender.value,
                        "group": _group(author, gender),
                        "characters": characters,
                        "books": len(measured.books(by_book)),
                        "value": estimate.value,
                        **common.bounds(estimate, measured.question.units.noun),
                    }


def _group(author: str, speaker: str) -> str:
    return f"{author} author, {speaker} speaker"


def _say(
    tests: Mapping[GenderTest, Estimate], books: str, question: Question, findings: Findings
) -> None:
    within, between = (
        {name: one for (name, *rest), one in tests.items() if rest == ["mean", effect]}
        for effect in (CHARACTER, AUTHOR)
    )
    subject = f"In {books}, women's mean less that of the men of their book"
    findings.say(common.sentence(subject, within, question.units.noun))
    female, male = next(iter(between.values())).authors
    if female and male:
        subject = (
            f"The mean of characters by {counted(female, 'female author')} less that by "
            f"{counted(male, 'male author')}"
        )
        findings.say(common.sentence(subject, between, "author"))
    elif not question.units.named:
        findings.say("Authors' genders are not compared: that needs female and male authors.")
    if others := [one for test, one in tests.items() if one.error and not is_primary(test)]:
        findings.say(
            f"A difference is shown in {sum(one.is_shown for one in others) or 'none'} of the "
            f"{counted(len(others), 'other test')} of gender, at matched lengths."
        )
