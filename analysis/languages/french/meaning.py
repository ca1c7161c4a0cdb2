"""What search, axes and the measures of emotion need of French."""

from pathlib import Path

from analysis.languages.french.axes import AXES
from analysis.languages.french.categories import SENTENCES
from analysis.languages.meaning import Meaning
from analysis.structure.examples import by_line

MEANING = Meaning(
    text_search="french",
    axes=AXES,
    pairs=Path(__file__).with_name("pairs.tsv"),
    examples=by_line(SENTENCES),
    lexicons={"labmt": "labMT2french.txt"},
    stop_words="spacy.lang.fr.stop_words",
    subjects={"elle": 1.0, "il": 0.0},
    ignores_accents=True,
    # The stemmer knows these endings only by their accents, so others of the same verb stand in.
    # The three letters keep "fée" from becoming "fer".
    respellings=(
        (r"(\w{3})[ée]e\M", r"\1er"),
        (r"(\w{3})[ée]es\M", r"\1era"),
        (r"èrent\M", "erait"),
    ),
    elisions=frozenset("c ç d j l m n s t qu jusqu lorsqu puisqu quoiqu".split()),
)
