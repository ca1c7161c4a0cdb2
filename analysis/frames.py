"""The inputs of `analyse`, and its results as DataFrames with the server's columns."""

import os
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.document.characters import DECIMALS, KnownCharacter, Narration, main_narration
from analysis.document.mentions import FORMS, TYPES
from analysis.document.names import book_slug, distinct, fold
from analysis.document.passages import NARRATION, narrated_spans
from analysis.document.scenes import MENTIONED
from analysis.document.spans import readable
from analysis.document.turns import holders_of
from analysis.errors import UserError
from analysis.pipeline import Analysis
from analysis.readers.document import Document
from analysis.readers.files import read_book, read_path
from analysis.readers.works import works_of

Row = dict[str, Any]

_FILE_NAME = re.compile(r"(?i)[^\n]*\.(txt|epub|x?html?|md|docx|xml|tei|fountain|fdx|pdf)")
_PATH = re.compile(r"\S*[/\\]\S*|\S+\.[A-Za-z]\w*")  # no story is one such word
_GENDERS = ("female", "male", "other")
_COLUMNS = {
    "quotations": """start_char end_char text turn speaker speaker_id speaker_gender source
        confidence review_rank answer disputed model_speaker model_speaker_id cue runners_up
        addressee addressee_id id depth kind outer_turn outer_speaker outer_speaker_id words
        scene addressee_source audience work""",
    "passages": """start_char end_char text kind speaker speaker_id speaker_gender addressee
        addressee_id depth turn words work""",
    "characters": """name aliases gender gender_source mentions quotations gender_disputed
        model_gender gender_confidence rank is_narrator id works""",
    "relations": """character character_id kind relative relative_id source confidence disputed
        start_char end_char text cue work""",
    "mentions": """start_char end_char text type form entity entity_id source model_type
        model_entity_id confidence id work""",
    "places": """name aliases mentions type model_type id works latitude longitude geonames_id
        located_at location_source""",
    "sections": """position start_char end_char title part place work narrator narrator_id
        narrator_source recipient recipient_id""",
    "scenes": "scene start_char end_char depth turns characters work",
    "scene_characters": "scene character character_id role turns work",
}


def read_source(source: str | os.PathLike[str], *, form: str, language: str) -> Document:
    """Read a file, or a string of text. A string that looks like a file's name is a path."""
    if isinstance(source, str) and not (_FILE_NAME.fullmatch(source) or _PATH.fullmatch(source)):
        return read_book("text", source.encode(errors="replace"), form=form, language=language)
    return read_path(Path(source).expanduser(), form=form, language=language)


def read_cast(
    cast: Iterable[str] | Mapping[str, Iterable[str]] | pd.DataFrame,
) -> list[KnownCharacter]:
    """Return the members of a cast that is given as names, as names with aliases, or as a frame."""
    if isinstance(cast, str | os.PathLike):
        raise UserError("A cast is a list, a mapping or a DataFrame: read its file with pandas.")
    if isinstance(cast, pd.DataFrame):
        rows = cast.rename(columns=lambda heading: str(heading).strip().lower()).to_dict("records")
    else:
        aliases = cast if isinstance(cast, Mapping) else {}
        rows = [{"name": name, "aliases": aliases.get(name)} for name in cast]
    members = [_member(key, row) for key, row in enumerate(rows)]
    counts = Counter(fold(member.name) for member in members)
    if twice := [member.name for member in members if counts[fold(member.name)] > 1]:
        raise UserError(f"Two members of the cast are called {twice[0]}; tell them apart.")
    return members


def _member(key: int, row: Row) -> KnownCharacter:
    name, aliases, gender = (row.get(column) for column in ("name", "aliases", "gender"))
    if not isinstance(name, str) or not fold(name):
        raise UserError(f"Member {key + 1} of the cast has no name.")
    gender = gender.strip().lower() if isinstance(gender, str) else ""
    if gender not in (*_GENDERS, "unknown", ""):
        raise UserError(f"A gender is one of {', '.join(_GENDERS)} or unknown, not {gender!r}.")
    if isinstance(aliases, str):
        aliases = re.split("[|;]", aliases)
    names = [name, *aliases] if isinstance(aliases, Iterable) else [name]
    name, *others = distinct(" ".join(one.split()) for one in names if fold(one))
    return KnownCharacter.listed(key, name, tuple(others), gender if gender in _GENDERS else None)


