"""The one wiring of the steps from a book's text to its speakers, characters and places.

    find_speech -> read_evidence -> find_mentions
                                 -> attribute_book -> find_scenes, ask_about_cast

The server calls each step from a stage, and stores what lies between them. `run` calls them all in
memory. Only `read_evidence` needs the encoder, so a label costs no more than `attribute_book`.
The `text` of every step is the masked one: see `analysis.document.masking`.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from analysis.coreference.model import Linker
from analysis.document.arrays import Floats
from analysis.document.characters import Attribution, Constraints, IdentityQuestion, KnownCharacter
from analysis.document.evidence import Evidence
from analysis.document.language import Language
from analysis.document.masking import Compact, cut_round_holes
from analysis.document.mentions import Mentions
from analysis.document.names import fold
from analysis.document.scenes import Scene
from analysis.document.spans import Span
from analysis.document.token_states import STATE_SIZE, Bytes, TokenStates, sentence_vectors
from analysis.document.turns import SPEECH, Turn, innermost, lay_out
from analysis.document.words import Words
from analysis.emotion.contextual import rate_words
from analysis.encoder.base import EncodedChunk, WordBlock, word_blocks
from analysis.encoder.loading import load_encoder
from analysis.encoder.parallel import parallel_map, usable_threads
from analysis.encoder.projection import project
from analysis.errors import UserError
from analysis.languages import profile
from analysis.learning.threads import one_thread
from analysis.learning.weights import Models
from analysis.mentions.rules import speaking_phrases, with_speaking, with_things, with_times
from analysis.mentions.tagger import Tagged, tag
from analysis.places.gazetteer import Site
from analysis.places.linking import link_places, named_places
from analysis.places.resolution import add_places, add_settings, scene_settings
from analysis.quality import ReadingProblem, check_reading
from analysis.quotations.inner_speech import find_nested_turns
from analysis.quotations.nesting import at_depth
from analysis.quotations.typography import standard_marks
from analysis.readers.document import PROSE, SCREENPLAY, Document, Section
from analysis.scenes.participants import scenes_with_roles
from analysis.speakers.cast_questions import find_questions
from analysis.speakers.works import attribute_works
from analysis.syntax.parsing import parse_parts

NO_WORDS = "The body holds no words that the encoder can read."
_HEAD_THREADS = 2  # keep up with the parser


@dataclass(frozen=True)
class Analysis:
    """What each step gave for one book."""

    turns: list[Turn]
    evidence: Evidence
    mentions: Mentions
    constraints: Constraints
    attribution: Attribution
    problems: list[ReadingProblem]
    scenes: list[Scene]
    sites: dict[int, Site]  # of the places that are on the map, by their indices


def run(document: Document, cast: Sequence[KnownCharacter] = ()) -> Analysis:
    """Analyse a document with the shipped models, as a new server would."""
    text, body, language = document.masked, document.body, profile(document.language)
    models = Models.shipped(language)
    scripted, constraints = _script(document, cast)
    turns = find_speech(text, body, language, scripted)
    chunks = load_encoder(language.encoder).read(text, body)
    evidence = read_evidence(text, body, turns, chunks, models, language)
    if not len(evidence.words):
        raise UserError(NO_WORDS)
    attribution = attribute_book(
        evidence, turns, constraints, models, document.sections, document.form
    )
    speakers = attribution.speaker_names()
    problems = check_reading(
        text, body, document.sections, turns, speakers, language, document.form
    )
    scenes = find_scenes(
        evidence, turns, attribution, constraints, document.sections, document.form
    )
    mentions = find_mentions(evidence)
    sites = link_places(named_places(attribution))
    return Analysis(turns, evidence, mentions, constraints, attribution, problems, scenes, sites)


def find_speech(
    text: str, body: Span, language: Language, scripted: Iterable[Turn] = ()
) -> list[Turn]:
    """Return a script's own speeches, or else the turns that quotation detection finds.

    They are sorted by their starts, so the turns inside a tale or a letter follow it.
    """
    if not (turns := list(scripted)):
        compact = Compact(text)
        standard = standard_marks(compact.text, language)
        found = find_nested_turns(standard, compact.inward(body), language)
        turns = list(map(compact.outward_turn, found))
    return cut_round_holes(text, turns)


def read_evidence(
    text: str,
    body: Span,
    turns: Sequence[Turn],
    chunks: Iterable[EncodedChunk],
    models: Models,
    language: Language,
) -> Evidence:
    """Parse the body, and return all that later steps need of the encoder's token states.

    The parser runs on this thread. The encoder reads ahead of it on others, and the heads follow.
    """
    blocks = word_blocks(parse_parts(text, body, language), chunks)
    with one_thread():
        return gather_evidence(text, turns, blocks, models, language)


def gather_evidence(
    text: str,
    turns: Sequence[Turn],
    blocks: Iterable[WordBlock],
    models: Models,
    language: Language,
    given: Mentions | None = None,
) -> Evidence:
    """Run the mention tagger, the coreference model and the emotion head on encoded words.

    `given` stands in for the tagger's mentions, so that coreference can be scored alone.
    """
    linker = Linker(models.coreference)
    parts: list[Words] = []
    found: list[Mentions] = []
    events, moods = [np.zeros(0, dtype=np.int32)], [np.zeros((0, 3), dtype=np.float16)]
    vectors = [np.zeros((0, STATE_SIZE), dtype=np.int8)]
    sentences: list[Bytes] = []
    first = 0

    def apply_heads(block: WordBlock) -> tuple[WordBlock, Tagged, Floats]:
        return block, tag(models.mentions, block), rate_words(models.emotion, block)

    threads = min(usable_threads(), _HEAD_THREADS)
    for block, tagged, ratings in parallel_map(apply_heads, blocks, threads=threads, spare=0):
        found.append(tagged.mentions.moved(first))
        events.append(tagged.events + first)
        moods.append(ratings.astype(np.float16))
        vectors.append(project(block))
        sentences.append(sentence_vectors(block.words, block.states))
        linker.add(block)
        # A copy, without the strings that the tagger has cached on it.
        parts.append(replace(block.words))
        first += len(block.words)
    words = Words.joined(text, parts, language)
    mentions = _amended(words, turns, Mentions.joined(found)) if given is None else given
    links = linker.links(words, list(innermost(turns).values()), mentions)
    states = TokenStates.of(words, mentions, np.concatenate(vectors))
    evidence = Evidence(
        words, mentions, np.concatenate(events), links, np.concatenate(moods), states
    )
    return replace(evidence, sentence_vectors=np.concatenate(sentences)) if sentences else evidence


def find_mentions(evidence: Evidence) -> Mentions:
    """Return the evidence's mentions, followed by the times that rules find."""
    return with_times(evidence.words, evidence.mentions)


