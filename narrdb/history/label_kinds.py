"""What a request says for each kind of label, and the action that records it."""

from functools import cached_property
from typing import Any

from django.contrib.auth.models import User
from rest_framework import serializers

from analysis.document.spans import Span
from analysis.errors import UserError
from analysis.structure.concept import CONCEPTS
from annotations.in_force.visibility import known_character
from annotations.kinds import alias, quotation
from annotations.kinds.author_gender import label_author_gender
from annotations.kinds.concept import label_concept
from annotations.kinds.gender import label_gender
from annotations.kinds.mention import label_mention
from annotations.kinds.merge import merge
from annotations.kinds.name import rename
from annotations.kinds.narrator import set_narrator
from annotations.kinds.speaker import label_speaker
from annotations.kinds.structure import label_structure
from annotations.kinds.type import label_type
from annotations.labelling.api_forms import IdOrName, Offset, Text
from annotations.lookups import find_book
from annotations.models import Book, Entity, Gender, Label

_WHO = "An id, a name, or an alias that only one character has."


class NewLabel(serializers.Serializer):
    book = Text(help_text="The book's slug.")

    def record(self, **given: Any) -> Label:
        raise NotImplementedError

    @property
    def user(self) -> User:
        return self.context["user"]

    @cached_property
    def labelled_book(self) -> Book:
        return find_book(self.validated_data["book"])

    def who(self, meant: int | str) -> Entity:
        return known_character(self.labelled_book, meant, self.user)


class OnSpan(NewLabel):
    start_char = Offset(help_text="In code points.")
    end_char = Offset(help_text="Just past the end.")

    @property
    def span(self) -> Span:
        return Span(self.validated_data["start_char"], self.validated_data["end_char"])


class OnCharacter(NewLabel):
    character = IdOrName(help_text=_WHO)

    @property
    def subject(self) -> Entity:
        return self.who(self.validated_data["character"])


class SpeakerLabel(OnSpan):
    """Who speaks the turn that the span overlaps most."""

    kind = serializers.ChoiceField(["speaker"])
    value = IdOrName(help_text=f"{_WHO} Or a new name, `_group`, `_unknowable` or `_not_speech`.")
    token = serializers.UUIDField(required=False, help_text="A retry with it is stored once.")

    def record(self, **given: Any) -> Label:
        value, token = given["value"], given.get("token")
        speaker = self.who(value) if isinstance(value, int) else value
        return label_speaker(self.labelled_book, self.span, speaker, user=self.user, token=token)


class QuotationLabel(OnSpan):
    """Add the span as speech; or move, remove or start a new turn at the quotation there."""

    kind = serializers.ChoiceField(["quotation"])
    value = serializers.ChoiceField(["add", "move", "remove", "split"])
    new_start_char = Offset(required=False, help_text="For `move` only.")
    new_end_char = Offset(required=False, help_text="For `move` only.")

    def record(self, **given: Any) -> Label:
        ends = [given[name] for name in ("new_start_char", "new_end_char") if name in given]
        if len(ends) != (2 if given["value"] == "move" else 0):
            raise UserError("Give new_start_char and new_end_char for a move, and only then.")
        if ends:
            return quotation.move_quotation(
                self.labelled_book, self.span, Span(*ends), user=self.user
            )
        actions = {
            "add": quotation.add_quotation,
            "remove": quotation.remove_quotation,
            "split": quotation.split_turn,
        }
        return actions[given["value"]](self.labelled_book, self.span, user=self.user)


class MentionLabel(OnSpan):
    """Whom the mention at just this span means, or else what type of thing."""

    kind = serializers.ChoiceField(["mention"])
    value = IdOrName(required=False, help_text=f"{_WHO} Or a new name.")
    type = serializers.ChoiceField(Entity.MENTION_TYPES, required=False)

    def record(self, **given: Any) -> Label:
        if ("value" in given) == ("type" in given):
            raise UserError("Give a mention either a value or a type.")
        value, kind = given.get("value"), given.get("type", "")
        entity = self.who(value) if isinstance(value, int) else value
        book = self.labelled_book
        return label_mention(book, self.span, user=self.user, kind=kind, entity=entity)


