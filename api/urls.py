from django.contrib import admin
from django.urls import include, path, re_path
from django.views.generic import RedirectView

from api.server import monitoring
from api.student import sources
from api.v1.problems import bad_request, no_such_route
from courses.admin.pages.access.refusals import forbidden
from courses.admin.pages.access.signin import WelcomeView
from courses.admin.pages.sources import callback as source_callback
from courses.services.students.citations import PATH

admin.autodiscover()

handler400 = bad_request
handler403 = forbidden
urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/sources/callback/", admin.site.admin_view(source_callback), name="source_callback"),
    path("admin/", admin.site.urls),
    path("welcome/<uidb64>/<token>/", WelcomeView.as_view(), name="welcome"),
    path("", include("api.student.urls")),
    path("lti/", include("api.lti.urls")),
    path("api/v1/", include("api.v1.urls")),
    re_path(r"^api/", no_such_route),
    re_path(r"^healthz/?$", monitoring.healthz),
    re_path(r"^metrics/?$", monitoring.metrics),
    path(f"{PATH}/<str:token>/", sources.source, name="source"),
    path(f"{PATH}/<str:token>/original", sources.original, name="original"),
    path(f"{PATH}/<str:token>/page.webp", sources.picture, name="picture"),
]
