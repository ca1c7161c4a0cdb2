"""Read stored vectors as arrays."""

from typing import Any

import numpy as np
from django.db.models import BinaryField, Func, QuerySet
from pgvector import HalfVector

from analysis.encoder.base import Floats
from annotations.models.fields import DIMENSIONS


def as_array(vector: HalfVector | list[float]) -> Floats:
    return np.asarray(vector.to_list() if isinstance(vector, HalfVector) else vector, np.float32)


def read_vectors(rows: QuerySet[Any]) -> Floats:
    """The rows' `embedding` column, in binary: parsing it as text is twenty times as slow."""
    binary = Func("embedding", function="halfvec_send", output_field=BinaryField())
    return from_binary(b"".join(rows.annotate(binary=binary).values_list("binary", flat=True)))


def from_binary(data: bytes) -> Floats:
    """What `halfvec_send` gives: for each vector, a four-byte header and big-endian half floats."""
    return np.frombuffer(data, dtype=">f2").reshape(-1, 2 + DIMENSIONS)[:, 2:].astype(np.float32)
