import pytest


@pytest.mark.parametrize("address", ["/api/v1/axes/a%0Ab/", "/api/v2/books/", "/api/v1/nothing/"])
def test_the_api_says_so_in_json(admin_client, address):
    response = admin_client.get(address)
    assert response.status_code == 404
    assert list(response.json()) == ["detail"]


def test_a_page_says_so_in_html(admin_client):
    response = admin_client.get("/nothing/")
    assert response.status_code == 404
    assert "<h1>There is no such page</h1>" in response.text
