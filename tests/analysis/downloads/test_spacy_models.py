import spacy

from analysis.downloads.spacy_models import spacy_model


def test_spacy_loads_the_english_pipeline():
    nlp = spacy.load(spacy_model("en_core_web_sm"))

    assert [token.pos_ for token in nlp("She smiled.")] == ["PRON", "VERB", "PUNCT"]
