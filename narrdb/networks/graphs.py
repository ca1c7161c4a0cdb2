"""Read a book's mentions, turns and scenes in force, and find each graph's co-occurrences."""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
from django.db.models import Q

from analysis.document.scenes import MENTIONED
from analysis.document.spans import Span
from analysis.document.turns import SPEECH
from analysis.document.words import Words
from analysis.languages import profile
from analysis.mentions.locatives import sets_scene
from analysis.networks import cooccurrence
from analysis.networks.cooccurrence import Appearance, Cooccurrence, SpeechTurn, Star
from analysis.places.resolution import PLACE_TYPES, place_key, scene_settings
from analysis.readers.works import works_of
from annotations.arrays import load_evidence
from annotations.models import Audience, Book, Entity, Graph, Mention, Source
from narrdb.pipeline.segments import sections_of
from narrdb.quotations.kinds import dialogue_turns, of_dialogue

PLACE_GRAPHS = (Graph.NARRATIVE, Graph.SETTINGS)


class BookGraphs:
    """The stars and co-occurrences of one book's four graphs. It reads each thing once."""

    def __init__(
        self,
        book: Book,
        place_types: Sequence[str] = PLACE_TYPES,
        dialogue: str = SPEECH,
        words: Words | None = None,
    ) -> None:
        """`words` saves loading the book's own."""
        self._given_words = words
        self.book, self._dialogue = book, dialogue_turns(book, dialogue)
        self._is_dialogue = of_dialogue(dialogue)
        # Until a rerun, there may be rows beyond a body that has been shortened.
        self._in_body = Q(start_char__gte=book.body_start, end_char__lte=book.body_end)
        listed = book.entities.filter(is_listed=True).only("book", "name", "aliases", "type")
        self.entities = {one.pk: one for one in listed}
        self.places = {pk for pk, one in self.entities.items() if one.type in place_types}
        self.people = {pk for pk, one in self.entities.items() if one.type == Entity.Type.PER}
        self._stars: dict[str, list[Star]] = {}

    def cooccurrences(self, graph: str, part: Span | None = None) -> list[Cooccurrence]:
        """Return the graph's co-occurrences in the body, or in the text of one `part` alone."""
        part = part or self.book.body
        if graph in PLACE_GRAPHS:
            return list(cooccurrence.star_edges(self.stars(graph, part)))
        if graph == Graph.CONVERSATION:
            turns = self._turns
            if part != self.book.body:
                turns = cooccurrence.turns_within(turns, part, self._referred_to)
            return list(cooccurrence.conversation(turns))
        return list(cooccurrence.co_presence(self._companies(part)))

    def _companies(self, part: Span) -> Iterator[tuple[Span, set[int]]]:
        """Of a scene that runs beyond the part, only those count who appear inside it."""
        for span, people in self._scenes:
            if part.covers(span):
                yield span, people
            elif span.overlap(part):
                inside = span.clipped(part)
                yield inside, people.intersection(cooccurrence.present(inside, self._on_stage))

    def stars(self, graph: str, part: Span | None = None) -> list[Star]:
        """Return the stars of the body, or those of one `part`, clipped to it."""
        if graph not in self._stars:
            self._stars[graph] = self._find_stars(graph)
        found = self._stars[graph]
        return cooccurrence.stars_within(found, part, self._people_of(graph)) if part else found

    def _people_of(self, graph: str) -> list[Appearance]:
        return self._on_stage if graph == Graph.SETTINGS else self.named_people

    def _find_stars(self, graph: str) -> list[Star]:
        """A script's scenes are its stars, wherever their headings give the place."""
        if self._settings:
            people = self._people_of(graph)
            return [cooccurrence.star(place, span, people) for place, span in self._settings]
        sections = sections_of(self.book)
        if graph == Graph.NARRATIVE:
            places = self.named_places
            breaks = [story.span.start for story in works_of(sections, self.book.body)]
        else:
            places = [
                one
                for one in self._narrated(self.named_places)
                if sets_scene(self._words, self.token(one.offset))
            ]
            # A new chapter may be anywhere.
            breaks = [one.span.start for one in sections]
        ends, people = np.array([*breaks, self.book.body_end]), self._people_of(graph)
        found = cooccurrence.stars(places, [], self.book.body_end)
        limits = ends[np.searchsorted(ends, [one.span.start for one in found], side="right")]
        return [
            cooccurrence.star(one.place, Span(one.span.start, min(one.span.end, int(end))), people)
            for one, end in zip(found, limits, strict=True)
        ]

    def token(self, offset: int) -> int:
        """Return how many words and marks of the body come before the offset."""
        # With a wider type, NumPy would copy the whole array for each look-up.
        return int(self._words.starts.searchsorted(np.int32(offset)))

    @cached_property
    def named_places(self) -> list[Appearance]:
        named = (one for one, form in self._mentions if form != Mention.Form.PRONOUN)
        # Of two that start together, such as "Bath" in "Bath Abbey", the longer comes last.
        return list({one.offset: one for one in named if one.entity in self.places}.values())

    @cached_property
    def named_people(self) -> list[Appearance]:
        """A script's cue names its speaker."""
        named = [one for one, form in self._mentions if form == Mention.Form.NAME]
        cued = self._speaking if self.book.form != Book.Form.PROSE else []
        return sorted(one for one in named + cued if one.entity in self.people)

    @cached_property
    def _on_stage(self) -> list[Appearance]:
        """Those who speak, or whom the narration refers to."""
        narrated = self._narrated([one for one, _ in self._mentions])
        return sorted(one for one in narrated + self._speaking if one.entity in self.people)

    @cached_property
    def _referred_to(self) -> list[Appearance]:
        return sorted(one for one, _ in self._mentions if one.entity in self.people)

    @cached_property
    def _scenes(self) -> list[tuple[Span, set[int]]]:
        return [
            (one.span, {pk for pk, role, _ in one.characters if role != MENTIONED} & self.people)
            for one in self.book.scenes.all()
        ]

    @cached_property
    def _mentions(self) -> list[tuple[Appearance, str]]:
        rows = self.book.mentions.filter(self._in_body, entity__isnull=False).values_list(
            "start_char", "entity", "form"
        )
        return [(Appearance(offset, entity), form) for offset, entity, form in rows]

    @cached_property
    def _turns(self) -> list[SpeechTurn]:
        columns = ("speaker", "addressee", "audience", "addressee_source", "source", "confidence")
        rows = self._dialogue.filter(self._in_body).values_list(
            "start_char", "end_char", "scene", "listeners", *columns, named=True
        )
        return list(map(self._speech_turn, rows))

    def _speech_turn(self, row: Any) -> SpeechTurn:
        """Whoever has named the addressee has seen the speaker too, and let it stand."""
        listeners, is_labelled = row.listeners, row.addressee_source != Source.MODEL
        if is_labelled and row.audience != Audience.GROUP:
            listeners = [(row.addressee, 1.0)]
        return SpeechTurn(
            Span(row.start_char, row.end_char),
            row.scene or 0,
            row.speaker if row.speaker in self.people else None,
            tuple((who, probability) for who, probability in listeners if who in self.people),
            (row.confidence or 0) if row.source == Source.MODEL and not is_labelled else 1,
        )

    @property
    def _speaking(self) -> list[Appearance]:
        return [Appearance(turn.span.start, turn.speaker) for turn in self._turns if turn.speaker]

    @cached_property
    def _speech_edges(self) -> list[int]:
        spoken = self.book.quotations.filter(self._is_dialogue)
        return [edge for row in spoken.values_list("start_char", "end_char") for edge in row]

    def _narrated(self, appearances: list[Appearance]) -> list[Appearance]:
        """Those outside speech, which have an even number of its edges at or before them."""
        edges = np.searchsorted(self._speech_edges, [one.offset for one in appearances], "right")
        return list(compress(appearances, (edges % 2 == 0).tolist()))

    @cached_property
    def _settings(self) -> list[tuple[int, Span]]:
        places = [self.entities[pk] for pk in sorted(self.places)]
        grammar = profile(self.book.language).grammar
        keys = {
            place_key(name, grammar): one.pk for one in places for name in (*one.aliases, one.name)
        }
        scenes = sections_of(self.book)
        settings = scene_settings(scenes, is_screenplay=self.book.form == Book.Form.SCREENPLAY)
        placed = zip((keys.get(place_key(one, grammar)) for one in settings), scenes, strict=True)
        return [(place, scene.span) for place, scene in placed if place]

    @cached_property
    def _words(self) -> Words:
        # Of a copy, or a study would keep every book's text in memory.
        return self._given_words or load_evidence(copy(self.book)).words
