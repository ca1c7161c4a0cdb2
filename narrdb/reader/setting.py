"""Set a page's text as paragraphs, each with its speech, its mentions and its speakers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.utils.safestring import SafeString

from analysis.document.spans import Span, overlapping, paragraphs
from annotations.models import Answer, Source
from narrdb.reader.markup import Layer, Mark, marked_up
from narrdb.reader.paging import OpenPage
from narrdb.reader.voices import Reference, Spoken
from narrdb.web.typography import bound_spaces, is_heading, italics, line_breaks, wrapping_width


@dataclass(frozen=True)
class Paragraph:
    span: Span
    html: SafeString
    voices: list[Spoken]
    is_heading: bool


def set_page(
    opened: OpenPage,
    voices: Sequence[Spoken],
    references: Sequence[Reference] = (),
    *,
    passage: Span | None = None,
    is_script: bool = False,
) -> list[Paragraph]:
    text, origin = opened.text, opened.span.start
    found = paragraphs(text, Span(0, len(text)))
    spans = [Span(origin + start, origin + end) for start, end in found]
    speaking = _speaking(spans, voices)
    marks = defaultdict(list)
    highlights = [Mark(passage, Layer.PASSAGE, tag="mark")] if passage else []
    for mark in [*map(_mention, references), *highlights]:
        for index in overlapping(spans, mark.span):
            marks[index].append(mark)

    width = wrapping_width(text, is_script=is_script)
    in_heading = opened.page.part == 1
    result = []
    for index, span in enumerate(spans):
        words = text[span.start - origin : span.end - origin]
        in_heading = in_heading and is_heading(words, opened.page.title)
        setting = [*italics(words, span.start), *line_breaks(words, span.start, width)]
        setting += bound_spaces(words, span.start)
        html = marked_up(words, span.start, [*_speech(speaking[index]), *marks[index], *setting])
        result.append(Paragraph(span, html, speaking[index], in_heading))
    return result


def _speaking(spans: Sequence[Span], voices: Sequence[Spoken]) -> dict[int, list[Spoken]]:
    """Those heard in each paragraph, by its index."""
    speaking = defaultdict(list)
    for spoken in voices:
        for index in {index for stretch in spoken.speech for index in overlapping(spans, stretch)}:
            speaking[index].append(spoken)
    return speaking


def _speech(voices: Sequence[Spoken]) -> Iterator[Mark]:
    """Where a paragraph has several turns, numbers tie them to the names in the margin."""
    for number, spoken in enumerate(voices, 1):
        voice = spoken.voice
        silent = " said-not" if voice.answer == Answer.NOT_SPEECH else ""
        shared: dict[str, object] = {"class": f"said said-{voice.standing}{silent}"}
        if voice.character:
            shared["style"] = f"--voice: {voice.character.pk}"
        if len(voices) > 1:
            shared["data-number"] = number
        for stretch in spoken.speech:
            yield Mark(stretch, Layer.SPEECH, shared | _place(stretch))


def _mention(reference: Reference) -> Mark:
    standing = "guess" if reference.source == Source.MODEL else "labelled"
    look = {"class": f"mention mention-{standing}", "data-type": reference.type}
    attributes = {**look, "title": reference.description, **_place(reference.span)}
    return Mark(reference.span, Layer.MENTION, attributes)


def _place(span: Span) -> dict[str, object]:
    return {"data-start": span.start, "data-end": span.end}
