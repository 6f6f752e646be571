from typing import Any

from django import forms
from django.contrib import admin
from django.db import models
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils import timezone

from courses import access
from courses.admin.support.scoping import CourseScoped
from courses.models import LtiAccount, LtiCourseLink, LtiInvitation, LtiPlatform
from courses.services.students.links import site_origin

_ADDRESSES = {
    "Canvas: JSON URL": "lti:canvas",
    "Tool URL, target link URI and redirect URI": "lti:launch",
    "Initiate login URL": "lti:login",
    "Public keyset URL": "lti:keys",
}


class _ForOperators(CourseScoped):
    """Whoever registers a platform decides who is staff."""

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request) if access.is_operator(request.user) else self.model.objects.none()

    def _is_course_staff(self, request: HttpRequest) -> bool:
        return access.is_operator(request.user)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return access.is_operator(request.user)


@admin.register(LtiPlatform)
class LtiPlatformAdmin(_ForOperators):
    list_display = ["name", "issuer", "client_id"]
    formfield_overrides = {
        models.TextField: {"widget": forms.Textarea({"rows": 3, "class": "vLargeTextField"})},
        models.URLField: {"assume_scheme": "https"},
    }

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        origin = site_origin(request.build_absolute_uri("/"))
        context["addresses"] = {label: origin + reverse(name) for label, name in _ADDRESSES.items()}
        context["is_secure"] = origin.startswith("https:")
        return super().render_change_form(request, context, *args, **kwargs)


@admin.register(LtiInvitation)
class LtiInvitationAdmin(_ForOperators):
    list_display = ["name", "expires_at", "used_at"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return ["name", "expires_at", "used_at"] if obj else ["name"]

    def response_post_save_add(self, request: HttpRequest, obj: LtiInvitation) -> HttpResponseRedirect:
        return HttpResponseRedirect(reverse("admin:courses_ltiinvitation_change", args=[obj.pk]))

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        origin, invitation = site_origin(request.build_absolute_uri("/")), context["original"]
        if invitation and not invitation.used_at and invitation.expires_at > timezone.now():
            context["address"] = origin + reverse("lti:register", args=[invitation.secret])
        context["is_secure"] = origin.startswith("https:")
        return super().render_change_form(request, context, *args, **kwargs)


@admin.register(LtiAccount)
class LtiAccountAdmin(_ForOperators):
    """Deleting one parts an account from an LMS's user, who is a newcomer at their next launch."""

    list_display = ["user", "user__first_name", "issuer", "subject"]
    search_fields = ["user__username", "user__first_name", "subject"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(LtiCourseLink)
class LtiCourseLinkAdmin(CourseScoped):
    """An instructor may point their LMS course at another course that they teach."""

    list_display = ["__str__", "platform", "course"]
    list_select_related = ["platform", "course"]
    search_fields = ["title", "context_id", "course__code"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[LtiCourseLink]:
        return super().get_queryset(request).filter(course__in=access.instructed_courses(request.user))

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [] if access.is_operator(request.user) else ["title", "lms", "deployment_id", "context_id"]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        platform = "platform" if access.is_operator(request.user) else "lms"
        return ["title", platform, "deployment_id", "context_id", "course"]

    @admin.display(description="platform")
    def lms(self, link: LtiCourseLink) -> str:
        """The field itself would link to a page that only operators may open."""
        return link.platform.name

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.get_queryset(request).exists() or access.is_operator(request.user)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return access.is_operator(request.user)

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "course":
            kwargs["queryset"] = access.instructed_courses(request.user)
        return super().formfield_for_foreignkey(db_field, request, **kwargs)
