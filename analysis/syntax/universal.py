"""Universal Dependencies, restated in the tags and relations of `analysis.document.words`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from analysis.document.language import Grammar, gloss_table
from analysis.document.person_names import KIN, is_given_name, printed_title
from analysis.document.words import FEMININE, MASCULINE

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_TAGS = gloss_table(
    "JJ=ADJ IN=ADP,SCONJ RB=ADV,PART CC=CCONJ DT=DET UH=INTJ NN=NOUN CD=NUM NNP=PROPN FW=X"
)
_MARKS = {
    **gloss_table('.=.,!,?,...,… ``=" -LRB-=(,[ -RRB-=),] HYPH=-'),
    ",": ",",
}
_FINITE = {"Past": "VBD", "Imp": "VBD", "Pres": "VBZ"}
_RELATIONS = gloss_table(
    """relcl=acl:relcl nsubjpass=nsubj:pass nsubj=expl:subj dobj=obj dative=iobj agent=obl:agent
    pobj=obl,obl:arg,obl:mod,nmod prep=case aux=aux:tense auxpass=aux:pass
    expl=expl:comp,expl:pass compound=flat,flat:name,flat:foreign npadvmod=vocative"""
)
_GENDERS = {"Masc": MASCULINE, "Fem": FEMININE}
_POSSESSIVES = frozenset("my your his her his/her our their".split())
_SUBJECT_PRONOUNS = frozenset(("i", "he", "somebody"))
_RELATIVES = frozenset(("who", "whose", "that", "where"))
# These belong to the clause, and not to the adjective or noun that is its predicate.
_OF_THE_CLAUSE = frozenset("nsubj nsubjpass aux neg mark advcl cc expl punct parataxis".split())


@dataclass
class Parse:
    """A passage's syntax, with an entry for each word in each list."""

    tags: list[str]
    relations: list[str]
    heads: list[int]
    genders: list[int]


def restate(doc: "Doc", grammar: Grammar) -> Parse:
    """The parse in Penn Treebank tags and in the relations of spaCy's English models."""
    glosses = [grammar.gloss(token.text.lstrip("-") or "-") for token in doc]
    found = Parse([], [], [], [])
    for token, gloss in zip(doc, glosses, strict=True):
        features = token.morph.to_dict()
        tag = _tag(token, gloss, features)
        found.tags.append(tag)
        found.relations.append(_relation(token, gloss, tag))
        found.heads.append(token.head.i)
        found.genders.append(_GENDERS.get(features.get("Gender", ""), 0))
    for word in range(1, len(doc)):
        if doc[word].text[0].isupper() and _continues_name(doc, found, word, grammar):
            _promote(found, word, "compound", None)
    for word in [word for word, relation in enumerate(found.relations) if relation == "cop"]:
        is_adjective = found.tags[found.heads[word]] in ("JJ", "VBN")
        _promote(found, word, "acomp" if is_adjective else "attr", _OF_THE_CLAUSE)
    return found


def _tag(token: "Token", gloss: str, features: dict[str, str]) -> str:
    part = token.pos_
    # A parser that has learnt from newspapers stumbles over "tu" and over "dit-il".
    if gloss in _SUBJECT_PRONOUNS or gloss in ("she", "you", "we", "me"):
        return "PRP"
    if not any(map(str.isalnum, token.text)):
        return _MARKS.get(token.text, ":")
    if part == "PRON":
        return "WP" if gloss in _RELATIVES else "PRP"
    if part == "DET" and gloss in _POSSESSIVES:
        return "PRP$"
    if part in ("VERB", "AUX"):
        tense, form = features.get("Tense", ""), features.get("VerbForm")
        if form == "Part":
            return "VBG" if tense == "Pres" else "VBN"
        return "VB" if form == "Inf" else _FINITE.get(tense, "VBP")
    is_plural = part in ("NOUN", "PROPN") and features.get("Number") == "Plur"
    return _TAGS.get(part, "?") + "S" * is_plural


def _relation(token: "Token", gloss: str, tag: str) -> str:
    relation = _RELATIONS.get(token.dep_, token.dep_)
    if tag == "PRP$":
        return "poss"
    is_inverted = token.text[0] == "-" and gloss in ("she", "they")
    if (is_inverted or gloss in _SUBJECT_PRONOUNS) and relation not in ("ROOT", "nsubjpass"):
        return "nsubj"
    if relation == "advmod" and gloss in ("not", "never"):
        return "neg"
    if tag == "IN" and gloss == "the":  # a preposition fused with the article
        return "det"
    return "acomp" if relation == "xcomp" and tag == "JJ" else relation


def _continues_name(doc: "Doc", found: Parse, word: int, grammar: Grammar) -> bool:
    """Whether the word hangs on a title or given name just before it."""
    head = found.heads[word]
    if not 0 < word - head <= 3 or found.relations[word] not in ("compound", "appos", "pobj"):
        return False
    title = printed_title(doc[head].text, grammar)
    between = [token.lower_ for token in doc[head + 1 : word] if token.text not in "-."]
    if not between:
        return bool(title) or doc[head].text[0].isupper()
    is_noble = between[0] in grammar.particles and title not in KIN
    return is_noble and (bool(title) or is_given_name(doc[head].lower_, grammar))


def _promote(found: Parse, word: int, relation: str, moved: frozenset[str] | None) -> None:
    """Put a word in its head's place, with the dependents that are `moved`, or else with all."""
    heads, relations = found.heads, found.relations
    head = heads[word]
    for other in [other for other, above in enumerate(heads) if above == head != other]:
        is_clause = relations[other] == "conj" and found.tags[other] not in ("JJ", "VBN", "NN")
        if moved is None or relations[other] in moved or is_clause:
            heads[other] = word
    heads[word], relations[word] = word if heads[head] == head else heads[head], relations[head]
    heads[head], relations[head] = word, relation
