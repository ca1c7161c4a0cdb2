"""Change the library's encoder: its backend, or the model that makes its vectors.

A change of model is one transaction, which empties every stored vector and builds the axes anew.
So the database never holds vectors of two models side by side, whenever a process dies. The stage
`encode` then fills them in again, book by book.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import DatabaseError, connection, transaction
from psycopg import errors

from analysis.encoder.hub import ChosenModel, pin_model
from analysis.encoder.loading import load_chosen
from analysis.errors import UserError
from analysis.languages import profile
from annotations.actions.books import retry_all
from annotations.languages import library_languages
from annotations.locks import lock_until_commit
from annotations.models import Arc, AxisBuild, Book, LibraryEncoder, StageRun
from narrdb.axes.building import embed_pairs_again, rebuild_axes
from narrdb.axes.versions import AXES_LOCK
from narrdb.books.stage import EncodeStage, without_vectors
from narrdb.database.schema import schema_lock
from narrdb.pipeline.models import chosen_model, library_encoder
from narrdb.pipeline.vectors import MOST_DIMENSIONS, reset_vector_columns
from narrdb.tables import registry

DEFAULT_MODEL = "default"
_LOCK_TIMEOUT = "20s"  # for which every other reader of the books would have to wait too


def change_encoder(*, backend: str | None = None, model: str | None = None) -> list[AxisBuild]:
    """Change either or both, and queue the books; return the queued builds of axes.

    `model` is "default", or as for `analysis.encoder.hub.pin_model`. Nothing is changed if the
    model cannot be served.
    """
    library_encoder()
    wanted = chosen_model() if model is None else _resolve(model)
    width = _usable_width(wanted) if wanted else None
    # A backup that is under way would find the rewritten tables empty.
    with schema_lock(), _explaining_locks(), transaction.atomic():
        lock_until_commit(AXES_LOCK)
        row, before = library_encoder(), chosen_model()
        is_new_backend = backend not in (None, row.backend)
        # The same files in another folder give the same vectors.
        is_new_model = str(wanted) != str(before)
        name, revision, folder = wanted or ("", "", "")
        LibraryEncoder.objects.update(
            backend=backend or row.backend,
            model=name,
            revision=revision,
            folder=folder,
            dimensions=width,
        )
        if is_new_model or is_new_backend:
            embed_pairs_again()
        if is_new_model:
            _empty_vectors()
        builds = rebuild_axes()
    retry_all()
    return builds


def _resolve(given: str) -> ChosenModel | None:
    is_own = all(profile(code).encoder == given for code in library_languages())
    if given == DEFAULT_MODEL or is_own:
        return None
    in_use = chosen_model()
    # Repeating the command must not follow a branch that has moved on.
    if in_use and not in_use.folder and given in (in_use.name, str(in_use)):
        return in_use
    return pin_model(given)


def _usable_width(model: ChosenModel) -> int:
    if (width := load_chosen(model).dimensions) > MOST_DIMENSIONS:
        raise UserError(
            f"The vectors of {model.name} have {width:,} dimensions, and pgvector can index "
            f"at most {MOST_DIMENSIONS:,}: choose a narrower model."
        )
    return width


def _empty_vectors() -> None:
    # A table with checks pending cannot be altered.
    connection.check_constraints()
    with connection.cursor() as cursor:
        cursor.execute(f"SET LOCAL lock_timeout = '{_LOCK_TIMEOUT}'")
        # Whatever stores a result or exports rows has this table in hand.
        cursor.execute(f"LOCK TABLE {Book._meta.db_table}")
    registry.drop_vector_views()
    reset_vector_columns()
    registry.install_views()
    Arc.objects.all().delete()
    # This counts as a new result, so that later stages and studies are stale, even if running.
    runs = list(StageRun.objects.filter(stage=EncodeStage.name, results__gt=0))
    for run in runs:
        run.inputs, run.results = without_vectors(run.inputs), run.results + 1
    StageRun.objects.bulk_update(runs, ("inputs", "results"), batch_size=500)


@contextmanager
def _explaining_locks() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        match cause := error.__cause__:
            case errors.LockNotAvailable() | errors.DeadlockDetected():
                advice = "An export or a query is reading the books; try again when it has ended."
            case errors.DependentObjectsStillExist() | errors.FeatureNotSupported():
                detail = (cause.diag.message_detail or "").partition("\n")[0]
                advice = f"Drop your own views of the vectors first ({detail})."
            case _:
                raise
        raise UserError(f"The encoder was not changed. {advice}") from None
