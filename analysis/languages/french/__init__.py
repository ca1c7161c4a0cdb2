"""The French profile."""

from analysis.document.language import CorpusSplits, Language
from analysis.languages.french.grammar import GRAMMAR
from analysis.languages.french.meaning import MEANING
from analysis.languages.french.narration import NARRATION
from analysis.languages.french.speech import SPEECH

PROFILE = Language(
    code="fr",
    name="French",
    encoder="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    parser="fr_core_news_md",
    grammar=GRAMMAR,
    speech=SPEECH,
    narration=NARRATION,
    meaning=MEANING,
    corpus=CorpusSplits(
        "fr-litbank",
        test=("Douce_Lumiere", "Nemoville", "Sarrasine"),
        held_back=("Bouvard_et_Pecuchet", "Mademoiselle_Fifi_nouveaux_contes-3"),
    ),
)
