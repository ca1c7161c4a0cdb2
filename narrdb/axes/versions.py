"""Find an axis, add a version of it, and choose the version that books are scored on."""

from typing import Any

import numpy as np
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import Max, QuerySet

from analysis.axes.projection import semantic_axis
from analysis.axes.seeds import DEFAULT_AXES, Seeds
from analysis.encoder.base import ENGLISH, Floats
from analysis.errors import UserError
from annotations.actions.books import retry_all
from annotations.actions.changing import require
from annotations.models import Axis, AxisBuild
from narrdb.pipeline.models import encoder

# Each is scored for every book, and drawn on its page.
MOST_AXES = 50


def current_axes() -> QuerySet[Axis]:
    return Axis.objects.filter(encoder=ENGLISH, is_current=True).defer("context_vectors")


def find_axis(name: str, version: int | None = None) -> Axis:
    """By default the version in use, or else the last."""
    build_default_axes()
    named = Axis.objects.filter(encoder=ENGLISH, name__iexact=name)
    if not (axis := named.order_by("is_current", "version").last()):
        known = ", ".join(current_axes().values_list("name", flat=True))
        raise UserError(f"There is no axis {name!r}; choose from {known}.")
    if version is not None and not (axis := named.filter(version=version).first()):
        raise UserError(f"The axis {name} has no version {version}.")
    return axis


def is_default(name: str) -> bool:
    return any(seeds.name == name for seeds in DEFAULT_AXES)


def build_default_axes() -> None:
    built = set(Axis.objects.filter(encoder=ENGLISH).values_list("name", flat=True))
    missing = [
        Axis(**fields_of(seeds), vector=bare_vector(seeds))
        for seeds in DEFAULT_AXES
        if seeds.name not in built
    ]
    # Another worker may be building them too.
    Axis.objects.bulk_create(missing, ignore_conflicts=True)


def fields_of(seeds: Seeds) -> dict[str, Any]:
    return {
        "name": seeds.name,
        "encoder": ENGLISH,
        "positive_label": seeds.positive.label,
        "negative_label": seeds.negative.label,
        "positive_words": list(seeds.positive.words),
        "negative_words": list(seeds.negative.words),
    }


def bare_vector(seeds: Seeds) -> Floats:
    poles = (encoder().embed(pole.words) for pole in (seeds.positive, seeds.negative))
    return semantic_axis(*poles)


def add_version(seeds: Seeds, vector: Floats, **more: Any) -> Axis:
    """It becomes the version in use. If the last one is the same, no other is added."""
    if not np.any(vector):
        raise UserError("The encoder cannot tell the two poles apart; choose other words.")
    build_default_axes()
    fields = fields_of(seeds) | {"construction": Axis.Construction.WORDS} | more
    with transaction.atomic():
        _one_at_a_time()
        named = Axis.objects.filter(encoder=ENGLISH, name=seeds.name)
        last = named.aggregate(last=Max("version"))["last"] or 0
        same = {name: value for name, value in fields.items() if name != "context_vectors"}
        axis = named.filter(version=last, **same).first() or Axis.objects.create(
            **fields, vector=vector, version=last + 1, is_current=False
        )
        use_version(axis)
    return axis


def use_version(axis: Axis, *, user: User | None = None) -> None:
    """Score every book on it, from the stored vectors."""
    require(user, "add_axis")
    with transaction.atomic():
        _one_at_a_time()
        if current_axes().exclude(name=axis.name).count() >= MOST_AXES:
            raise UserError(f"At most {MOST_AXES} axes can be in use; retire one first.")
        _stand_down(axis.name)
        axis.is_current = True
        axis.save(update_fields=("is_current",))
        # Afterwards, so that no book stays locked while thousands of others are queued.
        transaction.on_commit(retry_all)


def retire(axis: Axis, *, user: User | None = None) -> None:
    """Stop scoring books on it. Its versions stay, and can be used again."""
    require(user, "add_axis")
    if is_default(axis.name):
        raise UserError("Scripts rely on the seven default axes, so they cannot be retired.")
    _stand_down(axis.name)
    retry_all()


def _stand_down(name: str) -> None:
    """A version that is still being built must not overrule a later decision."""
    current_axes().filter(name=name).update(is_current=False)
    builds = AxisBuild.objects.filter(name=name, encoder=ENGLISH, compared=None)
    builds.exclude(status=AxisBuild.Status.DONE).delete()


def _one_at_a_time() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(hashtext('narrdb axes'), 0)")
