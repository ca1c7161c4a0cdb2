"""A book's stored turns and labels, as the models take them."""

from analysis.document.characters import Constraints
from analysis.document.turns import Turn
from annotations.in_force.constraints import constraints_of
from annotations.locks import locked
from annotations.lookups import stored_turns
from annotations.models import Answer, Book


def labelled_dialogue(book: Book) -> tuple[dict[int, Turn], Constraints]:
    """The turns in order by their ids, and the labels in force, both from one moment."""
    with locked(book):
        turns = stored_turns(book.turns.exclude(answer=Answer.NOT_SPEECH))
        return turns, constraints_of(book, [turn.span for turn in turns.values()])
