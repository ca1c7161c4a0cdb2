"""Ties that the adjudication queue does not hold. In each, no label is in force."""

from collections import defaultdict
from dataclasses import dataclass

from annotations.actions.spans import glimpse
from annotations.labelling.speakers import stored_merges
from annotations.labelling.verdicts import decide, last_votes
from annotations.models import Book, Entity, Label

Kind = Label.Kind

_QUESTIONS: dict[str, str] = {
    Kind.NAME: "The name of {}",
    Kind.TYPE: "The type of {}",
    Kind.MERGE: "Whom to merge {} into",
    Kind.ALIAS: "Whose alias “{}” is",
    Kind.MENTION: "What “{}” means",
    Kind.STRUCTURE: "The category of {}",
    Kind.NARRATOR: "The narrator",
    Kind.AUTHOR_GENDER: "The author’s gender",
}
# `CastLabels` counts these before it knows the merges.
_BEFORE_MERGING = (Kind.NAME, Kind.TYPE, Kind.MERGE)


@dataclass(frozen=True)
class Tie:
    question: str
    # Each person's name, and what they say.
    answers: list[tuple[str, str]]
    # One of the labels, for the place or the character that all are about.
    label: Label


def ties(book: Book) -> list[Tie]:
    labels = Label.objects.counted().filter(book=book, kind__in=_QUESTIONS)
    rivals = defaultdict(list)
    for label in labels.select_related("user", "entity", "value_entity"):
        rivals[label.kind, label.subject, label.span].append(label)
    merges = stored_merges(book)
    return [
        _tie(book, last_votes(votes))
        for (kind, _, _), votes in rivals.items()
        if decide(votes, {} if kind in _BEFORE_MERGING else merges).disputed
    ]


def _tie(book: Book, votes: list[Label]) -> Tie:
    label = votes[0]
    about = label.details.get("alias") or label.entity
    if label.kind == Kind.MENTION:
        about = " ".join(book.text[slice(*label.span)].split())
    elif label.kind == Kind.STRUCTURE:
        about = glimpse(book.text[slice(*label.span)])
    answers = [(vote.user.username, _in_words(vote)) for vote in votes]
    return Tie(_QUESTIONS[label.kind].format(about), answers, label)


def _in_words(label: Label) -> str:
    if label.value_entity:
        return label.value_entity.name
    if label.kind in (Kind.TYPE, Kind.MENTION):
        return str(Entity.Type(label.value).label)
    return label.value or "nobody in the story"
