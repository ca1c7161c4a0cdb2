"""How a language prints and attributes speech."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Speech:
    verbs: frozenset[str]  # every form, in lower case, of the verbs that attribute speech
    tag_verbs: frozenset[str]  # the forms that mark a tag even with no quotation mark before it