class GenderLabel(OnCharacter):
    """How the text refers to a character."""

    kind = serializers.ChoiceField(["gender"])
    value = serializers.ChoiceField(Gender.values)

    def record(self, **given: Any) -> Label:
        return label_gender(self.subject, given["value"], user=self.user)


class NameLabel(OnCharacter):
    """Rename a character."""

    kind = serializers.ChoiceField(["name"])
    value = Text()

    def record(self, **given: Any) -> Label:
        return rename(self.subject, given["value"], user=self.user)


class AliasLabel(OnCharacter):
    """Give a character an alias, which is then nobody else's."""

    kind = serializers.ChoiceField(["alias"])
    value = Text()

    def record(self, **given: Any) -> Label:
        return alias.give_alias(self.subject, given["value"], user=self.user)


class SplitLabel(OnCharacter):
    """Make one of a character's aliases a character of its own."""

    kind = serializers.ChoiceField(["split"])
    value = Text(help_text="The alias.")

    def record(self, **given: Any) -> Label:
        other = alias.split_off(self.subject, given["value"], user=self.user)
        return other.named_by.earliest("pk")


class MergeLabel(OnCharacter):
    """Merge a character into another."""

    kind = serializers.ChoiceField(["merge"])
    value = IdOrName(help_text=f"The one who remains. {_WHO}")

    def record(self, **given: Any) -> Label:
        return merge(self.subject, self.who(given["value"]), user=self.user)


class TypeLabel(OnCharacter):
    """Mark a name as a person's, a place's or other thing's, or with NONE as nothing's."""

    kind = serializers.ChoiceField(["type"])
    value = serializers.ChoiceField(Entity.Type.values)

    def record(self, **given: Any) -> Label:
        return label_type(self.subject, given["value"], user=self.user)


class NarratorLabel(NewLabel):
    """Who the narration's "I" is."""

    kind = serializers.ChoiceField(["narrator"])
    value = IdOrName(allow_null=True, help_text=f"{_WHO} Null for nobody in the story.")

    def record(self, **given: Any) -> Label:
        narrator = None if given["value"] is None else self.who(given["value"])
        return set_narrator(self.labelled_book, narrator, user=self.user)


class AuthorGenderLabel(NewLabel):
    """The gender of the book's author."""

    kind = serializers.ChoiceField(["author_gender"])
    value = serializers.ChoiceField(Gender.values)

    def record(self, **given: Any) -> Label:
        return label_author_gender(self.labelled_book, given["value"], user=self.user)


class StructureLabel(OnSpan):
    """The part that the segment which the span overlaps most plays in the story."""

    kind = serializers.ChoiceField(["structure"])
    value = Text(help_text="A category, such as tension or none.")

    def record(self, **given: Any) -> Label:
        return label_structure(self.labelled_book, self.span, given["value"], user=self.user)


class ConceptLabel(NewLabel):
    """As a curator, whether the story is of high or low concept."""

    kind = serializers.ChoiceField(["concept"])
    value = serializers.ChoiceField(CONCEPTS)

    def record(self, **given: Any) -> Label:
        return label_concept(self.labelled_book, given["value"], user=self.user)


KINDS: dict[str, type[NewLabel]] = {
    "speaker": SpeakerLabel,
    "quotation": QuotationLabel,
    "mention": MentionLabel,
    "gender": GenderLabel,
    "name": NameLabel,
    "alias": AliasLabel,
    "split": SplitLabel,
    "merge": MergeLabel,
    "type": TypeLabel,
    "narrator": NarratorLabel,
    "author_gender": AuthorGenderLabel,
    "structure": StructureLabel,
    "concept": ConceptLabel,
}
