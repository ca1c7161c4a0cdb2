"""The one encoder pass: chunks, their vectors, and the evidence that later stages read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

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
from annotations.in_force.turns import save_detected, scripted_turns
from annotations.models import Book, Chunk, StageRun, TurnVector
from narrdb.pipeline.models import (
    digests,
    embedded_otherwise,
    encoder,
    encoder_identity,
    load_readers,
    models,
)
from narrdb.pipeline.stage import Progress, Stage, returning_memory
from narrdb.pipeline.vectors import add_passages


@dataclass(frozen=True)
class Encoded:
    spans: list[Span]
    vectors: list[Floats]
    turns: list[Turn]
    evidence: Arrays


class EncodeStage(Stage[Encoded]):
    name = "encode"
    version = 1

    def parameters(self, language: str) -> dict[str, Any]:
        return {
            **encoder_identity(language),
            "parser": f"{profile(language).parser}-{PIPELINE_VERSION}",
            "chunk_tokens": CHUNK_TOKENS,
            "evidence": VERSION,
            "weights": digests("mentions", "coreference", "emotion", language=language),
        }

    def inputs(self, book: Book, runs: Iterable[StageRun] | None = None) -> dict[str, Any]:
        return super().inputs(book, runs) | {"body": list(book.body), "form": book.form}

    def provenance(self, book: Book) -> dict[str, Any]:
        return {"backend": encoder(book.language).backend}

    def is_slow(self, book: Book) -> bool:
        return True

    def compute(self, book: Book, progress: Progress) -> Encoded:
        from analysis.pipeline import find_speech, read_evidence

        load_readers(book.language)
        body = book.body
        language = profile(book.language)
        turns = find_speech(book.text, body, language, scripted_turns(book))
        spans, vectors = [], []

        def chunks() -> Iterator[EncodedChunk]:
            for chunk in returning_memory(encoder(book.language).read(book.text, body)):
                spans.append(chunk.span)
                vectors.append(chunk.vector)
                progress((chunk.span.end - body.start) / (body.end - body.start))
                yield chunk

        evidence = read_evidence(book.text, body, turns, chunks(), models(book.language), language)
        if not spans:
            raise UserError("The body holds no words that the encoder can read.")
        return Encoded(spans, vectors, turns, evidence.to_arrays())

    def store(self, book: Book, result: Encoded) -> None:
        save_detected(book, result.turns)
        save_arrays(book, "evidence", result.evidence)
        if embedded_otherwise(book.language).filter(pk=book.pk).exists():
            TurnVector.objects.filter(book=book).delete()
        elif list(book.chunks.values_list("start_char", "end_char")) == result.spans:
            # Deleting vectors wears the HNSW index, so the same chunks keep theirs.
            return
        book.chunks.all().delete()
        book.arcs.all().delete()
        chunks = (
            (position, span, book.text[span.start : span.end], result.vectors[position])
            for position, span in enumerate(result.spans)
        )
        add_passages(Chunk, book, chunks)
