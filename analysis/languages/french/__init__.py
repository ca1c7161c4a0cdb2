"""The French profile."""

from analysis.languages.french.meaning import MEANING
from analysis.languages.french.speech import SPEECH
from analysis.languages.profile import Language

PROFILE = Language(
    code="fr",
    name="French",
    encoder="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    parser="fr_core_news_md",
    speech=SPEECH,
    meaning=MEANING,
)
