"""Add or remove a lexicon, which brings every book up to date, or choose the default."""

import json
import re
from hashlib import sha256

from django.contrib.auth.models import User
from django.db import transaction

from analysis.emotion.lexicons import BUILT_IN, CONTEXTUAL
from analysis.errors import UserError
from analysis.languages import LANGUAGES, profile
from annotations.actions.books import retry_all
from annotations.languages import chosen_language, in_one_language, language_name
from annotations.locks import lock_until_commit
from annotations.models import Lexicon
from annotations.models.emotions import LEXICON_NAME_LENGTH
from annotations.permissions import require
from annotations.sheets.lexicons import read_lexicon

MOST_LEXICONS = 20  # each is applied to every voice of every book


def add_lexicon(
    name: str,
    data: bytes,
    *,
    language: str,
    scale: tuple[float, float] | None = None,
    user: User | None = None,
) -> Lexicon:
    """Store a word list, in place of one of the same name and language."""
    require(user, "curate")
    name, language = name.strip(), language.strip().lower()
    if not re.fullmatch(rf"[A-Za-z0-9][-\w.]{{0,{LEXICON_NAME_LENGTH - 1}}}", name, re.ASCII):
        raise UserError(
            f"A lexicon's name is up to {LEXICON_NAME_LENGTH} letters, digits and hyphens, "
            "such as nrc-vad."
        )
    if name.lower() in BUILT_IN:
        raise UserError(f"{name} is built in; choose another name.")
    if language not in LANGUAGES:
        raise UserError(f"A lexicon's language is one of {', '.join(LANGUAGES)}.")
    if Lexicon.objects.exclude(name__iexact=name, language=language).count() >= MOST_LEXICONS:
        raise UserError(f"There can be {MOST_LEXICONS} lexicons; remove one first.")
    read = read_lexicon(data, profile(language), scale)
    content = json.dumps([read.words.dimensions, read.words.scores], sort_keys=True)
    with transaction.atomic():
        lexicon, _ = Lexicon.objects.update_or_create(
            name__iexact=name,
            language=language,
            defaults={
                "name": name,
                "dimensions": list(read.words.dimensions),
                "scale": list(read.scale),
                "size": len(read.words.scores),
                "entries": read.words.scores,
                "digest": sha256(content.encode()).hexdigest()[:12],
            },
        )
    retry_all()
    return lexicon


def remove_lexicon(name: str, *, language: str = "", user: User | None = None) -> None:
    require(user, "curate")
    named = in_one_language(Lexicon.objects.filter(name__iexact=name), language)
    if not named.only("pk").delete()[0]:
        raise UserError(f"Nobody has added a lexicon {name[:LEXICON_NAME_LENGTH]!r}.")
    retry_all()


def standard_lexicon(language: str) -> str:
    """Return the name of the built-in lexicon that is the default until one is chosen."""
    return next(iter(profile(language).meaning.lexicons), CONTEXTUAL)


@transaction.atomic
def choose_default_lexicon(name: str, *, language: str = "", user: User | None = None) -> str:
    """Make it the one that pages and studies use when none is named, and return a report."""
    require(user, "curate")
    language = chosen_language(language)
    lock_until_commit("default lexicon")
    added, standard = Lexicon.objects.filter(language=language), standard_lexicon(language)
    added.update(is_default=False)
    if name.lower() != standard and not added.filter(name__iexact=name).update(is_default=True):
        names = ", ".join([standard, *added.values_list("name", flat=True)])
        raise UserError(f"The default for {language_name(language)} books is one of {names}.")
    return f"{name} is now the default for {language_name(language)} books."


def described(lexicon: Lexicon) -> str:
    """Return a sentence on the lexicon's size, scale and language."""
    low, high = lexicon.scale
    return (
        f"{lexicon} has {lexicon.size:,} entries for {', '.join(lexicon.dimensions)}, "
        f"read on a scale from {low:g} to {high:g}. "
        f"It scores {language_name(lexicon.language)} books."
    )
