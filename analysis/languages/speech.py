"""How a language prints and attributes speech."""

from dataclasses import dataclass
from re import Pattern


@dataclass(frozen=True, kw_only=True)
class Writing:
    """What shows that a quotation is a letter or a note."""

    topic: Pattern[str]  # "letter", "wrote"
    presents: Pattern[str]  # "as follows"
    reads: Pattern[str]  # the last word before the writing: "read", "ran"
    speaks: Pattern[str]  # an introduction that makes it speech after all
    tag: Pattern[str]  # "he wrote"
    looks_back: Pattern[str]  # "this letter", in the narration that follows it
    dateline: Pattern[str]  # the date in the line above a letter or an entry in a diary
    salutation: Pattern[str]
    farewell: Pattern[str]


@dataclass(frozen=True, kw_only=True)
class Speech:
    """A profile holds one of the two subclasses, and so chooses how its dialogue is read."""

    verbs: frozenset[str]  # every form, in lower case, of the verbs that attribute speech
    tag_verbs: frozenset[str]  # the forms that mark a tag even with no quotation mark before it
    marks: tuple[str, ...]  # the opening mark of each style of quotation
    sentence_end: Pattern[str]
    heading: Pattern[str]  # a paragraph that no quotation runs across
    unmarked_tag: Pattern[str]  # its group `stop` is the punctuation that ends the speech
    tag_goes_on: Pattern[str]  # after a comma, words that are still the tag's
    same_speaker: Pattern[str]  # "she added"
    naming: Pattern[str]  # the last word before a title or a quoted word
    participant: Pattern[str]  # "I", "you"
    present: Pattern[str]  # the tenses of talk
    backshift: Pattern[str]  # the tenses of reported speech and of description
    writing: Writing


@dataclass(frozen=True, kw_only=True)
class TagsOutside(Speech):
    """The marks close before a tag and open again after it, as in English."""

    elision: Pattern[str]  # a word whose first letters an apostrophe stands for: "'tis"
    clipped_word: Pattern[str]  # a word that an apostrophe may end: "goin'"
    action: Pattern[str]  # narration that follows an unmarked tag
    new_clause: Pattern[str]  # where a tag gives way to a clause about somebody else
    subject: Pattern[str]  # who speaks, in a tag
    pronouns: tuple[str, ...]  # the subjects, in lower case, that may take up a name


@dataclass(frozen=True, kw_only=True)
class TagsInside(Speech):
    """Tags stand unmarked within the speech and a dash opens each reply, as in French."""

    address: Pattern[str]  # what only somebody talking says: "you", "yes"
    narrative: Pattern[str]  # the tense that only a story is told in
    sure_tag: Pattern[str]  # a tag that cannot be the next verb of a story
    clause: Pattern[str]  # a first word that begins a clause, and cannot describe the speaker
