"""The fourteen metrics by kind of speaker and by gender, after Vishnubhotla et al. (2024)."""

from analysis.emotion.dynamics import STRETCH
from narrdb.emotion.studies import common, gender, speakers
from narrdb.emotion.studies.measuring import measure
from narrdb.studies.findings import Findings
from narrdb.studies.kind import CAST_AND_SPEECH, Kind, Question
from narrdb.studies.methods import CORRECTION
from narrdb.web import forms


class Form(common.OfVoices):
    stretch = forms.whole(STRETCH, 2, 20, "In windows: the length at which voices are compared.")
    seed = forms.seed()


def answer(question: Question, findings: Findings) -> None:
    measured = measure(question, findings)
    speakers.report_levels(measured, question, findings)
    gender.report(measured, question, findings)
    speakers.report_narration(measured, question, findings)
    speakers.report_asymmetry(measured, question, findings)


KIND = Kind(
    "Emotion dynamics",
    "How high, how variable and how quick narrators and characters are, and whether by gender.",
    common.METHOD
    + """ Its home base is its mean ± one standard deviation, and a displacement is a run outside
    that. Every metric but the mean depends on a voice's length, so we measured it in stretches of
    {stretch} windows and averaged those. Women were compared with men, and characters with the
    narration, within each book, by a t-test of the differences. Female and male authors were
    compared by the test of Welch (1947), on the mean of their women and their men and, for the
    interaction, on the difference. The tests of gender divide one false discovery rate of 5% as 6
    to 3 to 1 between the mean by the author's gender, the mean by the character's gender, and all
    others, leaving out any of these three that could not be tested. Rise less recovery was compared
    with its mean over both directions of time. Low less high displacements was compared with
    surrogates that keep a voice's passages and their autocorrelation, after Schreiber and Schmitz
    (1996). """
    + CORRECTION,
    Form,
    answer,
    version=2,
    corrections={
        2: "Its tests took characters of one book or author for independent, so their p-values "
        "were too small. It also compared voices of different lengths, though variability and "
        "displacements grow with how much a voice speaks."
    },
    stages=("encode", "speakers"),
    label_kinds=CAST_AND_SPEECH,
    reads=common.lexicon_read,
)
