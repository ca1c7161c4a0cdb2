"""Derive the author's gender in force."""

from django.contrib.auth.models import User

from annotations.in_force.precedence import decide
from annotations.kinds.gender import check_gender
from annotations.labelling.recording import recording
from annotations.models import Book, Label


def apply_author_gender(book: Book) -> None:
    labels = Label.objects.counted().filter(book=book, kind=Label.Kind.AUTHOR_GENDER)
    label = decide(list(labels)).label
    book.author_gender = label.value if label else book.stated_author_gender
    book.author_gender_source = label.role if label else book.stated_author_gender_source
    book.save(update_fields=("author_gender", "author_gender_source"))


def label_author_gender(book: Book, gender: str, *, user: User) -> Label:
    with recording(book, user, f"Gender of the author: {gender}") as recorder:
        check_gender(gender)
        return recorder.on_cast(Label.Kind.AUTHOR_GENDER, Label.THE_BOOK, value=gender)
