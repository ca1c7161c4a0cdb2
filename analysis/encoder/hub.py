"""Fetch an encoder's files once, into the download cache."""

import shutil
from pathlib import Path

from analysis.downloads.cache import cached, download_failure

_FILES = (
    "1_Pooling/config.json",
    "config.json",
    "config_sentence_transformers.json",
    "model.safetensors",
    "modules.json",
    "sentence_bert_config.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
)


def model_folder(model: str) -> Path:
    return cached(model.replace("/", "--"), lambda folder: _download(model, folder))


def _download(model: str, folder: Path) -> None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.logging import set_verbosity_error

    set_verbosity_error()
    try:
        for name in _FILES:
            hf_hub_download(model, name, local_dir=folder)
    except Exception as error:
        # The first line of the client's own words can be a long, signed address.
        reason = f"{type(error).__name__}\n{error}"
        raise download_failure(model, "huggingface.co", reason) from error
    shutil.rmtree(folder / ".cache", ignore_errors=True)
