"""The language of a book: what the file declares, checked against the text itself."""

from collections import Counter
from dataclasses import replace

import langcodes

from analysis.readers.document import Document

# As Project Gutenberg's headers name them.
_CODES = {
    "english": "en", "french": "fr", "german": "de", "spanish": "es", "italian": "it",
    "portuguese": "pt", "dutch": "nl", "finnish": "fi", "swedish": "sv", "danish": "da",
    "norwegian": "no", "hungarian": "hu", "polish": "pl", "czech": "cs", "russian": "ru",
    "greek": "el", "latin": "la", "esperanto": "eo", "catalan": "ca", "tagalog": "tl",
    "welsh": "cy", "chinese": "zh", "japanese": "ja", "français": "fr", "deutsch": "de",
}  # fmt: skip

# Samples from all through the body, so that a foreign preface or letter is outvoted.
_SAMPLES = 5
_AGREEING_SAMPLES = 4
_LONGEST_SAMPLE = 2_000
# About ten words to a sample; with fewer, names decide the answer.
_SHORTEST_TEXT = 300
# CLDR's distance within which two codes are varieties of one language, such as `no` and `nb`.
_SAME_LANGUAGE = 10
# English in dialect is sometimes taken for Nigerian Pidgin.
_LIKE_ENGLISH = {"en", "pcm"}
# The code for figures and other text that is in no language.
_NO_LANGUAGE = "zxx"


def language_code(declared: str) -> str:
    """`English`, `eng` and `en-GB` give `en`; what names no language gives an empty string."""
    first = next(iter(declared.lower().replace(",", " ").replace(";", " ").split()), "")
    if first in _CODES:
        return _CODES[first]
    first = first.replace("_", "-").partition("-")[0]
    if first in _CODES.values():
        return first
    if first in ("mul", "mis", _NO_LANGUAGE) or not langcodes.tag_is_valid(first):
        return ""
    return langcodes.Language.get(first).language or ""


def with_language(document: Document, chosen: str) -> Document:
    """The document in the language that the user chose, or else the one it seems to be in."""
    if chosen:
        return replace(document, language=language_code(chosen) or chosen)
    declared = language_code(document.language)
    votes = _votes(document.text[document.body.start : document.body.end])
    likeliest, count = max(votes.items(), key=lambda vote: vote[1], default=("", 0))
    # The three-letter answers are mostly dialects, which a novel's own dialect can resemble.
    found = likeliest if count >= _AGREEING_SAMPLES and len(likeliest) == 2 else ""
    if declared and found and langcodes.tag_distance(declared, found) > _SAME_LANGUAGE:
        warning = (
            f"The file gives its language as “{declared}”, but the text reads as “{found}”, "
            "which is used instead. Set the book's language if that is wrong."
        )
        return replace(document, language=found, warnings=(*document.warnings, warning))
    may_be_english = likeliest in ("", _NO_LANGUAGE) or not _LIKE_ENGLISH.isdisjoint(votes)
    if declared or found or may_be_english:
        return replace(document, language=declared or found or "en")
    warning = (
        f"The text does not read as English, and “{likeliest}” is only a guess. Set the book's "
        "language or, if the text is garbled, save the file as UTF-8."
    )
    return replace(document, language=likeliest, warnings=(*document.warnings, warning))


def _votes(text: str) -> Counter[str]:
    """The language of each sample. A text that is too short to judge has none."""
    step = len(text) // _SAMPLES
    cuts = (text[index * step :][: min(step, _LONGEST_SAMPLE)] for index in range(_SAMPLES))
    samples = [" ".join(cut.lower().split()) for cut in cuts]
    if sum(map(len, samples)) < _SHORTEST_TEXT:
        return Counter()
    # Imported here because it brings in NumPy, which a page that reads no book need not load.
    from py3langid import classify

    found = (langcodes.Language.get(classify(sample)[0]) for sample in samples)
    return Counter(language.prefer_macrolanguage().language or "und" for language in found)
