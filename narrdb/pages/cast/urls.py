from django.urls import URLPattern

app_name = "cast"
urlpatterns: list[URLPattern] = []
