"""The stage `speakers`: store the cast, the places, the mentions' entities, speakers and scenes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.db.models import Q

from analysis.document.characters import DECIMALS, Attribution, IdentityQuestion
from analysis.document.scenes import Scene
from analysis.document.spans import Span
from analysis.document.turns import SPEECH
from analysis.document.turns import Turn as Speech
from annotations import bulk
from annotations.in_force.cast import apply_cast
from annotations.in_force.mentions import apply_mentions
from annotations.in_force.narrations import apply_narrations
from annotations.in_force.relations import apply_relations
from annotations.in_force.speakers import apply_speakers
from annotations.models import Book, Label, Mention, Narration, Relation, Source, StageRun, Turn
from narrdb.pipeline.memory import remembered_evidence
from narrdb.pipeline.models import digests
from narrdb.pipeline.stage import Progress, Stage
from narrdb.quotations.cast_questions import store_questions
from narrdb.quotations.dialogue import SpokenPronoun, spoken_pronouns
from narrdb.quotations.identities import store_characters
from narrdb.quotations.mention_rows import (
    MentionRows,
    has_mention_rows,
    mention_rows,
    store_mention_rows,
)
from narrdb.scenes.storing import store_scenes

# A narration is a tale's if this much of it lies inside: it may also take in the quotation marks.
_OF_A_TALE = 0.9
_MODELS_ADDRESSEE = Q(addressee_source=Source.MODEL)
_PREDICTED = (
    *("model_speaker_id", "model_addressee_id", "confidence", "runners_up", "cue"),
    *("review_rank", "revised"),
)


@dataclass(frozen=True)
class Attributed:
    attribution: Attribution
    turn_ids: list[int]
    mention_spans: Sequence[Span]
    tales: list[Speech]  # the turns that their speakers narrate: tales, letters and any holders
    pronouns: list[SpokenPronoun]  # only where an adopted set or an addressee overrules the model
    questions: list[IdentityQuestion]
    scenes: list[Scene]
    find_scenes: Callable[..., list[Scene]]  # again, given other `speakers`
    first_mentions: MentionRows  # if the book has no rows of mentions yet


class SpeakersStage(Stage[Attributed]):
    name = "speakers"
    version = 3
    after = ("mentions", "quotations")
    label_kinds = (
        Label.Kind.SPEAKER,
        Label.Kind.ADDRESSEE,
        Label.Kind.MENTION,
        Label.Kind.RELATION,
        Label.Kind.ADOPTION,
        *Label.ON_THE_CAST,
        *Label.ON_THE_SECTIONS,
        *Label.FROM_HERE_ON,
    )

    def parameters(self, language: str) -> dict[str, Any]:
        return {"weights": digests("aliases", "speakers", language=language)}

    def inputs(self, book: Book, runs: Iterable[StageRun] | None = None) -> dict[str, Any]:
        adopted = {"adopted": f"{book.adopted_set} {book.adopted_digest}"}
        return super().inputs(book, runs) | (adopted if book.adopted_set else {})

    def compute(self, book: Book, progress: Progress) -> Attributed:
        from narrdb.quotations.attributing import Attributor

        attributor = Attributor(book)
        turns, evidence = attributor.turns, attributor.evidence
        attribution, asked, scenes = attributor.attribute()
        tales = [turn for turn in turns.values() if turn.kind != SPEECH or turn.frame]
        is_overruled = book.adopted_set or book.turns.exclude(_MODELS_ADDRESSEE).exists()
        pronouns = spoken_pronouns(evidence, turns) if is_overruled else []
        return Attributed(
            attribution,
            list(turns),
            evidence.mention_spans(),
            tales,
            pronouns,
            asked,
            scenes,
            partial(attributor.scenes, attribution),
            {} if has_mention_rows(book) else mention_rows(book, remembered_evidence(book)),
        )

    def store(self, book: Book, result: Attributed) -> None:
        ids = dict(enumerate(store_characters(book, result.attribution.characters)))
        apply_cast(book)
        _store_predictions(book, result, ids)
        apply_speakers(book)
        apply_narrations(book, list(_narrations(result, ids)))
        _store_referents(book, result, ids)
        apply_mentions(book)
        store_questions(book, result.questions, ids)
        apply_relations(book, _relations(book, result, ids))
        store_scenes(book, _scenes_in_force(book, result, ids), result.turn_ids, ids)


def _scenes_in_force(book: Book, result: Attributed, ids: dict[Any, int]) -> list[Scene]:
    """Only now is it known where an adopted set, or a special answer, overrules the model."""
    in_force = dict(book.turns.values_list("pk", "speaker"))
    index = {pk: who for who, pk in ids.items()}
    others = {
        turn: index.get(in_force[pk])
        for turn, pk in enumerate(result.turn_ids)
        if pk in in_force and in_force[pk] != ids.get(result.attribution.predictions[turn].speaker)
    }
    return result.find_scenes(speakers=others) if others else result.scenes


def _narrations(result: Attributed, ids: dict[Any, int]) -> Iterator[Narration]:
    for one in result.attribution.narrations:
        least = _OF_A_TALE * (one.span.end - one.span.start)
        tales = [turn for turn in result.tales if turn.span.overlap(one.span) >= least]
        tale = max(tales, key=lambda turn: turn.depth, default=None)
        yield Narration(
            start_char=one.span.start,
            end_char=one.span.end,
            model_narrator_id=ids.get(one.narrator),
            model_recipient_id=ids.get(one.recipient),
            tale_start=tale.stretches[0].start if tale else None,
        )


def _relations(book: Book, result: Attributed, ids: dict[Any, int]) -> Iterator[Relation]:
    for one in result.attribution.relations:
        start, end = one.passage or (None, None)
        yield Relation(
            book=book,
            kind=one.kind,
            model_character_id=ids[one.character],
            model_relative_id=ids[one.relative],
            confidence=round(one.confidence, DECIMALS),
            start_char=start,
            end_char=end,
            text=one.text,
            cue=one.cue,
        )


def _store_predictions(book: Book, result: Attributed, ids: dict[Any, int]) -> None:
    predictions = dict(zip(result.turn_ids, result.attribution.predictions, strict=True))
    this_result = book.runs.get(stage=SpeakersStage.name).results + 1
    # A special answer or a tie takes a turn out of the queue, though the model sees no label.
    turns = bulk.light_rows(book.turns.all(), "is_labelled", "source", "speaker_id", *_PREDICTED)
    waiting = [
        turn.pk
        for turn in turns
        if not turn.is_labelled and turn.pk in predictions and predictions[turn.pk].review_rank
    ]
    waiting.sort(key=lambda pk: predictions[pk].review_rank or 0)
    ranks = {pk: rank for rank, pk in enumerate(waiting, start=1)}
    # Every label moves most ranks, and few predictions.
    changes, moved = bulk.Changes(Turn), bulk.Changes(Turn)
    for turn in turns:
        # A turn that somebody has added since is left to the next run.
        if not (predicted := predictions.get(turn.pk)):
            continue
        changes.set(turn, model_addressee_id=ids.get(predicted.addressee))
        moved.set(turn, review_rank=ranks.get(turn.pk))
        # A labelled turn keeps the last prediction that was made without its label.
        if predicted.review_rank:
            is_shown = not turn.is_labelled and turn.source != Source.ADOPTED
            if is_shown and ids.get(predicted.speaker) != turn.speaker_id:
                changes.set(turn, revised=this_result)
            changes.set(
                turn,
                model_speaker_id=ids.get(predicted.speaker),
                confidence=round(predicted.confidence, DECIMALS),
                runners_up=[[ids[who], round(p, DECIMALS)] for who, p in predicted.runners_up],
                cue=predicted.cue,
            )
    changes.save()
    moved.save()


def _store_referents(book: Book, result: Attributed, ids: dict[Any, int]) -> None:
    referents = map(ids.get, result.attribution.referents.tolist())
    fresh: dict[tuple[int, int], int | None] = dict(
        zip(result.mention_spans, referents, strict=True)
    )
    overruled = book.turns.filter(Q(source=Source.ADOPTED) | ~_MODELS_ADDRESSEE)
    turns = overruled.only("book", "speaker", "addressee").in_bulk()
    for span, turn_id, is_speaker in result.pronouns:
        if turn := turns.get(turn_id):
            fresh[span] = turn.speaker_id if is_speaker else turn.addressee_id
    if result.first_mentions:
        for span, row in result.first_mentions.items():
            row["model_entity_id"] = row["entity_id"] = fresh.get(span)
        store_mention_rows(book, result.first_mentions)
    stored = book.mentions.order_by().values_list("pk", "start_char", "end_char", "model_entity")
    changed = [
        {"id": pk, "model_entity_id": entity, "entity_id": entity}
        for pk, start, end, before in stored
        if (entity := fresh.get((start, end))) != before
    ]
    bulk.update(Mention, changed)
