"""A person's own blind labels on the cast, which no column in force shows."""

from collections.abc import Sequence

from django.contrib.auth.models import User

from annotations.models import Book, Entity, Label
from annotations.models.team import IS_BLIND


def with_blind_genders(
    book: Book, entities: Sequence[Entity], user: User
) -> list[tuple[Entity, str | None]]:
    """Each with the gender that this user gave them blind, which is not in force yet."""
    own = Label.objects.standing().filter(IS_BLIND, book=book, user=user, kind=Label.Kind.GENDER)
    rows = own.values_list("entity", "entity__merged_into", "value")
    genders = {merged_into or entity: gender for entity, merged_into, gender in rows}
    return [(entity, genders.get(entity.pk)) for entity in entities]
