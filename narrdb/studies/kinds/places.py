"""Paper 004's tables, for any books."""

from narrdb.networks import tables
from narrdb.networks.choosing import Chosen, Decoding
from narrdb.studies import figures
from narrdb.studies.findings import Findings
from narrdb.studies.kind import CAST_AND_SPEECH, InAnyLanguage, Kind, Question, Values

_DRAWN_BOOKS = 4  # whose places have a chart of their own
_DRAWN_PLACES = 20
_CAPTIONS = {
    "summary": "Each book's density, stars, physical and virtual places, and communities.",
    "places": "Each place's stars, and its mean number of characters in one.",
    "nodes": "Each node's community and centralities.",
    "intervals": "Where each is first and last named, and its importance.",
    "change": "Each chapter's own communities, and their mutual information with the last's.",
}


class Form(Decoding, InAnyLanguage):
    pass


def answer(question: Question, findings: Findings) -> None:
    rows: dict[str, list[Values]] = {name: [] for name in _CAPTIONS}
    empty = []
    for number, book in enumerate(question.books):
        question.progress(number / len(question.books))
        chosen, about = Chosen(book, question.values), {"book": book.slug}
        rows["summary"].append(about | tables.summary(chosen))
        for name in list(_CAPTIONS)[1:]:
            rows[name] += [about | row for row in getattr(tables, name)(chosen)]
        empty += [book] if chosen.why_empty else []
    findings.left_out("of the nodes, as their graph is empty", empty)
    sheets = {
        name: findings.table(name, caption, rows[name]) for name, caption in _CAPTIONS.items()
    }
    if len(question.books) > _DRAWN_BOOKS:
        chart = figures.scatter(sheets["summary"], "density", "modularity", label="book")
        findings.chart("summary", "Characters named for each place, against modularity.", chart)
        return
    for number, book in enumerate(question.books, start=1):
        own = [row for row in rows["places"] if row["book"] == book.slug][:_DRAWN_PLACES]
        if (
            sheet := findings.table(f"places_{number}", f"The commonest places of {book}.", own)
        ).rows:
            findings.chart(
                sheet.name, sheet.caption, figures.bars(sheet, "stars", "place", colour="type")
            )


KIND = Kind(
    "Places and communities",
    "How many places each book names, who is named with them, and into which circles they fall.",
    """Each mention of a place opens a star of the characters who are named before the next. A star
    with none is virtual. The graph (here: {graph}, of {places} places) is divided by the {method}
    method, with the seed {seed}. Importance is the share of the story between a first and a last
    mention, times how late the last one is.""",
    Form,
    answer,
    stages=("speakers",),
    label_kinds=CAST_AND_SPEECH,
)
