from django.contrib.auth.models import Permission, User
from django.test import Client

from annotations.permissions import role_of

PAGE = "/team/members/"
PASSWORD = "a long way round"


def role(name):
    return role_of(User.objects.get(username=name))


def test_a_new_member_gets_in_by_password_or_once_by_link(admin_client):
    admin_client.post(PAGE, {"name": "one", "role": "curator", "password": PASSWORD})
    assert Client().login(username="one", password=PASSWORD)
    link = admin_client.post(PAGE, {"name": "two", "role": "annotator"}).context["link"]
    visitors = [Client(), Client()]
    for visitor in visitors:
        visitor.get(link)
    assert [visitor.get("/team/").status_code for visitor in visitors] == [200, 302]
    assert [role("one"), role("two")] == ["curator", "annotator"]

    for refused, why in [
        ({"name": "TWO"}, "already"),
        ({"name": "<b>x</b>"}, "valid username"),
        ({"name": ""}, "blank"),
        ({"password": "x"}, "too short"),
        ({"role": "king"}, "A role is one of"),
    ]:
        page = admin_client.post(PAGE, {"name": "three", "role": "reader", **refused})
        assert why in page.context["refusal"]
        assert "<b>x</b>" not in page.text
    assert User.objects.count() == 3


def test_only_managers_change_members(admin_user, curator, annotator, reader, as_user):
    for user in (curator, annotator, reader):
        client = as_user(user)
        assert "Add a member" not in client.get(PAGE).text
        for address in (PAGE, f"{PAGE}{reader.pk}/role/", f"{PAGE}{reader.pk}/link/"):
            assert client.post(address, {"name": "new", "role": "curator"}).status_code == 403

    reader.user_permissions.set(Permission.objects.filter(codename__in=("add_user", "change_user")))
    manager = as_user(reader)
    assert manager.post(f"{PAGE}{admin_user.pk}/link/").status_code == 403
    manager.post(f"{PAGE}{curator.pk}/role/", {"role": "reader"})
    assert role("curator") == "reader"


def test_the_admins_user_form_has_the_role(admin_client):
    passwords = {"usable_password": "true", "password1": PASSWORD, "password2": PASSWORD}
    assert 'name="role"' in admin_client.get("/admin/auth/user/add/").text
    admin_client.post("/admin/auth/user/add/", {"username": "one", "role": "curator", **passwords})
    member = User.objects.get(username="one")
    assert (member.is_staff, role("one")) == (True, "curator")
    admin_client.post(
        f"/admin/auth/user/{member.pk}/change/",
        {
            "username": "one",
            "role": "annotator",
            "is_active": "on",
            "groups": [member.groups.get().pk],
            "date_joined_0": "2026-01-01",
            "date_joined_1": "12:00",
        },
    )
    assert role("one") == "annotator"


def test_a_member_without_a_password_is_asked_to_choose_one(admin_client, client):
    link = admin_client.post(PAGE, {"name": "ada", "role": "reader"}).context["link"]
    address = client.get(link).url
    assert "You have no password" in client.get("/").text

    weak = client.post(address, {"new_password1": "ada", "new_password2": "ada"})
    assert "too short" in weak.text
    chosen = {"new_password1": PASSWORD, "new_password2": PASSWORD}
    library = client.post(address, chosen, follow=True).text

    assert Client().login(username="ada", password=PASSWORD)
    assert "You have no password" not in library
    assert "Change password" in library
    assert "old_password" in client.post(address, chosen).context["form"].errors