def attribute_book(
    evidence: Evidence,
    turns: Sequence[Turn],
    constraints: Constraints,
    models: Models,
    sections: Sequence[Section] = (),
    form: str = PROSE,
) -> Attribution:
    """Return the characters and places, whom each mention means, and each turn's speaker."""
    found = attribute_works(evidence, turns, constraints, models, sections)
    return with_places(found, evidence, constraints, sections, form)


def with_places(
    found: Attribution,
    evidence: Evidence,
    constraints: Constraints,
    sections: Sequence[Section] = (),
    form: str = PROSE,
) -> Attribution:
    """Return the attribution with the places that the text names, and a script's settings."""
    titles = [section.title for section in sections]
    settings = scene_settings(sections, is_screenplay=form == SCREENPLAY)
    found = add_places(found, evidence, constraints)
    scenes = zip(titles, settings, strict=True)
    return add_settings(found, constraints, scenes, evidence.words.language.grammar)


def ask_about_cast(
    evidence: Evidence,
    turns: Sequence[Turn],
    attribution: Attribution,
    constraints: Constraints,
    form: str = PROSE,
) -> list[IdentityQuestion]:
    """Return the questions of the cast queue. A script names its speakers, and so raises none."""
    return find_questions(evidence, turns, attribution, constraints) if form == PROSE else []


def find_scenes(
    evidence: Evidence,
    turns: Sequence[Turn],
    found: Attribution,
    constraints: Constraints,
    sections: Sequence[Section] = (),
    form: str = PROSE,
    speakers: Mapping[int, int | None] | None = None,
    cut_as: Sequence[Scene] = (),
) -> list[Scene]:
    """Return the scenes, with who is in each and who hears each turn.

    A label on a mention outranks the attribution, and so do `speakers`, by their turns' indices.
    Given `cut_as`, the breaks are those of these scenes.
    """
    referents, predictions = found.referents.copy(), list(found.predictions)
    if labels := constraints.referents:
        by_key = {one.key: at for at, one in enumerate(found.characters)} | {None: -1}
        for mention, span in enumerate(evidence.mention_spans()):
            if span in labels:
                referents[mention] = by_key.get(labels[span], -1)
    for turn, speaker in (speakers or {}).items():
        predictions[turn] = predictions[turn].spoken_by(speaker)
    found = replace(found, referents=referents, predictions=tuple(predictions))
    return scenes_with_roles(evidence, turns, found, sections, form, cut_as)


def _amended(words: Words, turns: Sequence[Turn], found: Mentions) -> Mentions:
    """Correct the tagger's mentions by the rules that need the whole book."""
    starts = [turn.span.start for turn in turns if turn.kind == SPEECH]
    cued = np.searchsorted(words.starts, [at for at in starts if words.text[at - 1].isspace()])
    # A cue and the first word under it look like a full name.
    spanned = np.searchsorted(cued, [found.firsts, found.lasts], "right")
    found = with_things(words, found[spanned[0] == spanned[1]])
    for depth in sorted({turn.depth for turn in turns}):
        layout = lay_out(words, list(at_depth(words.text, turns, depth).values()))
        found = with_speaking(found, speaking_phrases(words, layout))
    return found


def _script(document: Document, cast: Sequence[KnownCharacter]) -> tuple[list[Turn], Constraints]:
    """Return a script's speeches, and the constraints that its roles and the given cast set."""
    known: dict[str, KnownCharacter] = {}
    for role in document.script.roles if document.script else ():
        member = KnownCharacter.listed(len(known) + 1, role.name, gender=role.gender or None)
        known.setdefault(fold(role.name), replace(member, found_as=(role.name, *role.aliases)))
    for member in cast:
        same = known.get(fold(member.name)) or replace(member, key=len(known) + 1)
        gender = member.gender or same.gender
        known[fold(member.name)] = replace(same, aliases=member.aliases, gender=gender)
    turns: list[Turn] = []
    speakers = {}
    for speech in document.script.speeches if document.script else ():
        inside = Turn(tuple(filter(document.body.covers, speech.stretches)))
        if inside.stretches and (spoken := cut_round_holes(document.masked, [inside])):
            if speech.speaker:
                speakers[len(turns)] = known[fold(speech.speaker)].key
            turns += spoken
    return turns, Constraints(tuple(known.values()), speakers)
