"""How well speakers and genders are found in whole PDNC novels."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis.document.attribution import Attribution
from analysis.document.constraints import Constraints
from analysis.evaluation.attribution import Marks, calibration_error, mark
from analysis.evaluation.corpus import ReadNovel
from analysis.evaluation.gender import judge_genders
from analysis.evaluation.simulated_review import review
from analysis.learning.models import Models
from analysis.speakers.attributing import attribute
from analysis.speakers.dialogue import read_dialogue
from analysis.speakers.window_baseline import window_speakers
from analysis.training.examples import imported_cast

logger = logging.getLogger(__name__)

_KINDS = ("explicit", "anaphoric", "implicit")


@dataclass(frozen=True)
class _Run:
    novel: ReadNovel
    attribution: Attribution
    marks: Marks


def speaker_figures(novels: Sequence[ReadNovel], models: Models) -> dict[str, Any]:
    alone = [_run(novel, Constraints(), models) for novel in novels]
    with_cast = [_run(novel, imported_cast(novel.gold), models) for novel in novels]
    logger.info("Reviewing the top tenth of each novel's turns.")
    reviews = [review(run.novel, run.attribution, models) for run in alone]
    genders = [
        right
        for run in alone
        for right in judge_genders(run.attribution.characters, run.novel.gold.cast).values()
    ]
    return {
        "no_cast": _summary(alone),
        "with_cast": _summary(with_cast),
        "after_review": {
            "labels_alone": _accuracy([one.pasted for one in reviews]),
            "with_reruns": _accuracy([one.rerun for one in reviews]),
        },
        "window_baseline": _accuracy([_baseline(novel) for novel in novels]),
        "gender": {"right": sum(genders), "characters": len(genders)},
    }


def excerpt_speaker_figures(novels: Sequence[ReadNovel], models: Models) -> dict[str, Any]:
    """For a corpus that gives neither casts nor genders."""
    alone = [_run(novel, Constraints(), models) for novel in novels]
    reviews = [review(run.novel, run.attribution, models) for run in alone]
    return {
        "quotations": sum(len(run.marks.right) for run in alone),
        "no_cast": _summary(alone),
        "after_review": {
            "labels_alone": _accuracy([one.pasted for one in reviews]),
            "with_reruns": _accuracy([one.rerun for one in reviews]),
        },
        "window_baseline": _accuracy([_baseline(novel) for novel in novels]),
    }


def _run(novel: ReadNovel, constraints: Constraints, models: Models) -> _Run:
    attribution = attribute(novel.evidence, novel.turns, constraints, models)
    return _Run(novel, attribution, mark(novel.gold, novel.turns, attribution.speaker_names()))


def _accuracy(marks: Sequence[Marks]) -> float:
    return float(np.concatenate([one.right for one in marks]).mean())


def _summary(runs: Sequence[_Run]) -> dict[str, Any]:
    right = np.concatenate([run.marks.right for run in runs])
    kinds = np.concatenate([run.marks.kinds for run in runs])
    detected = np.concatenate([run.marks.turns for run in runs]) >= 0
    confidences = np.array(
        [
            run.attribution.guesses[turn].confidence
            for run in runs
            for turn in run.marks.turns
            if turn >= 0
        ]
    )
    return {
        "accuracy": float(right.mean()),
        **{kind: float(right[kinds == kind].mean()) for kind in _KINDS if kind in kinds},
        "calibration_error": calibration_error(confidences, right[detected]),
        "novels": {
            run.novel.gold.name: float(run.marks.right.mean())
            for run in runs
            if len(run.marks.right)
        },
    }


def _baseline(novel: ReadNovel) -> Marks:
    dialogue = read_dialogue(novel.evidence, novel.turns, Constraints())
    names = [*(one.name for one in dialogue.cast.characters), None]
    return mark(novel.gold, novel.turns, [names[who] for who in window_speakers(dialogue)])
