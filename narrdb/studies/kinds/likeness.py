"""Each book's likeness to some groups of exemplars: paper 000's Figure 6."""

import numpy as np

from analysis.axes.space import likeness
from analysis.errors import UserError
from narrdb.studies import figures, trajectories
from narrdb.studies.findings import Findings
from narrdb.studies.grouping import Grouped, group, names_by_book
from narrdb.studies.kind import Kind, Question
from narrdb.studies.trajectories import OnAxes


class Form(OnAxes, Grouped):
    z_score = trajectories.z_score(True)


def answer(question: Question, findings: Findings) -> None:
    found = trajectories.read_trajectories(question, findings)
    groups = group(found.books, question, findings)
    if len(groups) < 2:
        raise UserError("This needs two groups of exemplars: choose collections, or `group_by`.")
    places, names = np.arange(len(found.books)), list(groups)
    cosines = np.array([likeness(found.terms, np.isin(places, own)) for own in groups.values()])
    nearest, own = cosines.argmax(axis=0), names_by_book(groups, len(places))
    sheet = findings.table(
        "likeness",
        "Each book's cosine with each group's mean trajectory.",
        (
            {
                "book": book.slug,
                "title": book.title,
                "own_group": own[place] or "no group",
                "exemplars": name,
                "cosine": cosines[number, place],
                "is_nearest": nearest[place] == number,
            }
            for number, name in enumerate(names)
            for place, book in enumerate(found.books)
        ),
    )
    chart = figures.boxes(sheet, "cosine", "own_group", panel="exemplars", own_scales="")
    findings.chart(
        "likeness", "How like each panel's exemplars the books of each group are.", chart
    )
    findings.table(
        "nearest",
        "How many books are most like each group, and how many of its own exemplars are.",
        (
            {
                "group": name,
                "most_like_it": (nearest == number).sum(),
                "exemplars": len(members),
                "exemplars_most_like_it": (nearest[members] == number).sum(),
            }
            for number, (name, members) in enumerate(groups.items())
        ),
    )
    caption = "The mean arcs of the books that are most like each group."
    sheet = findings.table(
        "arcs",
        caption,
        (
            row
            for number in np.unique(nearest)
            for row in found.rows(
                {"most_like": names[number]},
                mean=found.smoother.curves(found.terms[nearest == number].mean(axis=0)),
            )
        ),
    )
    title = trajectories.score_title(found.smoother)
    findings.chart(
        "arcs", caption, figures.lines(sheet, "mean", title=title, colour="most_like", panel="axis")
    )


KIND = Kind(
    "Likeness to exemplars",
    "Which genre each book's arcs resemble. The groups that you name are the exemplars.",
    trajectories.METHOD
    + """ A book's arcs, laid end to end, are its trajectory. Its likeness to a group is its cosine
    with the mean trajectory of that group's other books. This describes, and does not classify.""",
    Form,
    answer,
    reads=trajectories.axes_read,
)
