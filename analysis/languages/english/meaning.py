"""What search, axes and the measures of emotion need of English."""

from pathlib import Path

from analysis.languages.english.axes import AXES
from analysis.languages.english.categories import SENTENCES
from analysis.languages.meaning import Meaning
from analysis.structure.examples import by_line

MEANING = Meaning(
    text_search="english",
    axes=AXES,
    pairs=Path(__file__).with_name("pairs.tsv"),
    examples=by_line(SENTENCES),
    lexicons={"labmt": "labMT2english.txt", "vader": "vader_lexicon.txt"},
    stop_words="spacy.lang.en.stop_words",
    subjects={"she": 1.0, "he": 0.0},
    negations=frozenset({"t"}),
)
