"""Keep named arrays in the database, where every worker can reach them."""

from safetensors.numpy import load, save

from analysis.document.evidence import Arrays, Evidence
from analysis.languages import profile
from annotations import bulk
from annotations.models import ArrayStore, Book

# The contextual ratings of each sentence of speech: see `SentenceRatings.placed`.
SPEECH_MOODS = "speech_moods"


def save_arrays(book: Book, name: str, arrays: Arrays) -> None:
    contiguous = {key: array.copy(order="C") for key, array in arrays.items()}
    ArrayStore.objects.filter(book=book, name=name).delete()
    columns = {"book_id": "bigint", "name": "text", "data": "bytea"}
    bulk.copy(ArrayStore, columns, [(book.pk, name, save(contiguous))])


def load_arrays(book: Book, name: str) -> Arrays:
    """None of them, if they have not been saved yet."""
    data = ArrayStore.objects.filter(book=book, name=name).values_list("data", flat=True).first()
    return load(bytes(data)) if data else {}


def load_evidence(book: Book) -> Evidence:
    return Evidence.from_arrays(book.masked, load_arrays(book, "evidence"), profile(book.language))
