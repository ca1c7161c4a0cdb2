import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.document.spans import Span
from analysis.encoder import chunks
from analysis.encoder.base import LAYERS, unit
from analysis.encoder.chunks import cut_chunks
from analysis.encoder.loading import load_encoder
from analysis.errors import UserError
from analysis.languages import DEFAULT
from narrdb.sample import STORY

TEXT = STORY.read_text(encoding="utf-8")
WHOLE = Span(0, len(TEXT))
WORDS = ["a", "unbelievably", "don’t", "😀", "naïve", "[SEP]", "--", "“Oh!”", " ", "\n", "\r\n"]


@pytest.fixture(scope="module")
def int8():
    return load_encoder(DEFAULT.encoder, backend="int8")


@pytest.fixture(scope="module")
def reference():
    return load_encoder(DEFAULT.encoder, backend="reference")


@given(st.lists(st.sampled_from(WORDS), max_size=60))
def test_chunks_cover_the_text_and_fit(int8, words):
    text = " ".join(words)
    cut = list(cut_chunks(int8.tokenizer, text, Span(0, len(text)), tokens=12))
    texts = [text[pieces.span.start : pieces.span.end] for pieces in cut]
    assert " ".join(texts).split() == text.split()
    for pieces, own in zip(cut, texts, strict=True):
        assert int8.tokenizer.encode(own).ids[1:-1] == pieces.ids.tolist()
        assert len(pieces) <= 10


def test_text_without_spaces_is_cut_at_punctuation(int8):
    text = "unbelievably," * 200
    cut = list(cut_chunks(int8.tokenizer, text, Span(0, len(text))))
    assert "".join(text[slice(*pieces.span)] for pieces in cut) == text
    assert all(pieces.begins_word[0] and len(pieces) <= 126 for pieces in cut)


def test_tokenising_in_blocks_changes_nothing(int8, monkeypatch):
    whole = [pieces.span for pieces in cut_chunks(int8.tokenizer, TEXT, WHOLE)]
    monkeypatch.setattr(chunks, "_BLOCK_CHARACTERS", 300)
    assert [pieces.span for pieces in cut_chunks(int8.tokenizer, TEXT, WHOLE)] == whole


def test_reference_is_sentence_transformers(reference):
    read = list(reference.read(TEXT, WHOLE))
    expected = reference.transformer.encode([TEXT[slice(*chunk.span)] for chunk in read])
    np.testing.assert_allclose([chunk.vector for chunk in read], expected, atol=1e-5)


def test_int8_follows_the_reference_in_vectors_and_token_states(int8, reference):
    for fast, exact in zip(int8.read(TEXT, WHOLE), reference.read(TEXT, WHOLE), strict=True):
        assert fast.states.shape == (len(fast.pieces), LAYERS, DEFAULT.dimensions)
        assert fast.vector @ exact.vector > 0.97
        assert (unit(fast.states) * unit(exact.states)).sum(axis=-1).mean(axis=0).min() > 0.97


def test_a_vector_does_not_depend_on_its_batch(int8):
    assert np.array_equal(int8.embed(["a boat"])[0], int8.embed([TEXT, "a boat"])[1])


def test_all_of_a_text_longer_than_the_window_counts(int8):
    tax, storm = "The clerk added up the tax. " * 40, "A storm sank the ship at sea. " * 40
    first, second, both, empty = int8.embed([tax, storm, tax + storm, ""])

    assert both @ first == pytest.approx(both @ second, abs=0.1)
    assert both @ second > first @ second + 0.2
    assert np.linalg.norm(empty) == pytest.approx(1)


@pytest.mark.parametrize("variable", ["NARRDB_ENCODER", "NARRDB_THREADS"])
def test_a_bad_setting_is_named(monkeypatch, variable):
    monkeypatch.setenv(variable, "fast")
    with pytest.raises(UserError, match=variable):
        load_encoder(DEFAULT.encoder)
