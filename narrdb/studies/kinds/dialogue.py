"""Arcs of speech, by the author's and the speaker's gender: paper 000's Figure 7."""

from collections import Counter
from itertools import product

import numpy as np
from django.db.models import BinaryField, Func

from analysis.axes.speaker_window import window_gender
from analysis.encoder.base import Floats, unit
from analysis.languages import profile
from annotations.labelling.turns import grouped
from annotations.models import Answer, Book, BookText, Gender, TurnVector
from narrdb import fields
from narrdb.pipeline.vectors import from_binary
from narrdb.studies import trajectories
from narrdb.studies.findings import Findings
from narrdb.studies.grouping import Groups, large_enough
from narrdb.studies.kind import CAST_AND_SPEECH, Kind, Question
from narrdb.studies.mean_arcs import report_means
from narrdb.studies.trajectories import OnAxes, Trajectories

_GENDERS = (Gender.FEMALE, Gender.MALE, Gender.OTHER)
_FEWEST_WORDS = 3  # of a turn, as in the paper


class Form(OnAxes):
    speakers = fields.Choice(
        [("corrected", "The speakers in force"), ("window", "The nearest name or pronoun")],
        initial="corrected",
        help_text="Where a speaker's gender comes from. The second is the paper's.",
    )
    fewest_books = fields.whole(3, 1, 10_000, "A smaller group is left out.")
    z_score = trajectories.z_score()
    bootstraps = trajectories.draws("Resamplings of the books, for the bands.")
    seed = fields.seed()


def answer(question: Question, findings: Findings) -> None:
    axes, smoother = trajectories.axes_of(question, findings), trajectories.smoother_of(question)
    directions = trajectories.directions_of(axes)
    found = Trajectories([], axes, [], smoother)
    groups: Groups = {_name(*pair): [] for pair in product(_GENDERS, _GENDERS)}
    unknown = [book for book in question.books if book.author_gender == Gender.UNKNOWN]
    findings.left_out("for want of an author's gender", unknown)
    counts = Counter[bool]()
    agreement, quiet = Counter[tuple[str, str]](), []
    for number, book in enumerate(question.books):
        question.progress(number / len(question.books))
        if book.author_gender == Gender.UNKNOWN:
            continue
        turn_ids, genders, vectors = _turns(book)
        if question["speakers"] == "window":
            by_window = _by_window(book)
            guesses = [by_window.get(turn, Gender.UNKNOWN) for turn in turn_ids]
            agreement.update(zip(genders, guesses, strict=True))
            genders = guesses
        counts.update(gender == Gender.UNKNOWN for gender in genders)
        for gender in _GENDERS:
            own = vectors[np.array([one == gender for one in genders], dtype=bool)]
            if len(own) >= smoother.shortest:
                groups[_name(book.author_gender, gender)].append(len(found.books))
                found.books.append(book)
                found.scores.append(directions @ unit(own).T)
            elif gender != Gender.OTHER:
                quiet.append(f"{gender} speakers in {book}")
    findings.left_out(
        f"with fewer than the {smoother.shortest} turns that this smoothing needs", quiet
    )
    if counts[True]:
        findings.note(
            f"Left out, as of no known gender: {counts[True] / counts.total():.0%} of the turns."
        )
    groups = {name: places for name, places in groups.items() if places}
    groups = large_enough(groups, question["fewest_books"], findings)
    report_means(found, groups, question, findings, is_ordered=False, along="Share of their turns")
    findings.table(
        "agreement",
        "Turns, by the gender in force and by the window's guess.",
        ({"in_force": a, "window": b, "turns": n} for (a, b), n in sorted(agreement.items())),
    )


def _name(author: str, speaker: str) -> str:
    return f"{author} author, {speaker} speaker"


def _turns(book: Book) -> tuple[list[int], list[str], Floats]:
    """In order: their ids, their speakers' genders and their vectors."""
    rows = (
        TurnVector.objects.filter(book=book, text__regex=rf"(\S+\s+){{{_FEWEST_WORDS - 1}}}\S")
        .exclude(turn__answer=Answer.NOT_SPEECH)
        .annotate(binary=Func("embedding", function="halfvec_send", output_field=BinaryField()))
        .order_by("start_char")
        .values_list("turn", "turn__speaker__gender", "binary")
    )
    genders = [gender or Gender.UNKNOWN for _, gender, _ in rows]
    return [row[0] for row in rows], genders, from_binary(b"".join(row[2] for row in rows))


def _by_window(book: Book) -> dict[int, str]:
    text = BookText.objects.get(book=book).text
    stretches = list(book.quotations.values_list("turn", "start_char", "end_char"))
    starts = [start for _, start, _ in stretches]
    following = dict(zip(starts, [*starts[1:], len(text)], strict=False))
    firsts = {pk: turn.stretches[0] for pk, turn in grouped(stretches).items()}
    return {
        pk: window_gender(text, first, following[first.start], profile(book.language))
        for pk, first in firsts.items()
    }


KIND = Kind(
    "Dialogue by gender",
    "What women and men say, in books by women and by men.",
    """Each turn of three words or more is scored by the cosine of its own vector with each axis.
    In each book, the turns of one gender's speakers (here: {speakers}) make one series, which is
    read at {points} points, and smoothed by a Gaussian whose deviation is {smoothing:g} of
    its length. A band holds 95% of {bootstraps:,} resamplings of the books.""",
    Form,
    answer,
    stages=("quotations", "speakers"),
    label_kinds=CAST_AND_SPEECH,
    reads=trajectories.axes_read,
)
