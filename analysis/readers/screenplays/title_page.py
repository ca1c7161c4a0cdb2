"""The title and the writers on a title page that has no labels."""

import re
from collections.abc import Iterable

from analysis.readers.document import one_line

_CREDIT = re.compile(
    r"(?:(?:an? )?(?:original )?(?:screen ?play|teleplay|script|written(?: and directed)?"
    r"|written for the screen) )?by\b:? ?(.*)",
    re.IGNORECASE,
)


def title_and_author(lines: Iterable[str]) -> tuple[str, str]:
    worded = [line for line in map(one_line, lines) if any(map(str.isalnum, line))]
    title = worded[0].strip('"“”') if worded and not _CREDIT.fullmatch(worded[0]) else ""
    for line, following in zip(worded, [*worded[1:], ""], strict=False):
        if credit := _CREDIT.fullmatch(line):
            return title, credit[1] or following
    return title, ""
