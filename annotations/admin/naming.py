"""Read whom a form names. A page never adds a character unless it is told to."""

from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User

from annotations.actions.speakers import Speaker, special_answer
from annotations.labelling.known import known_character, known_entities
from annotations.labelling.names import clean_name, only_one_called
from annotations.models import Answer, Book, Entity

_ANSWERS = {label.casefold(): Answer(value) for value, label in Answer.choices}
_MOST_DIGITS = 18  # of an id


def chosen_entity(
    book: Book, user: User, typed: str, pressed: Mapping[str, Any], **among: str
) -> Entity | str:
    """The entity that a form names, or a name that is to be added.

    `pressed` may hold a button of `parts/name_choices.html`: `entity`, an id, or `add`, a new name.
    Otherwise `typed` must be the name of one of those who pass the filter `among`, or
    `UnclearNameError` is raised with suggestions.
    """
    if "entity" in pressed:
        digits = pressed["entity"][:_MOST_DIGITS]
        return known_character(book, int(digits) if digits.isdecimal() else 0, user)
    if "add" in pressed:
        return clean_name(pressed["add"])
    known = known_entities(book, user).exclude(type=Entity.Type.NONE).filter(**among)
    return only_one_called(clean_name(typed), list(known.order_by("name")))


def chosen_speaker(book: Book, user: User, typed: str, pressed: Mapping[str, Any]) -> Speaker:
    """The same for a person, or for a special answer such as "A group"."""
    answer = special_answer(typed) or _ANSWERS.get(typed.strip().casefold())
    if answer and pressed.keys().isdisjoint(("entity", "add")):
        return answer
    return chosen_entity(book, user, typed, pressed, type=Entity.Type.PER)
