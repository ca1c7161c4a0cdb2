"""The cast, and a speaker for each turn."""

from dataclasses import dataclass

from django.db.models import Q

from analysis.quotations.turns import Turn as Speech
from analysis.speakers.first_pass import Guess, Person, guess
from annotations.labelling.in_force import apply_genders, apply_speakers, speaker_verdicts
from annotations.models import Book, Entity, Label, Mention, Turn
from annotations.models.fields import NAME_LENGTH
from annotations.rows import Changes
from narrdb.pipeline.stage import Progress, Stage


@dataclass(frozen=True)
class Attributed:
    cast: list[Person]
    guesses: dict[int, Guess]  # by turn id


class SpeakersStage(Stage[Attributed]):
    name = "speakers"
    version = 1
    after = ("quotations",)
    label_kinds = (Label.Kind.SPEAKER, Label.Kind.GENDER)

    def compute(self, book: Book, progress: Progress) -> Attributed:
        turns = list(book.turns.prefetch_related("quotations"))
        speeches = [Speech(tuple(row.span for row in turn.quotations.all())) for turn in turns]
        confirmed = {
            index: verdict.label.value
            for index, verdict in speaker_verdicts(book, turns).items()
            if verdict.label
        }
        cast, guesses = guess(book.text, book.body, speeches, confirmed)
        return Attributed(cast, {turn.pk: one for turn, one in zip(turns, guesses, strict=True)})

    def store(self, book: Book, result: Attributed) -> None:
        ids = {}
        book.mentions.all().delete()
        for person in result.cast:
            entity, _ = Entity.objects.update_or_create(
                book=book,
                name=person.name[:NAME_LENGTH],
                defaults={"aliases": list(person.aliases), "model_gender": person.gender},
            )
            ids[person.name] = entity.pk
            Mention.objects.bulk_create(
                Mention(
                    book=book,
                    entity=entity,
                    start_char=start,
                    end_char=end,
                    text=book.text[start:end],
                    type=Entity.Type.PER,
                    form=Mention.Form.NAME,
                )
                for start, end in person.mentions
            )

        turns = [turn for turn in book.turns.all() if turn.pk in result.guesses]
        labelled = {turns[index].pk for index in speaker_verdicts(book, turns)}
        queue = sorted(
            result.guesses.keys() - labelled, key=lambda pk: result.guesses[pk].confidence
        )
        ranks = {pk: rank for rank, pk in enumerate(queue, start=1)}
        changes = Changes(Turn)
        for turn in turns:
            one = result.guesses[turn.pk]
            changes.set(
                turn,
                model_speaker_id=ids.get(one.speaker or ""),
                confidence=one.confidence,
                cue=one.cue,
                review_rank=ranks.get(turn.pk),
            )
        changes.save()
        named = Q(labels__isnull=False) | Q(named_by__isnull=False)
        book.entities.exclude(pk__in=ids.values()).exclude(named).delete()
        apply_speakers(book)
        apply_genders(book)
