"""Keep named arrays in the database, where every worker can reach them."""

from typing import Any

from numpy.typing import NDArray
from safetensors.numpy import load, save

from annotations.models import Book, Evidence

Arrays = dict[str, NDArray[Any]]


def save_evidence(book: Book, name: str, arrays: Arrays) -> None:
    contiguous = {key: array.copy(order="C") for key, array in arrays.items()}
    Evidence.objects.filter(book=book, name=name).delete()
    Evidence.objects.create(book=book, name=name, data=save(contiguous))


def load_evidence(book: Book, name: str) -> Arrays:
    return load(bytes(Evidence.objects.values_list("data", flat=True).get(book=book, name=name)))
