"""Re-typeset a labelled novel, so that its labels can test another style of marks."""

import re

_MARK = re.compile(r"""["“”'‘’]|\n[^\S\n]*\n""")
# A nested quotation stays in its paragraph, holds no outer mark, and is under a page long.
_NESTED = re.compile(
    r"""(?<![\w.,!?])['‘](?![Tt](?:is|was)\b|em\b)(?=\w)"""
    r"""(?:[^"“”'‘’\n]|\n(?![^\S\n]*\n)|(?<=\w)['’](?=\w)){1,2000}+['’](?!\w)"""
)


def with_curly_single_marks(text: str) -> str:
    """The text as a British printer would set it, with every offset unchanged."""
    characters = list(text)
    is_open = False
    for match in _MARK.finditer(text):
        offset, mark = match.start(), match[0]
        if mark in '"“”':
            is_open = _opens(text, offset, is_open) if mark == '"' else mark == "“"
            characters[offset] = "‘" if is_open else "’"
        elif mark in "'‘’":
            characters[offset] = "’"
        else:
            is_open = False
    for match in _NESTED.finditer(text):
        characters[match.start()], characters[match.end() - 1] = "“", "”"
    return "".join(characters)


def _opens(text: str, offset: int, is_open: bool) -> bool:
    space_before = not text[max(0, offset - 1) : offset].strip()
    space_after = not text[offset + 1 : offset + 2].strip()
    return not is_open if space_before == space_after else space_before
