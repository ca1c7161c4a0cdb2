from django.contrib import admin
from django.urls import path

from narrdb.accounts import pages
from narrdb.web.routes import page

urlpatterns = [
    path("health", pages.health, name="health"),
    path("login/<int:user_id>/<str:token>/", pages.login_link, name="login-link"),
    # These stand in front of the admin's own, which would take any number of guesses.
    path("admin/login/", pages.log_in),
    path("admin/password_change/", admin.site.admin_view(pages.change_password)),
]

shared_pages = [page("token/", pages.token, "token")]
