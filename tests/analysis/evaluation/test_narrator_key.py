import tomllib

import numpy as np
import pytest

from analysis.document.characters import Attribution, Character, Narration
from analysis.document.spans import Span
from analysis.errors import UserError
from analysis.evaluation.narrators import KEY, narrator_metrics, wrong_sections
from analysis.readers.document import Section


def test_a_section_goes_to_whoever_narrates_most_of_it():
    key = {"names": {"ada": ["Ada", "Ada Grey"]}, "changes": "0 ada 16 unnamed 30 nobody"}
    characters = (Character("ADA GREY"), Character("Narrator", is_named=False), Character("Tom"))
    told = [(0, 14, 0), (14, 20, 2), (20, 30, 1), (30, 40, None), (40, 50, 1)]
    narrations = tuple(Narration(Span(start, end), who) for start, end, who in told)
    found = Attribution(characters, np.zeros(0, np.int32), (), narrations)
    sections = [Section("", Span(start, start + 10)) for start in range(0, 50, 10)]
    assert wrong_sections(key, found, sections) == [2, 5]


def test_the_key_is_in_order_and_names_everybody():
    for book in tomllib.loads(KEY.read_text("utf-8")).values():
        changes = book["changes"].split()
        offsets = list(map(int, changes[::2]))
        assert offsets == sorted({0, *offsets})
        assert set(changes[1::2]) - {"nobody", "unnamed", "other"} == set(book["names"])


def test_missing_novels_are_named(tmp_path):
    with pytest.raises(UserError, match="none of the key's novels"):
        narrator_metrics(tmp_path, None)
