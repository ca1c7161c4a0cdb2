"""Time a scholar's notebook on the same book, in a process of its own."""

import json
import subprocess
import sys
from pathlib import Path

from analysis.downloads.spacy_models import spacy_model
from analysis.errors import UserError


def run_baseline(script: Path, book: Path) -> dict[str, float]:
    """What `script BOOK SPACY_MODEL` prints: `embed_s` and `total_s`, among others."""
    if not script.is_file():
        raise UserError(f"There is no baseline script at {script}; name it with --baseline.")
    command = [sys.executable, str(script), str(book), spacy_model("en_core_web_sm")]
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    if finished.returncode:
        raise UserError(f"The baseline failed: {finished.stderr.strip().rpartition(chr(10))[2]}")
    seconds: dict[str, float] = json.loads(finished.stdout.splitlines()[-1])
    return seconds
