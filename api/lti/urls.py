from django.urls import re_path

from api.lti import invitations, registration, staff, views

app_name = "lti"
# A platform posts to these, so a missing slash cannot be mended by a redirect.
urlpatterns = [
    re_path(r"^login/?$", views.login, name="login"),
    re_path(r"^authorize$", views.authorize, name="authorize"),
    re_path(r"^launch/?$", views.launch, name="launch"),
    re_path(r"^enter$", staff.enter, name="enter"),
    re_path(r"^choose$", staff.choose, name="choose"),
    re_path(r"^register/(?P<secret>[\w-]+)/?$", invitations.register, name="register"),
    re_path(r"^jwks\.json$", registration.key_set, name="keys"),
    re_path(r"^canvas\.json$", registration.canvas_configuration, name="canvas"),
]
