import pytest

from analysis.document.mentions import TIME, Mentions
from analysis.document.spans import Span
from analysis.languages import english
from analysis.mentions.rules import with_times
from analysis.syntax.parsing import parse


@pytest.mark.parametrize(
    ("sentence", "times"),
    [
        (
            "The next morning she left for three long years.",
            ["The next morning", "three long years"],
        ),
        ("He came on Monday, at ten o'clock.", ["Monday", "ten o'clock"]),
        ("It was built in 1815 for 1200 pounds.", ["1815"]),
        ("She read the morning paper yesterday.", ["yesterday"]),
        ("Good night, and may you march well.", []),
    ],
)
def test_english_times(sentence, times):
    words = parse(sentence, Span(0, len(sentence)), english.PROFILE)
    found = with_times(words, Mentions.joined([]))
    assert [sentence[slice(*span)] for span in map(words.span, found.firsts, found.lasts)] == times
    assert (found.types == TIME).all()


def test_a_time_leaves_other_mentions_whole(read):
    evidence = read(
        "Mrs. Day wrote to her sister, who had spent her last evening in York."
    ).evidence
    found = with_times(evidence.words, evidence.mentions)
    spans = list(map(evidence.words.span, found.firsts, found.lasts))
    assert spans[:-1] == evidence.mention_spans()
    assert evidence.words.text[slice(*spans[-1])] == "last evening"
