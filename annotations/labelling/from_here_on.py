"""What the labels share that name a character from an offset on: the narrator and the recipient."""

from abc import abstractmethod

from analysis.document.spans import Span
from analysis.errors import UserError
from annotations.in_force.narrations import apply_narrations, narration_at
from annotations.in_force.sections import opening_words
from annotations.labelling.api_forms import WHO, IdOrName, NewLabel, Offset
from annotations.labelling.kind import CurrentValues, LabelKind, quote_briefly
from annotations.labelling.portable import ImportTarget, PortableLabel
from annotations.labelling.recording import Recorder
from annotations.models import Book, Entity, Label, Narration, Source

_NEAR = 200  # characters: more than the white space and ornaments before a chapter's first word


def anchor(book: Book, offset: int) -> Span:
    """Return the span of a label from this offset on: the first few words.

    It moves to the start of a narration or a section if no letter lies between the two, or only
    the section's heading, which needs no narrator of its own.
    """
    if offset >= book.length or not (words := opening_words(book.text, offset)):
        raise UserError(f"No text starts at {offset}; give an offset from 0 to {book.length - 1}.")
    offset = words.start
    near = {"start_char__range": (offset - _NEAR, offset + _NEAR)}
    titles = dict(book.sections.filter(**near).values_list("start_char", "title"))
    headings = {at: _letters(title) for at, title in titles.items() if at < offset}
    for starts in (book.narrations.filter(**near).values_list("start_char", flat=True), titles):
        gaps = {at: book.text[min(at, offset) : max(at, offset)] for at in starts}
        if same := [at for at, gap in gaps.items() if _letters(gap) in ("", headings.get(at))]:
            offset = min(same, key=lambda at: len(gaps[at]))
            break
    end = (opening_words(book.text, offset) or words).end
    return Span(offset, min(end, book.body_end) if offset < book.body_end else end)


class FromHereOn(NewLabel):
    start_char = Offset(help_text="In code points.")
    value = IdOrName(allow_null=True, help_text=f"{WHO} Or a new name, or null for nobody.")

    @property
    def meant(self) -> Entity | str | None:
        value: int | str | None = self.validated_data["value"]
        return self.who(value) if isinstance(value, int) else value


class FromHereOnKind(LabelKind):
    """It holds from its span's start. An empty value is nobody."""

    is_judgement = False
    has_span = True
    names_character = True
    nests = True
    part: str
    """What the character is to the narration."""
    nobody: str

    @abstractmethod
    def in_force(self, narration: Narration) -> tuple[int | None, str]:
        """Return the id of whoever has this part in the narration, and the source of that."""

    def record(self, recorder: Recorder, offset: int, meant: Entity | str | None) -> Label:
        """Add such a label to an edit that is being recorded. A new name adds a character."""
        book = recorder.book
        span = anchor(book, offset)
        if not book.body.covers(span):
            raise UserError(
                f"Only the body has a {self.part}: choose an offset from {book.body_start} to "
                f"{book.body_end - 1}."
            )
        character = None if meant is None else recorder.character(meant)
        if character and character.type != Entity.Type.PER:
            raise UserError(
                f"A {self.part} is a person, and {character} is marked as: "
                f"{character.get_type_display()}; choose somebody else, or change that in the cast."
            )
        name = character.name if character else ""
        opening = quote_briefly(book.text[slice(*span)])
        recorder.describe(f"The {self.part} from {opening} on is {name or self.nobody}")
        return recorder.on_span(self.name, span, value=name, value_entity=character)

    def draft(self, said: PortableLabel, target: ImportTarget) -> list[Label]:
        """Only the start counts."""
        named = target.named(said) if said.value else None
        return [self.new(anchor(target.book, target.span(said).start), **said.naming(named))]

    def put_in_force(self, book: Book, within: Span | None) -> None:
        apply_narrations(book)

    def holds(self, label: Label, current: CurrentValues) -> bool:
        if (narration := narration_at(current.book, label.span.start)) is None:
            return False
        who, source = self.in_force(narration)
        return source != Source.MODEL and who == current.after_merges(label.value_entity_id)

    def describe_current(self, label: Label, current: CurrentValues) -> str:
        narration = narration_at(current.book, label.span.start)
        who, source = self.in_force(narration) if narration else (None, Source.MODEL)
        name = current.entities[who] if who else self.nobody
        return f"The {self.part} at {current.quote(label)} is {name}{current.model_note(source)}."

    def value_in_words(self, label: Label) -> str:
        return super().value_in_words(label) or self.nobody


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()
