from django.contrib.auth.models import User

from annotations.kinds.speaker import label_speaker

QUOTATIONS = "/admin/annotations/quotation/"


def test_the_library_is_searched_by_words_and_one_book_by_any_letters(client, book, reader):
    client.force_login(reader)

    def found(**query):
        return [row.text for row in client.get(QUOTATIONS, query).context["cl"].result_list]

    assert any("still Saturday" in text for text in found(q="still saturday"))
    assert found(q="ill Satur") == []
    assert any("Saturday" in text for text in found(q="ill Satur", book__id__exact=book.pk))


def test_a_user_with_labels_is_kept_and_told_what_to_do(client, book, annotator):
    label_speaker(book, book.turns.first().span, "Ann", user=annotator)
    client.force_login(User.objects.create_superuser("root"))
    page = client.post(f"/admin/auth/user/{annotator.pk}/delete/", {"post": "yes"})
    assert "untick Active" in page.text
    assert User.objects.filter(pk=annotator.pk).exists()
