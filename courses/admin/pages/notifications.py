"""Who is told of what waits in a course, and one's own address and digest."""

from typing import cast

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from courses.admin.support.scoping import course_page, posted
from courses.models import Course
from courses.services.notifications import deliveries, recipients


class PreferencesForm(forms.Form):
    address = forms.EmailField(
        label="Your email address", max_length=254, required=False, help_text="It holds for all your courses."
    )
    digest = forms.BooleanField(label="Send me this course's daily digest", required=False)


def view(request: HttpRequest, course: Course) -> HttpResponse:
    user, opted_out = cast(User, request.user), recipients.without_digest(course)
    own = {"address": recipients.address_of(user), "digest": user.pk not in opted_out}
    form = PreferencesForm(posted(request), initial=own)
    if form.is_valid():
        recipients.save_preferences(user, course, **form.cleaned_data)
        messages.success(request, "Your choices are saved.")
        return redirect("admin:courses_course_notifications", course.pk)
    told, undelivered = recipients.reachable(course), deliveries.failing().filter(notification__course=course)
    unreached = set(undelivered.values_list("user", flat=True))
    return course_page(
        request,
        course,
        "notifications",
        "notifications",
        form=form,
        mail_is_on=recipients.mail_is_on(),
        has_webhook=bool(settings.ASKCOURSE_WEBHOOK_URL),
        hour=settings.ASKCOURSE_DIGEST_HOUR,
        told=[(one, recipients.address_of(one), one.pk not in opted_out, one.pk in unreached) for one in told],
        untold=course.memberships.exclude(user__in=told).select_related("user").order_by("user__username"),
        stands_by=user.is_superuser and not course.memberships.filter(user=user).exists(),
    )
