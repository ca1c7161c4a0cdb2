"""A book's stored turns and labels, as the models take them."""

from itertools import groupby
from operator import itemgetter

from analysis.characters.constraints import Constraints
from analysis.quotations.turns import Turn
from analysis.spans import Span
from annotations.actions.changing import locked
from annotations.labelling.constraints import constraints_of
from annotations.models import Book


def labelled_dialogue(book: Book) -> tuple[dict[int, Turn], Constraints]:
    """The turns in order by their ids, and the labels in force, both from one moment."""
    with locked(book):
        quotations = book.quotations.values_list("turn", "start_char", "end_char")
        turns = {
            turn: Turn(tuple(Span(start, end) for _, start, end in stretches))
            for turn, stretches in groupby(quotations, key=itemgetter(0))
        }
        return turns, constraints_of(book, [turn.span for turn in turns.values()])
