from django.urls import path

from narrdb.serving import views

urlpatterns = [
    path("health", views.health, name="health"),
    path("login/<int:user_id>/<str:token>/", views.login_link, name="login-link"),
]
