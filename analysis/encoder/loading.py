"""Choose the encoder for this machine."""

import os
import shutil
from functools import cache

from analysis.encoder.base import Encoder
from analysis.encoder.parallel import usable_threads
from analysis.errors import UserError
from analysis.languages import DEFAULT

BACKENDS = ("int8", "reference")


def load_encoder(model: str = DEFAULT.encoder, backend: str = "") -> Encoder:
    """The encoder, loaded once per process. `backend` is as for `choose_backend`."""
    return _load(model, choose_backend(backend), usable_threads())


def choose_backend(backend: str = "") -> str:
    """One of `BACKENDS`.

    `backend` is int8, reference, or auto for the reference on a CUDA GPU and int8 elsewhere.
    It defaults to NARRDB_ENCODER, and then to auto.
    """
    backend = backend or os.environ.get("NARRDB_ENCODER") or "auto"
    if backend == "auto":
        return "reference" if _has_gpu() else "int8"
    if backend not in BACKENDS:
        raise UserError(f"NARRDB_ENCODER must be auto, int8 or reference, not {backend!r}.")
    return backend


@cache
def _load(model: str, backend: str, threads: int) -> Encoder:
    if backend == "reference":
        from analysis.encoder.reference import ReferenceEncoder

        return ReferenceEncoder(model, threads=threads)
    from analysis.encoder.int8 import Int8Encoder

    return Int8Encoder(model, threads=threads)


@cache
def _has_gpu() -> bool:
    # Importing torch takes seconds, which a search on a machine with no driver should not pay.
    if not shutil.which("nvidia-smi"):
        return False
    import torch

    return torch.cuda.is_available()
