"""Every vector of a library comes from one encoder."""

import io
from importlib import import_module

import numpy as np
import pytest
from django.apps import apps
from django.core.management import call_command

from analysis.errors import UserError
from annotations.models import LibraryEncoder, TurnVector
from narrdb.axes.versions import current_axes, use_version
from narrdb.books.stage import EncodeStage
from narrdb.pipeline.models import encoder, library_encoder, warn_of_ignored_backend
from narrdb.pipeline.vectors import read_vectors
from narrdb.search.passages import search
from tests.books import pretend_analysed, rerun


def test_a_process_follows_the_library_and_not_its_own_setting(book, monkeypatch, caplog):
    monkeypatch.setenv("NARRDB_ENCODER", "reference")
    warn_of_ignored_backend()

    assert encoder("en").backend == "onnxruntime int8"
    assert "`narrdb encoder reference`" in caplog.text


def test_changing_the_encoder_replaces_every_vector(analysed):
    book = analysed('"The boat is late," said Ann.\n\n"So is the tide," said Tom.')
    old_turns = read_vectors(TurnVector.objects.order_by("start_char"))
    old_axis = current_axes("en").get(name="gender")

    call_command("encoder", "reference", stdout=io.StringIO(), stderr=io.StringIO())

    book.refresh_from_db()
    assert book.status == "queued"
    with pytest.raises(UserError, match="another encoder"):
        search("a boat")
    assert search("boat", mode="words")
    rerun(book)
    exact = encoder("en").transformer.encode([book.chunks.get().text])
    np.testing.assert_allclose(read_vectors(book.chunks.all()), exact, atol=2e-4)
    moved = np.abs(read_vectors(TurnVector.objects.order_by("start_char")) - old_turns)
    assert moved.max(axis=1).min() > 1e-3
    assert set(book.arcs.values_list("axis__backend", "axis__version")) == {("reference", 2)}
    assert search("a boat")
    with pytest.raises(UserError, match="no longer uses"):
        use_version(old_axis)


def test_the_upgrade_embeds_again_only_what_is_not_known_to_match(add_text):
    recorded = {
        "first": ("onnxruntime int8", 1),
        "second": ("onnxruntime int8", 1),
        "on-a-gpu": ("sentence-transformers on cuda", 1),
        "encoded-twice": ("onnxruntime int8", 2),
    }
    books = [pretend_analysed(add_text(f"The story {slug}.", slug=slug)) for slug in recorded]
    for book, (backend, results) in zip(books, recorded.values(), strict=True):
        run = book.runs.get(stage="encode")
        for key in ("backend", "revision", "parser"):
            del run.inputs[key]
        run.results, run.provenance = results, {"backend": backend}
        run.save()
    LibraryEncoder.objects.all().delete()

    import_module("annotations.migrations.0006_library_encoder").record_backends(apps, None)

    assert library_encoder().backend == "int8"
    kept = [b.slug for b in books if b.runs.get(stage="encode").inputs == EncodeStage().inputs(b)]
    assert kept == ["first", "second"]
