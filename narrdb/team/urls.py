from django.urls import path

from narrdb.team import adjudication, api, pages
from narrdb.web.rendering import for_staff

_BOOK = "books/<slug:slug>/team/"
_DISPUTE = f"{_BOOK}disputes/<slug:kind>/<int:subject>/"

app_name = "team"
urlpatterns = [
    path("team/", for_staff(pages.work), name="work"),
    path("team/members/", for_staff(pages.members), name="members"),
    path("team/members/<int:member_id>/role/", for_staff(pages.set_role), name="role"),
    path("team/members/<int:member_id>/link/", for_staff(pages.login_link), name="link"),
    path(_BOOK, for_staff(pages.overview), name="book"),
    path(f"{_BOOK}<int:assignment_id>/close/", for_staff(pages.close), name="close"),
    path(f"{_BOOK}disputes/", for_staff(adjudication.queue), name="disputes"),
    path(f"{_DISPUTE}decide/", for_staff(adjudication.decide), name="decide"),
    path(f"{_DISPUTE}comment/", for_staff(adjudication.comment), name="comment"),
]

api_routes = [
    path("books/<slug:slug>/agreement/", api.AgreementView.as_view(), name="api-agreement"),
    path("assignments/<int:assignment_id>/close/", api.CloseView.as_view(), name="api-close"),
    path("decisions/", api.DecisionView.as_view(), name="api-decisions"),
]
table_views = {"assignments": api.AssignView, "comments": api.CommentView}
