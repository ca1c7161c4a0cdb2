"""Check a statement against a book, and draft the labels that say it there."""

from functools import cached_property
from typing import Any

from analysis.document.names import fold
from analysis.document.spans import Span, trim
from analysis.errors import UserError
from annotations.character_names import clean_name, find_character
from annotations.kinds.concept import read_concept
from annotations.kinds.speaker import special_answer
from annotations.kinds.structure import category_name
from annotations.labelling.portable import CharacterMatcher, PortableLabel, TurnIndex, mentioned
from annotations.models import Book, Entity, Gender, Label, Mention
from annotations.sheets.cells import read_gender

Kind = Label.Kind


class Drafter:
    """It sees the turns as they are when it first needs them."""

    def __init__(self, book: Book, characters: CharacterMatcher) -> None:
        self.book, self.characters = book, characters

    def draft(self, said: PortableLabel) -> list[Label]:
        """Unsaved and without an author. The last is the statement; one before it marks speech."""
        if said.kind == Kind.SPEAKER:
            return self._speaker(said)
        fields = {
            Kind.QUOTATION: self._quotation,
            Kind.MENTION: self._mention,
            Kind.GENDER: self._gender,
            Kind.NAME: self._name,
            Kind.ALIAS: self._alias,
            Kind.MERGE: self._merge,
            Kind.TYPE: self._type,
            Kind.NARRATOR: self._narrator,
            Kind.CAST: self._cast,
            Kind.AUTHOR_GENDER: self._author_gender,
            Kind.STRUCTURE: self._structure,
            Kind.CONCEPT: self._concept,
        }[Kind(said.kind)](said)
        return [Label(kind=said.kind, **fields)] if fields else []

    @cached_property
    def _turns(self) -> TurnIndex:
        return TurnIndex(self.book)

    def _speaker(self, said: PortableLabel) -> list[Label]:
        span, speech, marks = self._span(said), said.stretches, []
        answer = None if "value" in said.identities else special_answer(said.value)
        speaker = None if answer else self._named(said)
        if not speech:
            turn = self._turns.at(span)
            if turn is None:
                span = trim(self.book.text, span)
                if span.start == span.end:
                    raise UserError("That span holds only white space.")
                turn = self._turns.add(span)
                marks = [Label(kind=Kind.QUOTATION, **_on_span(span, turn.stretches))]
            span, speech = turn.span, turn.stretches
        guess = self._identified(said, "guess")
        sample = {"sampled": True, "guess": guess.pk if guess else None}
        label = Label(
            kind=Kind.SPEAKER,
            value=answer.value if answer else _name_given(said, speaker),
            value_entity=speaker,
            details=sample if said.details.get("sampled") else {},
            **_on_span(span, speech),
        )
        return [*marks, label]

    def _quotation(self, said: PortableLabel) -> dict[str, Any]:
        return _on_span(self._span(said), said.stretches)

    def _mention(self, said: PortableLabel) -> dict[str, Any]:
        span, form = self._span(said), said.details.get("form")
        if form not in Mention.Form.values:
            forms = self.book.mentions.filter(start_char=span.start, end_char=span.end)
            form = forms.values_list("form", flat=True).first()
        if form is None:
            raise UserError(f"There is no mention from {span.start} to {span.end}.")
        is_type = "value" not in said.identities and said.value in Entity.MENTION_TYPES
        meant = None if is_type else self._named(said)
        kind = said.details.get("type", meant.type) if meant else said.value
        if kind not in Entity.MENTION_TYPES:
            raise UserError(f"A mention's type is one of {', '.join(Entity.MENTION_TYPES)}.")
        details = {"type": kind, "form": form}
        return {**_on_span(span), **_naming(said, meant), "details": details}

    def _gender(self, said: PortableLabel) -> dict[str, Any]:
        character = self._about(said) if said.character else self._whoever_is_at(self._span(said))
        return {**_on(character), "value": read_gender(said.value)}

    def _name(self, said: PortableLabel) -> dict[str, Any]:
        name = clean_name(said.value)
        return {**_on(self.characters.call(self._about(said), name)), "value": name}

    def _alias(self, said: PortableLabel) -> dict[str, Any]:
        """With a `character`, it splits the alias off them."""
        former = self._about(said) if said.character else None
        alias = said.details.get("alias", said.value if former else None)
        if not isinstance(alias, str):
            raise UserError("Give the alias in a column `alias`, and whose it is as the value.")
        alias, owner = clean_name(alias), self._named(said)
        if owner == former:
            owner = self.characters.add(said.value)
        about = {"subject": fold(alias), "entity": former, "details": {"alias": alias}}
        return {**about, **_naming(said, owner)}

    def _merge(self, said: PortableLabel) -> dict[str, Any]:
        character = self._about(said)
        into = self._identified(said, "value") or self.characters.existing(said.value)
        details = {"by_cast": True} if said.details.get("by_cast") else {}
        fields = {**_on(character), **_naming(said, into), "details": details}
        return {} if character == into else fields

    def _type(self, said: PortableLabel) -> dict[str, Any]:
        if said.value.upper() not in Entity.Type.values:
            raise UserError(
                f"A type is one of {', '.join(Entity.Type.values)}, not {said.value[:40]!r}."
            )
        return {**_on(self._about(said)), "value": said.value.upper()}

    def _narrator(self, said: PortableLabel) -> dict[str, Any]:
        return {
            "subject": Label.THE_BOOK,
            **_naming(said, self._named(said) if said.value else None),
        }

    def _cast(self, said: PortableLabel) -> dict[str, Any]:
        name = clean_name(said.value)
        aliases, gender = said.details.get("aliases", []), said.details.get("gender")
        are_names = isinstance(aliases, list) and all(isinstance(one, str) for one in aliases)
        if not are_names or gender not in (None, *Gender.values):
            raise UserError("The details of a cast's row are a list of aliases and a gender.")
        member = self._identified(said, "character")
        member = member or self.characters.find_or_add(said.character or name)
        details = {"aliases": list(map(clean_name, aliases)), "gender": gender}
        return {**_on(member), "value": name, "details": details}

    def _author_gender(self, said: PortableLabel) -> dict[str, Any]:
        return {"subject": Label.THE_BOOK, "value": read_gender(said.value)}

    def _structure(self, said: PortableLabel) -> dict[str, Any]:
        """Its category need not be defined here: the label must not be lost for that."""
        return {**_on_span(self._span(said)), "value": category_name(said.value)}

    def _concept(self, said: PortableLabel) -> dict[str, Any]:
        return {"subject": Label.THE_BOOK, "value": read_concept(said.value)}

    def _span(self, said: PortableLabel) -> Span:
        if said.span is None:
            raise UserError("start_char and end_char are empty.")
        if not said.span.start < said.span.end <= self.book.length:
            raise UserError(
                f"A span must start before it ends, between 0 and {self.book.length}, "
                f"unlike {said.span.start} to {said.span.end}."
            )
        return said.span

    def _identified(self, said: PortableLabel, column: str) -> Entity | None:
        identity = said.identities.get(column)
        return self.characters.identified[identity] if identity else None

    def _named(self, said: PortableLabel) -> Entity:
        return self._identified(said, "value") or self.characters.find_or_add(said.value)

    def _about(self, said: PortableLabel) -> Entity:
        if not said.character:
            raise UserError("Say whom it is about in a column `character`.")
        return self._identified(said, "character") or self.characters.existing(said.character)

    def _whoever_is_at(self, span: Span) -> Entity:
        found = mentioned(self.book, span) or find_character(
            self.book, self.book.text[slice(*span)]
        )
        if not found and (turn := self._turns.at(span)):
            found = self.book.turns.get(start_char=turn.span.start).speaker
        if not found:
            raise UserError(
                "Nobody is mentioned or speaks at that span; name them in a column `character`."
            )
        return found


def _on_span(span: Span, speech: tuple[Span, ...] = ()) -> dict[str, Any]:
    return {"start_char": span.start, "end_char": span.end, "stretches": list(map(list, speech))}


def _on(entity: Entity) -> dict[str, Any]:
    return {"subject": str(entity.pk), "entity": entity}


def _naming(said: PortableLabel, entity: Entity | None) -> dict[str, Any]:
    return {"value": _name_given(said, entity), "value_entity": entity}


def _name_given(said: PortableLabel, entity: Entity | None) -> str:
    """A label from another book keeps the name that the character had when it was made."""
    return entity.name if entity and "value" not in said.identities else said.value
