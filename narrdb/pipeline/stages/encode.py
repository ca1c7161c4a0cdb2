"""The one encoder pass: chunks, their vectors, and the evidence that later stages read."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis.encoder.base import ENGLISH, Floats
from analysis.encoder.chunks import CHUNK_TOKENS
from analysis.encoder.pooling import SpanSums
from analysis.errors import UserError
from analysis.quotations.detect import find_turns
from analysis.spans import Span
from annotations.models import Book, Chunk
from annotations.models.fields import DIMENSIONS
from narrdb.pipeline.evidence import Arrays, save_evidence
from narrdb.pipeline.models import encoder
from narrdb.pipeline.stage import Progress, Stage

_ROWS_AT_ONCE = 500  # about 3 MB of SQL


@dataclass(frozen=True)
class Encoded:
    spans: list[Span]
    vectors: list[Floats]
    speech: Arrays


class EncodeStage(Stage[Encoded]):
    name = "encode"
    version = 1

    def parameters(self, book: Book) -> dict[str, Any]:
        return {"model": ENGLISH, "chunk_tokens": CHUNK_TOKENS, "body": list(book.body)}

    def provenance(self) -> dict[str, Any]:
        return {"backend": encoder().backend}

    def compute(self, book: Book, progress: Progress) -> Encoded:
        body = book.body
        turns = find_turns(book.text, body)
        speech = SpanSums([stretch for turn in turns for stretch in turn.stretches], DIMENSIONS)
        spans, vectors = [], []
        for chunk in encoder().read(book.text, body):
            spans.append(chunk.span)
            vectors.append(chunk.vector)
            speech.add(chunk)
            progress((chunk.span.end - body.start) / (body.end - body.start))
        if not spans:
            raise UserError("The body holds no words that the encoder can read.")
        evidence: Arrays = {
            "spans": np.array(speech.spans, dtype=np.int32).reshape(-1, 2),
            "turns": np.repeat(np.arange(len(turns)), [len(turn.stretches) for turn in turns]),
            "sums": speech.sums.astype(np.float16),
        }
        return Encoded(spans, vectors, evidence)

    def store(self, book: Book, result: Encoded) -> None:
        save_evidence(book, "speech", result.speech)
        # Deleting vectors wears the HNSW index, so the same chunks keep theirs.
        same_model = book.runs.filter(stage=self.name, inputs__model=ENGLISH).exists()
        if same_model and list(book.chunks.values_list("start_char", "end_char")) == result.spans:
            return
        book.chunks.all().delete()
        chunks = (
            Chunk(
                book=book,
                position=position,
                start_char=span.start,
                end_char=span.end,
                text=book.text[span.start : span.end],
                embedding=vector,
            )
            for position, (span, vector) in enumerate(
                zip(result.spans, result.vectors, strict=True)
            )
        )
        Chunk.objects.bulk_create(chunks, batch_size=_ROWS_AT_ONCE)
