"""The baseline: time what a scholar's notebook does, embedding a book's chunks and running spaCy.

    python -m narrdb.benchmarks.notebook BOOK

Both libraries run with their default settings, on the models of the book's language. Reading the
file and loading the models are not timed. It prints the seconds as JSON.
"""

import json
import re
import sys
import time
from pathlib import Path

import spacy
from sentence_transformers import SentenceTransformer

from analysis.encoder.hub import model_folder
from analysis.languages import profile
from analysis.readers.files import read_path
from analysis.syntax.pipeline import spacy_model

_CHUNK_TOKENS = 128


def time_notebook(book: Path) -> dict[str, float]:
    """The counts of chunks and tokens, and the seconds of embedding, of parsing and of both."""
    document = read_path(book)
    text, language = document.text, profile(document.language)
    encoder = SentenceTransformer(str(model_folder(language.encoder)), device="cpu")
    nlp = spacy.load(spacy_model(language.parser))

    began = time.perf_counter()
    offsets = encoder.tokenizer(
        text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
    ).offset_mapping
    windows = (offsets[i : i + _CHUNK_TOKENS] for i in range(0, len(offsets), _CHUNK_TOKENS))
    vectors = encoder.encode([text[window[0][0] : window[-1][1]] for window in windows])
    embedded = time.perf_counter()
    paragraphs = (" ".join(p.split()) for p in re.split(r"\n\s*\n", text) if p.strip())
    tokens = sum(len(doc) for doc in nlp.pipe(paragraphs))
    parsed = time.perf_counter()

    seconds = {"embed_s": embedded - began, "spacy_s": parsed - embedded, "total_s": parsed - began}
    return {"chunks": len(vectors), "tokens": tokens, **seconds}


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(json.dumps(time_notebook(Path(sys.argv[1]))))