def data_frames(document: Document, analysis: Analysis) -> dict[str, pd.DataFrame]:
    """Return each table by its name. Ids are numbered from 1, as in a new database."""
    entities = _entities(document, analysis)
    numbered = enumerate(_quotations(document, analysis, entities), 1)
    quotations = [row | {"id": number} for number, row in numbered]
    mentions = _mentions(analysis, entities)
    scenes, roles = _scenes(analysis, entities)
    narrated = list(_narrated(document, analysis, entities))
    works = _add_works(document, [*quotations, *mentions, *scenes, *roles])
    _add_works(document, narrated)
    spoken = Counter(row["speaker_id"] for row in quotations)
    mentioned = Counter(row["entity_id"] for row in mentions)
    listed = [
        entity
        | {"mentions": mentioned[entity["id"]], "quotations": spoken[entity["id"]]}
        | {"works": works[entity["id"]]}
        for entity in sorted(entities.values(), key=lambda entity: entity["id"])
        if entity["is_listed"]
    ]
    tables = {
        "quotations": sorted(quotations, key=lambda row: row["start_char"]),
        "passages": sorted([*quotations, *narrated], key=lambda row: row["start_char"]),
        "characters": [row for row in listed if row["type"] == "PER"],
        "relations": _relations(document, analysis, entities),
        "mentions": mentions,
        "places": [row for row in listed if row["type"] in ("GPE", "LOC", "FAC")],
        "sections": list(_sections(document, analysis.attribution.narrations, entities)),
        "scenes": scenes,
        "scene_characters": roles,
    }
    return {
        name: _frame(book_slug(document.title), rows, _COLUMNS[name].split())
        for name, rows in tables.items()
    }


def _add_works(document: Document, rows: list[Row]) -> dict[int, list[str]]:
    """Give each row its work, and return the works of each entity by its id."""
    stories = works_of(document.sections, document.body)
    works: dict[int, list[str]] = defaultdict(lambda: [] if stories[1:] else [document.title])
    for row in sorted(rows, key=lambda row: row["start_char"]):
        at = bisect_right(stories, row["start_char"], key=lambda story: story.span.start)
        row["work"] = stories[max(at - 1, 0)].title or document.title
        own = works[row.get("speaker_id") or row.get("entity_id") or 0]
        own += [] if row["work"] in own else [row["work"]]
    return works


def _frame(slug: str, rows: list[Row], columns: list[str]) -> pd.DataFrame:
    frame = pd.DataFrame(rows, columns=columns)
    frame.insert(0, "book", slug)
    # A missing value would otherwise turn whole numbers into floats.
    optional = [name for name in columns if name.endswith(("_id", "_rank"))]
    optional += [one for one in columns if one.endswith(("_char", "turn")) and frame[one].hasnans]
    fractions = [name for name in columns if name.endswith(("confidence", "itude"))]
    return frame.astype(dict.fromkeys(optional, "Int64") | dict.fromkeys(fractions, float))


def _entities(document: Document, analysis: Analysis) -> dict[int | None, Row]:
    """Return the row of each character and place, by its index in the attribution."""
    known = {member.key: member for member in analysis.constraints.known}
    scripted = {role.name: role.gender for role in document.script.roles} if document.script else {}
    rows: dict[int | None, Row] = {}
    last_id = len(known)
    for index, one in enumerate(analysis.attribution.characters):
        member = known.get(one.key or 0) or KnownCharacter(last_id := last_id + 1, one.name)
        given_by = "script" if scripted.get(member.name) == member.gender else "annotator"
        rows[index] = {
            "id": member.key,
            "name": member.name,
            "aliases": distinct([member.name, *member.aliases, *one.found_as])[1:],
            "gender": member.gender or one.gender,
            "gender_source": given_by if member.gender else "model",
            "gender_disputed": False,
            "model_gender": one.gender,
            "gender_confidence": round(one.gender_confidence, DECIMALS) or None,
            "rank": one.rank,
            "is_narrator": one.is_narrator,
            "is_listed": not one.is_in_reserve,
            "type": one.type,
            "model_type": one.type,
            "location_source": "model",
        }
        if site := analysis.sites.get(index):
            rows[index] |= {"latitude": site.latitude, "longitude": site.longitude}
            rows[index] |= {"geonames_id": site.geonames_id, "located_at": site.description}
    return rows


def _named(column: str, entity: Row | None) -> Row:
    return {column: entity and entity["name"], f"{column}_id": entity and entity["id"]}


