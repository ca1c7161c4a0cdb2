"""The genre study's parameters, and the values that depend on how many books there are."""

from analysis.genre.frequencies import MOST_WORDS
from analysis.inference.held_out import MOST_FOLDS, USUAL_FOLDS, usual_folds
from narrdb.genre.sample import Sample
from narrdb.studies import chance
from narrdb.studies.findings import Findings
from narrdb.studies.grouping import Grouped
from narrdb.studies.kind import Question
from narrdb.web import forms

# Permutations x folds x books², to which the time of the test is about proportional.
_MOST_WORK = 2 * 10**9


class Form(Grouped):
    group_by = forms.Line(
        initial="genre",
        max_length=200,
        help_text="The class to learn: genre, collection, decade, period, author_gender, "
        "or a column of your metadata.",
    )
    fewest_books = forms.whole(3, 2, 10_000, "A smaller class is left out.")
    anonymous = forms.Switch(
        initial=True, help_text="Count a book with no author as its own. Otherwise it is left out."
    )
    folds = forms.whole(
        0,
        0,
        MOST_FOLDS,
        f"With 0, one for each author, or {USUAL_FOLDS} beyond {MOST_FOLDS} authors.",
    )
    facet_words = forms.whole(1000, 10, MOST_WORDS // 2, "The commonest lemmas of each facet.")
    baseline_words = forms.whole(2000, 10, MOST_WORDS, "Those of the bag of words.")
    doc2vec_words = forms.whole(
        500, 0, 10_000, "Words of each facet of a book for the Doc2Vec baseline; 0 leaves it out."
    )
    cost = forms.Number(
        initial=1, min_value=0.001, max_value=100, help_text="The SVM's C. Lower is smoother."
    )
    permutations = chance.permutations("Shuffles of the classes, for the test.", fewest=0)
    seed = forms.seed()

    def clean_folds(self) -> int:
        if self.cleaned_data["folds"] == 1:
            self.add_error("folds", "One fold leaves nothing to learn from; give 0, or 2 or more.")
        return self.cleaned_data.get("folds", 0)


def fold_count(question: Question, sample: Sample) -> int:
    authors = int(sample.authors.max()) + 1
    return question["folds"] or usual_folds(authors)


def permutation_count(question: Question, books: int, folds: int, findings: Findings) -> int:
    return chance.affordable(question, _MOST_WORK // (folds * books**2), findings)
