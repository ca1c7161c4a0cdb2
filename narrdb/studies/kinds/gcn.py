"""Paper 004's Table 6, on test nodes and beside a baseline."""

from dataclasses import asdict

from analysis.errors import UserError
from narrdb import fields
from narrdb.networks.choosing import Chosen, Decoding
from narrdb.studies import figures
from narrdb.studies.findings import Findings
from narrdb.studies.kind import CAST_AND_SPEECH, InAnyLanguage, Kind, Question

_DRAWN = 30  # books


class Form(Decoding, InAnyLanguage):
    epochs = fields.whole(500, 1, 5000, "The paper's 500.")


def answer(question: Question, findings: Findings) -> None:
    from analysis.networks.gcn import FEWEST_NODES, classify_nodes

    rows, small = [], []
    for number, book in enumerate(question.books):
        question.progress(number / len(question.books))
        chosen = Chosen(book, question.values)
        if len(chosen.network.nodes) < FEWEST_NODES or len(chosen.communities) < 2:
            small.append(book)
            continue
        found = classify_nodes(
            chosen.network, chosen.communities, epochs=question["epochs"], seed=question["seed"]
        )
        about = {"book": book.slug, "classes": len(chosen.communities)}
        rows += [about | {"model": model} | asdict(scores) for model, scores in found.items()]
    findings.left_out(f"with fewer than {FEWEST_NODES} nodes or two communities", small)
    if not rows:
        raise UserError("No book is left to study.")
    sheet = findings.table(
        "scores", "Weighted by each community's size. Trust the test nodes.", rows
    )
    if len(sheet.distinct("book")) <= _DRAWN:
        chart = figures.dots(sheet, "f1", "book", title="Weighted F1", colour="model")
        findings.chart("scores", "How well a node's community is told from degrees.", chart)


KIND = Kind(
    "Node classification",
    "Whether a graph neural network can tell a node's community from degrees alone.",
    """A two-layer graph convolutional network is given the logarithm of each node's degree in the
    {graph} graph, and learns its {method} community: the paper does not name its classes. The nodes
    are split 70, 10 and 20 in a hundred. Adam runs for {epochs} epochs with a dropout of 0.2, and
    the best on the validation nodes is scored. The baseline names the commonest training class.""",
    Form,
    answer,
    stages=("speakers",),
    label_kinds=CAST_AND_SPEECH,
)
