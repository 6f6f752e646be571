"""The emails and webhooks that the site has sent, or failed to."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest

from courses import access
from courses.admin.support.scoping import ReadOnly
from courses.models import Delivery
from courses.services.notifications import deliveries


@admin.register(Delivery)
class DeliveryAdmin(ReadOnly):
    """For operators alone, since errors tell of the site's servers."""

    course_path = "notification__course"
    list_title = "Emails and webhooks"
    columns = ("notification", "course", "channel", "user", "state", "attempts", "tried_at", "error")
    list_display = columns
    list_display_links = None
    list_filter = ["state", "channel"]
    list_select_related = ["notification__course", "user"]
    ordering = ["-notification"]
    actions = ["send_again"]

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return access.is_operator(request.user)

    def course(self, delivery: Delivery) -> str:
        return delivery.notification.course.code

    @admin.action(description="Try the selected ones again now", permissions=["view"])
    def send_again(self, request: HttpRequest, queryset: QuerySet[Delivery]) -> None:
        messages.success(request, f"To be tried again: {deliveries.send_again(queryset)}.")
