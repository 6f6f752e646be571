"""API keys, which operators make and revoke."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from courses import access
from courses.admin.support.scoping import ReadOnly, posted
from courses.admin.support.submissions import once
from courses.models import ApiKey, Course
from courses.services.accounts import keys

SHOWN_FOR = timedelta(minutes=1)  # after a double click, the browser shows only the second reply


class KeyForm(forms.Form):
    name = forms.CharField(max_length=keys.NAME_LENGTH, help_text="Says whose key it is.")
    courses = forms.ModelMultipleChoiceField(Course.objects.all(), widget=forms.CheckboxSelectMultiple)
    manage = forms.BooleanField(label="May manage", required=False, help_text="The key may change its courses too.")


@admin.register(ApiKey)
class ApiKeyAdmin(ReadOnly):
    """For operators alone, since one key can span several courses."""

    course_path = "courses"
    columns = ("name", "prefix", "manage", "created_at", "revoked_at")
    list_display = columns
    fields = [*columns, "courses"]
    actions = ["revoke"]

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return access.is_operator(request.user)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return access.is_operator(request.user)

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        form = KeyForm(posted(request))
        if not form.is_valid():
            return self.page(request, "key", "Add API key", form=form)
        with once(request) as sent:
            if sent.is_first:
                keys.create_key(**form.cleaned_data, seed=sent.seed)
        if timezone.now() - sent.first_at > SHOWN_FOR:
            messages.warning(request, "This key was made earlier, and cannot be shown again. No other was made.")
            return redirect("admin:courses_apikey_changelist")
        return self.page(request, "key", "Add API key", secret=keys.key_from(sent.seed))

    @admin.action(description="Revoke selected API keys", permissions=["add"])
    def revoke(self, request: HttpRequest, queryset: QuerySet[ApiKey]) -> None:
        messages.success(request, f"Revoked: {keys.revoke(queryset)}.")
