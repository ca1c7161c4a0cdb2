"""Where a span of one edition is in another, if that is beyond doubt."""

from bisect import bisect_left
from itertools import takewhile

from rapidfuzz.distance import OSA

from analysis.alignment.matching import PHRASE, anchors, matches, numbered
from analysis.alignment.wording import Wording
from analysis.document.spans import Span

_CONTEXT = 8  # words on each side: past a "said Tom" and into the next sentence
_EDGE = 3  # words at each end of a span, which must belong to it in both editions
_LONGEST_RESPELLING = 3  # words, as in "for ever more"
_MOST_WORDS_ADDED = 3  # or cut: a dropped word is a misprint, and a sentence is a revision
# A misprint changes one letter or two, and a passage may have one in every few words.
_SLIPS, _LETTERS_PER_SLIP = 2, 8
_MARKS = "\"'“”‘’«»„‹›`"
_ONE_MARK = str.maketrans(_MARKS + "\n", '"' * len(_MARKS) + " ")


class Alignment:
    def __init__(self, old: str, new: str) -> None:
        self.old, self.new = Wording(old), Wording(new)
        numbers = numbered(self.old.words, self.new.words)
        fixed = anchors(*numbers)
        self._anchors = [left for left, _ in fixed]
        # For an old word, the new word that starts where it starts, and that ends where it ends.
        self._firsts = dict(matches(*numbers, fixed))
        self._lasts = dict(self._firsts)
        self._pair_respellings()
        shorter = min(map(len, numbers))
        self.shared = len(fixed) / shorter if shorter else 0.0

    def place(self, span: Span) -> Span | None:
        """None if the passage was cut, moved or rewritten, or could be one of several."""
        old = self.old.within(span)
        if not old or old[0] not in self._firsts or old[-1] not in self._lasts:
            return None
        new = range(self._firsts[old[0]], self._lasts[old[-1]] + 1)
        if not new or not self._is_same(old, new):
            return None
        if not self._has_anchor(old) and not self._has_same_setting(old, new):
            return None
        return Span(self._start(span, old[0], new[0]), self._end(span, old[-1], new[-1]))

    def _pair_respellings(self) -> None:
        left = right = 0
        ends = (len(self.old.words), len(self.new.words))
        for next_left, next_right in [*self._firsts.items(), ends]:
            sizes = (next_left - left, next_right - right)
            if min(sizes) > 0 and max(sizes) <= _LONGEST_RESPELLING:
                self._firsts[left], self._lasts[next_left - 1] = right, next_right - 1
            left, right = next_left + 1, next_right + 1

    def _is_same(self, old: range, new: range) -> bool:
        before = self.old.letters(old.start, old.stop)
        after = self.new.letters(new.start, new.stop)
        if before == after:
            return True
        if abs(len(old) - len(new)) > _MOST_WORDS_ADDED or not _alike(before, after):
            return False
        head = len(self.old.letters(old.start, min(old.start + _EDGE, old.stop)))
        tail = len(self.old.letters(max(old.stop - _EDGE, old.start), old.stop))
        return _alike(before[:head], after[:head]) and _alike(before[-tail:], after[-tail:])

    def _has_anchor(self, old: range) -> bool:
        index = bisect_left(self._anchors, old.start)
        return index < len(self._anchors) and self._anchors[index] + PHRASE <= old.stop

    def _has_same_setting(self, old: range, new: range) -> bool:
        """One side is not enough: beside a cut, one "Yes" takes the place of another."""
        before = self.old.letters(old.start - _CONTEXT, old.start)
        after = self.old.letters(old.stop, old.stop + _CONTEXT)
        new_before = self.new.letters(new.start - 2 * _CONTEXT, new.start)
        new_after = self.new.letters(new.stop, new.stop + 2 * _CONTEXT)
        return _alike(before[::-1], new_before[::-1][: len(before)]) and _alike(
            after, new_after[: len(after)]
        )

    def _start(self, span: Span, old: int, new: int) -> int:
        start, limit = self.new.starts[new], self.new.ends[new - 1] if new else 0
        lead = self.old.text[span.start : self.old.starts[old]]
        return start - _reach(lead[::-1], self.new.text[limit:start][::-1])

    def _end(self, span: Span, old: int, new: int) -> int:
        end = self.new.ends[new]
        limit = self.new.starts[new + 1] if new + 1 < len(self.new.starts) else None
        return end + _reach(self.old.text[self.old.ends[old] : span.end], self.new.text[end:limit])


def _alike(first: str, second: str) -> bool:
    slips = max(min(_SLIPS, len(first) // 3), len(first) // _LETTERS_PER_SLIP)
    return OSA.distance(first, second, score_cutoff=slips) <= slips


def _reach(old: str, new: str) -> int:
    """How much of the punctuation `new` stands for that which the span had beyond its words."""
    if new.translate(_ONE_MARK).startswith(old.translate(_ONE_MARK)):
        return len(old)
    return len(list(takewhile(lambda sign: not sign.isspace() and sign not in _MARKS, new)))
