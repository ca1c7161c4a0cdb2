"""The pretrained models, which each process loads when it first needs them."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from analysis.encoder.base import Encoder


def encoder() -> "Encoder":
    from analysis.encoder.loading import load_encoder

    return load_encoder()


def fetch_models() -> None:
    """Fill the download cache, so that analysis needs no network."""
    encoder()