def _quotations(
    document: Document, analysis: Analysis, entities: dict[int | None, Row]
) -> Iterator[Row]:
    predictions = analysis.attribution.predictions
    turns = zip(analysis.turns, predictions, holders_of(analysis.turns), strict=True)
    scenes = {turn: at for at, scene in enumerate(analysis.scenes) for turn in scene.turns}
    for number, (turn, predicted, holders) in enumerate(turns):
        speaker, outer = entities.get(predicted.speaker), min(holders, default=number)
        row = {
            "turn": number,
            **_named("speaker", speaker),
            "speaker_gender": speaker and speaker["gender"],
            "source": "script",
            "disputed": False,
            "runners_up": [],
            **_named("addressee", entities.get(predicted.addressee)),
            "addressee_source": "model",
            "depth": turn.depth,
            "kind": turn.kind,
            "scene": scenes[number],
            "outer_turn": outer,
            **_named("outer_speaker", entities.get(predictions[outer].speaker)),
        }
        if number not in analysis.constraints.speakers:
            row |= _named("model_speaker", speaker) | {
                "source": "model",
                "confidence": round(predicted.confidence, DECIMALS),
                "cue": predicted.cue,
                "runners_up": [
                    {"id": other["id"], "name": other["name"], "chance": round(p, DECIMALS)}
                    for who, p in predicted.runners_up
                    for other in [entities[who]]
                ],
            }
        for start, end in turn.stretches:
            rank = predicted.review_rank if start == turn.stretches[0].start else None
            place = _place(document.masked, start, end)
            yield row | place | {"review_rank": rank, "words": len(place["text"].split())}


def _narrated(
    document: Document, analysis: Analysis, entities: dict[int | None, Row]
) -> Iterator[Row]:
    told = analysis.attribution.narrations
    speech = sorted(span for turn in analysis.turns for span in turn.stretches)
    cuts = [one.span.start for one in told] + [one.span.start for one in document.sections]
    for span in narrated_spans(document.masked, document.body, speech, cuts):
        at = bisect_right(told, span.start, key=lambda one: one.span.start)
        narrator = entities.get(told[at - 1].narrator) if at else None
        place = _place(document.masked, *span)
        yield place | {
            "kind": NARRATION,
            **_named("speaker", narrator),
            "speaker_gender": narrator and narrator["gender"],
            "depth": 0,
            "words": len(place["text"].split()),
        }


def _mentions(analysis: Analysis, entities: dict[int | None, Row]) -> list[Row]:
    words, mentions = analysis.evidence.words, analysis.mentions
    referents = dict(enumerate(analysis.attribution.referents.tolist()))
    rows: list[Row] = []
    for index, span in sorted(enumerate(mentions.spans(words)), key=itemgetter(1)):
        entity, model_type = entities.get(referents.get(index)), TYPES[mentions.types[index]]
        rows.append(
            {
                **_place(words.text, *span),
                "type": entity["type"] if entity else model_type,
                "form": FORMS[mentions.forms[index]],
                **_named("entity", entity),
                "source": "model",
                "model_type": model_type,
                "model_entity_id": entity and entity["id"],
                "confidence": round(float(mentions.confidences[index]), DECIMALS),
                "id": len(rows) + 1,
            }
        )
    return rows


def _relations(
    document: Document, analysis: Analysis, entities: dict[int | None, Row]
) -> list[Row]:
    rows = [
        {
            **_named("character", entities[one.character]),
            "kind": one.kind,
            **_named("relative", entities[one.relative]),
            "source": "model",
            "confidence": round(one.confidence, DECIMALS),
            "disputed": False,
            **(_place(document.masked, *one.passage) if one.passage else {}),
            "cue": one.cue or None,
        }
        for one in analysis.attribution.relations
    ]
    _add_works(document, [row for row in rows if "text" in row])
    return sorted(rows, key=lambda row: (row["character_id"], row["relative_id"], row["kind"]))


def _sections(
    document: Document, narrations: Sequence[Narration], entities: dict[int | None, Row]
) -> Iterator[Row]:
    for position, section in enumerate(document.sections):
        told = main_narration(narrations, section.span)
        yield {
            "position": position,
            "start_char": section.span.start,
            "end_char": section.span.end,
            "title": section.title,
            "part": section.part or None,
            "place": section.place or None,
            "work": section.work or document.title,
            **_named("narrator", entities.get(told.narrator) if told else None),
            "narrator_source": told and "model",
            **_named("recipient", entities.get(told.recipient) if told else None),
        }


def _scenes(analysis: Analysis, entities: dict[int | None, Row]) -> tuple[list[Row], list[Row]]:
    """Return the rows of the scenes, and those of their characters."""
    scenes, roles = [], []
    for number, scene in enumerate(analysis.scenes):
        place = {"scene": number, "start_char": scene.span.start, "end_char": scene.span.end}
        there = sum(role != MENTIONED for role in scene.roles.values())
        scenes.append(
            place | {"depth": scene.depth, "turns": len(scene.turns), "characters": there}
        )
        spoken = Counter(analysis.attribution.predictions[turn].speaker for turn in scene.turns)
        roles += [
            place | _named("character", entities[who]) | {"role": role, "turns": spoken[who]}
            for who, role in sorted(scene.roles.items(), key=lambda one: entities[one[0]]["id"])
        ]
    return scenes, roles


def _place(text: str, start: int, end: int) -> Row:
    return {"start_char": start, "end_char": end, "text": readable(text[start:end])}
