"""Start, compute, rerun and delete a study, and tell whether its inputs have changed."""

from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Count

from analysis.errors import UserError
from annotations.languages import language_name
from annotations.models import Book, Collection, Label, StageRun, Study, StudyChart, StudyTable
from annotations.models.jobs import UNFINISHED
from narrdb.environment import software_versions
from narrdb.pipeline.freshness import Scope, catch_up, encoded_books
from narrdb.pipeline.jobs import Store, queue_job
from narrdb.pipeline.models import chosen_model
from narrdb.pipeline.runner import bring_up_to_date
from narrdb.pipeline.stage import Progress, label_state
from narrdb.studies import methods
from narrdb.studies.catalogue import find_kind
from narrdb.studies.kind import WORKS, Findings, Question, StudyKind, as_works, chosen_books
from narrdb.workers.tasks import count_workers

MOST_WAITING = 10  # of one user, so that a script in a loop cannot take the workers for good
_VERSIONS = ("version", "model", "revision", "backend", "parser")
_METADATA = (
    *("title", "author", "author_gender", "year", "author_birth_year"),
    *("genre", "subjects", "extra", "form", "language"),
)


def start(
    kind: str, given: Mapping[str, Any], *, user: User | None = None, previous: Study | None = None
) -> Study:
    """Validate and queue a study. Whoever can read may, and everybody sees the result."""
    values = find_kind(kind).form.of(given).checked()
    if values["take"] == WORKS and (reason := find_kind(kind).whole_books_only):
        raise UserError(f"take: This study takes only whole books, because {reason}.")
    study = Study(
        kind=kind,
        collections=values.pop("collections"),
        chosen_books=values.pop("books"),
        parameters=values,
        user=user,
        previous=previous,
    )
    if not books_of(study):
        raise UserError(
            "There are no books to study; add some, or choose another collection or language."
        )
    if user and Study.objects.filter(user=user, status__in=UNFINISHED).count() >= MOST_WAITING:
        raise UserError(f"You have {MOST_WAITING} studies waiting; let one finish, or delete it.")
    with transaction.atomic():
        study.save()
        queue_job(study)
    return study


def as_given(study: Study) -> dict[str, Any]:
    """Return the values with which `start` would repeat the study."""
    return {"collections": study.collections, "books": study.chosen_books, **study.parameters}


def rerun(study: Study, *, user: User | None = None) -> Study:
    """Queue the same question as a new study, since the old one may have been cited."""
    waiting = study.reruns.filter(status__in=UNFINISHED).first()
    return waiting or start(study.kind, as_given(study), user=user, previous=study)


def may_delete(study: Study, user: User) -> bool:
    return study.user_id == user.pk or user.has_perm("annotations.curate")


def delete(study: Study, *, user: User) -> None:
    if not may_delete(study, user):
        raise PermissionDenied("Only a study's author or a curator may delete it.")
    study.delete()


def compute(study: Study, progress: Progress) -> Store:
    """Run the study, and return a function that stores its results."""
    kind, chosen, findings = find_kind(study.kind), books_of(study), Findings()
    model = chosen_model()
    stale = _bring_up_to_date(kind, chosen)
    # Before anything is read, so that a change made meanwhile leaves the study stale.
    depends_on = study_inputs(kind, chosen, study.parameters)
    _note_other_languages(study, findings)
    books = _analysed(kind, chosen, stale, findings)
    if doubtful := [book.slug for book in books if book.findings]:
        findings.note(
            "These books may not have been read well; see the findings on their pages: "
            f"{', '.join(dict.fromkeys(doubtful))}."
        )
    values = kind.with_defaults(study.parameters)
    taken = as_works(books) if values["take"] == WORKS else books
    question = Question(taken, study.collections, values, progress)
    try:
        kind.answer(question, findings)
    except UserError as error:
        raise UserError(" ".join([str(error), *dict.fromkeys(findings.omissions)])) from None
    if chosen_model() != model:
        raise UserError("The library's model was changed while this study ran; run it again.")
    if kind.tests_authors:
        findings.say(question.units.scope)
    stages, software = _stage_versions(kind, books), software_versions()
    method = methods.paragraph(
        kind, question, software, stages, leaves_out=bool(findings.omissions)
    )
    provenance = {
        "stages": stages,
        "software": software,
        "method": method,
        "references": methods.references(method),
    }

    def store() -> None:
        Study.objects.filter(pk=study.pk).update(
            books=[book.slug for book in books],
            summary=" ".join(findings.summary),
            notes=findings.notes,
            inputs=depends_on,
            provenance=provenance,
        )
        for table in findings.tables:
            StudyTable.objects.create(
                study=study,
                name=table.name,
                caption=table.caption,
                columns=[[name, one.value] for name, one in table.types.items()],
                size=len(table.rows),
                rows=table.rows,
            )
        StudyChart.objects.bulk_create(
            StudyChart(study=study, name=name, caption=caption, specification=specification)
            for name, caption, specification in findings.charts
        )

    return store


