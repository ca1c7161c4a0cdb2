"""Score the detection of works on the public novels, against a model-labelled key."""

import tomllib
from pathlib import Path

from analysis.errors import UserError
from analysis.readers.files import read_path

NOVELS = "novels"
_KEY = Path(__file__).with_suffix(".toml")


def score_works(corpora: Path) -> dict[str, object]:
    """Return how many collections have the right number of works, and how many novels are split."""
    if not (paths := sorted((corpora / NOVELS).glob("*.txt"))):
        raise UserError(f"{corpora} must hold {NOVELS}/*.txt; name the folder with --data.")
    key = tomllib.loads(_KEY.read_text(encoding="utf-8"))
    true = {path: key.get(path.stem.partition("_")[0], 1) for path in paths}
    found = {
        path: len({one.work for one in read_path(path).sections} - {""}) or 1 for path in paths
    }
    collections = [path for path in paths if true[path] > 1]
    wrong = [path for path in paths if found[path] != true[path]]
    return {
        "collections": len(collections),
        "with_the_right_number_of_works": len(set(collections) - set(wrong)),
        "novels": len(paths) - len(collections),
        "novels_split": len(set(wrong) - set(collections)),
        "wrong": {path.stem: found[path] for path in wrong},
    }
