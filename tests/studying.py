"""Run a study, and read its tables."""

from narrdb.pipeline.freshness import finish_job
from narrdb.studies import running


def run(kind, user=None, **given):
    study = running.start(kind, given, user=user)
    finish_job(study)
    return study


def rows(study, name, **equal):
    found = study.tables.get(name=name).rows
    return [row for row in found if equal.items() <= row.items()]
