"""The one encoder pass: chunks, their vectors, and the evidence that later stages read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from analysis.document.arrays import Floats
from analysis.document.evidence import VERSION, Arrays
from analysis.document.spans import Span
from analysis.document.turns import Turn
from analysis.encoder.base import EncodedChunk
from analysis.encoder.chunks import CHUNK_TOKENS
from analysis.errors import UserError
from analysis.languages import profile
from analysis.syntax.pipeline import PIPELINE_VERSION
from annotations.arrays import save_arrays
from annotations.in_force.sections import detect_works
from annotations.in_force.skips import detect_missing_skips
from annotations.in_force.turns import save_detected, scripted_turns
from annotations.models import Book, Chunk, StageRun, TurnVector
from narrdb.pipeline.memory import forget_books
from narrdb.pipeline.models import (
    chosen_model,
    digests,
    embedded_otherwise,
    encoder,
    encoder_identity,
    head_encoder,
    head_identity,
    load_readers,
    models,
)
from narrdb.pipeline.stage import OutdatedError, Progress, Stage, returning_memory
from narrdb.pipeline.vectors import add_passages, embed_chunks
from narrdb.search.shortlists import save_signs

_IDENTITY = ("model", "revision", "backend")


@dataclass(frozen=True)
class Encoded:
    chunks: list[tuple[Span, Floats]]
    # The detected turns and the evidence, unless those that are stored still hold.
    reading: tuple[list[Turn], Arrays] | None = None


def without_vectors(inputs: dict[str, Any]) -> dict[str, Any]:
    """Return the inputs of `encode` that its evidence depends on, with no model for the vectors."""
    heads = inputs.get("heads") or {name: inputs.get(name) for name in _IDENTITY}
    return inputs | dict.fromkeys(_IDENTITY) | {"heads": heads}


class EncodeStage(Stage[Encoded]):
    name = "encode"
    version = 2

    def parameters(self, language: str) -> dict[str, Any]:
        return {
            **encoder_identity(language),
            **({"heads": head_identity(language)} if chosen_model() else {}),
            "parser": f"{profile(language).parser}-{PIPELINE_VERSION}",
            "chunk_tokens": CHUNK_TOKENS,
            "evidence": VERSION,
            "weights": digests("mentions", "coreference", "emotion", language=language),
        }

    def inputs(self, book: Book, runs: Iterable[StageRun] | None = None) -> dict[str, Any]:
        read = {"body": list(book.body), "skips": book.skips_digest, "form": book.form}
        return super().inputs(book, runs) | read

    def provenance(self, book: Book) -> dict[str, Any]:
        return {"backend": encoder(book.language).backend}

    def is_slow(self, book: Book) -> bool:
        return True

    def compute(self, book: Book, progress: Progress) -> Encoded:
        before = self.inputs(book)
        detect_missing_skips(book)
        if self.inputs(book) != before:
            raise OutdatedError
        stored = book.runs.get(stage=self.name).inputs
        if without_vectors(stored) == without_vectors(self.inputs(book)):
            return Encoded(_embed(book, progress))
        if not chosen_model():
            return _read(book, progress)
        read = _read(book, lambda share: progress(share / 2))
        return replace(read, chunks=_embed(book, lambda share: progress((1 + share) / 2)))

    def store(self, book: Book, result: Encoded) -> None:
        if result.reading:
            turns, evidence = result.reading
            save_detected(book, turns)
            save_arrays(book, "evidence", evidence)
            detect_works(book)
        save_signs(book, np.array([vector for _, vector in result.chunks]))
        rows = [(*span, book.words_in(span)) for span, _ in result.chunks]
        if embedded_otherwise(book.language).filter(pk=book.pk).exists():
            TurnVector.objects.filter(book=book).delete()
        elif list(book.chunks.values_list("start_char", "end_char", "text")) == rows:
            # Deleting vectors wears the HNSW index, so the same chunks keep theirs.
            return
        book.chunks.all().delete()
        book.arcs.all().delete()
        chunks = (
            (position, span, book.words_in(span), vector)
            for position, (span, vector) in enumerate(result.chunks)
        )
        add_passages(Chunk, book, chunks)


def _read(book: Book, progress: Progress) -> Encoded:
    """Parse the book and run the heads, keeping the vectors of the language's own encoder."""
    from analysis.pipeline import NO_WORDS, find_speech, read_evidence

    forget_books()
    load_readers(book.language)
    body, language = book.body, profile(book.language)
    turns = find_speech(book.masked, body, language, scripted_turns(book))
    embedded = []

    def chunks() -> Iterator[EncodedChunk]:
        for chunk in returning_memory(head_encoder(book.language).read(book.masked, body)):
            embedded.append((chunk.span, chunk.vector))
            progress(_share_read(body, chunk.span))
            yield chunk

    evidence = read_evidence(book.masked, body, turns, chunks(), models(book.language), language)
    if not embedded:
        raise UserError(NO_WORDS)
    return Encoded(embedded, (turns, evidence.to_arrays()))


def _embed(book: Book, progress: Progress) -> list[tuple[Span, Floats]]:
    embedded = []
    for span, vector in embed_chunks(book):
        embedded.append((span, vector))
        progress(_share_read(book.body, span))
    return embedded


def _share_read(body: Span, chunk: Span) -> float:
    return (chunk.end - body.start) / (body.end - body.start)
