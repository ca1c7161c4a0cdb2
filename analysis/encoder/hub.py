"""Fetch the pinned revision of an encoder's files once, into the download cache."""

import hashlib
import shutil
from pathlib import Path
from typing import NamedTuple

from analysis.downloads.cache import cache_dir, cached, download_failure


class Pin(NamedTuple):
    revision: str  # a commit on the hub
    sha256: str  # of its weights


# The trained heads read these exact weights, and a branch on the hub can move.
PINS = {
    "sentence-transformers/all-MiniLM-L6-v2": Pin(
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    ),
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": Pin(
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    ),
}
_WEIGHTS = "model.safetensors"
_FILES = (
    "1_Pooling/config.json",
    "config.json",
    "config_sentence_transformers.json",
    _WEIGHTS,
    "modules.json",
    "sentence_bert_config.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
)


def model_folder(model: str) -> Path:
    """The folder with the files of the model's pinned revision."""
    pin, name = PINS[model], model.replace("/", "--")

    def fill(folder: Path) -> None:
        # A cache without revisions may hold this one, on a machine that has no network.
        if _has_weights(unpinned := cache_dir() / name, pin):
            shutil.copytree(unpinned, folder, dirs_exist_ok=True)
        else:
            _download(model, pin.revision, folder)

    return cached(f"{name}--{pin.revision[:12]}", fill)


def _has_weights(folder: Path, pin: Pin) -> bool:
    if not (folder / _WEIGHTS).is_file():
        return False
    with (folder / _WEIGHTS).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == pin.sha256


def _download(model: str, revision: str, folder: Path) -> None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.logging import set_verbosity_error

    set_verbosity_error()
    try:
        for name in _FILES:
            hf_hub_download(model, name, revision=revision, local_dir=folder)
    except Exception as error:
        # The first line of the client's own words can be a long, signed address.
        reason = f"{type(error).__name__}\n{error}"
        raise download_failure(model, "huggingface.co", reason) from error
    shutil.rmtree(folder / ".cache", ignore_errors=True)
