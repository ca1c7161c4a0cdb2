"""What search, axes and the measures of emotion need of French."""

from analysis.languages.meaning import Meaning

MEANING = Meaning(text_search="french")
