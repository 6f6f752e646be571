"""A course's sources: how their syncs went, the form that adds one, and OAuth2's way there and back."""

import secrets
import time
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from pydantic_core import to_jsonable_python

from courses import access, words
from courses.admin.support.option_fields import field_for
from courses.admin.support.scoping import course_page, ids, posted
from courses.models import Course, CourseSource
from courses.models.sources import ADDRESS_LENGTH
from courses.services.sources import calling, connections, status, syncing
from courses.worker import health
from ragcore import AskcourseError, OAuthSource, Source

SIGN_IN_SECONDS = 15 * 60
_PENDING = "source_sign_in"  # in the session


class SourceForm(forms.Form):
    def __init__(self, data: Any, component: type[Source], existing: CourseSource | None) -> None:
        super().__init__(data)
        self._existing, wide = existing, {"size": 70, "autocomplete": "off"}
        keeps_address = bool(existing and component.address_is_secret)
        self.fields["address"] = forms.CharField(
            max_length=ADDRESS_LENGTH,
            required=not keeps_address,
            initial="" if keeps_address or not existing else existing.address,
            help_text=component.address_help + " Leave it empty to keep the present one." * keeps_address,
            widget=(forms.PasswordInput if component.address_is_secret else forms.TextInput)(wide),
        )
        if component.token_help and not issubclass(component, OAuthSource):
            self.fields["token"] = forms.CharField(
                required=not existing,
                help_text=component.token_help + " Leave it empty to keep the present one." * bool(existing),
                widget=forms.PasswordInput(wide | {"autocomplete": "new-password"}),
            )
        for name, info in component.Options.model_fields.items():
            value = (existing.options if existing else {}).get(name, info.get_default(call_default_factory=True))
            shown = {"label": info.title or words.plain({}, name), "help_text": info.description or ""}
            if field := field_for(info, initial=to_jsonable_python(value, serialize_unknown=True), **shown):
                self.fields[f"option-{name}"] = field

    def options(self) -> dict[str, Any]:
        """Those that were never changed go on following their defaults."""
        changed = {name.removeprefix("option-"): self.cleaned_data[name] for name in self.changed_data if "-" in name}
        return (self._existing.options if self._existing else {}) | changed


def view(request: HttpRequest, course: Course) -> HttpResponse:
    if request.method == "POST":
        _act(request, course)
        return redirect("admin:courses_course_sources", course.pk)
    statuses = status.of_course(course)
    stalled = any(health.is_stalled(one.open_sync) for one in statuses)
    return course_page(
        request,
        course,
        "sources",
        "sources",
        statuses=statuses,
        stalled=stalled,
        is_syncing=any(one.open_sync for one in statuses) and not stalled,
        kinds=[(kind, calling.label_of(kind)) for kind in calling.installed()],
        minutes=settings.ASKCOURSE_SYNC_MINUTES,
    )


def _act(request: HttpRequest, course: Course) -> None:
    if not (source := course.sources.filter(pk__in=ids([request.POST.get("source", "")])).first()):
        messages.warning(request, "That source has been removed.")
    elif "remove" in request.POST:
        warning = connections.remove(source)
        messages.success(request, f"Removed {source.address}, with its materials.")
        if warning:
            messages.warning(request, warning)
    else:
        if "take_back" in request.POST:
            connections.take_back_removed(source)
        syncing.request_sync(source)


def form_view(request: HttpRequest, course: Course, kind: str) -> HttpResponse:
    if (component := calling.installed().get(kind)) is None:
        raise Http404
    wanted = ids(request.GET.getlist("source"))
    existing = get_object_or_404(course.sources, kind=kind, pk__in=wanted[:1]) if wanted else None
    form, signs_in = SourceForm(posted(request), component, existing), issubclass(component, OAuthSource)
    if form.is_valid():
        try:
            address = form.cleaned_data["address"] or (connections.address_of(existing) if existing else "")
            new = connections.draft(course, kind, address, form.options())
            if signs_in:
                return _send_to_sign_in(request, new, existing)
            return _store(new, form.cleaned_data.get("token", ""), existing)
        except AskcourseError as error:
            form.add_error(None, str(error))
    label = calling.label_of(kind)
    title = f"{'change' if existing else 'add'} a source"
    return course_page(request, course, "source", title, form=form, label=label, signs_in=signs_in)


def _store(new: CourseSource, secret: str, existing: CourseSource | None) -> HttpResponse:
    syncing.request_sync(connections.store(new, secret, existing))
    return redirect("admin:courses_course_sources", new.course_id)


def _redirect_uri(request: HttpRequest) -> str:
    path = reverse("source_callback")
    return settings.ASKCOURSE_URL + path if settings.ASKCOURSE_URL else request.build_absolute_uri(path)


def _send_to_sign_in(request: HttpRequest, new: CourseSource, existing: CourseSource | None) -> HttpResponse:
    state = secrets.token_urlsafe()
    url = connections.authorization_url(new, _redirect_uri(request), state)
    request.session[_PENDING] = {
        "state": state,
        "until": time.time() + SIGN_IN_SECONDS,
        "course": new.course_id,
        "existing": existing and existing.pk,
        "draft": [new.kind, new.address, new.options],
    }
    return redirect(url)


def callback(request: HttpRequest) -> HttpResponse:
    """It counts once, and only in the session that set out."""
    pending, state = request.session.get(_PENDING), request.GET.get("state", "")
    if (
        not pending
        or not secrets.compare_digest(pending["state"].encode(), state.encode())
        or pending["until"] < time.time()
    ):
        messages.error(
            request, "That sign-in has expired, or was not begun here. Start again on the course's Sources page."
        )
        return redirect("admin:index")
    del request.session[_PENDING]
    course = get_object_or_404(access.staffed_courses(request.user), pk=pending["course"])
    if not (code := request.GET.get("code")):
        messages.error(request, "Access was not granted, so nothing was connected.")
        return redirect("admin:courses_course_sources", course.pk)
    try:
        new = connections.draft(course, *pending["draft"])
        secret = connections.exchange(new, _redirect_uri(request), code)
        return _store(new, secret, course.sources.filter(pk=pending["existing"] or 0).first())
    except AskcourseError as error:
        messages.error(request, f"Nothing was connected. {error}")
        return redirect("admin:courses_course_sources", course.pk)
