from django.urls import re_path

from api.v1 import views

# The closing slash is optional, since redirecting a POST would lose its body.
_COURSE = r"^courses/(?P<code>[^/]+)"

urlpatterns = [
    re_path(rf"{_COURSE}/ask/?$", views.Ask.as_view()),
    re_path(rf"{_COURSE}/search/?$", views.Search.as_view()),
]