def books_of(study: Study, *, in_any_language: bool = False) -> list[Book]:
    """Return the books that the study's collections and slugs stand for now."""
    return chosen_books(
        study.collections,
        study.chosen_books,
        compared=study.parameters.get("book", ""),
        language="" if in_any_language else study.parameters.get("language", ""),
    )


def study_inputs(kind: StudyKind, books: Sequence[Book], values: dict[str, Any]) -> dict[str, Any]:
    """Return a fingerprint of each thing that a result depends on, to complete "... changed"."""
    kinds = (*kind.label_kinds, Label.Kind.AUTHOR_GENDER)
    kinds += Label.ON_THE_SECTIONS if values.get("take") == WORKS else ()
    labels = Label.objects.filter(book__in=books, kind__in=kinds)
    runs = StageRun.objects.filter(book__in=books, stage__in=kind.stages, results__gt=0)
    shelves = Collection.books.through.objects.filter(book__in=books).order_by("pk")
    by_shelf = values.get("group_by") == "collection"
    return {
        "the books": _digest((book.slug, book.digest) for book in books),
        "the labels": label_state(labels),
        "the metadata": _digest(
            [
                *([getattr(book, name) for name in _METADATA] for book in books),
                *(shelves.values_list("collection__name", "book") if by_shelf else ()),
            ]
        ),
        "the analysis": _digest(runs.values_list("book", "stage", "results")),
        "the method": kind.version,
        **kind.reads(books, values),
    }


def changed_inputs(study: Study) -> list[str]:
    """Return the names of the inputs that have changed since the study ran."""
    if study.status != Study.Status.DONE:
        return []
    now = study_inputs(find_kind(study.kind), books_of(study), study.parameters)
    changed = [name for name, value in now.items() if study.inputs.get(name) != value]
    # Other books have other labels and metadata, which would go without saying.
    return ["the books"] if "the books" in changed else changed


def _note_other_languages(study: Study, findings: Findings) -> None:
    if language := study.parameters.get("language"):
        books = books_of(study, in_any_language=True)
        findings.left_out(
            f"as not in {language_name(language)} (to study them, set `language`)",
            [book for book in books if book.has_models and book.language != language],
        )


def _bring_up_to_date(kind: StudyKind, books: list[Book]) -> list[Book]:
    """Rerun the books' stale stages; return the books for which that is not possible now."""
    chosen = encoded_books().filter(pk__in=[book.pk for book in books])
    scope = Scope(kind.stages, chosen)
    if not count_workers():
        # Nobody else would encode them again.
        for book in scope.stale_books():
            bring_up_to_date(book.pk)
    return catch_up(scope.stale_books(), scope, here=True)


def _analysed(
    kind: StudyKind, books: list[Book], stale: list[Book], findings: Findings
) -> list[Book]:
    runs = StageRun.objects.filter(book__in=books, stage__in=kind.stages, results__gt=0)
    counts = runs.order_by().values("book").annotate(stages=Count("pk"))
    ready = set(counts.filter(stages=len(kind.stages)).values_list("book", flat=True))
    outdated = {book.pk for book in stale} & ready
    if not ready - outdated:
        raise UserError(
            "None of these books is analysed yet, or up to date; wait, or run `narrdb rerun`."
        )
    findings.left_out("as not analysed", [book for book in books if book.pk not in ready])
    findings.left_out(
        "as waiting to be encoded again, or with a failed stage",
        [book for book in books if book.pk in outdated],
    )
    return [book for book in books if book.pk in ready and book.pk not in outdated]


def _stage_versions(kind: StudyKind, books: list[Book]) -> dict[str, Any]:
    """Each stage's versions, models and weights: as a rule, the same for every book."""
    found: dict[str, dict[str, list[Any]]] = {}
    runs = StageRun.objects.filter(book__in=books, stage__in=kind.stages)
    for stage, made_of in runs.values_list("stage", "inputs"):
        flat = {key: made_of.get(key) for key in _VERSIONS} | made_of.get("weights", {})
        flat["heads"] = made_of.get("heads")
        for name, value in flat.items():
            if value and value not in (seen := found.setdefault(stage, {}).setdefault(name, [])):
                seen.append(value)
    return found


def _digest(parts: Iterable[Any]) -> str:
    return sha256(repr(list(parts)).encode()).hexdigest()[:16]
