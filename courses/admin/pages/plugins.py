"""The page of plugins: what is installed, which of the viewer's courses use it, and what has failed."""

from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from courses import access
from courses.admin.support.scoping import ReadOnly
from courses.components import registry
from courses.models import ComponentFailure
from courses.services.course import plugins


@admin.register(ComponentFailure)
class PluginsAdmin(ReadOnly):
    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        courses = list(access.staffed_courses(request.user))
        if request.method == "POST":
            for course in courses:
                if str(course.pk) == request.POST.get("dismiss"):
                    plugins.dismiss_failures(course)
            return redirect(request.path)
        return self.page(
            request,
            "plugins",
            "Plugins",
            problems=[problem for course in courses for problem in plugins.problems(course)],
            load_failures=registry().failures,
            installed=plugins.installed(courses),
        )
