"""spaCy's trained pipelines, which their makers do not publish on PyPI."""

from importlib.metadata import distributions

from analysis.downloads import conda
from analysis.downloads.cache import cached
from analysis.errors import UserError

# The trained heads read this version's parses. It works with any spaCy 3.8.
PIPELINE_VERSION = "3.8.0"


def spacy_model(name: str) -> str:
    """What to give `spacy.load` for the pinned pipeline, downloading it if it is not installed."""
    if any(installed.version == PIPELINE_VERSION for installed in distributions(name=name)):
        return name
    package = f"spacy-model-{name}"
    folder = cached(
        f"{package}-{PIPELINE_VERSION.removesuffix('.0')}",
        lambda target: conda.unpack(f"{package}=={PIPELINE_VERSION}", target),
    )
    pipeline = folder / "site-packages" / name / f"{name}-{PIPELINE_VERSION}"
    if not (pipeline / "config.cfg").is_file():
        raise UserError(f"{folder} does not hold {pipeline.name}: delete it to download it again.")
    return str(pipeline)
