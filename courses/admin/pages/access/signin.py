"""Signing in, and the page on which a new colleague sets a password."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth.views import PasswordResetConfirmView
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.urls import reverse_lazy

from courses.services.accounts import logins


class LimitedLoginForm(AdminAuthenticationForm):
    def clean(self) -> dict[str, Any]:
        username = self.cleaned_data.get("username")
        if username is None or not self.cleaned_data.get("password"):
            return self.cleaned_data
        address = self.request.META.get("REMOTE_ADDR", "") if self.request else ""
        if not logins.begin_attempt(username, address):
            minutes = logins.WINDOW.seconds // 60
            raise ValidationError(f"There have been too many wrong passwords. Try again in {minutes} minutes.")
        cleaned = super().clean()
        logins.succeeded(username, address)
        return cleaned


class WelcomeView(PasswordResetConfirmView):
    template_name = "admin/courses/welcome.html"
    post_reset_login = True
    success_url = reverse_lazy("admin:index")

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        context = super().get_context_data(**kwargs)
        title = "Choose your password" if context["validlink"] else "This link no longer works"
        return context | {"title": title, "site_header": admin.site.site_header, "site_title": admin.site.site_title}

    def form_valid(self, form: Any) -> HttpResponse:
        messages.success(self.request, f"Your password is set. Next time, sign in as {form.user.username}.")
        return super().form_valid(form)
