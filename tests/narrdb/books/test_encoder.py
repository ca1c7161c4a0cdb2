"""Every vector of a library comes from one encoder, whose backend and model can be changed."""

import io
import shutil
from dataclasses import replace
from importlib import import_module

import numpy as np
import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection

from analysis.document.language import Pole, Seeds
from analysis.encoder.hub import chosen_folder, model_folder, pin_model
from analysis.encoder.loading import load_chosen
from analysis.errors import UserError
from analysis.languages import DEFAULT
from annotations.kinds.speaker import label_speaker
from annotations.models import Axis, Chunk, LibraryEncoder, TurnVector
from narrdb.axes.building import from_contexts, from_words
from narrdb.axes.validation import add_pairs, axis_metrics
from narrdb.axes.versions import current_axes, find_axis, use_version
from narrdb.backup.dump import write_backup
from narrdb.backup.restore import restore
from narrdb.backup.tables import own_tables
from narrdb.books import encoder as changing
from narrdb.books import stage
from narrdb.books.encoder import change_encoder
from narrdb.books.stage import EncodeStage
from narrdb.database.schema import MigrationHistory
from narrdb.pipeline.freshness import finish_job
from narrdb.pipeline.models import chosen_model, encoder, library_encoder, warn_of_ignored_backend
from narrdb.pipeline.runner import run_stale_stages
from narrdb.pipeline.vectors import read_vectors
from narrdb.search.passages import more_like, search
from narrdb.sql.statements import parse
from narrdb.studies import running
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


WIDTH = 24
SEA = Seeds("sea", Pole("sea", ("ferry", "water")), Pole("land", ("door", "house")))


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """The folder of a random model with a short window, which pools otherwise than by the mean."""
    import torch
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Pooling, Transformer
    from transformers import AutoTokenizer, BertConfig, BertModel

    bert, folder = tmp_path_factory.mktemp("bert"), tmp_path_factory.mktemp("models") / "tiny"
    torch.manual_seed(0)
    sizes = {"num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": WIDTH}
    BertModel(BertConfig(hidden_size=WIDTH, **sizes)).save_pretrained(bert)
    AutoTokenizer.from_pretrained(model_folder(DEFAULT.encoder)).save_pretrained(bert)
    modules = [Transformer(str(bert), max_seq_length=64), Pooling(WIDTH, "max")]
    SentenceTransformer(modules=modules).save(str(folder), create_model_card=False)
    copy = chosen_folder(pin_model(str(folder)))
    yield str(folder)
    shutil.rmtree(copy)


def command(*arguments):
    call_command("encoder", *arguments, stdout=(out := io.StringIO()), stderr=io.StringIO())
    return out.getvalue().splitlines()


def rows(query, *values):
    with connection.cursor() as cursor:
        cursor.execute(query, values or None)
        return cursor.fetchall() if cursor.description else []


def what_the_heads_say():
    tables = ("quotations", "characters", "mentions", "emotion_dynamics", "labels")
    return [rows(f"SELECT row::text FROM corpus.{name} AS row ORDER BY 1") for name in tables]


def vectors():
    passages = (Chunk.objects.all(), TurnVector.objects.order_by("start_char"))
    return np.concatenate([read_vectors(some) for some in passages])


def test_a_chosen_model_gives_its_own_vectors_and_reads_all_of_a_long_text(tiny):
    chosen = load_chosen(pin_model(tiny))
    start = "The clerk added up the tax. " * 20
    short, one, other = chosen.embed(["A boat.", start + "A storm.", start + "A wedding."])

    exact = chosen.transformer.encode("A boat.", normalize_embeddings=True)
    np.testing.assert_allclose(short, exact, atol=1e-5)
    assert np.abs(one - other).max() > 1e-4
    assert chosen.embed([]).shape == (0, WIDTH)


