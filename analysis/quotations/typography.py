"""Restate a text's quotation marks and dialogue dashes in the styles that detection reads."""

import re

from analysis.document.language import Language

_SAME_USE = str.maketrans("「」『』〝〞‟＂‒−─", '“”‘’“”“"———')
_STOP = r"(?<=[.,!?…—-])"
_DOUBLE = re.compile(r'["“”„]|\n[^\S\n]*\n')
_LOW_SINGLE = re.compile(r"(?<![^\s(—„“])‚(?=\w)((?:[^‚‘’\n]|\n(?!\s*\n)|(?<=\w)’(?=\w))*+)[‘’]")
# Typewriters and TeX make a double mark of two characters.
_TYPED_LOW = re.compile(r"(?<!\S),,(?=\w)")
_TYPED_PAIR = re.compile(r"``((?:[^`'\n]|\n(?!\s*\n)|'(?!'))*+)''")
_PARAGRAPH = re.compile(r"(?:[^\n]|\n(?![^\S\n]*\n))++")
_STARTS_WORD = re.compile(r"(?:‘“){0,6}[_(‘'.…]{0,3}\w")
_ENDS_SPEECH = re.compile(r"(?:[^\s(:]|[.,!?] )\Z")
# If the rarer of straight and curly single marks has this share, the book mixes them.
_MIXED = 0.15


def standard_marks(text: str, language: Language) -> str:
    """Return a text of the same length, with its marks as the language's printers set them.

    That turns 「corner brackets」, „low and high“ marks and »reversed« guillemets into the usual
    ones, and turns round a mark that faces the wrong way.
    """
    if "『" in text and "「" not in text:
        text = text.replace("『", "「").replace("』", "」")
    text = _TYPED_LOW.sub(" „", text.translate(_SAME_USE))
    text = _TYPED_PAIR.sub(r" “\1” ", text)
    text = _PARAGRAPH.sub(_with_whole_marks, text) if "''" in text and '"' in text else text
    opener = language.speech.marks[0]
    for left, right, usual in (("«", "»", "«»" if opener == "«" else "“”"), ("‹", "›", "‘’")):
        closing = [len(re.findall(rf"{_STOP}\s?{mark}(?!\w)", text)) for mark in (left, right)]
        if closing[0] > closing[1] and text.count(left) <= 2 * text.count(right):
            text = text.translate(str.maketrans(right + left, usual))
        elif left not in text and closing[1] and re.search(rf"(?<!\S){right}\w", text):
            # Swedish and Finnish printers open and close with the same mark.
            text = text.replace(right, '"')
    if "‹" in text and "«" not in text:
        text = text.translate(str.maketrans("‹›", "«»"))
    text = _LOW_SINGLE.sub(r"‘\1’", text)
    return _faced_rightly(_unmixed(text))


def _with_whole_marks(paragraph: re.Match[str]) -> str:
    """OCR reads a double mark as two single ones, which leaves its partner unpaired."""
    words = paragraph[0]
    whole, split = words.count('"'), words.count("''")
    if split > whole or (whole + split) % 2 or re.search(r"''[Tt](?:is|w)", words):
        return words
    return re.sub(r"(?<=\S)''", '" ', words).replace("''", ' "')


def _unmixed(text: str) -> str:
    """A single mark pairs only with one of its own shape, so a mixture is made straight."""
    counts = [
        len(re.findall(rf"(?:\A|\n){opener}(?=[A-Z])|(?<=[.,!?]){closer}(?!\w)", text))
        for opener, closer in ("‘’", "''")
    ]
    is_mixed = min(counts) > _MIXED * sum(counts)
    return text.translate(str.maketrans("‘’", "''")) if is_mixed else text


def _faced_rightly(text: str) -> str:
    """A curly double mark is turned where both its neighbours and the pairing speak against it."""
    if not any(mark in text for mark in "“”„"):
        return text
    marks = list(_DOUBLE.finditer(text))
    letters, is_open = list(text), False
    for index, match in enumerate(marks):
        at, mark = match.start(), match[0]
        following = marks[index + 1][0] if index + 1 < len(marks) else "\n"
        before = text[max(0, at - 2) : at]
        opens_word = bool(_STARTS_WORD.match(text, at + 1)) and not before[-1:].strip()
        if mark == "„" or (mark == "”" and not is_open and (opens_word or before in ("", "\n\n"))):
            letters[at] = "“"
        elif mark == "“" and is_open and not _STARTS_WORD.match(text, at + 1):
            # Before a closing mark it may well open something nested, whatever its spacing.
            is_spaced_opener = following == "”" and before.endswith(" ")
            letters[at] = "”" if _ENDS_SPEECH.search(before) and not is_spaced_opener else mark
        is_open = letters[at] == "“" or (mark == '"' and (opens_word or not is_open))
    return "".join(letters)
