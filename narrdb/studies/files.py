"""A finished study as files: its tables, its figures, and an account of how it was made."""

import json
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from annotations.models import Study, StudyChart, StudyTable
from narrdb.charts.files import CAPTION, IMAGES, Figure, PrintFormat
from narrdb.studies.catalogue import find_kind
from narrdb.studies.running import changed_inputs
from narrdb.tables.definitions import Type
from narrdb.tables.formats import FORMATS, DrainableBuffer

JSON_FILE = "study.json"
REPORT_FILE = "study.txt"


def method(study: Study) -> str:
    """Return the methods paragraph. A finished study keeps the one that it was made with."""
    kind = find_kind(study.kind)
    return study.provenance.get("method") or kind.method_text(kind.with_defaults(study.parameters))


def correction(study: Study) -> str:
    """Return a warning if the study's method has been corrected since it ran, or else nothing."""
    if (version := study.inputs.get("the method")) is None:
        return ""
    faults = [
        fault for since, fault in find_kind(study.kind).corrections.items() if version < since
    ]
    if not faults:
        return ""
    opening = "This study’s method has been corrected since it ran: run it again before citing it."
    return " ".join(" ".join([opening, *faults]).split())


def report(study: Study) -> str:
    """Return what was found, what was left out and how it was done, as plain text."""
    parts = [
        f"{find_kind(study.kind).title} ({str(study).lower()})",
        correction(study),
        study.summary,
        "\n".join(study.notes),
        f"Methods\n\n{method(study)}",
        "\n".join(study.provenance.get("references", ())),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def study_json(study: Study) -> dict[str, Any]:
    """Return a study's status, method and provenance, and the names of its tables and charts."""
    tables = study.tables.defer("rows")
    return {
        "id": study.pk,
        "kind": study.kind,
        "status": study.status,
        "progress": study.progress,
        "error": study.error,
        "changed": changed_inputs(study),
        "collections": study.collections,
        "books": study.books or study.chosen_books,
        "parameters": study.parameters,
        "summary": study.summary,
        "correction": correction(study),
        "method": method(study),
        "references": study.provenance.get("references", []),
        "notes": study.notes,
        "tables": [{"name": t.name, "caption": t.caption, "rows": t.size} for t in tables],
        "charts": list(study.charts.values("name", "caption")),
        "provenance": {"inputs": study.inputs, **study.provenance},
        "previous": study.previous_id,
        "finished": study.finished and study.finished.isoformat(timespec="seconds"),
    }


def types_of(table: StudyTable) -> dict[str, Type]:
    return {name: Type(kind) for name, kind in table.columns}


def table_file(table: StudyTable, extension: str) -> Iterator[bytes]:
    return FORMATS[extension].as_file(types_of(table), table.rows)


def with_data(chart: StudyChart) -> dict[str, Any]:
    """Return a chart's Vega-Lite, with its caption and the tables that it names."""
    names = re.findall(r'"data": \{"name": "([-\w]+)"\}', json.dumps(chart.specification))
    tables = StudyTable.objects.filter(study=chart.study_id, name__in=names)
    datasets = dict(tables.values_list("name", "rows"))
    return {**chart.specification, "description": chart.caption, "datasets": datasets}


def every_file(
    study: Study,
    tables: str = "csv",
    images: Sequence[str] = tuple(IMAGES),
    chosen: PrintFormat | None = None,
) -> Iterator[tuple[str, Iterable[bytes]]]:
    """Yield the name and the blocks of bytes of each of a study's files."""
    yield JSON_FILE, [json.dumps(study_json(study), ensure_ascii=False, indent=1).encode()]
    yield REPORT_FILE, [report(study).encode()]
    for table in study.tables.all():
        yield f"{table.name}.{tables}", table_file(table, tables)
    for chart in study.charts.all():
        figure = Figure(with_data(chart), chosen or PrintFormat())
        for extension in (*images, CAPTION) if images else ():
            yield f"{chart.name}.{extension}", [figure.file(extension)]


def as_zip(study: Study, chosen: PrintFormat) -> Iterator[bytes]:
    spool = DrainableBuffer()
    with zipfile.ZipFile(spool, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, blocks in every_file(study, chosen=chosen):
            archive.writestr(name, b"".join(blocks))
            yield spool.drain()
    yield spool.drain()
