"""The class link, as an address, a QR code and a frame. Instructors change it; assistants only see it."""

from typing import Any
from urllib.parse import urlsplit

import segno
from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.html import format_html

from courses import access
from courses.admin.support.fields import DayField
from courses.admin.support.scoping import course_page, posted, require_instructor
from courses.admin.support.submissions import once
from courses.models import ClassLink, Course
from courses.services.students import class_links, links, rate_limits
from ragcore import InvalidInput

_FRAME = '<iframe src="{}" title="Ask {}" width="100%" height="640" style="border: 0"></iframe>'


class LastDayForm(forms.Form):
    last_day = DayField(label="Last day", required=False)


def view(request: HttpRequest, course: Course) -> HttpResponse:
    link = class_links.link_of(course)
    term_end = course.term_end if course.term_end and course.term_end >= timezone.localdate() else None
    form = LastDayForm(posted(request), initial={"last_day": link.last_day if link else term_end})
    if request.method == "POST":
        require_instructor(request, course)
    if form.is_valid():
        try:
            with once(request) as sent:
                if sent.is_first:
                    _change(request, course, form)
            return redirect("admin:courses_course_share", course.pk)
        except InvalidInput as error:
            form.add_error("last_day", str(error))
    return course_page(
        request,
        course,
        "share",
        "share",
        form=form,
        link=link,
        instructs=access.instructs(request.user, course),
        has_materials=access.visible_materials(access.STUDENT).filter(course=course).exists(),
        lms_courses=course.lti_links.select_related("platform"),
        limits=settings.ASKCOURSE_QUOTAS,
        **(_forms_of(link, request.build_absolute_uri("/")) if link else {}),
    )


def _change(request: HttpRequest, course: Course, form: LastDayForm) -> None:
    link = class_links.link_of(course)
    if "revoke" in request.POST:
        class_links.revoke(course)
        messages.success(request, "The link is revoked. Pages that were opened with it no longer work.")
    elif "renew" in request.POST:
        class_links.renew(course)
        messages.success(request, "The old link no longer works. Give your students this one.")
    elif "make" in request.POST and not link:
        class_links.set_last_day(class_links.ensure_link(course), form.cleaned_data["last_day"])
        messages.success(request, "The link is ready to be given to your students.")
    elif "save" in request.POST and link:
        class_links.set_last_day(link, form.cleaned_data["last_day"])
        messages.success(request, "The last day is saved." if link.last_day else "The link now has no last day.")
    else:
        messages.warning(request, "The link was changed while this page was open. Nothing was saved.")


def _forms_of(link: ClassLink, origin: str) -> dict[str, Any]:
    address = links.class_address(link, origin)
    return {
        "address": address,
        "is_local": urlsplit(address).hostname in ("localhost", "127.0.0.1", "::1"),
        "qr_code": segno.make_qr(address, error="m").png_data_uri(scale=20),
        "frame": format_html(_FRAME, address, link.course.code),
        "asked_today": rate_limits.asked_by_link_today(link.pk),
    }
