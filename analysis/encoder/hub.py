"""Fetch a pinned revision of a model's files once, into the download cache."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from analysis.downloads.cache import cache_dir, cached, download_failure
from analysis.errors import UserError


class Pin(NamedTuple):
    """The revision of a language's own encoder."""

    revision: str  # a commit on the hub
    sha256: str  # of its weights


class ChosenModel(NamedTuple):
    """One revision of any sentence-transformers model."""

    name: str  # on the hub, or the last part of its folder's path
    revision: str  # a commit on the hub, or the SHA-256 of the folder's files
    folder: str = ""

    def __str__(self) -> str:
        return f"{self.name}@{self.revision[:SHORT_REVISION]}"


SHORT_REVISION = 12  # hexadecimal digits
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
_MODULES = "modules.json"  # which only a sentence-transformers model has
_FILES = (
    "1_Pooling/config.json",
    "config.json",
    "config_sentence_transformers.json",
    _WEIGHTS,
    _MODULES,
    "sentence_bert_config.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
)

# Many models come in several formats, of which sentence-transformers reads one.
_OTHER_FORMATS = (".onnx", ".onnx_data", ".h5", ".msgpack", ".ot", ".gguf", ".tflite", ".pt")
_OTHER_FOLDERS = ("onnx/", "openvino/", "coreml/")
_HUB_NAME = re.compile(r"(\w[\w.-]{0,79}/\w[\w.-]{0,95})(?:@([\w./-]{1,100}))?", re.ASCII)
_NOT_OFFERED = (401, 403, 404)
_TIMEOUT_SECONDS = 30
_COMMIT = re.compile("[0-9a-f]{40}")


def model_folder(model: str) -> Path:
    """Return the folder with the pinned revision of a language's own encoder."""
    pin = PINS[model]

    def fill(folder: Path) -> None:
        # A cache without revisions may hold this one, on a machine that has no network.
        unpinned = cache_dir() / model.replace("/", "--")
        if (unpinned / _WEIGHTS).is_file() and _sha256(unpinned / _WEIGHTS) == pin.sha256:
            shutil.copytree(unpinned, folder, dirs_exist_ok=True)
        else:
            _download(model, pin.revision, _FILES, folder)

    return cached(_cache_name(ChosenModel(model, pin.revision)), fill)


def pin_model(given: str) -> ChosenModel:
    """Return today's revision of a model, given as a folder, NAME or NAME@REVISION on the hub."""
    # Unlike pathlib's, these raise nothing for a name that is too long, or an unknown ~user.
    if os.path.isdir(path := os.path.expanduser(given)):  # noqa: PTH111, PTH112
        folder = Path(path).resolve()
        _require_modules(given, (folder / _MODULES).is_file())
        return ChosenModel(folder.name[:100], _checksum(folder), str(folder))
    if not (named := _HUB_NAME.fullmatch(given)):
        raise UserError(
            f"{given[:200]!r} is neither a folder nor the name of a model on the Hugging Face hub, "
            "such as sentence-transformers/all-mpnet-base-v2."
        )
    name, revision = named[1], named[2] or "main"
    return ChosenModel(
        name, revision if _COMMIT.fullmatch(revision) else _look_up(name, revision)[0]
    )


def chosen_folder(model: ChosenModel) -> Path:
    """Return the cache's copy of a model, which no later change to its source can alter."""

    def fill(folder: Path) -> None:
        if model.folder:
            _copy(model, folder)
        else:
            _, files = _look_up(model.name, model.revision)
            _require_modules(model.name, _MODULES in files)
            _download(model.name, model.revision, _needed(files), folder)

    return cached(_cache_name(model), fill)


def _cache_name(model: ChosenModel) -> str:
    name = "folder" if model.folder else model.name.replace("/", "--")
    return f"{name}--{model.revision[:SHORT_REVISION]}"


def _require_modules(name: str, has_modules: bool) -> None:
    """Without that file, sentence-transformers would quietly pool any transformer's states."""
    if not has_modules:
        raise UserError(f"{name} is not a sentence-transformers model: it has no {_MODULES}.")


def _needed(files: Sequence[str]) -> list[str]:
    """Leave out hidden files, other formats, and pickled weights that safetensors repeat."""
    safe = {PurePosixPath(file).parent for file in files if file.endswith(".safetensors")}
    return [
        file
        for file in files
        if not (file.startswith((".", *_OTHER_FOLDERS)) or file.endswith(_OTHER_FORMATS))
        and not (file.endswith(".bin") and PurePosixPath(file).parent in safe)
    ]


def _files_in(folder: Path) -> list[str]:
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return _needed(sorted(path.as_posix() for path in paths))


def _checksum(folder: Path) -> str:
    try:
        listing = "".join(f"{_sha256(folder / file)}  {file}\n" for file in _files_in(folder))
    except OSError as error:
        raise UserError(f"Cannot read {error.filename}: {error.strerror}.") from None
    return hashlib.sha256(os.fsencode(listing)).hexdigest()


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _copy(model: ChosenModel, target: Path) -> None:
    for file in _files_in(source := Path(model.folder)):
        (target / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / file, target / file)
    if _checksum(target) != model.revision:
        raise UserError(
            f"The folder {source} does not hold the model {model} on this machine: put that "
            "model there, or choose another with `narrdb encoder --model`."
        )


def _look_up(name: str, revision: str) -> tuple[str, list[str]]:
    """The commit that a revision stands for, and the names of its files."""
    from huggingface_hub import model_info

    with _asking_the_hub(name):
        info = model_info(name, revision=revision, timeout=_TIMEOUT_SECONDS)
    return str(info.sha), [file.rfilename for file in info.siblings or ()]


def _download(name: str, revision: str, files: Sequence[str], folder: Path) -> None:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    with _asking_the_hub(name), disable_progress_bars():
        snapshot_download(name, revision=revision, allow_patterns=list(files), local_dir=folder)
        # Without a connection, the client returns a folder that is not empty as it stands.
        for file in files:
            (folder / file).stat()
    shutil.rmtree(folder / ".cache", ignore_errors=True)


@contextmanager
def _asking_the_hub(name: str) -> Iterator[None]:
    from huggingface_hub.utils.logging import set_verbosity_error

    set_verbosity_error()
    try:
        yield
    except Exception as error:
        if getattr(getattr(error, "response", None), "status_code", None) in _NOT_OFFERED:
            raise UserError(
                f"The Hugging Face hub does not offer {name} at that revision: check the "
                "spelling, or set HF_TOKEN if the model is private."
            ) from error
        # The first line of the client's own words can be a long, signed address.
        reason = f"{type(error).__name__}\n{error}"
        raise download_failure(name, "huggingface.co", reason) from error