def test_a_change_of_model_and_back_embeds_again_and_changes_nothing_else(
    book, curator, tiny, monkeypatch
):
    label_speaker(book, book.turns.first().span, "Ann", user=curator)
    add_pairs(old_axis := from_words(SEA, "en"), b"positive,negative\nA wave.,A field.\n", "Mine")
    finish_job(from_contexts(replace(SEA, name="tide"), "en", contexts=2))
    rerun(book)
    finish_job(study := running.start("arcs", {"smoothing": 0.5, "fewest_books": 1}))
    heads, old, inputs = what_the_heads_say(), vectors(), book.runs.get(stage="encode").inputs
    axes = set(current_axes("en").values_list("pk", "name"))
    monkeypatch.setattr(stage, "_read", lambda *_: pytest.fail("The book was parsed again."))

    assert command("--model", tiny) == ["int8", f"tiny@{chosen_model().revision} (24 dimensions)"]

    assert "the analysis" in running.changed_inputs(study)
    assert rows("SELECT count(embedding) FROM corpus.chunks") == [(0,)]
    assert search("ferry", mode="words")
    for refused in (lambda: search("a boat"), lambda: more_like(book, book.body_start)):
        with pytest.raises(UserError, match="another encoder"):
            refused()
    with pytest.raises(UserError, match="no longer uses"):
        use_version(old_axis)

    rerun(book)

    assert what_the_heads_say() == heads
    texts = [*Chunk.objects.all(), *TurnVector.objects.order_by("start_char")]
    np.testing.assert_allclose(vectors(), encoder("en").embed([t.text for t in texts]), atol=1e-3)
    assert search(texts[2].text)[0].start_char == texts[2].start_char
    assert set(rows("SELECT encoder, vector_dims(vector) FROM corpus.axes")) == {
        (str(chosen_model()), WIDTH)
    }
    scored = {name for (name,) in rows("SELECT axis FROM corpus.turn_scores")}
    assert scored == {name for _, name in axes}
    assert find_axis("tide").construction == "contexts"
    assert [pairs["title"] for pairs in axis_metrics(find_axis("sea"))["pairs"]] == ["Mine"]
    finish_job(again := running.rerun(study))
    assert "The encoder was tiny (revision" in again.provenance["method"]
    assert f"heads read {DEFAULT.encoder}" in again.provenance["method"]

    command("--model", "default")
    rerun(book)

    assert what_the_heads_say() == heads
    assert np.array_equal(vectors(), old)
    assert book.runs.get(stage="encode").inputs == inputs
    assert set(current_axes("en").values_list("pk", "name")) == axes


def test_a_result_from_before_a_change_is_not_stored_after_it(analysed, tiny):
    """The change is taken back before any book is embedded, while a later stage is running."""
    book = analysed('"The boat is late," said Ann.')
    old = vectors()
    book.runs.filter(stage="quotations").update(inputs={})

    def change_meanwhile(name, share):
        if (name, share) == ("quotations", 1):
            change_encoder(model=tiny)

    run_stale_stages(book.pk, change_meanwhile)
    assert not TurnVector.objects.exclude(embedding=None).exists()

    change_encoder(model="default")
    rerun(book)
    assert np.array_equal(vectors(), old)


def test_a_model_that_cannot_be_served_changes_nothing(book, tiny, tmp_path, monkeypatch):
    old, axes = vectors(), list(Axis.objects.values())
    (broken := tmp_path / "broken").mkdir()
    (broken / "modules.json").write_text("{")

    def refused(model, reason):
        with pytest.raises(UserError, match=reason):
            change_encoder(model=model)
        assert not chosen_model()
        assert np.array_equal(vectors(), old)
        assert list(Axis.objects.values()) == axes

    refused("no such model", "neither a folder nor")
    refused(str(tmp_path), "not a sentence-transformers model")
    rows("CREATE VIEW mine AS SELECT embedding FROM corpus.chunks")
    refused(tiny, r"Drop your own views.*view mine")
    monkeypatch.setattr(changing, "MOST_DIMENSIONS", WIDTH - 1)
    refused(tiny, "pgvector can index at most")
    monkeypatch.setenv("NARRDB_CACHE", str(tmp_path / "cache"))
    refused(str(broken), "cannot run broken")


def test_another_machine_refuses_a_folder_that_holds_another_model(tiny, tmp_path, monkeypatch):
    model = pin_model(str(shutil.copytree(tiny, tmp_path / "copy")))
    (tmp_path / "copy" / "config.json").write_text("{}")
    monkeypatch.setenv("NARRDB_CACHE", str(tmp_path / "cache"))

    with pytest.raises(UserError, match="does not hold the model copy@"):
        chosen_folder(model)


def test_a_backup_from_midway_restores_with_its_model_and_its_index(book, tiny, tmp_path):
    change_encoder(model=tiny)
    connection.check_constraints()
    write_backup(tmp_path / "backup.zip", history := MigrationHistory(), own_tables(history))
    restore(tmp_path / "backup.zip", force=True)

    assert chosen_model().folder == tiny
    with pytest.raises(UserError, match="another encoder"):
        search("a boat")
    rerun(book)
    nearest = parse(
        "SELECT text FROM corpus.chunks WHERE language = 'en'"
        " ORDER BY embedding <=> embed('a boat') LIMIT 1"
    )
    query = nearest.text.replace("$1", "%s")
    assert rows(query, *nearest.bound({})) == [(search("a boat")[0].text,)]
    rows("SET LOCAL enable_sort = off")
    assert "chunk_meaning_en" in str(rows(f"EXPLAIN {query}", *nearest.bound({})))
