"""Derive the author's gender in force."""

from annotations.labelling.verdicts import decide
from annotations.models import Book, Label


def apply_author_gender(book: Book) -> None:
    labels = Label.objects.counted().filter(book=book, kind=Label.Kind.AUTHOR_GENDER)
    label = decide(list(labels)).label
    book.author_gender = label.value if label else book.stated_author_gender
    book.author_gender_source = label.role if label else book.stated_author_gender_source
    book.save(update_fields=("author_gender", "author_gender_source"))
