"""The cast and the places, whom each mention means, and a speaker for each turn."""

from dataclasses import dataclass
from typing import Any

from analysis.characters.cast import rank_all
from analysis.document.characters import Attribution
from analysis.document.spans import Span
from analysis.places.resolution import add_places, add_settings
from annotations import bulk
from annotations.arrays import load_evidence
from annotations.in_force.cast import apply_cast
from annotations.in_force.mentions import apply_mentions
from annotations.in_force.speakers import apply_speakers
from annotations.models import Book, Label, Mention, Turn
from narrdb.pipeline.models import digests, models
from narrdb.pipeline.segments import scenes_of
from narrdb.pipeline.stage import Progress, Stage
from narrdb.quotations.dialogue import labelled_dialogue
from narrdb.quotations.identities import store_characters

_DECIMALS = 3  # finer changes would only make every rerun rewrite every row


@dataclass(frozen=True)
class Attributed:
    attribution: Attribution
    ranks: list[str]
    turn_ids: list[int]
    mention_spans: list[Span]


class SpeakersStage(Stage[Attributed]):
    name = "speakers"
    version = 1
    after = ("mentions", "quotations")
    label_kinds = (Label.Kind.SPEAKER, Label.Kind.MENTION, *Label.ON_THE_CAST)

    def parameters(self, language: str) -> dict[str, Any]:
        return {"weights": digests("speakers", language=language)}

    def compute(self, book: Book, progress: Progress) -> Attributed:
        from analysis.speakers.attribution import attribute

        turns, constraints = labelled_dialogue(book)
        evidence = load_evidence(book)
        speeches = list(turns.values())
        attribution = attribute(evidence, speeches, constraints, models(book.language))
        attribution = add_places(attribution, evidence, constraints)
        scenes = [(section.title, setting) for section, _, setting in scenes_of(book)]
        attribution = add_settings(attribution, constraints, scenes)
        speakers = [guess.speaker for guess in attribution.guesses]
        ranks = rank_all(len(attribution.characters), speakers, speeches, evidence.words)
        return Attributed(attribution, ranks, list(turns), evidence.mention_spans())

    def store(self, book: Book, result: Attributed) -> None:
        ids = dict(enumerate(store_characters(book, result.attribution.characters, result.ranks)))
        apply_cast(book)
        _store_guesses(book, result, ids)
        apply_speakers(book)
        _store_referents(book, result, ids)
        apply_mentions(book)


def _store_guesses(book: Book, result: Attributed, ids: dict[Any, int]) -> None:
    guesses = dict(zip(result.turn_ids, result.attribution.guesses, strict=True))
    this_result = book.runs.get(stage=SpeakersStage.name).results + 1
    # A special answer or a tie takes a turn out of the queue, though the model sees no label.
    turns = list(book.turns.all())
    waiting = [
        t.pk for t in turns if not t.is_labelled and t.pk in guesses and guesses[t.pk].review_rank
    ]
    waiting.sort(key=lambda pk: guesses[pk].review_rank or 0)
    ranks = {pk: rank for rank, pk in enumerate(waiting, start=1)}
    changes = bulk.Changes(Turn)
    for turn in turns:
        # A turn that somebody has added since is left to the next run.
        if not (guess := guesses.get(turn.pk)):
            continue
        changes.set(
            turn, review_rank=ranks.get(turn.pk), model_addressee_id=ids.get(guess.addressee)
        )
        # A labelled turn keeps the last guess that the model made without being told the answer.
        if guess.review_rank:
            if not turn.is_labelled and ids.get(guess.speaker) != turn.speaker_id:
                changes.set(turn, revised=this_result)
            changes.set(
                turn,
                model_speaker_id=ids.get(guess.speaker),
                confidence=round(guess.confidence, _DECIMALS),
                runners_up=[[ids[who], round(p, _DECIMALS)] for who, p in guess.runners_up],
                cue=guess.cue,
            )
    changes.save()


def _store_referents(book: Book, result: Attributed, ids: dict[Any, int]) -> None:
    referents = map(ids.get, result.attribution.referents.tolist())
    fresh = dict(zip(result.mention_spans, referents, strict=True))
    stored = book.mentions.values_list("pk", "start_char", "end_char", "model_entity")
    changed = [
        {"id": pk, "model_entity_id": entity, "entity_id": entity}
        for pk, start, end, before in stored
        if (entity := fresh.get(Span(start, end))) != before
    ]
    bulk.update(Mention, changed)
