import numpy as np

from analysis.emotion.speech import read_speech
from analysis.encoder.loading import load_encoder
from analysis.languages import profile
from analysis.learning.weights import shipped


def test_a_turns_ratings_do_not_depend_on_the_turns_that_are_read_with_it():
    language = profile("en")
    given = load_encoder(language.encoder), shipped("emotion", language)
    texts = ["Joy!", "He is dead. What a lovely day!", "\x01", "Horror, " * 300, "Yes.", "No."]

    together = list(read_speech(*given, texts))
    for text, (vector, rated) in zip(texts, together, strict=True):
        [(own_vector, alone)] = read_speech(*given, [text])
        assert (vector == own_vector).all()
        assert rated.offsets.tolist() == alone.offsets.tolist()
        np.testing.assert_allclose(rated.ratings, alone.ratings, atol=5e-4)
    assert together[1][1].offsets.tolist() == [0, 12]
    assert np.isnan(together[2][1].ratings).all()
