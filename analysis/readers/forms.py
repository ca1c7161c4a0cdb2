"""Tell prose, plays and screenplays apart, or read a text as the form that the user names."""

from dataclasses import replace

from analysis.readers.document import FORMS, PLAY, PROSE, SCREENPLAY, Document, FormatError
from analysis.readers.gutenberg import has_wrapping
from analysis.readers.plain_text import read_plain_text
from analysis.readers.plays.plain import read_play
from analysis.readers.screenplays.fountain import read_fountain
from analysis.readers.screenplays.plain import read_screenplay


def reread(text: str, *, form: str) -> Document:
    """A stored text as the given form, with the same offsets."""
    try:
        return as_form(read_plain_text(text, fallback_title=""), form)
    except FormatError as error:
        cause = str(error)
        raise FormatError(cause[0].upper() + cause[1:]) from None


def as_form(document: Document, form: str) -> Document:
    """The document as `form` or, if that is empty, as the form that it seems to have."""
    if form and form not in FORMS:
        raise FormatError(f"“{form}” is not a form; choose one of {', '.join(FORMS)}.")
    if form == PROSE:
        return replace(document, form=PROSE, script=None)
    if document.script is not None and (_has_speech(document) or not form):
        return replace(document, form=form or document.form)
    if not form:
        return read_screenplay(document) or read_play(document) or document
    prose = as_form(document, PROSE)
    script = read_play(prose, forced=True) if form == PLAY else _as_screenplay(prose)
    if script is None or not _has_speech(script):
        raise FormatError(f"no speeches were found, so this is no {form}; read it as prose.")
    return script


def _as_screenplay(document: Document) -> Document | None:
    """A stored text has no suffix, so its layout alone must tell Fountain from a typed script."""
    if typed := read_screenplay(document):
        return typed
    fountain = read_fountain(document.text, fallback_title=document.title)
    if _has_speech(fountain) and not has_wrapping(document.text):
        return replace(
            document,
            form=SCREENPLAY,
            body=fountain.body,
            sections=fountain.sections,
            script=fountain.script,
        )
    return read_screenplay(document, forced=True)


def _has_speech(document: Document) -> bool:
    return document.script is not None and bool(document.script.speeches)
