"""The example sentences from which a category of segments is learned."""

from collections.abc import Mapping

NONE = "none"


def by_line(sentences: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
    return {
        name: tuple(line.strip() for line in lines.strip().splitlines())
        for name, lines in sentences.items()
    }
