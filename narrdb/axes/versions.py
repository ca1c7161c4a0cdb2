"""Find an axis, add a version of it, and choose the version that books are scored on."""

from typing import Any

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max, QuerySet

from analysis.axes.projection import semantic_axis
from analysis.document.arrays import Floats
from analysis.document.language import Seeds
from analysis.errors import UserError
from analysis.languages import DEFAULT, profile
from annotations.actions.books import retry_all
from annotations.languages import chosen_language, library_languages
from annotations.locks import lock_until_commit
from annotations.models import Arc, Axis, AxisBuild, Book
from annotations.permissions import require
from narrdb.pipeline.models import encoder, library_backend

# Each is scored for every book, and drawn on its page.
MOST_AXES = 50


def space(language: str) -> dict[str, str]:
    """An axis scores the books of one language, and lies in the space of their encoder."""
    return {"language": language, "encoder": profile(language).encoder}


def all_versions(language: str) -> QuerySet[Axis]:
    return Axis.objects.filter(**space(language))


def current_axes(language: str = DEFAULT.code) -> QuerySet[Axis]:
    return all_versions(language).filter(is_current=True).defer("context_vectors")


def find_axis(name: str, version: int | None = None, *, language: str = "") -> Axis:
    """By default the version in use, or else the last.

    With no language it is the library's usual one, unless only another has the name.
    """
    code = chosen_language(language)
    if not language and not is_default(name.lower()):
        having = Axis.objects.filter(name__iexact=name).values_list("language", flat=True)
        code = code if code in having or not having else having[0]
    if not (named := all_versions(code).filter(name__iexact=name)).exists() and _is_used(code):
        build_default_axes(code)
    if not (axis := named.order_by("is_current", "version").last()):
        known = ", ".join(current_axes(code).values_list("name", flat=True))
        advice = f"choose from {known}" if known else "add a book in that language first"
        raise UserError(f"There is no {profile(code).name} axis {name!r}; {advice}.")
    if version is not None and not (axis := named.filter(version=version).first()):
        raise UserError(f"The axis {name} has no version {version}.")
    return axis


def is_default(name: str) -> bool:
    return any(seeds.name == name for seeds in DEFAULT.meaning.axes)


def build_default_axes(language: str = DEFAULT.code) -> None:
    built = set(all_versions(language).values_list("name", flat=True))
    missing = [
        Axis(
            **fields_of(seeds, language),
            backend=library_backend(),
            vector=bare_vector(seeds, language),
        )
        for seeds in profile(language).meaning.axes
        if seeds.name not in built
    ]
    # Another worker may be building them too.
    Axis.objects.bulk_create(missing, ignore_conflicts=True)


def fields_of(seeds: Seeds, language: str) -> dict[str, Any]:
    return {
        "name": seeds.name,
        **space(language),
        "positive_label": seeds.positive.label,
        "negative_label": seeds.negative.label,
        "positive_words": list(seeds.positive.words),
        "negative_words": list(seeds.negative.words),
    }


def bare_vector(seeds: Seeds, language: str) -> Floats:
    poles = (encoder(language).embed(pole.words) for pole in (seeds.positive, seeds.negative))
    return semantic_axis(*poles)


def add_version(seeds: Seeds, language: str, vector: Floats, **more: Any) -> Axis:
    """It becomes the version in use. If the last one is the same, no other is added."""
    if not np.any(vector):
        raise UserError("The encoder cannot tell the two poles apart; choose other words.")
    build_default_axes(language)
    made = {"construction": Axis.Construction.WORDS, "backend": library_backend()}
    fields = fields_of(seeds, language) | made | more
    with transaction.atomic():
        lock_until_commit("axes")
        named = all_versions(language).filter(name=seeds.name)
        last = named.aggregate(last=Max("version"))["last"] or 0
        same = {name: value for name, value in fields.items() if name != "context_vectors"}
        axis = named.filter(version=last, **same).first() or Axis.objects.create(
            **fields, vector=vector, version=last + 1, is_current=False
        )
        use_version(axis)
    return axis


def use_version(axis: Axis, *, user: User | None = None) -> None:
    """Score every book of its language on it, from the stored vectors."""
    require(user, "add_axis")
    if axis.backend not in ("", library_backend()):
        raise UserError(
            f"This version of {axis} was embedded by the {axis.backend} encoder, which the library "
            "no longer uses; add a version with the same words instead."
        )
    with transaction.atomic():
        lock_until_commit("axes")
        if current_axes(axis.language).exclude(name=axis.name).count() >= MOST_AXES:
            raise UserError(f"At most {MOST_AXES} axes can be in use; retire one first.")
        _deactivate(axis)
        axis.is_current = True
        axis.save(update_fields=("is_current",))
        # Afterwards, so that no book stays locked while thousands of others are queued.
        transaction.on_commit(retry_all)


def retire(axis: Axis, *, user: User | None = None) -> None:
    """Stop scoring books on it. Its versions stay, and can be used again."""
    require(user, "add_axis")
    if is_default(axis.name):
        raise UserError("Scripts rely on the seven default axes, so they cannot be retired.")
    _deactivate(axis)
    retry_all()


def _deactivate(axis: Axis) -> None:
    """A version that is still being built must not overrule a later decision."""
    current_axes(axis.language).filter(name=axis.name).update(is_current=False)
    builds = AxisBuild.objects.filter(name=axis.name, language=axis.language, compared=None)
    builds.exclude(status=AxisBuild.Status.DONE).delete()


def _is_used(language: str) -> bool:
    """Merely asking for an axis must not download the encoder of a language that no book has."""
    return language in library_languages()


def current_arcs(book: Book) -> QuerySet[Arc]:
    current = book.arcs.filter(axis__is_current=True).exclude(curve=[])
    return current.select_related("axis").defer("scores", "axis__vector", "axis__context_vectors")
