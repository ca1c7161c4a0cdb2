import io

import pytest
from django.core.management import call_command

from analysis.errors import UserError
from annotations.actions.categories import define_category
from annotations.actions.undo import undo
from annotations.exchange.labels import import_labels
from annotations.kinds.structure import label_structure
from annotations.models import Label
from tests.books import make_user, rerun


def test_structure_labels_hold_teach_and_travel(book, analysed, annotator, client):
    twin = analysed(book.text + " ")
    define_category("feast", ["They ate and drank."])
    segment = rerun(book).segments.exclude(category="feast").first()
    client.force_login(annotator)
    given = {"start": segment.start_char, "end": segment.end_char, "category": "feast"}
    assert "Marked" in client.post(f"/books/{book.slug}/structure/", given, follow=True).text

    def state(of):
        return of.segments.values_list("category", "source").get(position=segment.position)

    assert state(book) == state(rerun(book)) == ("feast", "annotator")
    call_command("rerun", twin.slug)
    taught = twin.segments.get(position=segment.position)
    assert taught.source == "model"
    assert taught.category == "feast" or taught.confidence < segment.confidence - 0.05

    rival = label_structure(book, segment.span, "none", user=make_user("rival", "add_label"))
    assert book.segments.get(disputed=True).source == "model"
    undo(rival.edit, user=rival.user)
    call_command("export", "labels", "--format=csv", stdout=(sheet := io.StringIO()))
    undo(Label.objects.standing().get().edit, user=annotator)
    assert state(book)[1] == "model"
    import_labels(book, sheet.getvalue().encode(), user=str(annotator))
    assert state(book) == ("feast", "annotator")
    with pytest.raises(UserError, match="A category is one of"):
        label_structure(book, segment.span, "famine", user=annotator)
