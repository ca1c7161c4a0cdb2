"""A turn's vector is of its own words, and they are embedded only when they change."""

import numpy as np
import pytest

from analysis.document.spans import Span
from analysis.encoder.base import Encoder
from annotations.actions.books import move_body
from annotations.kinds.quotation import add_quotation
from annotations.kinds.speaker import label_speaker
from annotations.models import TurnVector
from narrdb.emotion.scoring import ScoredBook
from narrdb.pipeline.freshness import Scope, StaleError, catch_up, require_fresh
from narrdb.pipeline.models import encoder
from narrdb.pipeline.queue import analyse_book
from narrdb.pipeline.vectors import read_vectors
from narrdb.quotations import stage as quotations
from narrdb.quotations.stage import QuotationsStage
from narrdb.structure.stage import StructureStage
from narrdb.workers import tasks
from tests.books import rerun


@pytest.fixture
def embedded(monkeypatch):
    """The texts that have been embedded on their own."""
    texts, read_each = [], Encoder.read_each

    def recording(self, given):
        texts.extend(given := list(given))
        return read_each(self, given)

    monkeypatch.setattr(Encoder, "read_each", recording)
    return texts


def stored():
    return TurnVector.objects.order_by("start_char")


def assert_of_their_own_words():
    expected = encoder("en").embed(list(stored().values_list("text", flat=True)))
    np.testing.assert_allclose(read_vectors(stored()), expected, atol=2e-4)


def test_the_same_words_have_one_vector_under_either_tag(analysed, embedded):
    for who in ("he", "she"):
        line = f'"The boat is late," {who} said, "and so is the tide."'
        analysed(f"{line}\n\nIt rained.\n\n{line}", slug=who)

    vectors = read_vectors(stored())
    assert len(vectors) == 4
    assert (vectors == vectors[0]).all()
    assert embedded.count("The boat is late, and so is the tide.") == 2  # once for each book
    assert_of_their_own_words()


def contextual_valences(book):
    """For each quotation, those of its words."""
    reading = ScoredBook(book)
    values = reading._contextual()[:, 0]
    own = (values[reading.tokens.inside([one.span])] for one in book.quotations.all())
    return [words[~np.isnan(words)].tolist() for words in own]


def test_the_contextual_scores_of_speech_are_of_its_own_sentences(analysed):
    line = '"What a lovely day! Mr. Lee is dead," she said {}, "and I am wretched."'
    tags = ("with a happy smile", "in horror and disgust")
    book = analysed("\n\nIt rained.\n\n".join(map(line.format, tags)))

    before, after, *under_the_other_tag = contextual_valences(book)
    assert [before, after] == under_the_other_tag
    lovely, wretched = before[0], after[0]
    assert before + after == [lovely] * 4 + [wretched] * 8
    assert lovely > 0.55 > 0.45 > wretched


def test_all_of_a_turn_counts_though_only_its_start_is_searched(analysed, monkeypatch):
    monkeypatch.setattr(quotations, "_LONGEST_TEXT", 10)
    lines = ["I tell you that the ship sank.", "I tell you that the tax is due."]
    analysed(f'"{lines[0]}" said Ann.\n\n"{lines[1]}" said Tom.')

    assert [row.text for row in stored()] == ["I tell you"] * 2
    np.testing.assert_allclose(read_vectors(stored()), encoder("en").embed(lines), atol=2e-4)


def test_a_change_embeds_only_new_words(book, curator, embedded):
    words, spoken = "Flags hung from every window", set(stored().values_list("text", flat=True))
    start, valences = book.text.index(words), contextual_valences(book)
    add_quotation(book, Span(start, start + len(words)), user=curator)
    assert tasks.queue_of("book", book.pk) == "rerun"
    rerun(book)
    assert embedded == [words]
    now = contextual_valences(book)
    assert [one for one in valences if one not in now] == []

    move_body(book, Span(book.body_start + 1, book.body_end), user=curator)
    rerun(book)
    assert not spoken & set(embedded)
    assert stored().count() == book.turns.count()
    assert_of_their_own_words()


def test_a_new_version_replaces_every_vector_but_not_ahead_of_corrections(
    book, curator, monkeypatch
):
    stored().update(embedding=book.chunks.first().embedding)
    monkeypatch.setattr(quotations, "_QUICK_CHARACTERS", 100)
    for stage in (QuotationsStage, StructureStage):
        monkeypatch.setattr(stage, "version", stage.version + 1)

    label_speaker(book, book.turns.first().span, "The Tide", user=curator)
    assert tasks.queue_of("book", book.pk) == "soon"
    with pytest.raises(StaleError):
        require_fresh(Scope.of_book(book, "speakers"))
    require_fresh(Scope.of_book(book, "structure"))
    analyse_book(book.pk, reruns_only=True)
    assert book.runs.get(stage="quotations").results == 1
    assert tasks.queue_of("book", book.pk) == "soon"

    # A study has the time, and must not leave the book out.
    assert catch_up([book], Scope.of_book(book, "speakers"), here=True) == []
    assert book.runs.get(stage="encode").results == 1
    assert stored().count() == book.turns.count()
    assert_of_their_own_words()
