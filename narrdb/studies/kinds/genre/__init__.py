"""Genre from what a story is made of, against a bag of words: paper 003's case study."""

import numpy as np

from analysis.genre.corpus import MODELS, Corpus
from analysis.genre.final import fit_final
from analysis.genre.validation import cross_validate
from analysis.inference.authors import fold_by_author, shuffle_by_author
from narrdb.studies.findings import Findings
from narrdb.studies.kind import CAST_AND_SPEECH, Kind, Question
from narrdb.studies.kinds.genre import performance, reading, weights, words
from narrdb.studies.kinds.genre.form import Form, fold_count, permutation_count
from narrdb.studies.kinds.genre.sample import Sample, choose_sample


def answer(question: Question, findings: Findings) -> None:
    sample = choose_sample(question, findings)
    folds = fold_by_author(sample.authors, fold_count(question, sample), question.random)
    _note_unlearnable(sample, folds, findings)
    fold_total = int(folds.max()) + 1
    count = permutation_count(question, len(sample.books), fold_total, findings)
    shuffles = shuffle_by_author(sample.genres, sample.authors, count, question.random)
    corpus = Corpus(
        reading.read_blocks([*sample.books, *sample.unlabelled], question.part(0, 0.3)),
        sample.genres,
        sample.authors,
        question["facet_words"],
        question["baseline_words"],
        question["cost"],
    )
    validation = cross_validate(corpus, folds, shuffles, question.part(0.3, 0.9))
    finals = {model: fit_final(corpus, model) for model in MODELS}
    performance.report(sample, validation, folds, shuffles, findings)
    performance.suggest(sample, finals, findings)
    by_block = {name: one for final in finals.values() for name, one in final.weights.items()}
    weights.report(sample, validation, by_block, fold_total, findings)
    words.report(sample, corpus, by_block, findings, question.part(0.9, 1))


def _note_unlearnable(sample: Sample, folds: np.ndarray, findings: Findings) -> None:
    for genre, name in enumerate(sample.names):
        if len(set(folds[sample.genres == genre])) == 1:
            findings.note(
                f"Every author of {name} fell in one fold, so no model that met their books had "
                "learnt it. Raise `folds`."
            )


KIND = Kind(
    "Genre",
    "Whether places, times and characters' verbs and adjectives tell genres apart, and which do.",
    """The classes are the values of {group_by}. A book has eight facets: the lemmas in its mentions
    of locations (LOC), facilities (FAC), vehicles (VEH), towns and countries (GPE) and times
    (TIME), the verbs of which people are the AGENT or PATIENT, and their adjectives (ADJ). Each is
    a vector of the square roots of the frequencies of its {facet_words:,} commonest lemmas,
    z-scored and scaled to unit length. The baseline treats the {baseline_words:,} commonest lemmas
    of the whole text alike, without names. A lemma needs two authors. A linear SVM with C =
    {cost:g} is fitted to each pair of classes, with its boundary midway between their means.
    All of an author's books are in one fold, and everything is fitted inside the fold. In the
    permutation test, authors exchange their classes. A facet's weight is how far it moves unseen
    books towards their own class. Its test is Welch's, one-sided, on authors' means, with Nadeau
    and Bengio's correction for folds; q is p adjusted for the false discovery rate.""",
    Form,
    answer,
    stages=("encode", "mentions", "speakers"),
    label_kinds=CAST_AND_SPEECH,
)
