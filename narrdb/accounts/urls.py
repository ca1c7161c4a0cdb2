from django.contrib import admin
from django.urls import path

from narrdb.accounts import views

urlpatterns = [
    path("health", views.health, name="health"),
    path("login/<int:user_id>/<str:token>/", views.login_link, name="login-link"),
    # These stand in front of the admin's own, which would take any number of guesses.
    path("admin/login/", views.log_in),
    path("admin/password_change/", admin.site.admin_view(views.change_password)),
]
