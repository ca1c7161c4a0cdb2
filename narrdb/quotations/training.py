"""Learn from the labels in this database, and put new weights to use."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from annotations.actions.books import retry_all
from annotations.in_force.mentions import labelled_evidence
from annotations.models import Book, Label, StageRun, TrainedModel
from narrdb.pipeline.models import stored_name
from narrdb.quotations.dialogue import labelled_dialogue

if TYPE_CHECKING:
    from analysis.training.examples import LabelledDialogue
    from analysis.training.recipes import Trial


def labelled_dialogues(language: str) -> Iterator["LabelledDialogue"]:
    """One for each analysed book in which people have labelled speakers."""
    from analysis.training.examples import user_dialogue

    books = Book.objects.filter(
        runs__stage="speakers",
        runs__status=StageRun.Status.DONE,
        form=Book.Form.PROSE,
        language=language,
        labels__kind=Label.Kind.SPEAKER,
    )
    for book in books.distinct().order_by("pk"):
        turns, constraints = labelled_dialogue(book)
        if constraints.speakers:
            yield user_dialogue(labelled_evidence(book), list(turns.values()), constraints)


def adopt(name: str, trial: "Trial", seed: int, language: str) -> None:
    weights = trial.weights
    TrainedModel.objects.update_or_create(
        name=stored_name(name, language),
        defaults={
            "digest": weights.digest,
            "data": weights.data,
            "score": trial.score,
            "seed": seed,
        },
    )
    retry_all()


def go_back_to_shipped(names: Sequence[str], language: str) -> None:
    TrainedModel.objects.filter(name__in=[stored_name(name, language) for name in names]).delete()
    retry_all()
