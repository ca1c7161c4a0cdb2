"""Keep the sentence pairs that users test an axis on."""

from django.contrib.auth.models import User

from analysis.errors import UserError
from analysis.readers.document import one_line
from annotations.actions.changing import require
from annotations.models import Axis, PairSet
from annotations.models.fields import NAME_LENGTH
from annotations.sheets.problems import Problems
from annotations.sheets.reader import read_sheet
from narrdb.axes.versions import space
from narrdb.pipeline.models import encoder

MOST_PAIRS = 1000  # they are embedded while the user waits
LONGEST_SENTENCE = 1000
_SIDES = ("positive", "negative")


def add_pairs(axis: Axis, data: bytes, title: str, *, user: User | None = None) -> PairSet:
    """From a sheet with the columns positive and negative. The same pairs are kept once."""
    require(user, "add_axis")
    pairs = read_pairs(data, axis.name)
    about = {"axis": axis.name, "pairs": pairs, **space(axis.language)}
    sentences = [sentence for pair in pairs for sentence in pair]
    return PairSet.objects.filter(**about).first() or PairSet.objects.create(
        **about,
        title=one_line(title)[:NAME_LENGTH] or "Your pairs",
        vectors=encoder(axis.language).embed(sentences).tobytes(),
        user=user,
    )


def read_pairs(data: bytes, axis: str) -> list[list[str]]:
    """Where there is a column `axis`, other axes' rows are passed over."""
    rows = read_sheet(data, required=_SIDES, optional=("axis",))
    rows = [row for row in rows if row["axis"].casefold() in ("", axis)]
    if not 0 < len(rows) <= MOST_PAIRS:
        raise UserError(f"Give 1 to {MOST_PAIRS:,} pairs for {axis}; the file has {len(rows):,}.")
    pairs, problems = [[one_line(row[side]) for side in _SIDES] for row in rows], Problems()
    for row, pair in zip(rows, pairs, strict=True):
        with problems.of(row):
            if not all(pair):
                raise UserError("A pair needs both its sentences.")
            if max(map(len, pair)) > LONGEST_SENTENCE:
                raise UserError(f"A sentence may have at most {LONGEST_SENTENCE:,} characters.")
    problems.raise_if_any()
    return pairs


def delete_pairs(pairs: PairSet, *, user: User | None = None) -> None:
    require(user, "add_axis")
    pairs.delete()
