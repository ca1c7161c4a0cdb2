"""The `.tokens` file: a row for each word."""

from collections.abc import Iterator

from analysis.document.words import DEPENDENCIES, TAGS, Words

COLUMNS = tuple(
    """paragraph_ID sentence_ID token_ID_within_sentence token_ID_within_document word lemma
    byte_onset byte_offset POS_tag fine_POS_tag dependency_relation syntactic_head_ID
    event""".split()
)
_UNIVERSAL = {
    tag: universal
    for universal, tags in {
        "PUNCT": ". , : `` '' -LRB- -RRB- HYPH",
        "ADJ": "JJ JJR JJS",
        "ADP": "IN RP",
        "ADV": "RB RBR RBS WRB",
        "AUX": "MD",
        "CCONJ": "CC",
        "DET": "DT PDT WDT WP$",
        "INTJ": "UH",
        "NOUN": "NN NNS",
        "NUM": "CD",
        "PART": "POS TO",
        "PRON": "EX PRP PRP$ WP",
        "PROPN": "NNP NNPS",
        "VERB": "VB VBD VBG VBN VBP VBZ",
    }.items()
    for tag in tags.split()
}


def token_rows(words: Words, events: frozenset[int]) -> Iterator[tuple[object, ...]]:
    """For all their names, BookNLP's byte offsets count characters, as ours do."""
    arrays = (words.paragraphs, words.sentences, words.starts, words.ends, words.heads)
    columns = [array.tolist() for array in (*arrays, words.tags, words.dependencies)]
    first, current = 0, None
    for word, row in enumerate(zip(*columns, strict=True)):
        paragraph, sentence, start, end, head, tag_code, relation_code = row
        if sentence != current:
            first, current = word, sentence
        tag, relation = TAGS[tag_code] if tag_code else "XX", DEPENDENCIES[relation_code]
        form, lemma = words.forms[word], words.lemma(word)
        yield (
            *(paragraph, sentence, word - first, word, form, _cased(lemma, form, tag), start, end),
            *(part_of_speech(tag, relation, words.sense(word)), tag, relation, head),
            "EVENT" if word in events else "O",
        )


def part_of_speech(tag: str, relation: str, lemma: str) -> str:
    """The Universal Dependencies class, from the Penn Treebank tag and the parse."""
    universal = _UNIVERSAL.get(tag, "X")
    if universal == "VERB" and (lemma == "be" or relation in ("aux", "auxpass")):
        return "AUX"
    if tag == "IN" and relation == "mark":
        return "SCONJ"
    if universal == "DET" and relation not in ("det", "predet", "poss"):
        return "PRON"
    return "PART" if lemma == "not" else universal


def _cased(lemma: str, form: str, tag: str) -> str:
    """Lemmas are stored in lower case, and spaCy keeps the capitals of names and of "I"."""
    if tag.startswith("NNP") and form.lower() == lemma:
        return form
    return "I" if (lemma, tag) == ("i", "PRP") else lemma
