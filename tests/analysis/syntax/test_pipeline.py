"""Parsing in batches and with cached lemmas, against spaCy's own way."""

import pytest

from analysis.document.spans import Span
from analysis.languages import english, profile
from analysis.syntax import pipeline
from analysis.syntax.parsing import parse, parse_parts
from narrdb.sample import STORY
from tests.french import PATH as FRENCH

CONTRACTIONS = "Let's go, I ain't gonna wait. Mary's cat's been getting fed. They've gotta run."


@pytest.mark.parametrize(("code", "path"), [("en", STORY), ("fr", FRENCH)])
def test_the_parse_and_the_lemmas_are_spacys(code, path):
    passages = [" ".join(part.split()) for part in path.read_text("utf-8").split("\n\n")]
    passages = [*filter(None, passages), CONTRACTIONS]
    found = [
        one
        for part in pipeline.parsed(((text, text) for text in passages), profile(code))
        for one in part
    ]

    assert [origin for _, _, origin in found] == passages
    references = pipeline.load_parser(profile(code)).pipe(passages)
    for (doc, lemmas, _), reference in zip(found, references, strict=True):
        columns = ["TAG", "DEP", "HEAD", "SENT_START"]
        assert doc.to_array(columns).tolist() == reference.to_array(columns).tolist()
        assert lemmas == [token.lemma_.lower() for token in reference]


def test_parts_join_into_the_words_of_the_whole(monkeypatch):
    text = STORY.read_text("utf-8")[:3000]
    body = Span(0, len(text))
    whole = parse(text, body, english.PROFILE)
    monkeypatch.setattr(pipeline, "_WORDS_AT_ONCE", 100)

    assert len(list(parse_parts(text, body, english.PROFILE))) > 3
    joined = parse(text, body, english.PROFILE)
    assert joined.lemmas == whole.lemmas
    for name in ("starts", "ends", "tags", "heads", "sentences", "paragraphs", "lemma_ids"):
        assert getattr(joined, name).tolist() == getattr(whole, name).tolist(), name
