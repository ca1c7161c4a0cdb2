"""spaCy's trained pipelines, which their makers do not publish on PyPI."""

from importlib.metadata import version
from importlib.util import find_spec

from analysis.downloads import conda
from analysis.downloads.cache import cached
from analysis.errors import UserError


def spacy_model(name: str) -> str:
    """What to give `spacy.load` for the pipeline `name`, downloading it if it is not installed."""
    if find_spec(name):
        return name
    # A pipeline works with the minor version of spaCy that trained it.
    series = ".".join(version("spacy").split(".")[:2])
    package = f"spacy-model-{name}"
    folder = cached(f"{package}-{series}", lambda to: conda.unpack(f"{package}={series}", to))
    for config in folder.glob(f"site-packages/{name}/*/config.cfg"):
        return str(config.parent)
    raise UserError(f"{folder} holds no spaCy pipeline: delete it to download it again.")
